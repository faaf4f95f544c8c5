#!/usr/bin/env python3
"""Runs small programs with no flag but a time limit, and counts those that get a verdict.

Each PROGRAM is one file of C or C++. A verdict is "complete", or a finding that a sanitizer build
confirms or that none can see. It prints what stops the others. The exit status is 1 if a finding
that a sanitizer should see does not show there.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

NO_SANITIZER_SEES = {"uninitialized-read", "infinite-loop", "oversized-limit", "precondition"}
SANITIZED = ["-fsanitize=address,undefined", "-D_GLIBCXX_ASSERTIONS"]
SANITIZED += ["-Wl,--wrap=atof,--wrap=strtod", "-xc"]
SANITIZED += [str(Path(__file__).with_name("checked_numbers.c")), "-xnone"]


@dataclass(frozen=True)
class Verdict:
    #: "complete", "bug", "unconfirmed", "refused", or the first reason why it is incomplete.
    kind: str
    detail: str
    seconds: float


def build(source: Path, flags: list[str], binary: Path) -> None:
    compiler = "clang-19" if source.suffix == ".c" else "clang++-19"
    subprocess.run([compiler, "-g", "-w", *flags, source, "-lm", "-o", binary], check=True)


def judge(source: Path, options: argparse.Namespace, folder: Path) -> Verdict:
    def breakpath(*words: str) -> subprocess.CompletedProcess[str]:
        command = [options.breakpath.resolve(), *words]
        return subprocess.run(
            command, cwd=folder, capture_output=True, text=True, errors="replace", check=False
        )

    build(source, [], folder / "program")
    started = time.monotonic()
    done = breakpath("run", "program", "--store", "none", "--max-time", str(options.seconds))
    seconds = time.monotonic() - started
    if done.returncode not in (0, 1, 3):
        return Verdict("refused", done.stderr.partition("\n")[0], seconds)
    report = json.loads((folder / "breakpath-out/report.json").read_text())
    if report["bugs"]:
        build(source, SANITIZED, folder / "checked")
    for bug in report["bugs"]:
        replay = ["replay", "--max-time", "2", f"breakpath-out/{bug['test']}", "checked"]
        if bug["kind"] not in NO_SANITIZER_SEES and breakpath(*replay).returncode != 1:
            return Verdict("unconfirmed", f"line {bug['line']}: {bug['message']}", seconds)
    if report["bugs"]:
        return Verdict("bug", " ".join(sorted({bug["kind"] for bug in report["bugs"]})), seconds)
    if report["complete"]:
        return Verdict("complete", "", seconds)
    reason = report["incomplete_because"][0]
    return Verdict(reason["reason"], reason["message"], seconds)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("programs", nargs="+", type=Path, metavar="PROGRAM")
    parser.add_argument("--breakpath", type=Path, default=Path("build/breakpath"))
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()

    def measure(source: Path) -> str:
        with tempfile.TemporaryDirectory() as folder:
            verdict = judge(source.resolve(), options, Path(folder))
        row = [source.name, verdict.kind, f"{verdict.seconds:.1f}", verdict.detail]
        print("| " + " | ".join(row) + " |", flush=True)
        return verdict.kind

    print("| Program | Verdict | Seconds | Detail |\n" + "| --- " * 4 + "|")
    with ThreadPoolExecutor(options.jobs) as pool:
        counts = Counter(pool.map(measure, options.programs))
    print("\n" + ", ".join(f"{kind}: {count}" for kind, count in counts.most_common()))
    return 1 if counts["unconfirmed"] else 0


if __name__ == "__main__":
    sys.exit(main())
