"""The prompt through a real pseudo-terminal, and the walk in docs/stepping.md.

BREAKPATH names the program. With BREAKPATH_UPDATE_DOCS=1, the page gets the answers of today.
"""

import importlib
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

# Debian has no type stubs for it.
pexpect: Any = importlib.import_module("pexpect")

ROOT = Path(__file__).resolve().parents[2]
BREAKPATH = os.environ["BREAKPATH"]
PROMPT = "(breakpath) "
PAGE = ROOT / "docs/stepping.md"
TURN = re.compile(r"^\(breakpath\).*?(?=^\(breakpath\)|^```)", re.MULTILINE | re.DOTALL)
# A loaded machine must not change an answer.
PATIENT = ["--store", "none", "--solver-time", "600", "--max-time", "600"]

SEATS = """#include <stdio.h>
#include <stdlib.h>
int main(void) {
  char line[16];
  struct { int taken[12]; } hall = {0};
  if (!fgets(line, sizeof line, stdin)) return 0;
  int seat = atoi(line);
  if (seat < 0 || seat > 12) {
    puts("no such seat");
    return 0;
  }
  hall.taken[seat] = 1;
  return hall.taken[0];
}
"""

ENDLESS = """#include <stdio.h>
int main(void) {
  unsigned long turns = 0;
  int kind = getchar();
  while (kind == 0) turns++;
  for (;;) kind = kind * 3 + 1;
}
"""


