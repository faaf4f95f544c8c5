#!/usr/bin/env python3
"""Times breakpath and libFuzzer with AddressSanitizer on bugs that projects have since fixed.

MANIFEST is a JSON list with an object for each bug. Paths count from `folder`, and that from the
manifest:

    {"name": "parser-1a2b3c4", "folder": "parser", "half": "tuning",
     "sources": ["harness.c", "src/parser.c"], "flags": ["-Isrc"],
     "max_length": 64, "functions": ["parse_string"]}

The sources are those before the fix, with a harness for libFuzzer. A bug counts as found when a
tool reports one whose innermost frame in those sources is one of `functions`. Each run has one core,
no seed and no cache. A tool that finds another bug goes on. All of breakpath's findings are replayed
on sanitizer builds, and those that pass there are listed, to be read.
"""

import argparse
import json
import math
import os
import queue
import re
import shlex
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from tools import Word, must, print_header, print_row, timed

MEMORY_BUGS = re.compile(r"\[(out-of-bounds|null-|use-after|double-free|invalid-free|crash)")


@dataclass(frozen=True)
class Bug:
    name: str
    half: str
    folder: Path
    sources: list[Path]
    flags: list[str]
    max_length: int
    functions: list[str]

    @property
    def compiler(self) -> str:
        return "clang-19" if all(s.suffix == ".c" for s in self.sources) else "clang++-19"

    def is_in(self, function: str) -> bool:
        name = re.sub(r"\(anonymous namespace\)::", "", function).split("(")[0].split("<")[0]
        return any(name.split("::")[-1] == own.split("::")[-1] for own in self.functions)


@dataclass
class Run:
    #: Until the bug was reported, or infinite.
    seconds: float = math.inf
    #: Before the run, and within it.
    compiling: float = 0
    instrumenting: float = 0
    remarks: set[str] = field(default_factory=set)


def read_bugs(manifest: Path) -> list[Bug]:
    bugs = []
    for entry in json.loads(manifest.read_text()):
        folder = manifest.resolve().parent / entry["folder"]
        flags = [f"-I{folder / f[2:]}" if f.startswith("-I") else f for f in entry["flags"]]
        sources = [folder / source for source in entry["sources"]]
        length, functions = entry["max_length"], entry["functions"]
        bugs.append(Bug(entry["name"], entry["half"], folder, sources, flags, length, functions))
    return bugs


def build(bug: Bug, words: list[Word], name: str, folder: Path) -> float:
    command: list[Word] = [bug.compiler, "-g", "-w", *bug.flags, *bug.sources, *words]
    return must([*command, "-lm", "-o", name], folder).seconds


def harness_main(breakpath: Path) -> Path:
    return breakpath.parent / "include" / "breakpath" / "fuzzer_main.c"


def unconfirmed_findings(bug: Bug, breakpath: Path, folder: Path) -> set[str]:
    remarks = set()
    for finding in json.loads((folder / "suite" / "report.json").read_text())["bugs"]:
        sanitizer = "memory" if finding["kind"] == "uninitialized-read" else "address,array-bounds"
        if not (folder / sanitizer).exists():
            build(bug, [f"-fsanitize={sanitizer}", harness_main(breakpath)], sanitizer, folder)
        test = folder / "suite" / finding["test"]
        replay: list[Word] = [breakpath, "replay", "--max-time", "2", test, folder / sanitizer]
        if timed(replay, folder).status != 1:
            place = f"{Path(finding['file']).name}:{finding['line']}"
            remarks.add(f"{place}: no sanitizer sees this: {finding['message']}")
    return remarks


def run_breakpath(bug: Bug, options: argparse.Namespace, folder: Path) -> Run:
    breakpath = options.breakpath.resolve()
    run = Run(compiling=build(bug, ["-O0", harness_main(breakpath)], "program", folder))
    command: list[Word] = [breakpath, "run", "./program", "--out", "suite", "--store", "none"]
    command += [f"--cflags={shlex.join(bug.flags)}", "--stdin", f"0..{bug.max_length}"]
    command += ["--max-time", str(options.seconds)]
    environment = {**os.environ, "XDG_CACHE_HOME": str(folder / "cache")}
    started = time.monotonic()
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True, errors="replace"
    ) as process:
        assert process.stdout
        is_memory_bug = False
        for line in process.stdout:
            if ": error: " in line:
                is_memory_bug = bool(MEMORY_BUGS.search(line))
            frame = re.match(r" +stack: +(.*) at ", line)
            if frame and is_memory_bug and bug.is_in(frame[1]) and math.isinf(run.seconds):
                run.seconds = time.monotonic() - started
                process.send_signal(signal.SIGINT)
    if process.returncode not in (0, 1, 3):
        sys.exit(f"{bug.name}: breakpath ended with status {process.returncode}")
    report = json.loads((folder / "suite" / "report.json").read_text())
    run.instrumenting = report["stats"]["seconds_instrumenting"]
    run.remarks = unconfirmed_findings(bug, breakpath, folder)
    run.remarks |= {note["message"] for note in report.get("build", [])}
    for reason in report["incomplete_because"]:
        if reason["reason"] == "divergence":
            run.remarks.add(f"a divergence at line {reason.get('line')}: {reason['message']}")
    return run


