#!/usr/bin/env python3
"""Times breakpath beside KLEE, and beside its own reference mode, and prints Markdown.

A program reads its input with read(0, ...), and has breakpath's flags after `// run:`, with an
exact --stdin. `// cflags:` and `// klee:` give more flags; a program with the latter uses a C
library, in which KLEE forks, so its paths are not compared. The tools take turns, compiling is
included, and times are medians. KLEE gets the better of two search orders.

The exit status is 1 if two finished runs differ in their bugs, or in their paths without merging.
"""

import argparse
import re
import shlex
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from tools import Klee, Result, analyze, must, print_header, print_row, timed

HERE = Path(__file__).resolve().parent
SEARCH_ORDERS: tuple[list[str], ...] = (["--search=dfs"], [])
#: A run of KLEE that takes longer is not repeated.
LONG_SECONDS = 10
#: Each takes one more idea away. None has a store.
REFERENCES = {
    "No merging": ["--coverage", "path"],
    "And `--stops every`": ["--coverage", "path", "--stops", "every"],
}


class Contest:
    def __init__(self, source: Path, folder: Path, options: argparse.Namespace) -> None:
        self.source, self.folder, self.options = source, folder, options
        self.klee = Klee(options.klee.resolve(), options.klee_clang)
        self.flags = self.words("run")
        self.orders = list(SEARCH_ORDERS)
        self.runs = 0

    def words(self, key: str) -> list[str]:
        lines = re.findall(rf"^// {key}: (.*)$", self.source.read_text(), re.MULTILINE)
        return shlex.split(" ".join(lines))

    def fresh_folder(self) -> Path:
        self.runs += 1
        return self.folder / f"out-{self.runs}"

    def ours(self, more: list[str], seconds: float) -> Result:
        compiler = ["clang-19", "-w", "-g", "-O0", *self.words("cflags")]
        built = must([*compiler, self.source, "-o", "program"], self.folder)
        given = [f"--cflags={shlex.join(self.words('cflags'))}"] if self.words("cflags") else []
        words = ["./program", *self.flags, *given, *more, "--max-time", str(seconds)]
        result = analyze(self.options.breakpath.resolve(), words, self.fresh_folder())
        return replace(result, seconds=result.seconds + built.seconds)

    def theirs(self) -> Result:
        size = self.flags[self.flags.index("--stdin") + 1]
        flags = [f"-DINPUT_SIZE={size}", *self.words("cflags")]
        built = self.klee.compile([self.source, HERE / "symbolic_read.c"], flags, self.folder)
        best: Result | None = None
        for order in list(self.orders):
            limit = min(self.options.limit, best.seconds + 1) if best else self.options.limit
            flags = [*order, "--dump-states-on-halt=false", *self.words("klee")]
            result = self.klee.run(flags, [], limit, self.fresh_folder())
            if not best or (result.is_complete and result.seconds < best.seconds):
                best, self.orders = result, [order]
        assert best
        seconds = best.seconds + built.seconds if best.is_complete else self.options.limit
        return replace(best, seconds=seconds)

    def disagree(self, one: Result, other: Result) -> bool:
        counts_paths = "path" in self.flags and not self.words("klee")
        differ = one.bug_lines != other.bug_lines or (counts_paths and one.paths != other.paths)
        return one.is_complete and other.is_complete and differ


def median(results: list[Result]) -> Result:
    return replace(results[0], seconds=statistics.median(each.seconds for each in results))


def shown(result: Result) -> str:
    return f"{result.seconds:.2f}" if result.is_complete else f"over {result.seconds:.0f}"


def compare(contest: Contest) -> tuple[float, bool]:
    """How many times as fast we are, and whether all agree."""
    options = contest.options
    ours: list[Result] = []
    theirs: list[Result] = []
    for _ in range(options.repeats):
        ours.append(contest.ours([], options.limit))
        if not theirs or theirs[0].seconds < LONG_SECONDS:
            theirs.append(contest.theirs())
    we, they = median(ours), median(theirs)
    references = [contest.ours(flags, options.reference_limit) for flags in REFERENCES.values()]
    ratio = they.seconds / we.seconds
    print_row(
        contest.source.stem,
        *(f"{each.paths:,}" for each in (we, they)),
        *(shown(each) for each in (we, they)),
        f"{ratio:.1f}",
        *(f"{each.peak_mib:.0f}" for each in (we, they)),
        *(shown(each) for each in references),
    )
    others = [they, *references]
    return ratio, we.is_complete and not any(contest.disagree(we, other) for other in others)


def measure_overhead(options: argparse.Namespace, folder: Path) -> None:
    """What the debugger adds to a program that input hardly reaches."""
    seconds: dict[str, list[float]] = {"trivial": [], "untainted": [], "native": []}
    for name in ("trivial", "untainted"):
        must(["clang-19", "-g", "-O0", HERE / "overhead" / f"{name}.c", "-o", name], folder)
    for turn in range(options.repeats):
        seconds["native"].append(timed(["./untainted"], folder).seconds)
        for name in ("trivial", "untainted"):
            out = folder / f"{name}-{turn}"
            seconds[name].append(analyze(options.breakpath.resolve(), [f"./{name}"], out).seconds)
    trivial, untainted, native = (statistics.median(each) for each in seconds.values())
    print(f"\nA trivial program takes {trivial:.2f} s. Work of {native:.2f} s natively takes")
    print(f"{untainted:.2f} s: {(untainted - trivial) / native:.2f} times that, plus the start-up.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    default = sorted((HERE / "programs").glob("*.c"))
    parser.add_argument("programs", nargs="*", type=Path, default=default)
    parser.add_argument("--klee", type=Path, required=True, help="a KLEE that is already built")
    parser.add_argument("--klee-clang", default="clang-14", help="the Clang that suits it")
    parser.add_argument("--breakpath", type=Path, default=Path("build/breakpath"))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--limit", type=float, default=150, help="seconds for one run")
    parser.add_argument("--reference-limit", type=float, default=10)
    options = parser.parse_args()

    pairs = ["Paths", "KLEE's", "Seconds", "KLEE's", "Ratio", "MiB", "KLEE's"]
    print_header("Program", *pairs, *REFERENCES)
    outcomes = []
    for program in options.programs:
        with tempfile.TemporaryDirectory() as folder:
            outcomes.append(compare(Contest(program.resolve(), Path(folder), options)))
    ratios, agreements = zip(*outcomes, strict=True)
    print(f"\nThe geometric mean is {statistics.geometric_mean(ratios):.1f}.")
    with tempfile.TemporaryDirectory() as folder:
        measure_overhead(options, Path(folder))
    for program, agrees in zip(options.programs, agreements, strict=True):
        if not agrees:
            print(f"{program}: the verdicts differ, or ours is incomplete.", file=sys.stderr)
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())
