#!/usr/bin/env python3
"""Times breakpath beside KLEE, and prints Markdown.

A program reads its input with read(0, ...), and has breakpath's flags after `// run:`, with an
exact --stdin. `// cflags:` and `// klee:` give more flags; a program with the latter uses a C
library, in which KLEE forks, so its paths are not compared. The tools take turns, compiling is
included, nothing is cached from earlier runs, and times are medians. KLEE searches depth-first. If
that takes under 10 s, its default order is tried too, and it gets the better.

The exit status is 1 if two finished runs differ in their bugs, or in their paths without merging.
"""

import argparse
import os
import shlex
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from tools import Klee, Result, analyze, marked, must, print_header, print_row, timed, with_spread

HERE = Path(__file__).resolve().parent
SEARCH_ORDERS: tuple[list[str], ...] = (["--search=dfs"], [])
LONG_SECONDS = 10
#: A run of KLEE that takes longer is not repeated.
VERY_LONG_SECONDS = 40


class Contest:
    def __init__(self, source: Path, folder: Path, options: argparse.Namespace) -> None:
        self.source, self.folder, self.options = source, folder, options
        self.klee = Klee(options.klee.resolve(), options.klee_clang)
        self.flags = self.words("run")
        self.orders = list(SEARCH_ORDERS)
        self.runs = 0

    def words(self, key: str) -> list[str]:
        return marked(self.source, key)

    def fresh_folder(self) -> Path:
        self.runs += 1
        return self.folder / f"out-{self.runs}"

    def ours(self) -> Result:
        compiler = ["clang-19", "-w", "-g", "-O0", *self.words("cflags")]
        command: list[str | Path] = [*compiler, self.source, "-o", "program"]
        building = 0 if self.options.from_source else must(command, self.folder).seconds
        target = self.source if self.options.from_source else "./program"
        given = [f"--cflags={shlex.join(self.words('cflags'))}"] if self.words("cflags") else []
        words = [str(target), *self.flags, *given, "--max-time", str(self.options.limit)]
        os.environ["XDG_CACHE_HOME"] = str(self.fresh_folder())
        result = analyze(self.options.breakpath.resolve(), words, self.fresh_folder())
        return replace(result, seconds=result.seconds + building)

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
            if best.seconds > LONG_SECONDS:
                break
        assert best
        seconds = best.seconds + built.seconds if best.is_complete else self.options.limit
        return replace(best, seconds=seconds)

    def disagree(self, one: Result, other: Result) -> bool:
        counts_paths = "path" in self.flags and not self.words("klee")
        differ = one.bug_lines != other.bug_lines or (counts_paths and one.paths != other.paths)
        return one.is_complete and other.is_complete and differ


def shown(results: list[Result]) -> str:
    seconds = [each.seconds for each in results]
    return with_spread(seconds) if results[0].is_complete else f"over {seconds[0]:.0f}"


def compare(contest: Contest) -> tuple[float, bool]:
    """How many times as fast we are, and whether both agree."""
    ours: list[Result] = []
    theirs: list[Result] = []
    for _ in range(contest.options.repeats):
        ours.append(contest.ours())
        if not theirs or theirs[0].seconds < VERY_LONG_SECONDS:
            theirs.append(contest.theirs())
    we, they = (statistics.median(each.seconds for each in runs) for runs in (ours, theirs))
    print_row(
        contest.source.stem,
        *(f"{runs[0].paths:,}" for runs in (ours, theirs)),
        *(shown(runs) for runs in (ours, theirs)),
        f"{they / we:.2f}" if they < we else f"{they / we:.1f}",
        f"{statistics.median(each.cpu_seconds for each in ours):.2f}",
        *(f"{runs[0].peak_mib:.0f}" for runs in (ours, theirs)),
    )
    agrees = all(each.is_complete and not contest.disagree(each, theirs[0]) for each in ours)
    return they / we, agrees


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
    print(f"\nWork of {native:.2f} s natively takes", end=" ")
    print(f"{untainted:.2f} s: {(untainted - trivial) / native:.2f} times that, plus the start-up.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    default = sorted((HERE / "stress").glob("*.c"))
    parser.add_argument("programs", nargs="*", type=Path, default=default)
    parser.add_argument("--klee", type=Path, required=True, help="a KLEE that is already built")
    parser.add_argument("--klee-clang", default="clang-14", help="the Clang that suits it")
    parser.add_argument("--breakpath", type=Path, default=Path("build/breakpath"))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--limit", type=float, default=150, help="seconds for one run")
    parser.add_argument("--from-source", action="store_true", help="let breakpath compile")
    parser.add_argument("--overhead", action="store_true", help="also time untainted work")
    options = parser.parse_args()

    pairs = ["Paths", "KLEE's", "Seconds", "KLEE's", "Ratio", "Our CPU seconds", "MiB", "KLEE's"]
    print_header("Program", *pairs)
    outcomes = []
    # Nothing is removed before the end, as ext4 makes files slowly just after many were removed.
    with tempfile.TemporaryDirectory() as root:
        for program in options.programs:
            folder = Path(tempfile.mkdtemp(dir=root))
            outcomes.append(compare(Contest(program.resolve(), folder, options)))
        ratios, agreements = zip(*outcomes, strict=True)
        print(f"\nThe geometric mean is {statistics.geometric_mean(ratios):.1f}.")
        if options.overhead:
            measure_overhead(options, Path(root))
    for program, agrees in zip(options.programs, agreements, strict=True):
        if not agrees:
            print(f"{program}: the verdicts differ, or ours is incomplete.", file=sys.stderr)
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())
