"""Running breakpath and KLEE, and reading what they leave."""

import json
import os
import re
import shlex
import statistics
import struct
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Word = str | Path


@dataclass(frozen=True)
class Timed:
    status: int
    output: str
    seconds: float
    peak_mib: float
    #: On all cores, with the processes that it waited for.
    cpu_seconds: float = 0


@dataclass(frozen=True)
class Result:
    """Of one analysis."""

    seconds: float
    peak_mib: float
    is_complete: bool
    paths: int
    bug_lines: frozenset[int]
    cpu_seconds: float


def timed(command: Sequence[Word], folder: Path) -> Timed:
    started = time.monotonic()
    with subprocess.Popen(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        assert process.stdout
        output = process.stdout.read().decode(errors="replace")
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    seconds, cpu_seconds = time.monotonic() - started, usage.ru_utime + usage.ru_stime
    return Timed(process.returncode, output, seconds, usage.ru_maxrss / 1024, cpu_seconds)


def must(command: Sequence[Word], folder: Path, statuses: Sequence[int] = (0,)) -> Timed:
    done = timed(command, folder)
    if done.status not in statuses:
        sys.exit(f"{shlex.join(map(str, command))} failed:\n{done.output[-4000:]}")
    return done


def analyze(breakpath: Path, words: Sequence[Word], out: Path) -> Result:
    done = must([breakpath, "run", "--out", out, "--store", "none", *words], out.parent, (0, 1, 3))
    report = json.loads((out / "report.json").read_text())
    lines = frozenset(bug["line"] for bug in report["bugs"])
    paths = report["stats"]["paths"]
    return Result(done.seconds, done.peak_mib, report["complete"], paths, lines, done.cpu_seconds)


def marked(source: Path, key: str) -> list[str]:
    """The words of a subject's lines that start with `// KEY:`."""
    return shlex.split(" ".join(re.findall(rf"^// {key}: (.*)$", source.read_text(), re.MULTILINE)))


def with_spread(values: Sequence[float]) -> str:
    """The median, and the least and greatest."""
    spread = f" ({min(values):.2f} to {max(values):.2f})" if len(values) > 1 else ""
    return f"{statistics.median(values):.2f}{spread}"


@dataclass(frozen=True)
class Klee:
    program: Path
    #: A Clang of the LLVM version that KLEE was built with.
    clang: str

    def compile(self, sources: Sequence[Path], flags: Sequence[str], folder: Path) -> Timed:
        """Leaves program.bc in the folder."""
        started = time.monotonic()
        parts = [f"part{number}.bc" for number in range(len(sources))]
        plain = ["-w", "-g", "-O0", "-Xclang", "-disable-O0-optnone", "-emit-llvm", "-c"]
        for source, part in zip(sources, parts, strict=True):
            must([self.clang, *plain, *flags, source, "-o", part], folder)
        must([self.clang.replace("clang", "llvm-link"), *parts, "-o", "program.bc"], folder)
        return Timed(0, "", time.monotonic() - started, 0)

    def run(self, flags: Sequence[str], words: Sequence[str], seconds: float, out: Path) -> Result:
        limit = [f"--max-time={seconds:.0f}s"]
        command: list[Word] = [self.program, f"--output-dir={out}", *limit, *flags]
        done = timed([*command, "program.bc", *words], out.parent)
        counts = re.findall(r"completed paths = (\d+)", done.output)
        if not counts and done.seconds < seconds:
            sys.exit(f"KLEE failed:\n{done.output[-4000:]}")
        # A glob would hold millions of names, and our peak memory would count as each child's.
        reports = (Path(each) for each in os.scandir(out) if each.name.endswith(".err"))
        errors = (re.search(r"^Line: (\d+)", each.read_text(), re.MULTILINE) for each in reports)
        lines = frozenset(int(error[1]) for error in errors if error)
        is_complete = bool(counts) and "HaltTimer" not in done.output
        paths = sum(map(int, counts))
        return Result(done.seconds, done.peak_mib, is_complete, paths, lines, done.cpu_seconds)


def ktest_objects(path: Path) -> dict[bytes, bytes]:
    data = path.read_bytes()
    at = len(b"KTEST") + 4

    def number() -> int:
        nonlocal at
        at += 4
        return int(struct.unpack_from(">I", data, at - 4)[0])

    def text() -> bytes:
        nonlocal at
        size = number()
        at += size
        return data[at - size : at]

    for _ in range(number()):
        text()
    at += 8
    return {text(): text() for _ in range(number())}


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: str) -> None:
    print_row(*cells)
    print_row(*["---"] * len(cells))
