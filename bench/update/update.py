#!/usr/bin/env python3
"""Measures `breakpath update` and `--jobs 2` against fresh runs, and prints Markdown.

Each program in subjects/ lists its flags after `// run:`, and a series of edits after `// edit:`.
--history names a TOML file with a table for each public program. Paths count from that file:

    [name]
    versions = ["v0", "v1"]       # folders, the oldest first
    harness = "harness.c"
    sources = ["parser.c"]        # within each version
    flags = ["--stdin", "6"]

After each edit the suite is updated, and a fresh run is made to compare it with. Neither side has a
store, and each time is the median of --repeats. The exit status is 1 if the two disagree on bugs,
on completeness, or under `--coverage path` on paths.
"""

import argparse
import json
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SUBJECTS = Path(__file__).resolve().parent / "subjects"


@dataclass(frozen=True)
class Run:
    verdict: tuple[bool, int, frozenset[tuple[int, str]]]
    seconds: float


def analyze(breakpath: Path, words: list[str], out: Path) -> Run:
    command = [str(breakpath), *words, "--out", str(out), "--store", "none", "--max-time", "600"]
    started = time.monotonic()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = time.monotonic() - started
    if done.returncode not in (0, 1, 3):
        sys.exit(done.stderr)
    report = json.loads((out / "report.json").read_text())
    bugs = frozenset((bug["line"], bug["kind"]) for bug in report["bugs"])
    stats = report["stats"]
    paths = stats["paths"] if report["options"]["coverage"] == "path" else 0
    return Run((report["complete"], paths, bugs), seconds)


def build(code: str, folder: Path) -> str:
    source, binary = folder / "program.c", folder / "program"
    source.write_text(code)
    subprocess.run(["clang-19", "-g", "-O0", source, "-o", binary], check=True)
    return str(binary)


def comments(subject: Path, key: str) -> list[str]:
    return re.findall(rf"^// {key}: (.*)$", subject.read_text(), re.MULTILINE)


def own_versions(subject: Path, folder: Path) -> Iterator[str]:
    """Builds each in turn."""
    code = re.sub(r"//.*", "", subject.read_text())
    yield build(code, folder)
    for edit in comments(subject, "edit"):
        old, new = edit.split(" => ")
        if code.count(old) != 1:
            sys.exit(f"{subject}: the text to edit must occur once: {old}")
        code = code.replace(old, new)
        yield build(code, folder)


def public_versions(root: Path, table: dict[str, Any], folder: Path) -> Iterator[str]:
    for version in table["versions"]:
        shutil.copytree(root / version, folder, dirs_exist_ok=True)
        shutil.copy(root / table["harness"], folder / "harness.c")
        command = ["clang-19", "-g", "-w", "harness.c", *table["sources"], "-lm", "-o", "program"]
        subprocess.run(command, cwd=folder, check=True)
        yield str(folder / "program")


def median_of(runs: list[Run]) -> Run:
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def edit_series(
    versions: Iterator[str], flags: list[str], folder: Path, options: argparse.Namespace
) -> list[tuple[Run, Run]]:
    """A fresh run and an update for each edit."""
    breakpath, suite, fresh = options.breakpath.resolve(), folder / "suite", folder / "fresh"
    analyze(breakpath, ["run", next(versions), *flags], suite)
    pairs = []
    for binary in versions:
        before = suite.rename(folder / "before")
        runs, updates = [], []
        for _ in range(options.repeats):
            for each in (suite, fresh):
                shutil.rmtree(each, ignore_errors=True)
            shutil.copytree(before, suite)
            runs.append(analyze(breakpath, ["run", binary, *flags], fresh))
            updates.append(analyze(breakpath, ["update", binary, "--from", str(suite)], suite))
        shutil.rmtree(before)
        pairs.append((median_of(runs), median_of(updates)))
    return pairs


def print_row(name: str, pairs: list[tuple[Run, Run]]) -> None:
    seconds = [statistics.median(run.seconds for run in side) for side in zip(*pairs, strict=True)]
    ratios = [update.seconds / fresh.seconds for fresh, update in pairs]
    figures = (f"{each:.2f}" for each in [*seconds, statistics.median(ratios), max(ratios)])
    print("| " + " | ".join([name, str(len(pairs)), *figures]) + " |", flush=True)


def measure_updates(options: argparse.Namespace) -> list[tuple[Run, Run]]:
    print("| Program | Edits | Fresh run, s | Update, s | Median ratio | Worst ratio |")
    print("| --- " * 6 + "|")
    everything = []
    tables = tomllib.loads(options.history.read_text()) if options.history else {}
    for subject in [*options.subjects, *tables]:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            if subject in tables:
                flags = tables[subject]["flags"]
                versions = public_versions(options.history.parent, tables[subject], folder)
            else:
                flags = shlex.split(comments(subject, "run")[0])
                versions = own_versions(subject, folder)
            pairs = edit_series(versions, flags, folder, options)
        print_row(Path(subject).stem, pairs)
        everything += pairs
    if slow := [pair for pair in everything if pair[0].seconds > 2]:
        print_row("all whose fresh run takes over 2 s", slow)
    return everything


def measure_jobs(options: argparse.Namespace) -> list[tuple[Run, Run]]:
    breakpath = options.breakpath.resolve()
    print("| Program | Seconds | With `--jobs 2` | Ratio |\n" + "| --- " * 4 + "|")
    pairs = []
    for subject in options.subjects:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            run = ["run", build(subject.read_text(), folder)]
            run += shlex.split(comments(subject, "run")[0])
            one, two = (analyze(breakpath, [*run, "--jobs", n], folder / n) for n in "12")
        ratio = one.seconds / two.seconds
        print(f"| {subject.stem} | {one.seconds:.2f} | {two.seconds:.2f} | {ratio:.2f} |")
        pairs.append((one, two))
    return pairs


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("subjects", nargs="*", type=Path, default=sorted(SUBJECTS.glob("*.c")))
    parser.add_argument("--breakpath", type=Path, default=Path("build/breakpath"))
    parser.add_argument("--jobs", action="store_true", help="measure two workers against one")
    parser.add_argument("--history", type=Path, help="public programs, and their versions")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    measure = measure_jobs if options.jobs else measure_updates
    pairs = measure(options)
    if any(one.verdict != other.verdict for one, other in pairs):
        print("The verdicts differ.", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
