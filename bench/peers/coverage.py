#!/usr/bin/env python3
"""Gives breakpath, KLEE and AFL++ the same time on real programs, and prints their gcov coverage.

SUBJECTS is a TOML file with a table for each program. Paths count from that file:

    [name]
    binary = "build/tool"         # from the project's own build, at -g -O0
    sources = ["src/*.c"]         # of that binary, for gcov and the peers
    cflags = ["-Isrc"]
    arguments = ["-d"]            # optional

Each program reads standard input. Each tool's inputs are replayed on one gcov build, and
breakpath's findings on a sanitizer build. The exit status is 1 if one of those does not fail there,
or if breakpath reports a divergence.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tools import Klee, analyze, ktest_objects, must, print_header, print_row, timed

TOOLS = ("breakpath", "KLEE", "AFL++")


@dataclass(frozen=True)
class Subject:
    name: str
    binary: Path
    sources: list[Path]
    cflags: list[str]
    arguments: list[str]


def read_subjects(file: Path) -> list[Subject]:
    root = file.resolve().parent
    return [
        Subject(
            name,
            root / table["binary"],
            [path for pattern in table["sources"] for path in sorted(root.glob(pattern))],
            [f"-I{root / f[2:]}" if f.startswith("-I") else f for f in table.get("cflags", [])],
            table.get("arguments", []),
        )
        for name, table in tomllib.loads(file.read_text()).items()
    ]


class Trial:
    def __init__(self, subject: Subject, folder: Path, options: argparse.Namespace) -> None:
        self.subject, self.folder, self.options = subject, folder, options
        self.faults: list[str] = []
        self.findings = 0

    def build(self, compiler: list[str], name: str) -> Path:
        subject = self.subject
        must([*compiler, "-w", *subject.cflags, *subject.sources, "-o", name, "-lm"], self.folder)
        return self.folder / name

    def ours(self) -> Iterable[bytes]:
        subject, options, suite = self.subject, self.options, self.folder / "suite"
        breakpath = options.breakpath.resolve()
        limits = ["--max-time", str(options.seconds), "--stdin", f"0..{options.size}"]
        flags = f"--cflags={shlex.join(subject.cflags)}"
        analyze(breakpath, [subject.binary, flags, *limits, "--", *subject.arguments], suite)
        report = json.loads((suite / "report.json").read_text())
        if report["stats"]["divergences"]:
            self.faults.append(f"{subject.name}: a divergence")
        self.findings = len(report["bugs"])
        if report["bugs"]:
            self.build(["clang-19", "-g", "-fsanitize=address,bounds"], "sanitized")
        for bug in report["bugs"]:
            replay = [breakpath, "replay", suite / bug["test"], "./sanitized"]
            if timed(replay, self.folder).status != 1:
                self.faults.append(f"{bug['file']}:{bug['line']}: {bug['kind']} does not reproduce")
        must([breakpath, "report", suite, "--format", "raw", "--out", "raw"], self.folder)
        return (file.read_bytes() for file in (self.folder / "raw").iterdir())

    def klee(self) -> Iterable[bytes]:
        klee, out = Klee(self.options.klee.resolve(), self.options.klee_clang), self.folder / "klee"
        klee.compile(self.subject.sources, self.subject.cflags, self.folder)
        flags = ["--libc=uclibc", "--posix-runtime", "--only-output-states-covering-new"]
        flags += ["--external-calls=all", "--max-memory=4096", "--max-solver-time=10s"]
        words = [*self.subject.arguments, "--sym-stdin", str(self.options.size)]
        klee.run(flags, words, self.options.seconds, out)
        return (ktest_objects(test).get(b"stdin", b"") for test in out.glob("*.ktest"))

    def afl(self) -> Iterable[bytes]:
        program = self.build(["afl-clang-fast"], "fuzzed")
        (self.folder / "start").mkdir()
        (self.folder / "start" / "zeros").write_bytes(bytes(self.options.size))
        quiet = ("NO_UI", "NO_AFFINITY", "SKIP_CPUFREQ", "I_DONT_CARE_ABOUT_MISSING_CRASHES")
        fuzz = ["env", *(f"AFL_{name}=1" for name in quiet), "afl-fuzz", "-i", "start", "-o", "afl"]
        limits = ["-V", str(self.options.seconds), "-G", str(self.options.size)]
        must([*fuzz, *limits, "--", program, *self.subject.arguments], self.folder)
        return (file.read_bytes() for file in (self.folder / "afl").glob("*/queue/id*"))

    def coverage_of(self, inputs: Iterable[bytes]) -> tuple[int, int]:
        """The sides of branches that were taken, and all there are."""
        for earlier in self.folder.glob("*.gcda"):
            earlier.unlink()
        command = ["./counted", *self.subject.arguments]
        for data in set(inputs):
            with suppress(subprocess.TimeoutExpired):
                subprocess.run(
                    command,
                    input=data,
                    cwd=self.folder,
                    capture_output=True,
                    timeout=2,
                    check=False,
                )
        notes = sorted(self.folder.glob("*.gcno"))
        # Its warnings, of files that never ran, must stay out of the JSON.
        gcov = subprocess.run(
            ["gcov", "-b", "-j", "-t", *notes], cwd=self.folder, capture_output=True, check=True
        )
        units = [json.loads(line) for line in gcov.stdout.splitlines()]
        counts = [
            branch["count"]
            for unit in units
            for file in unit["files"]
            for line in file["lines"]
            for branch in line["branches"]
        ]
        return sum(count > 0 for count in counts), len(counts)


def measure(subject: Subject, options: argparse.Namespace) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(subject, Path(folder), options)
        trial.build(["gcc", "-O0", "--coverage"], "counted")
        runs = dict(zip(TOOLS, (trial.ours, trial.klee, trial.afl), strict=True))
        counts = [trial.coverage_of(runs[tool]()) for tool in options.tools]
    lines = sum(source.read_bytes().count(b"\n") for source in subject.sources)
    shares = [f"{taken / total:.1%}" for taken, total in counts]
    print_row(subject.name, f"{lines:,}", f"{counts[0][1]:,}", *shares, trial.findings)
    return trial.faults


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("subjects", type=Path, metavar="SUBJECTS")
    parser.add_argument("--klee", type=Path, help="a KLEE that was built with uClibc")
    parser.add_argument("--klee-clang", default="clang-14", help="the Clang that suits it")
    parser.add_argument("--breakpath", type=Path, default=Path("build/breakpath"))
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=TOOLS)
    parser.add_argument("--only", nargs="+", metavar="NAME", help="of the subjects")
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--size", type=int, default=64, help="bytes of input")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    if "KLEE" in options.tools and not options.klee:
        parser.error("name a KLEE with --klee, or leave it out of --tools")

    subjects = [s for s in read_subjects(options.subjects) if s.name in (options.only or [s.name])]
    print_header("Program", "Lines", "Branches", *options.tools, "Findings")
    with ThreadPoolExecutor(options.jobs) as pool:
        faults = [f for some in pool.map(lambda s: measure(s, options), subjects) for f in some]
    print(*faults, sep="\n", end="\n" if faults else "", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
