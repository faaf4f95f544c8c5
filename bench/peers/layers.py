#!/usr/bin/env python3
"""Leaves out one layer of the solver at a time, and prints the solver's time as Markdown.

Each program is one C or C++ file whose exploration finishes. It may have `// run:` and `// cflags:`
lines, as for speed.py. A run that does not finish in time counts with what it has spent. The exit
status is 1 if a finished run has other bugs or another verdict than the one with all layers.
"""

import argparse
import json
import shlex
import sys
import tempfile
from pathlib import Path

from tools import Result, analyze, marked, must, print_header, print_row

LAYERS = ["slicing", "order", "ranges", "subsets", "intervals"]
LAYERS += ["canonization", "store", "models", "search"]


def measure(
    source: Path, folder: Path, left_out: str, options: argparse.Namespace
) -> tuple[Result, float, bool]:
    """The result, the solver's seconds, and whether a limit ended the run."""
    kept = ",".join(["concrete", *(layer for layer in LAYERS if layer != left_out)])
    flags = [*marked(source, "run"), f"--cflags={shlex.join(marked(source, 'cflags'))}"]
    flags += ["--search", "symbolic", "--solver-layers", kept, "--max-time", str(options.seconds)]
    out = folder / f"without-{left_out}"
    result = analyze(options.breakpath.resolve(), ["./program", *flags], out)
    report = json.loads((out / "report.json").read_text())
    is_cut = any(each["reason"] == "limit" for each in report["incomplete_because"])
    return result, report["stats"]["seconds_solver"], is_cut


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("programs", nargs="+", type=Path, metavar="PROGRAM")
    parser.add_argument("--breakpath", type=Path, default=Path("build/breakpath"))
    parser.add_argument("--seconds", type=int, default=5)
    options = parser.parse_args()

    seconds: dict[str, list[float]] = {layer: [] for layer in ["none", *LAYERS]}
    unfinished = dict.fromkeys(seconds, 0)
    differences = 0
    for source in (each.resolve() for each in options.programs):
        with tempfile.TemporaryDirectory() as name:
            compiler = "clang-19" if source.suffix == ".c" else "clang++-19"
            flags = ["-w", "-g", *marked(source, "cflags"), "-lm"]
            must([compiler, source, *flags, "-o", "program"], Path(name))
            verdicts = set()
            for layer, times in seconds.items():
                result, solving, is_cut = measure(source, Path(name), layer, options)
                times.append(solving)
                unfinished[layer] += is_cut
                if not is_cut:
                    verdicts.add((result.is_complete, result.bug_lines))
        if len(verdicts) > 1:
            print(f"{source.name}: the verdicts differ.", file=sys.stderr)
            differences += 1

    print_header("Left out", "Solver's seconds", "Ratio", "Unfinished runs")
    for layer, times in seconds.items():
        ratio = sum(times) / sum(seconds["none"])
        print_row(layer, f"{sum(times):.2f}", f"{ratio:.2f}", unfinished[layer])
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