def run_libfuzzer(bug: Bug, options: argparse.Namespace, folder: Path) -> Run:
    run = Run(compiling=build(bug, ["-O1", "-fsanitize=address,fuzzer"], "fuzzed", folder))
    (folder / "corpus").mkdir()
    spent = 0.0
    while spent < options.seconds:
        limits = [f"-max_total_time={math.ceil(options.seconds - spent)}", "-timeout=5"]
        flags = [f"-max_len={bug.max_length}", "-detect_leaks=0", "-print_funcs=0"]
        # Naming the frames is no part of the search.
        fuzz = ["env", "ASAN_OPTIONS=symbolize=0:detect_leaks=0", "./fuzzed", *limits, *flags]
        spent += timed([*fuzz, "corpus"], folder).seconds
        for crash in folder.glob("crash-*"):
            frames = re.findall(
                r"#\d+ \w+ in (.*) (/\S+)", timed(["./fuzzed", crash], folder).output
            )
            crash.unlink()
            own = [function for function, file in frames if file.startswith(str(bug.folder))]
            if own and bug.is_in(own[0]) and spent < options.seconds:
                run.seconds = spent
                return run
    return run


def shown(runs: list[Run]) -> str:
    return ", ".join("-" if math.isinf(r.seconds) else f"{r.seconds:.2f}" for r in runs)


#: The ways to count the time to a bug.
CLOCKS: dict[str, Callable[[Run], float]] = {
    "Median times": lambda run: run.seconds,
    "With the build": lambda run: run.seconds + run.compiling,
    "Without instrumenting": lambda run: run.seconds - run.instrumenting,
}


def is_found(runs: list[Run]) -> bool:
    """In at least half of the runs."""
    return math.isfinite(statistics.median_low(run.seconds for run in runs))


def median_time(bugs: Iterable[list[Run]], clock: Callable[[Run], float]) -> float:
    return statistics.median(statistics.median_low(map(clock, runs)) for runs in bugs)


def summarize(results: dict[str, tuple[Bug, list[Run], list[Run]]]) -> None:
    print()
    counts = ("Bugs", "breakpath", "libFuzzer", "Only we", "Only it")
    print_header("Half", *counts, *CLOCKS)
    for half in [*dict.fromkeys(bug.half for bug, _, _ in results.values()), "both"]:
        pairs = [(a, b) for bug, a, b in results.values() if half in (bug.half, "both")]
        shared = [pair for pair in pairs if all(map(is_found, pair))]
        ours, theirs = (sum(is_found(p[side]) for p in pairs) for side in (0, 1))
        medians = [
            " and ".join(f"{median_time(side, clock):.2f} s" for side in zip(*shared, strict=True))
            for clock in CLOCKS.values()
        ]
        only = (ours - len(shared), theirs - len(shared))
        print_row(half, len(pairs), ours, theirs, *only, *medians)
    for name, (_, runs, _) in results.items():
        for remark in sorted(set().union(*(run.remarks for run in runs))):
            print(f"{name}: {remark}")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("manifest", type=Path, metavar="MANIFEST")
    parser.add_argument("--breakpath", type=Path, default=Path("build/breakpath"))
    parser.add_argument("--only", nargs="+", metavar="NAME", help="of the bugs, or of a half")
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    bugs = [
        b for b in read_bugs(options.manifest) if {b.name, b.half} & {*(options.only or [b.name])}
    ]

    cores: queue.SimpleQueue[int] = queue.SimpleQueue()
    for core in os.sched_getaffinity(0):
        cores.put(core)

    def on_one_core(bug: Bug, is_ours: bool) -> Run:
        core = cores.get()
        os.sched_setaffinity(0, {core})
        try:
            with tempfile.TemporaryDirectory() as folder:
                return (run_breakpath if is_ours else run_libfuzzer)(bug, options, Path(folder))
        finally:
            cores.put(core)

    print_header(
        "Bug", "breakpath", "libFuzzer", "Our compiling", "Within our time", "Its compiling"
    )
    results = {}
    with ThreadPoolExecutor(cores.qsize()) as pool:
        pending = [
            [
                [pool.submit(on_one_core, bug, side) for _ in range(options.runs)]
                for side in (True, False)
            ]
            for bug in bugs
        ]
        for bug, sides in zip(bugs, pending, strict=True):
            ours, theirs = ([run.result() for run in side] for side in sides)
            results[bug.name] = (bug, ours, theirs)
            compiling = (ours[0].compiling, ours[0].instrumenting, theirs[0].compiling)
            print_row(bug.name, shown(ours), shown(theirs), *(f"{each:.1f}" for each in compiling))
    summarize(results)
    return 0


if __name__ == "__main__":
    sys.exit(main())
