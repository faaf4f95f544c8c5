#!/usr/bin/python3
"""report.py BREAKPATH [--paths N]: what many paths cost in a suite, in its reports and on the page.

It needs the Python that has selenium, as tests/report does.
"""

import argparse
import importlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SOURCE = """#include <unistd.h>
int main(void) {
  unsigned char in[24];
  int sum = 0;
  read(0, in, sizeof in);
  for (int i = 0; i < 24; ++i)
    if (in[i] > 100) sum += in[i] < 50 ? 7 : 1;
  return 100 / (sum - 12);
}
"""
# The time until the frame after the one that shows the view.
SHOW = """const [route, done] = arguments, start = performance.now();
addEventListener("hashchange", () => requestAnimationFrame(() =>
  setTimeout(() => done(performance.now() - start))), {once: true});
location.hash = route;"""


def measure(title: str, command: list[str], folder: Path) -> None:
    start = time.monotonic()
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1, 3):
        sys.exit(f"{title} failed")
    print(f"| {title} | {time.monotonic() - start:.1f} s | {usage.ru_maxrss // 1024} MiB |")


def measure_page(page: Path) -> None:
    sys.path.append(str(ROOT / "tests" / "report"))
    browser: Any = importlib.import_module("browser").start_browser()
    try:
        browser.get(page.as_uri())
        loaded = "return performance.getEntriesByType('navigation')[0].loadEventEnd"
        print(f"| Open the page | {browser.execute_script(loaded):.0f} ms | |")
        for title, route in [("the tree", "tree"), ("a subtree", "tree/9"), ("source", "source")]:
            print(f"| Show {title} | {browser.execute_async_script(SHOW, route):.0f} ms | |")
    finally:
        browser.quit()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("breakpath", type=Path)
    parser.add_argument("--paths", default="100000")
    options = parser.parse_args()
    breakpath = str(options.breakpath.resolve())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "wide.c").write_text(SOURCE)
        flags = (
            f"--stdin 24 --coverage path --store none --max-time 600 --max-paths {options.paths}"
        )
        print("| Step | Time | Peak memory |\n| --- | --- | --- |")
        measure("`run`", [breakpath, "run", "wide.c", *flags.split()], folder)
        for form in ("html", "sarif"):
            command = [breakpath, "report", "breakpath-out", "--format", form]
            measure(f"`report --format {form}`", [*command, "--out", f"report.{form}"], folder)
        resume = ["run", "wide.c", "--resume", "--store", "none", "--max-paths", "1"]
        measure("`run --resume`, for one more path", [breakpath, *resume], folder)
        measure_page(folder / "report.html")
        print(f"\n{len(list((folder / 'breakpath-out/tests').iterdir()))} tests")
        for file in ("breakpath-out/records/tree.txt", "report.html"):
            print(f"{file}: {(folder / file).stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
