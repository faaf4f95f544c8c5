#!/usr/bin/env python3
"""Measures how many solver queries breakpath reuses, and prints the results as Markdown.

The experiments are those of "Green: Reducing, Reusing and Recycling Constraints in Program
Analysis" (Visser, Geldenhuys and Dwyer, 2012), on the C programs in subjects/. As there, both sides
of each branch are queries, and reuse is the share of queries that do not reach the solver. Only
slicing, canonization and the store are switched on, unless a table says otherwise.

The exit status is 1 if the whole stack falls short of the paper's reuse, a second run reaches the
solver, or the layers change what is found.
"""

import argparse
import itertools
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

SUBJECTS = Path(__file__).resolve().parent / "subjects"
GREEN_LAYERS = ("slicing", "canonization", "store")
GREEN = ",".join(GREEN_LAYERS)
WHOLE_STACK = f"{GREEN},order,ranges,subsets,intervals,models,search"
INPUT_BYTES = {"triangle": 12, "euclid": 8}
BYTES_PER_OPERATION = 8
# Table 1 of the paper, for five operations.
PAPER_REUSE = {"binary_tree": 0.850, "red_black_map": 0.770, "binomial_heap": 0.896}
MUTABLE_OPERATORS = (("==", "!=", "<", "<=", ">", ">="), ("+", "-"))


@dataclass(frozen=True)
class Program:
    binary: Path
    input_bytes: int


@dataclass(frozen=True)
class Run:
    paths: int
    queries: int
    solver_calls: int
    seconds: float


class Lab:
    """Compiles and analyzes programs in a scratch folder, and collects what went wrong."""

    def __init__(self, breakpath: Path, compiler: str, folder: Path) -> None:
        self.breakpath = breakpath
        self.compiler = compiler
        self.folder = folder
        self.numbers = itertools.count()
        self.failures: list[str] = []

    def new_path(self, suffix: str = "") -> Path:
        return self.folder / f"{next(self.numbers)}{suffix}"

    def build(self, name: str, operations: int, source: str | None = None) -> Program:
        file = self.new_path(".c")
        driver = (SUBJECTS / "operations.h").read_text()
        text = source or (SUBJECTS / f"{name}.c").read_text()
        text = text.replace('#include "operations.h"', driver)
        file.write_text(f"#define OPERATIONS {operations}\n{text}")
        binary = file.with_suffix("")
        subprocess.run([self.compiler, "-g", "-O0", "-w", file, "-o", binary], check=True)
        return Program(binary, INPUT_BYTES.get(name, operations * BYTES_PER_OPERATION))

    def analyze(self, program: Program, layers: str, store: Path | None = None) -> Run:
        """Without a store, it starts from an empty one."""
        out = self.new_path()
        command = [str(self.breakpath), "run", str(program.binary), "--coverage", "path"]
        command += ["--stdin", str(program.input_bytes), "--max-time", "600", "--out", str(out)]
        command += ["--solver-layers", layers, "--store", str(store or self.new_path())]
        start = time.monotonic()
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        seconds = time.monotonic() - start
        if result.returncode != 0:
            sys.exit(f"{' '.join(command)} did not end clean:\n{result.stdout}{result.stderr}")
        stats = json.loads((out / "report.json").read_text())["stats"]
        return Run(stats["paths"], stats["queries"], stats["solver_calls"], seconds)

    def expect(self, holds: bool, failure: str) -> None:
        if not holds:
            self.failures.append(failure)


def print_table(title: str, header: Sequence[str], rows: Iterator[Sequence[object]]) -> None:
    print(f"\n### {title}\n")
    for row in itertools.chain([header, ["---"] * len(header)], rows):
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def scaling(lab: Lab, _operations: int) -> None:
    def rows() -> Iterator[Sequence[object]]:
        for name, paper in PAPER_REUSE.items():
            # The queries that pick an operation are all alike and would flatter the result, so
            # they are left out. Each path of the shorter sequences ends in one such branch, and
            # with the paper's layers its two sides reach the solver once.
            picks = 2 + 2 * lab.analyze(lab.build(name, 1), GREEN).paths
            for operations in range(2, 6):
                program, store = lab.build(name, operations), lab.new_path()
                cold = lab.analyze(program, GREEN, store)
                again = lab.analyze(program, GREEN, store).solver_calls
                lab.expect(again == 0, f"a second run of {name} reached the solver")
                queries = cold.queries - picks
                green = 1 - (cold.solver_calls - 2) / queries
                whole = 1 - lab.analyze(program, WHOLE_STACK).solver_calls / queries
                target = paper if operations == 5 else ""
                yield [name, operations, cold.paths, queries, green, whole, target, again]
                picks += 2 * cold.paths
            lab.expect(whole >= paper, f"{name} reuses less than in the paper")

    header = ["Subject", "Operations", "Paths", "Queries", "Three layers", "Whole stack", "Paper"]
    print_table("Reuse from an empty store", [*header, "Solver calls, second run"], rows())


