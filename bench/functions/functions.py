#!/usr/bin/env python3
"""functions.py BREAKPATH LIBRARY...: how many public functions get a driver, and what runs find.

Each LIBRARY is a static or shared library that was built with -g. With --seconds, each function is
also run for about that long, and every finding is listed, to be read against the library's manual.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path


def breakpath(options: argparse.Namespace, command: str, library: Path, *flags: str) -> str:
    words = [options.breakpath, command, library, "--function", options.function, *flags]
    done = subprocess.run(words, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode not in (0, 1, 3):
        sys.exit(f"{library}: {done.stderr.strip()}")
    return done.stdout


def count_drivers(options: argparse.Namespace, library: Path, reasons: Counter[str]) -> list[int]:
    with tempfile.TemporaryDirectory() as folder:
        output = breakpath(options, "driver", library, "--out", folder)
    for reason in re.findall(r": no driver: (.*)", output):
        reasons[re.sub(r"`[^`]*`", "X", reason)] += 1
    made, functions = re.findall(r"(\d+) drivers? for (\d+)", output)[-1]
    return [int(functions), int(made)]


def run(options: argparse.Namespace, library: Path, drivers: int, findings: list[str]) -> list[int]:
    suite = options.out / library.name
    seconds = str(options.seconds * max(drivers, 1))
    breakpath(options, "run", library, "--out", str(suite), "--max-time", seconds)
    complete, places = 0, set()
    for entry in json.loads((suite / "functions.json").read_text())["functions"]:
        if "obstacle" in entry:
            continue
        report = json.loads((suite / entry["suite"] / "report.json").read_text())
        complete += report["complete"]
        for bug in report["bugs"]:
            place = f"{Path(bug['file']).name}:{bug['line']}: {bug['kind']}"
            if place not in places:
                findings.append(f"{place}: {bug['call'][:300]}")
            places.add(place)
    return [complete, len(places)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("breakpath", type=Path)
    parser.add_argument("libraries", type=Path, nargs="+")
    parser.add_argument("--function", default="*", help="a glob, for a sample")
    parser.add_argument("--seconds", type=float, help="for each function")
    parser.add_argument("--out", type=Path, default=Path("functions-out"), help="for the suites")
    options = parser.parse_args()
    columns = ["Library", "Functions", "Drivers"]
    columns += ["Complete", "Findings"] if options.seconds else []
    print("|", " | ".join(columns), "|\n|" + " --- |" * len(columns))
    reasons: Counter[str] = Counter()
    findings: list[str] = []
    rows = []
    for library in options.libraries:
        row = count_drivers(options, library, reasons)
        rows.append(row + (run(options, library, row[1], findings) if options.seconds else []))
        print(f"| {library.name} |", " | ".join(map(str, rows[-1])), "|", flush=True)
    print("| All |", " | ".join(str(sum(column)) for column in zip(*rows, strict=True)), "|\n")
    for reason, count in reasons.most_common():
        print(f"No driver for {count}: {reason}")
    print("\n".join(findings))


if __name__ == "__main__":
    main()
