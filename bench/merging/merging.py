#!/usr/bin/env python3
"""Measures what path merging gains and costs, and prints the results as Markdown.

The gain is the experiment of "Dynamic Symbolic Execution with Interpolation Based Path Merging"
(Ibing, 2016): the C cases of one family of a folder in Juliet's layout, each with its good and bad
functions in one program, under `--coverage path` and `--coverage error`. The cost is the same
comparison on the programs in unmergeable/. The two levels take turns, and times are medians.

The exit status is 1 if the verdicts differ, a case has more paths with merging, or merging costs
more than a quarter where nothing merges.
"""

import argparse
import json
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

UNMERGEABLE = Path(__file__).resolve().parent / "unmergeable"
FAMILY = "Stack_Based_Buffer_Overflow__CWE129_fgets"
GREATEST_COST = 1.25
HEADER = (
    "| Program | Bugs | Paths | With merging | Share merged | Seconds | With merging | Ratio |\n"
    "| --- | --- | --- | --- | --- | --- | --- | --- |"
)


@dataclass(frozen=True)
class Run:
    verdict: tuple[bool, frozenset[tuple[str, int, str]]]
    paths: int
    merged: int
    seconds: float


@dataclass(frozen=True)
class Comparison:
    name: str
    plain: Run
    merging: Run

    @property
    def ratio(self) -> float:
        return self.merging.seconds / self.plain.seconds

    def row(self) -> str:
        plain, merging = self.plain, self.merging
        cells = [self.name, len(plain.verdict[1]), plain.paths, merging.paths]
        cells += [f"{merging.merged / merging.paths:.0%}", f"{plain.seconds:.2f}"]
        cells += [f"{merging.seconds:.2f}", f"{self.ratio:.2f}"]
        return "| " + " | ".join(map(str, cells)) + " |"

    def faults(self) -> list[str]:
        checks = {
            "the verdicts differ": self.plain.verdict != self.merging.verdict,
            "the exploration is incomplete": not self.plain.verdict[0],
            "merging gives more paths": self.merging.paths > self.plain.paths,
        }
        return [f"{self.name}: {fault}" for fault, fails in checks.items() if fails]


def analyze(breakpath: Path, binary: Path, flags: list[str], coverage: str) -> Run:
    with tempfile.TemporaryDirectory() as out:
        command = [str(breakpath), "run", str(binary), *flags, "--coverage", coverage]
        start = time.monotonic()
        result = subprocess.run(
            [*command, "--store", "none", "--out", out], capture_output=True, check=False
        )
        seconds = time.monotonic() - start
        if result.returncode == 2:
            sys.exit(result.stderr.decode(errors="replace"))
        report = json.loads((Path(out) / "report.json").read_text())
    bugs = frozenset((bug["file"], bug["line"], bug["kind"]) for bug in report["bugs"])
    stats = report["stats"]
    return Run((report["complete"], bugs), stats["paths"], stats["merged"], seconds)


def compare(
    options: argparse.Namespace, name: str, sources: list[Path], cflags: list[str], stdin: str
) -> Comparison:
    runs: dict[str, list[Run]] = {"path": [], "error": []}
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(folder) / "program"
        subprocess.run([options.cc, "-g", "-O0", "-w", *cflags, *sources, "-o", binary], check=True)
        flags = ["--stdin", stdin, *([f"--cflags={shlex.join(cflags)}"] if cflags else [])]
        for _ in range(options.repeat):
            for coverage, results in runs.items():
                results.append(analyze(options.breakpath, binary, flags, coverage))
    plain, merging = (
        sorted(results, key=lambda run: run.seconds)[len(results) // 2] for results in runs.values()
    )
    comparison = Comparison(name, plain, merging)
    print(comparison.row(), flush=True)
    return comparison


def compare_family(options: argparse.Namespace) -> list[Comparison]:
    cases: dict[str, list[Path]] = defaultdict(list)
    for file in sorted(options.suite.resolve().rglob("*.c")):
        if found := re.search(rf"{re.escape(options.family)}_(\d+)[a-z]?\.c$", file.name):
            cases[found[1]].append(file)
    if not cases:
        sys.exit(f"{options.suite} has no C case of the family {options.family}")
    support = options.suite.resolve() / "testcasesupport"
    cflags = [f"-I{support}", "-DINCLUDEMAIN"]
    print(HEADER)
    results = [
        compare(options, variant, [*files, support / "io.c"], cflags, "0..64")
        for variant, files in cases.items()
    ]
    print(
        f"\n{len(results)} cases: {sum(each.plain.paths for each in results)} paths, "
        f"{sum(each.merging.paths for each in results)} with merging; the median ratio of times is "
        f"{statistics.median(each.ratio for each in results):.2f}.\n"
    )
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("suite", nargs="?", type=Path, help="a folder in Juliet's layout")
    parser.add_argument("--family", default=FAMILY, help="the end of the cases' names")
    parser.add_argument("--breakpath", type=Path, default=Path("build/breakpath"))
    parser.add_argument("--cc", default="clang-19")
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()

    results = compare_family(options) if options.suite else []
    print(HEADER)
    costs = [
        compare(options, file.name, [file], [], "16") for file in sorted(UNMERGEABLE.glob("*.c"))
    ]
    faults = [fault for each in results + costs for fault in each.faults()]
    faults += [
        f"{each.name}: merging costs too much" for each in costs if each.ratio > GREATEST_COST
    ]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
