#!/usr/bin/env python3
"""Gives recorded queries to breakpath's own bit-blaster and to other solvers, and prints Markdown.

Each LOG comes from `breakpath run --solver-log`. Queries on floats are left out, as they always go
to Z3. Each query gets a process of its own, and the time of an empty one is subtracted. So no solver
keeps anything from one query to the next. The exit status is 1 if two answers contradict.
"""

import argparse
import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path

from tools import print_header, print_row

EMPTY = "(declare-fun x () (_ BitVec 8))\n(assert (= x x))\n(check-sat)\n"


def ask(command: list[str], query: str, limit: float) -> tuple[str | None, float]:
    started = time.monotonic()
    script = f"(set-logic QF_BV)\n{query}(exit)\n"
    try:
        done = subprocess.run(
            command, input=script, capture_output=True, text=True, timeout=limit, check=False
        )
    except subprocess.TimeoutExpired:
        return None, limit
    answer = done.stdout.strip()
    if answer not in ("sat", "unsat", "unknown"):
        sys.exit(f"{shlex.join(command)} failed:\n{done.stdout}{done.stderr}")
    return (None if answer == "unknown" else answer), time.monotonic() - started


def sample_of(log: Path, count: int) -> list[str]:
    queries = [each for each in log.read_text().split("(reset)\n") if each and "fp." not in each]
    step = max(len(queries) / count, 1)
    return [queries[int(number * step)] for number in range(min(count, len(queries)))]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("logs", nargs="+", type=Path, metavar="LOG")
    parser.add_argument(
        "--solver",
        action="append",
        default=[],
        type=shlex.split,
        metavar="COMMAND",
        help="reads SMT-LIB on its standard input; repeatable",
    )
    parser.add_argument("--breakpath", type=Path, default=Path("build/breakpath"))
    parser.add_argument("--queries", type=int, default=10, help="from each log, evenly spaced")
    parser.add_argument("--limit", type=float, default=2, help="seconds for one query")
    options = parser.parse_args()

    ours = [str(options.breakpath), "solve", "-", "--store", "none", "--solver-layers", "none"]
    queries = [query for log in options.logs for query in sample_of(log, options.queries)]
    answers: list[set[str]] = [set() for _ in queries]
    print_header("Solver", "Answered", "Seconds")
    for command in [ours, *options.solver]:
        start = statistics.median(ask(command, EMPTY, options.limit)[1] for _ in range(21))
        results = [ask(command, query, options.limit) for query in queries]
        for known, (answer, _) in zip(answers, results, strict=True):
            known.update([answer] if answer else [])
        answered = sum(answer is not None for answer, _ in results)
        seconds = sum(each - start for _, each in results)
        print_row(f"`{shlex.join(command)}`", f"{answered} of {len(queries)}", f"{seconds:.1f}")
    return 1 if any(len(each) > 1 for each in answers) else 0


if __name__ == "__main__":
    sys.exit(main())