class Folder(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = os.environ | {
            "HOME": str(self.folder),
            "XDG_CACHE_HOME": str(self.folder / "cache"),
            "XDG_STATE_HOME": "",
            "TERM": "xterm",
            "NO_COLOR": "1",
        }

    def run_here(self, *words: str, typed: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            words,
            cwd=self.folder,
            env=self.environment,
            input=typed,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )

    def build(self, name: str, *flags: str) -> None:
        result = self.run_here("clang-19", "-g", "-O0", "program.c", "-o", name, *flags)
        self.assertEqual(result.returncode, 0, result.stdout)


class Terminal(Folder):
    def open(self, source: str) -> None:
        (self.folder / "program.c").write_text(source)
        self.build("program")
        self.child = pexpect.spawn(
            BREAKPATH,
            ["step", "program", *PATIENT],
            cwd=self.folder,
            env=self.environment,
            encoding="utf-8",
            timeout=300,
        )
        self.addCleanup(self.child.close, force=True)
        self.child.expect_exact(PROMPT)

    def press(self, keys: str) -> str:
        """Gives the answer, without the echo."""
        self.child.send(keys)
        self.child.expect_exact("\n" + PROMPT)
        return str(self.child.before).replace("\r", "").partition("\n")[2]

    def ask(self, line: str) -> str:
        return self.press(line + "\r")

    def leave(self, keys: str) -> None:
        self.child.send(keys)
        self.child.expect(pexpect.EOF)
        self.assertEqual(self.child.wait(), 0)

    def test_a_walk_ends_in_a_test_that_crashes_a_sanitizer_build(self) -> None:
        self.open(SEATS)
        self.assertIn("program.c:12", self.ask("break 12"))
        self.assertIn("A bug is possible here", self.ask("run"))
        self.assertRegex(self.ask("print seat"), r"(?s)seat = 0\n.*stdin\[0.*0 to 12")
        self.assertIn("3   program.c:8: seat > 12 is false", self.ask("solve seat == 13"))
        self.assertIn('stdin = "12"', self.ask("solve seat == 12"))
        self.assertIn('puts("no such seat")', self.ask("flip"))
        self.assertIn("8       if (seat < 0", self.ask("back"))
        self.assertIn("7       int seat", self.ask(""))
        self.ask("next")
        self.ask("save harmless.json")
        self.assertIn('stdin = "12"', self.ask("assume seat == 12"))
        self.assertIn("The current input has a bug here", self.ask("next"))
        self.assertIn("crash.json", self.ask("save crash.json"))
        self.leave("quit\r")

        self.build("sanitized", "-fsanitize=address")
        crash = self.run_here(BREAKPATH, "replay", "crash.json", "sanitized")
        self.assertEqual(crash.returncode, 1)
        self.assertIn("stack-buffer-overflow", crash.stdout)
        self.assertEqual(
            self.run_here(BREAKPATH, "replay", "harmless.json", "sanitized").returncode, 0
        )

    def test_tab_completes_and_history_outlives_the_session(self) -> None:
        self.open(SEATS)
        self.assertIn("in main", self.ask("brea\tma\t"))
        self.ask("run")
        self.assertIn("type = int[12]", self.ask("whatis ha\t.ta\t"))
        self.child.send("back\t")
        self.child.expect_exact("back  backtrace")
        self.child.expect_exact(PROMPT + "back")
        self.assertIn("#0", self.ask("t\t"))
        self.assertIn("type = int[12]", self.ask("\x1b[A\x1b[A"))
        self.leave("\x04")
        self.open(SEATS)
        self.assertIn("error: the program is not running", self.ask("\x1b[A"))
        self.leave("q\r")

    def test_control_c_ends_the_command_and_not_the_session(self) -> None:
        self.open(ENDLESS)
        self.ask("break 5")
        self.ask("run")
        self.ask("delete")
        self.child.send("quit")
        self.child.expect_exact("quit")
        self.assertNotIn("error", self.press("\x03"))
        # First the machine runs the loop, and then the interpreter.
        for setting, line in [("", 5), ('input "a"', 6)]:
            if setting:
                self.ask(setting)
            self.child.send("continue\r")
            self.child.expect_exact("continue\r")
            # Until the command has begun, Ctrl-C is not for it.
            while self.child.expect_exact(["Interrupted.", pexpect.TIMEOUT], timeout=1) == 1:
                self.child.send("\x03")
            self.child.expect_exact(PROMPT)
            self.child.send("frame\r")
            self.child.expect_exact(f"#0  main () at program.c:{line}")
            self.child.expect_exact(PROMPT)
        self.assertIn("kind = ", self.ask("locals"))
        self.leave("quit\r")

    def test_colour_goes_only_to_a_terminal_that_wants_it(self) -> None:
        colour = re.compile(r"\x1b\[[\d;]*m")
        self.open(SEATS)
        self.assertNotRegex(self.ask("nonsense"), colour)
        self.environment["NO_COLOR"] = ""
        self.open(SEATS)
        self.assertRegex(self.ask("nonsense"), colour)
        piped = self.run_here(
            BREAKPATH, "step", "program", *PATIENT, typed="nonsense\nstart\nn\n\n"
        )
        self.assertNotIn("\x1b", piped.stdout)
        self.assertIn("6       if (!fgets", piped.stdout)


class Manual(Folder):
    def test_the_transcript_is_true(self) -> None:
        page = PAGE.read_text()
        commands = re.findall(r"^\(breakpath\) ?(.*\n)", page, re.MULTILINE)
        self.assertGreater(len(commands), 10)
        shutil.copy(ROOT / "examples/seats.c", self.folder)
        result = self.run_here(BREAKPATH, "step", "seats.c", *PATIENT, typed="".join(commands))
        before, *turns = re.split(r"^(?=\(breakpath\))", result.stdout, flags=re.MULTILINE)
        self.assertEqual((before, len(turns)), ("", len(commands)))
        true_page = TURN.sub(lambda _: turns.pop(0), page)
        if os.environ.get("BREAKPATH_UPDATE_DOCS"):
            PAGE.write_text(true_page)
        self.maxDiff = None
        # Versions of Z3 choose different inputs for the other side of a decision.
        chosen = re.compile(r"(?<=is true\n)  stdin = .*")
        self.assertEqual(chosen.sub("", PAGE.read_text()), chosen.sub("", true_page))

    def test_the_page_has_every_command(self) -> None:
        (self.folder / "program.c").write_text(SEATS)
        listing = self.run_here(BREAKPATH, "step", "program.c", typed="help\n").stdout
        names = re.findall(r"^  ([a-z-]+) ", listing, re.MULTILINE)
        self.assertIn("flip", names)
        page = PAGE.read_text()
        self.assertEqual([name for name in names if not re.search(rf"`{name}[` ]", page)], [])


if __name__ == "__main__":
    unittest.main()
