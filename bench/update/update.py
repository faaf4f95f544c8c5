#!/usr/bin/env python3
"""Measures `breakpath update` and `--jobs 2` against fresh runs, and prints Markdown.

Each program in subjects/ lists its flags after `// run:`, and a series of edits after `// edit:`.
After each edit the suite is updated, and a fresh run is made to compare it with. Neither side has a
store. The exit status is 1 if the two disagree on paths, bugs or completeness.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SUBJECTS = Path(__file__).resolve().parent / "subjects"


@dataclass(frozen=True)
class Run:
    verdict: tuple[bool, int, frozenset[tuple[int, str]]]
    calls: int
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
    return Run((report["complete"], stats["paths"], bugs), stats["solver_calls"], seconds)


def build(code: str, folder: Path) -> str:
    source, binary = folder / "program.c", folder / "program"
    source.write_text(code)
    subprocess.run(["clang-19", "-g", "-O0", source, "-o", binary], check=True)
    return str(binary)


def comments(subject: Path, key: str) -> list[str]:
    return re.findall(rf"^// {key}: (.*)$", subject.read_text(), re.MULTILINE)


def edit_series(breakpath: Path, subject: Path, folder: Path) -> list[tuple[Run, Run]]:
    """A fresh run and an update for each edit."""
    flags = shlex.split(comments(subject, "run")[0])
    code = re.sub(r"//.*", "", subject.read_text())
    suite = folder / "suite"
    analyze(breakpath, ["run", build(code, folder), *flags], suite)
    pairs = []
    for number, edit in enumerate(comments(subject, "edit")):
        old, new = edit.split(" => ")
        if code.count(old) != 1:
            sys.exit(f"{subject}: the text to edit must occur once: {old}")
        code = code.replace(old, new)
        binary = build(code, folder)
        fresh = analyze(breakpath, ["run", binary, *flags], folder / f"fresh-{number}")
        pairs.append((fresh, analyze(breakpath, ["update", binary, "--from", str(suite)], suite)))
    return pairs


def saving(before: float, after: float) -> str:
    return f"{1 - after / before:.0%}" if before else "-"


def print_row(name: str, pairs: list[tuple[Run, Run]]) -> None:
    calls = [sum(run.calls for run in side) for side in zip(*pairs, strict=True)]
    seconds = [sum(run.seconds for run in side) / len(side) for side in zip(*pairs, strict=True)]
    cells = [name, len(pairs), *calls, saving(*calls), *(f"{each:.2f}" for each in seconds)]
    print("| " + " | ".join(map(str, [*cells, saving(*seconds)])) + " |", flush=True)


def measure_updates(breakpath: Path, subjects: list[Path]) -> list[tuple[Run, Run]]:
    print("| Program | Edits | Solver calls | In updates | Saved | Seconds | In updates | Saved |")
    print("| --- " * 8 + "|")
    everything = []
    for subject in subjects:
        with tempfile.TemporaryDirectory() as folder:
            pairs = edit_series(breakpath, subject, Path(folder))
        print_row(subject.stem, pairs)
        everything += pairs
    print_row("all", everything)
    return everything


def measure_jobs(breakpath: Path, subjects: list[Path]) -> list[tuple[Run, Run]]:
    print("| Program | Seconds | With `--jobs 2` | Ratio |\n" + "| --- " * 4 + "|")
    pairs = []
    for subject in subjects:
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
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("subjects", nargs="*", type=Path, default=sorted(SUBJECTS.glob("*.c")))
    parser.add_argument("--breakpath", type=Path, default=Path("build/breakpath"))
    parser.add_argument("--jobs", action="store_true", help="measure two workers against one")
    options = parser.parse_args()
    measure = measure_jobs if options.jobs else measure_updates
    pairs = measure(options.breakpath.resolve(), options.subjects)
    if any(one.verdict != other.verdict for one, other in pairs):
        print("The verdicts differ.", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