def layers(lab: Lab, operations: int) -> None:
    programs = {name: lab.build(name, operations) for name in [*INPUT_BYTES, *PAPER_REUSE]}
    choices = [
        ",".join(chosen) or "none"
        for count in range(len(GREEN_LAYERS) + 1)
        for chosen in itertools.combinations(GREEN_LAYERS, count)
    ]

    def rows() -> Iterator[Sequence[object]]:
        bare: dict[str, Run] = {}
        for choice in [*choices, "all"]:
            cells = [choice]
            for name, program in programs.items():
                run = lab.analyze(program, choice)
                base = bare.setdefault(name, run)
                lab.expect(run.paths == base.paths, f"{choice} changes the paths of {name}")
                reuse = 1 - run.solver_calls / base.queries
                cells.append(f"{reuse:.3f}, {run.seconds / base.seconds:.2f}")
            yield cells

    title = f"Layers on and off, with {operations} operations: reuse, and time relative to none"
    print_table(title, ["Layers", *programs], rows())


def mutants_of(source: str) -> Iterator[str]:
    """Each change of one operator between the source's two markers."""
    start, end = source.index("// mutate from here"), source.index("// mutate to here")
    for word in re.compile(r"\S+").finditer(source, start, end):
        for family in MUTABLE_OPERATORS:
            if word.group() in family:
                for other in family:
                    if other != word.group():
                        yield source[: word.start()] + other + source[word.end() :]


def mutants(lab: Lab, operations: int) -> None:
    def rows() -> Iterator[Sequence[object]]:
        for name in ["triangle", "euclid", "binary_tree"]:
            source, store = (SUBJECTS / f"{name}.c").read_text(), lab.new_path()
            runs = [
                lab.analyze(lab.build(name, operations, text), GREEN, store)
                for text in [source, *mutants_of(source)]
            ]
            half = len(runs) // 2 + 1
            groups = [runs[:1], runs[1:half], runs[half:]]
            reuse = [
                1 - sum(run.solver_calls for run in group) / sum(run.queries for run in group)
                for group in groups
            ]
            yield [name, len(runs) - 1, *reuse]

    header = ["Subject", "Mutants", "Original", "First half", "Second half"]
    print_table("Reuse over a series of mutants on one store", header, rows())


def programs(lab: Lab, operations: int) -> None:
    built = {name: lab.build(name, operations) for name in [*INPUT_BYTES, *PAPER_REUSE]}

    def rows() -> Iterator[Sequence[object]]:
        yield ["nothing", *(lab.analyze(second, GREEN).solver_calls for second in built.values())]
        for name, first in built.items():
            filled = lab.new_path()
            lab.analyze(first, GREEN, filled)
            cells: list[object] = [name]
            for second in built.values():
                store = lab.new_path()
                store.write_bytes(filled.read_bytes())
                cells.append(lab.analyze(second, GREEN, store).solver_calls)
            yield cells

    title = f"Solver calls of one program after another, with {operations} operations"
    print_table(title, ["After", *built], rows())


EXPERIMENTS: dict[str, Callable[[Lab, int], None]] = {
    experiment.__name__: experiment for experiment in (scaling, layers, mutants, programs)
}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("breakpath", type=Path, help="the program to measure")
    parser.add_argument("--only", choices=EXPERIMENTS, action="append", help="default: all")
    parser.add_argument("--operations", type=int, default=4, help="except in scaling; default: 4")
    parser.add_argument("--cc", default="clang-19", help="the C compiler; default: clang-19")
    arguments = parser.parse_args()
    if not arguments.breakpath.is_file():
        parser.error(f"{arguments.breakpath} is not a file; build breakpath first")
    if arguments.operations < 1:
        parser.error("--operations must be at least 1")
    with tempfile.TemporaryDirectory() as folder:
        lab = Lab(arguments.breakpath.resolve(), arguments.cc, Path(folder))
        for name in arguments.only or EXPERIMENTS:
            EXPERIMENTS[name](lab, arguments.operations)
    for failure in lab.failures:
        print(f"failed: {failure}", file=sys.stderr)
    return 1 if lab.failures else 0


if __name__ == "__main__":
    sys.exit(main())
