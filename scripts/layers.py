"""layers.py ORDER FILE...: names each include that goes against the folders' order in ORDER."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')


def allowed_folders(order: Path) -> dict[Path, set[Path]]:
    """For each folder, those that it may include from."""
    allowed: dict[Path, set[Path]] = {}
    for line in order.read_text().splitlines():
        parent, _, rest = line.split("#")[0].partition(":")
        excluded = {Path(word[1:]) for word in rest.split() if word.startswith("!")}
        for folder in (Path(parent, word) for word in rest.split() if not word.startswith("!")):
            allowed[folder] = {*allowed, folder} - excluded
    return allowed


def faults(order: Path, files: list[Path]) -> Iterator[str]:
    allowed = allowed_folders(order)
    folders = list(allowed)
    libraries = {folder.parts[0] for folder in folders}
    for parent in {parent for folder in folders for parent in folder.parents}:
        inside = [at for at, folder in enumerate(folders) if folder.is_relative_to(parent)]
        if inside[-1] - inside[0] >= len(inside):
            yield f"{order}: the folders of {parent} do not stand together"
    for file in files:
        if file.parts[0] not in libraries:
            continue
        if file.parent not in folders:
            yield f"{file}: its folder is not in {order}"
            continue
        for number, line in enumerate(file.read_text().splitlines(), 1):
            header = Path(found[1]) if (found := INCLUDE.match(line)) else Path("/")
            is_ours = header.parts[0] in {*libraries, "tests", ".."}
            if is_ours and header.parent not in allowed[file.parent]:
                yield f"{file}:{number}: {file.parent} may not include {header}; see {order}"


if __name__ == "__main__":
    found_faults = list(faults(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]]))
    sys.exit("\n".join(found_faults) or 0)
