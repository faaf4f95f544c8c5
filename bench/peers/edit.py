#!/usr/bin/env python3
"""Times the start of a run on a large project, after an edit to one file, and prints Markdown.

It appends a function to FILE, builds, and runs breakpath for one path. FILE is restored at the end.
The time is from the command to the start of the exploration: loading breakpath itself, and then
`seconds_static` and `seconds_startup`. The first run has an empty cache.
"""

import argparse
import json
import os
import shlex
import statistics
import sys
import tempfile
from pathlib import Path

from tools import analyze, must, print_header, print_row, with_spread


def seconds_to_start(options: argparse.Namespace, out: Path) -> float:
    breakpath = options.breakpath.resolve()
    loading = statistics.median(must([breakpath, "--version"], out.parent).seconds for _ in "123")
    flags = ["--inputs", "named", "--max-paths", "1", "--max-time", "600"]
    analyze(breakpath, [options.binary.resolve(), *flags], out)
    stats = json.loads((out / "report.json").read_text())["stats"]
    return float(loading + stats["seconds_static"] + stats["seconds_startup"])


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("binary", type=Path, metavar="BINARY")
    parser.add_argument("file", type=Path, metavar="FILE", help="a C source of it")
    parser.add_argument("build", type=shlex.split, metavar="COMMAND", help="that builds it")
    parser.add_argument("--breakpath", type=Path, default=Path("build/breakpath"))
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()

    original = options.file.read_bytes()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
        first = seconds_to_start(options, folder / "first")
        later = []
        try:
            for edit in range(options.repeats):
                added = f"\nint added(void);\nint added(void) {{ return {edit}; }}\n"
                options.file.write_bytes(original + added.encode())
                must(options.build, Path.cwd())
                later.append(seconds_to_start(options, folder / f"edit-{edit}"))
        finally:
            options.file.write_bytes(original)
            must(options.build, Path.cwd())
    print_header("First run, s", "After an edit, s")
    print_row(f"{first:.1f}", with_spread(later))
    return 0


if __name__ == "__main__":
    sys.exit(main())
