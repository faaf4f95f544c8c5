#!/usr/bin/env python3
"""Times every command of `breakpath step` on some programs, and prints the results as Markdown.

Each program is built with -g -O0 and walked by the same script, with no store: line by line with
all that can be asked at each line, backward from its end, and through flips and an exploration. A
comment `// run: FLAGS` in a program gives its input flags, and `// link: FLAGS` the linker's.

A command's time is that from sending its line to the last line of its answer, less the solver's.
The figure for a command at one place is the median of the rounds. The exit status is 1 if any is
over the limit. `explore` is a whole analysis, so it is shown but not held to the limit.
"""

import argparse
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

LIMIT_MS = 100.0
LINES_WALKED = 12
TIMING = re.compile(r"\[[\d.]+ ms, of which ([\d.]+) ms in the solver\]")
VARIABLE = re.compile(r"^(\w+) = (.*)$", re.MULTILINE)
NUMBER = re.compile(r"-?\d[^{\"]*  // ")
UNLIMITED = {"explore"}


class Prompt:
    """One session through a pipe."""

    def __init__(self, command: list[str], folder: Path) -> None:
        self.process = subprocess.Popen(
            [*command, "--timing", "--store", "none"],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.times: list[tuple[str, float]] = []
        # The first answer waits for the launch.
        self.ask("help")
        self.times.clear()

    def ask(self, line: str) -> str:
        assert self.process.stdin is not None
        assert self.process.stdout is not None
        start = time.perf_counter()
        print(line, file=self.process.stdin, flush=True)
        answer = ""
        while not (timing := TIMING.match(text := self.process.stdout.readline())):
            if not text:
                raise RuntimeError(f"{self.process.args!r} ended at `{line}`")
            answer += text
        # A refusal is quick, and says nothing of the command.
        if "\nerror: " not in answer:
            self.times.append((line, (time.perf_counter() - start) * 1000 - float(timing[1])))
        return answer

    def close(self) -> None:
        self.process.communicate("quit\n")


def look_around(prompt: Prompt) -> str | None:
    """Gives a condition on a number that depends on input, if there is one."""
    condition = None
    for name, value in VARIABLE.findall(prompt.ask("locals")):
        prompt.ask(f"print {name}")
        prompt.ask(f"why {name}")
        if NUMBER.match(value):
            condition = f"{name} > 5"
            prompt.ask(f"solve {condition}")
    for command in ["backtrace", "up", "down", "list", "path", "input", "tree"]:
        prompt.ask(command)
    return condition


def walk(prompt: Prompt) -> None:
    for command in ["help", "break main", "run", "delete", "lldb frame variable"]:
        prompt.ask(command)
    for _ in range(LINES_WALKED):
        prompt.ask("next")
        look_around(prompt)
    prompt.ask("run")
    for _ in range(3):
        prompt.ask("back")
        look_around(prompt)
    for command in ["flip", "continue", "flip", "flip 1", "start", "site", "site"]:
        prompt.ask(command)
    for _ in range(LINES_WALKED):
        prompt.ask("step")
    if condition := look_around(prompt):
        prompt.ask(f"assume {condition}")
    for command in ["lldb bt", "finish", "reverse-step", "until", "continue", "reverse-continue"]:
        prompt.ask(command)
    prompt.ask("explore 5")
    look_around(prompt)
    for command in ["save saved.json", "back", "flip", "run"]:
        prompt.ask(command)


def flags_in(source: Path, label: str) -> list[str]:
    lines = re.findall(rf"^// {label}: (.*)$", source.read_text(), re.MULTILINE)
    return [word for line in lines for word in shlex.split(line)]


def measure(breakpath: Path, source: Path, rounds: int) -> list[tuple[str, float]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compiler = "clang-19" if source.suffix == ".c" else "clang++-19"
        build = [compiler, "-g", "-O0", "-w", str(source), "-o", "program"]
        subprocess.run(build + flags_in(source, "link"), cwd=folder, check=True)
        times: dict[tuple[int, str], list[float]] = defaultdict(list)
        for _ in range(rounds):
            prompt = Prompt([str(breakpath), "step", "program", *flags_in(source, "run")], folder)
            walk(prompt)
            prompt.close()
            for index, (line, milliseconds) in enumerate(prompt.times):
                times[index, line].append(milliseconds)
    return [(line, statistics.median(each)) for (_, line), each in times.items()]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="+", type=Path, help="source files, or folders of them")
    parser.add_argument("--breakpath", type=Path, default=Path("build/breakpath"))
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    sources = [
        source.resolve()
        for path in arguments.programs
        for source in (sorted(path.rglob("*")) if path.is_dir() else [path])
        if source.suffix in {".c", ".cpp"}
    ]
    if not sources:
        parser.error("there is no .c or .cpp file there")

    results: dict[str, list[tuple[float, str]]] = defaultdict(list)
    for source in sources:
        for line, milliseconds in measure(arguments.breakpath.resolve(), source, arguments.rounds):
            results[line.split()[0]].append((milliseconds, f"`{line}` in {source.name}"))

    print(f"| Command | Times | Median ms | Slowest ms | Over {LIMIT_MS:.0f} ms | Slowest |")
    print("| --- | --- | --- | --- | --- | --- |")
    late = []
    for command, times in sorted(results.items()):
        over = [each for each in times if each[0] > LIMIT_MS]
        median = statistics.median(each[0] for each in times)
        slowest, where = max(times)
        print(
            f"| {command} | {len(times)} | {median:.1f} | {slowest:.1f} | {len(over)} | {where} |"
        )
        if command not in UNLIMITED:
            late += over
    for milliseconds, where in sorted(late, reverse=True):
        print(f"Too slow: {where}, {milliseconds:.0f} ms", file=sys.stderr)
    return 1 if late else 0


if __name__ == "__main__":
    sys.exit(main())
