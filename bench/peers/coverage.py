#!/usr/bin/env python3
"""Gives breakpath and three peers the same time on real programs, and prints their gcov coverage.

SUBJECTS is a TOML file with a table for each program. Paths count from that file:

    [name]
    binary = "build/tool"         # at -g -O0
    sources = ["src/*.c"]         # of that binary, for gcov and the peers
    cflags = ["-Isrc"]
    arguments = ["-d"]            # optional
    input_arguments = 3           # optional: up to so many more are the input, and share its bytes

Without the last, a program reads standard input. Each tool's inputs are replayed on one gcov build.
The exit status is 1 if a finding of breakpath's does not fail on a sanitizer build, if it reports a
divergence, or if its suite's tests miss a branch that it reported as reached.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tools import Klee, analyze, ktest_objects, must, print_header, print_row, timed

TOOLS = ("breakpath", "KLEE", "AFL++", "libFuzzer")
HARNESS = Path(__file__).resolve().parent / "as_harness.c"


@dataclass(frozen=True)
class Subject:
    name: str
    binary: Path
    sources: list[Path]
    cflags: list[str]
    arguments: list[str]
    input_arguments: int


def read_subjects(file: Path) -> list[Subject]:
    root = file.resolve().parent
    return [
        Subject(
            name,
            root / table["binary"],
            [path for pattern in table["sources"] for path in sorted(root.glob(pattern))],
            [f"-I{root / f[2:]}" if f.startswith("-I") else f for f in table.get("cflags", [])],
            table.get("arguments", []),
            table.get("input_arguments", 0),
        )
        for name, table in tomllib.loads(file.read_text()).items()
    ]


class Trial:
    def __init__(self, subject: Subject, folder: Path, options: argparse.Namespace) -> None:
        self.subject, self.folder, self.options = subject, folder, options
        self.faults: list[str] = []
        self.findings = 0
        self.suite_bytes = 0

    def build(self, compiler: list[str], name: str) -> Path:
        subject = self.subject
        must([*compiler, "-w", *subject.cflags, *subject.sources, "-o", name, "-lm"], self.folder)
        return self.folder / name

    def build_as_harness(self, compiler: list[str], name: str) -> Path:
        fixed = "".join(f"{json.dumps(word)}," for word in self.subject.arguments)
        macros = [f"-D{name}=subject_{name}" for name in ("main", "exit", "fclose")]
        macros += [f"-DFIXED={fixed}", f"-DARGUMENTS={self.subject.input_arguments}"]
        return self.build([*compiler, *macros, str(HARNESS)], name)

    def build_for_bytes(self, compiler: list[str], name: str) -> list[str]:
        """A command that takes the input on its standard input."""
        if self.subject.input_arguments:
            return [str(self.build_as_harness([*compiler, "-DSTANDALONE"], name))]
        return [str(self.build(compiler, name)), *self.subject.arguments]

    def run_ours(self, suite: Path, *more: str) -> None:
        subject, size = self.subject, self.options.size
        inputs = ["--stdin", f"0..{size}"]
        if count := subject.input_arguments:
            inputs = ["--stdin", "0", "--input-size", str(size // count), *["--arg=auto"] * count]
        flags = ["--cflags", shlex.join(subject.cflags), "--inputs", "named", *inputs, *more]
        words: list[str | Path] = [subject.binary, *flags, "--", *subject.arguments]
        analyze(self.options.breakpath.resolve(), words, suite)

    def branches_in(self, suite: Path) -> set[tuple[str, str]]:
        command: list[str | Path] = [self.options.breakpath.resolve(), "report", suite]
        tracefile = must([*command, "--format", "lcov"], self.folder).output
        return {
            (record.split("SF:")[1].splitlines()[0], line)
            for record in tracefile.split("end_of_record")
            for line in record.splitlines()
            if line.startswith("BRDA:") and line.endswith(",1")
        }

    def check_suite(self, suite: Path) -> None:
        files = (f for f in suite.rglob("*") if f.is_file() and f.name != "progress.json")
        self.suite_bytes = sum(file.stat().st_size for file in files)
        replayed = self.folder / "replayed"
        self.run_ours(replayed, "--seed", str(suite), "--search", "symbolic", "--max-paths", "1")
        if missed := self.branches_in(suite) - self.branches_in(replayed):
            self.faults.append(f"{self.subject.name}: no test takes {sorted(missed)[:5]}")

    def input_of(self, file: Path) -> bytes:
        test = json.loads(file.read_text())
        words = "".join(each["bytes"] + "\0" for each in test.get("inputs", []))
        return str(words if self.subject.input_arguments else test["stdin"]).encode("latin-1")

    def ours(self) -> Iterable[bytes]:
        subject, suite = self.subject, self.folder / "suite"
        breakpath = self.options.breakpath.resolve()
        self.run_ours(suite, "--max-time", str(self.options.seconds))
        self.check_suite(suite)
        report = json.loads((suite / "report.json").read_text())
        if report["stats"]["divergences"]:
            self.faults.append(f"{subject.name}: a divergence")
        self.findings = len(report["bugs"])
        for bug in report["bugs"]:
            sanitizer = "memory" if bug["kind"] == "uninitialized-read" else "address,bounds"
            if not (self.folder / sanitizer).exists():
                self.build(["clang-19", "-g", f"-fsanitize={sanitizer}"], sanitizer)
            replay = [breakpath, "replay", suite / bug["test"], self.folder / sanitizer]
            if timed(replay, self.folder).status != 1:
                self.faults.append(f"{bug['file']}:{bug['line']}: {bug['kind']} does not reproduce")
        return (self.input_of(suite / test) for test in report["tests"])

    def klee(self) -> Iterable[bytes]:
        klee, out = Klee(self.options.klee.resolve(), self.options.klee_clang), self.folder / "klee"
        klee.compile(self.subject.sources, self.subject.cflags, self.folder)
        flags = ["--libc=uclibc", "--posix-runtime", "--only-output-states-covering-new"]
        flags += ["--external-calls=all", "--max-memory=4096", "--max-solver-time=10s"]
        flags += ["--watchdog"]
        count, size = self.subject.input_arguments, self.options.size
        inputs = ["--sym-args", 0, count, size // count] if count else ["--sym-stdin", size]
        klee.run(flags, [*self.subject.arguments, *map(str, inputs)], self.options.seconds, out)
        for objects in map(ktest_objects, out.glob("*.ktest")):
            words = (data.split(b"\0")[0] for name, data in objects.items() if name[:3] == b"arg")
            yield b"".join(word + b"\0" for word in words) if count else objects.get(b"stdin", b"")

    def libfuzzer(self) -> Iterable[bytes]:
        program = self.build_as_harness(["clang-19", "-O2", "-fsanitize=fuzzer"], "in-process")
        (corpus := self.folder / "corpus").mkdir()
        end = time.monotonic() + self.options.seconds
        flags = [f"-max_len={self.options.size}", "-close_fd_mask=3", "-timeout=2"]
        # It stops at a crash, and when what the program leaks has added up.
        while (left := round(end - time.monotonic())) > 0:
            timed([program, *flags, f"-max_total_time={left}", corpus], self.folder)
        return (file.read_bytes() for file in corpus.iterdir())

    def afl(self) -> Iterable[bytes]:
        command = self.build_for_bytes(["afl-clang-fast"], "fuzzed")
        (self.folder / "start").mkdir()
        (self.folder / "start" / "zeros").write_bytes(bytes(self.options.size))
        quiet = ("NO_UI", "NO_AFFINITY", "SKIP_CPUFREQ", "I_DONT_CARE_ABOUT_MISSING_CRASHES")
        fuzz = ["env", *(f"AFL_{name}=1" for name in quiet), "afl-fuzz", "-i", "start", "-o", "afl"]
        limits = ["-V", str(self.options.seconds), "-G", str(self.options.size)]
        must([*fuzz, *limits, "--", *command], self.folder)
        return (file.read_bytes() for file in (self.folder / "afl").glob("*/queue/id*"))

    def coverage_of(self, command: list[str], inputs: Iterable[bytes]) -> tuple[int, int]:
        """The sides of branches that were taken, and all there are."""
        for earlier in self.folder.glob("*.gcda"):
            earlier.unlink()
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
            if not file["file"].endswith(HARNESS.name)
            for line in file["lines"]
            for branch in line["branches"]
        ]
        return sum(count > 0 for count in counts), len(counts)


def measure(subject: Subject, options: argparse.Namespace) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(subject, Path(folder), options)
        counted = trial.build_for_bytes(["gcc", "-O0", "--coverage"], "counted")
        runs = dict(zip(TOOLS, (trial.ours, trial.klee, trial.afl, trial.libfuzzer), strict=True))
        counts = [trial.coverage_of(counted, runs[tool]()) for tool in options.tools]
    lines = sum(source.read_bytes().count(b"\n") for source in subject.sources)
    shares = [f"{taken / total:.1%}" for taken, total in counts]
    suite = f"{trial.suite_bytes / 1e6:.1f} MB"
    print_row(subject.name, f"{lines:,}", f"{counts[0][1]:,}", *shares, trial.findings, suite)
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
    print_header("Program", "Lines", "Branches", *options.tools, "Findings", "Our suite")
    with ThreadPoolExecutor(options.jobs) as pool:
        faults = [f for some in pool.map(lambda s: measure(s, options), subjects) for f in some]
    print(*faults, sep="\n", end="\n" if faults else "", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
