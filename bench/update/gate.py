#!/usr/bin/env python3
"""Sees whether `update` fails a build in which the fix of a public bug was reverted.

MANIFEST is that of peers/bugs.py. Each bug that is used also has `fixed_folder`, which is like its
`folder` but has the fix. A suite is written before the fix, and updated to the fix. The gate is
`update --fail-on new --max-time 5`. It runs on the fixed code, and then on the code as it was. The
exit status is 1 unless it passes the first and fails the second for every bug.
"""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

MAIN = Path(__file__).resolve().parents[2] / "include/breakpath/fuzzer_main.c"


def check_out(bug: dict[str, Any], version: Path, folder: Path) -> None:
    shutil.copytree(version, folder, dirs_exist_ok=True)
    is_c = all(source.endswith(".c") for source in bug["sources"])
    compiler = ["clang-19" if is_c else "clang++-19", "-g", "-w", *bug["flags"]]
    subprocess.run([*compiler, *bug["sources"], MAIN, "-lm", "-o", "p"], cwd=folder, check=True)


def passes(bug: dict[str, Any], options: argparse.Namespace, folder: Path) -> bool:
    def breakpath(*words: str) -> tuple[int, str]:
        command = [options.breakpath.resolve(), words[0], "p", "--store", "none", *words[1:]]
        done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        if done.returncode == 2:
            sys.exit(done.stderr.decode(errors="replace"))
        return done.returncode, done.stdout.decode(errors="replace")

    root = options.manifest.parent
    check_out(bug, root / bug["folder"], folder)
    flags = [f"--cflags={shlex.join(bug['flags'])}", "--stdin", f"0..{bug['max_length']}"]
    breakpath("run", *flags, "--max-time", str(options.seconds), "--out", "suite")
    check_out(bug, root / bug["fixed_folder"], folder)
    _, told = breakpath("update", "--from", "suite", "--max-time", "5")
    gate = ["update", "--from", "suite", "--out", "new", "--fail-on", "new", "--max-time", "5"]
    on_fixed, _ = breakpath(*gate)
    check_out(bug, root / bug["folder"], folder)
    started = time.monotonic()
    on_reverted, _ = breakpath(*gate)
    seconds = time.monotonic() - started
    report = json.loads((folder / "new/report.json").read_text())
    functions = {call["function"] for found in report["bugs"] for call in found["stack"]}
    is_back = bool(functions & set(bug["functions"]))
    cells = [bug["name"], told.count("\n  fixed"), on_fixed, on_reverted, f"{seconds:.1f}"]
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    return on_fixed in (0, 3) and on_reverted == 1 and is_back


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("manifest", type=Path, metavar="MANIFEST")
    parser.add_argument("--breakpath", type=Path, default=Path("build/breakpath"))
    parser.add_argument("--seconds", type=int, default=15, help="for the first suite")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="of the bugs")
    options = parser.parse_args()
    print("| Bug | Told as fixed | Status with the fix | Reverted | Seconds |")
    print("| --- " * 5 + "|")
    failed = []
    for bug in json.loads(options.manifest.read_text()):
        if "fixed_folder" in bug and bug["name"] in (options.only or [bug["name"]]):
            with tempfile.TemporaryDirectory() as folder:
                failed += [] if passes(bug, options, Path(folder)) else [bug["name"]]
    if failed:
        print("The gate was wrong for", *failed, file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
