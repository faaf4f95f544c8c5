#!/usr/bin/env python3
"""Measures how time and memory grow with the source, the input and the paths, and prints Markdown.

Each job is run at a usual size and at ten times that. The exit status is 1 if one is incomplete, or
if the larger takes over twenty times the time or the memory.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tools import Result, analyze, must, print_header, print_row

FUNCTION = """
static struct node nodes_{n}[4];
int step_{n}(struct node *list, const unsigned char *text, int length) {{
  struct node *last = list;
  int sum = {n};
  for (int i = 0; i < length && i < 4; i++) {{
    struct node *node = &nodes_{n}[i];
    node->value = text[i] + sum;
    node->next = last;
    last = node;
  }}
  switch (last->value & 3) {{
  case 0: sum += last->value / 3; break;
  case 1: sum -= last->next->value; break;
  default: sum ^= length;
  }}
  if (sum % 7 == 3 && length > 1)
    return step_{callee}(last, text + 1, length - 1);
  return sum;
}}
"""


def long_source(lines: int) -> tuple[str, list[str]]:
    """The static pass finds input in every function, but few of them run."""
    count = lines // FUNCTION.count("\n")
    functions = "".join(FUNCTION.format(n=n, callee=n // 2) for n in range(count))
    calls = "".join(f"  if (argc == {n + 1}) step_{n}(&first, text, 2);\n" for n in range(count))
    return (
        f"""#include <unistd.h>
struct node {{ struct node *next; int value; }};
{functions}
int main(int argc, char **argv) {{
  unsigned char text[2];
  struct node first = {{0}};
  if (read(0, text, 2) != 2) return 0;
{calls}}}
""",
        ["--stdin", "2"],
    )


def long_input(size: int) -> tuple[str, list[str]]:
    return (
        f"""#include <unistd.h>
static unsigned char in[{size}], out[{size}];
int main(void) {{
  if (read(0, in, sizeof in) != sizeof in) return 0;
  for (int i = 0; i < {size}; i++) out[i] = in[{size} - 1 - i] ^ i;
  return 100 / (out[0] + out[{size} - 1] - 300);
}}
""",
        ["--stdin", str(size)],
    )


def many_paths(paths: int) -> tuple[str, list[str]]:
    """Ten ways for each byte."""
    digits = len(str(paths)) - 1
    return (
        f"""#include <unistd.h>
int main(void) {{
  unsigned char in[{digits}];
  if (read(0, in, sizeof in) != sizeof in) return 0;
  for (int i = 0; i < {digits}; i++)
    for (int digit = 0; digit < 9; digit++)
      if (in[i] == digit) break;
}}
""",
        ["--stdin", str(digits), "--coverage", "path"],
    )


JOBS: dict[str, tuple[Callable[[int], tuple[str, list[str]]], int]] = {
    "Lines of source": (long_source, 10_000),
    "Bytes of input": (long_input, 10_000),
    "Paths": (many_paths, 10_000),
}


@dataclass(frozen=True)
class Measured:
    result: Result
    stats: dict[str, float]
    clang_seconds: float


def measure(breakpath: Path, source: str, flags: list[str]) -> Measured:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "job.c").write_text(source)
        must(["clang-19", "-g", "-O0", "job.c", "-o", "job"], folder)
        clang = must(["clang-19", "-fsyntax-only", "job.c"], folder)
        result = analyze(breakpath, ["./job", *flags, "--max-time", "300"], folder / "out")
        stats = json.loads((folder / "out" / "report.json").read_text())["stats"]
    return Measured(result, stats, clang.seconds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--breakpath", type=Path, default=Path("build/breakpath"))
    breakpath = parser.parse_args().breakpath.resolve()

    print_header("Job", "Size", "Seconds", "MiB", "Static", "`clang -fsyntax-only`")
    failures = 0
    for title, (job, size) in JOBS.items():
        runs = {each: measure(breakpath, *job(each)) for each in (size, 10 * size)}
        for each, run in runs.items():
            costs = f"{run.result.seconds:.2f}", f"{run.result.peak_mib:.0f}"
            static = f"{run.stats['seconds_static']:.2f}", f"{run.clang_seconds:.2f}"
            print_row(title, f"{each:,}", *costs, *static)
        small, large = (run.result for run in runs.values())
        growth = max(large.seconds / small.seconds, large.peak_mib / small.peak_mib)
        if growth > 20 or not (small.is_complete and large.is_complete):
            print(f"{title}: incomplete, or out of step with the size.", file=sys.stderr)
            failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
