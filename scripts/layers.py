"""layers.py ORDER FILE...: names each include that goes against the folders' order in ORDER."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')


def faults(order: Path, files: list[Path]) -> Iterator[str]:
    lines = order.read_text().splitlines()
    rows = [words for line in lines if (words := line.split("#")[0].split())]
    folders = [Path(row[0]) for row in rows]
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
        rank = folders.index(file.parent)
        allowed = set(folders[: rank + 1]) - {Path(word[1:]) for word in rows[rank][1:]}
        for number, line in enumerate(file.read_text().splitlines(), 1):
            header = Path(found[1]) if (found := INCLUDE.match(line)) else Path("/")
            is_ours = header.parts[0] in {*libraries, "tests", ".."}
            if is_ours and header.parent not in allowed:
                yield f"{file}:{number}: {file.parent} may not include {header}; see {order}"


if __name__ == "__main__":
    found_faults = list(faults(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]]))
    sys.exit("\n".join(found_faults) or 0)
