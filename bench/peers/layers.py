#!/usr/bin/env python3
"""Leaves out one layer of the solver at a time, and prints the solver's time as Markdown.

Each program is one C or C++ file, which may have `// run:` and `// cflags:` lines as for speed.py.
A first run of --seconds says how many paths are asked of it. The other runs get three times as long
to end that many, and one that does not counts with what it has spent. The exit status is 1 if two
complete runs have different bugs.
"""

import argparse
import json
import os
import shlex
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import Result, analyze, marked, must, print_header, print_row

LAYERS = ["slicing", "order", "ranges", "subsets", "intervals"]
LAYERS += ["canonization", "store", "models", "search"]


def run(
    source: Path, out: Path, left_out: str, limits: list[str], breakpath: Path
) -> tuple[Result, float]:
    """The result, and the solver's seconds."""
    kept = ",".join(["concrete", *(layer for layer in LAYERS if layer != left_out)])
    flags = [*marked(source, "run"), f"--cflags={shlex.join(marked(source, 'cflags'))}"]
    flags += ["--search", "symbolic", "--solver-layers", kept, *limits]
    result = analyze(breakpath.resolve(), ["./program", *flags], out)
    return result, json.loads((out / "report.json").read_text())["stats"]["seconds_solver"]


def measure(source: Path, options: argparse.Namespace) -> dict[str, tuple[Result, float]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compiler = "clang-19" if source.suffix == ".c" else "clang++-19"
        must([compiler, source, "-w", "-g", *marked(source, "cflags"), "-lm", "-oprogram"], folder)
        limits = ["--max-time", str(options.seconds)]
        paths = run(source, folder / "first", "none", limits, options.breakpath)[0].paths
        limits = ["--max-time", str(3 * options.seconds), "--max-paths", str(max(paths, 1))]
        return {
            layer: run(source, folder / layer, layer, limits, options.breakpath)
            for layer in ["none", *LAYERS]
        }


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("programs", nargs="+", type=Path, metavar="PROGRAM")
    parser.add_argument("--breakpath", type=Path, default=Path("build/breakpath"))
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()

    with ThreadPoolExecutor(options.jobs) as pool:
        tables = list(pool.map(lambda each: measure(each.resolve(), options), options.programs))
    print_header("Left out", "Solver's seconds", "Ratio", "Greatest loss, s")
    for layer in ["none", *LAYERS]:
        seconds, base = (sum(table[name][1] for table in tables) for name in (layer, "none"))
        loss = max(table[layer][1] - table["none"][1] for table in tables)
        print_row(layer, f"{seconds:.1f}", f"{seconds / base:.2f}", f"{loss:.2f}")
    differing = [
        source.name
        for source, table in zip(options.programs, tables, strict=True)
        if len({result.bug_lines for result, _ in table.values() if result.is_complete}) > 1
    ]
    if differing:
        print("The bugs differ in", *differing, file=sys.stderr)
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
