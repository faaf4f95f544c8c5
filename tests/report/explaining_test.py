"""The HTML report in a real browser: what it explains, and getting around in it."""

import json
import unittest
from typing import Any

from browser import settled, start_browser
from project import Project
from selenium.webdriver.common.keys import Keys

SOURCE = """#include <stdlib.h>
#include <unistd.h>
int check(int), table[10], seats[8];
static void error_exit(void) { exit(3); }
int main(void) {
  unsigned char in[200];
  int used = 0, *ret = malloc(4);
  if (!ret) error_exit();
  free(ret);
  read(0, in, sizeof in);
  if (in[0] == 'L') {
    for (int i = 1; i < 13; ++i)
      if (in[i] != 'x') return 1;
    return check(in[20]);
  }
  if (in[0] == 'S') return in[1] > 9 ? seats[in[2]] : 2;
  if (in[1] > 9) used = 2;
  if (in[2] > 100) {
    if (in[2] < 50) return 4;
    table[used + 5] = 1;
  }
  return in[199] == 'z' ? 5 : 0;
}
"""
OTHER = "\n" * 600 + "int check(int far_below) { return 100 / (far_below - 7); }\n"


class ExplainingTest(unittest.TestCase):
    browser: Any
    project: Project

    @classmethod
    def report(cls, suite: str) -> None:
        cls.project.breakpath("report", suite, "--format", "html", "--out", f"{suite}.html")

    @classmethod
    def setUpClass(cls) -> None:
        cls.project = project = Project()
        cls.addClassCleanup(project.folder.cleanup)
        run = ["run", "main.c", "other.c", "--stdin", "200", "--search", "symbolic"]
        project.write("other.c", OTHER)
        project.write("main.c", SOURCE)
        project.breakpath(*run, "--out", "old")
        cls.report("old")
        project.breakpath(*run, "--out", "cut", "--max-paths", "4")
        cls.report("cut")
        # One bug is fixed, one is new and has several inputs, and all lines move.
        changed = SOURCE.replace("seats[in[2]]", "6").replace("used + 5", "used + in[3]")
        project.write("main.c", "\n" + changed)
        project.write(".breakpath-suppress", "division-by-zero check other.c: <b>never</b> 7\n")
        project.breakpath("update", "main.c", "other.c", "--from", "old", "--out", "new")
        cls.report("new")
        cls.browser = start_browser()
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.get_log("browser"), [])

    def open(self, suite: str, route: str = "") -> None:
        self.browser.get("about:blank")
        self.browser.get(f"{(self.project.path / suite).as_uri()}.html#{route}")

    def find(self, selector: str) -> Any:
        return settled(self.browser).find_element("css selector", selector)

    def having(self, tag: str, text: str) -> Any:
        """The innermost such element."""
        return settled(self.browser).find_elements("xpath", f'//{tag}[contains(., "{text}")]')[-1]

    def evaluate(self, expression: str) -> Any:
        return self.browser.execute_script(f"return {expression}")

    def press(self, *keys: str) -> None:
        self.browser.switch_to.active_element.send_keys(*keys)

    def test_marks_name_the_condition_as_it_is_written(self) -> None:
        self.open("old", "source/main.c/8")
        self.assertEqual(self.find(".target .condition").text, "!ret")
        title = self.find(".target .chip.missed").get_attribute("title")
        self.assertEqual(title, "!ret is true: not reached")

    def test_functions_that_were_never_reached_come_first(self) -> None:
        self.open("old", "functions")
        self.assertRegex(self.find("section").text, r"NEVER REACHED \(1\)\s+error_exit main.c:4")
        self.assertRegex(self.find("section + section").text, r"main main.c:5[^/]*\d+ branches")

    def test_the_search_finds_lines_that_are_not_on_screen(self) -> None:
        self.open("old", "source/main.c")
        self.press("/")
        self.press("(FAR_below -", Keys.ENTER)
        self.assertEqual(self.find(".results mark").text, "(far_below -")
        self.find(".results .place").click()
        self.assertIn("int check", self.find(".target").text)

    def test_a_refutation_and_a_merge_say_why(self) -> None:
        self.open("old", "tree")
        self.having("div", "in[2] < 50 cannot be true").find_element("tag name", "summary").click()
        self.assertRegex(self.find(".reasons ul").text, r"^in\[2\] > 100 is true main.c:18$")

        self.open("old", "tree")
        self.find(".end.merged ~ .why summary").click()
        self.assertRegex(
            self.find(".reasons .formula").text, r"^in\[2\] >= .* \|\| !\(in\[2\] > 100\)$"
        )
        self.assertIn("used", self.find(".reasons ul").text)
        self.find(".reasons .partner").click()
        self.assertEqual(self.find(".trail a:nth-of-type(4)").text, "in[1] > 9 is true")
        self.assertIn("if in[2] > 100 is", self.find(".outline").text)

    def test_turns_are_numbered_and_fold(self) -> None:
        self.open("old")
        self.having("a", "division-by-zero").click()
        self.assertIn("12 times in a row", self.find(".path .turns").text)
        self.open("old", "tree")
        self.assertEqual(self.find(".turn").text, "2nd time")
        self.assertIn("10 more turns at in[i] != 'x'", self.find("summary.turns").text)
        self.find("summary.turns").click()
        self.assertTrue(self.having("span", "12th time").is_displayed())

    def test_the_counts_agree(self) -> None:
        self.open("cut", "tree")
        report = json.loads((self.project.path / "cut/report.json").read_text())
        unfinished = report["incomplete_because"][-1]["message"].split()[-3]
        self.assertEqual(
            self.find(".account").text,
            f"{report['stats']['paths']} paths came to an exit, a bug or a merge. "
            f"The run stopped with {unfinished} unfinished.",
        )

    def test_an_incomplete_run_says_what_to_do(self) -> None:
        self.open("cut", "run")
        self.assertIn("Raise --max-paths", self.find(".remedy").text)

    def test_a_bug_in_the_tree_shows_its_own_input(self) -> None:
        self.open("new", "tree")
        row = self.find(".other").find_element("xpath", "..")
        self.assertEqual(row.find_element("css selector", ".end.bug").tag_name, "span")
        row.find_element("css selector", ".test summary").click()
        replay = self.find(".whole .copyable pre").text
        self.find(".other").click()
        self.find(".input")
        self.assertNotEqual(self.find(".copyable pre").text, replay)

    def test_links_hold_in_the_next_report_or_say_that_they_do_not(self) -> None:
        self.open("old")
        kept, fixed = (
            self.having("a", kind).get_attribute("hash")[1:]
            for kind in ("division-by-zero", "out-of-bounds-read")
        )
        self.open("new", kept)
        self.assertEqual(self.find(".facts .kind").text, "division-by-zero")
        for route in (fixed, "findings/7", "source/gone.c/3", "tree/7/x", "tree/test/0123", "%"):
            self.open("new", route)
            self.assertIn("this report does not have", self.find(".notice").text)

    def test_back_finds_the_tree_as_it_was_left(self) -> None:
        self.open("old", "tree")
        self.find("summary.turns").click()
        self.having("span", "12th time")
        top = self.evaluate("document.querySelector('article').scrollTop = 150")
        self.evaluate("document.querySelector('.outline .place').click()")
        self.find(".listing")
        self.browser.back()
        self.assertTrue(self.having("span", "12th time").is_displayed())
        self.assertEqual(self.evaluate("document.querySelector('article').scrollTop"), top)

    def test_the_finding_stays_chosen_in_another_file(self) -> None:
        self.open("old")
        self.having("a", "division-by-zero").click()
        self.having("h2", "zero")
        self.having("nav/a", "Source").click()
        self.find(".listing")
        self.having("aside/a", "main.c").click()
        self.having("h2", "main.c")
        self.assertIn("in[0] == 'L' is true", self.find(".remark").text)

    def test_the_keys_work_at_once(self) -> None:
        self.open("old")
        for _ in range(3):
            self.press(Keys.TAB)
        self.assertEqual(self.browser.switch_to.active_element.text, "Copy")
        self.assertIn(str(self.project.path), self.find(".where").text)
        self.open("old", "source/other.c")
        self.press(Keys.PAGE_DOWN)
        self.browser.execute_async_script(
            "const [done] = arguments, pane = document.querySelector('.listing');"
            "pane.scrollTop ? done() : (pane.onscroll = () => done());"
        )

    def test_a_narrow_window_gives_the_code_its_width(self) -> None:
        size = {"width": 375, "height": 700, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.addCleanup(self.browser.execute_cdp_cmd, "Emulation.clearDeviceMetricsOverride", {})
        for route, code in (("", ".path .line code"), ("source/main.c/8", ".target > code")):
            self.open("old", route)
            self.assertGreater(self.find(code).size["width"], 260)
            self.assertEqual(self.evaluate("document.documentElement.scrollWidth"), 375)

    def test_a_suppressed_bug_is_listed_with_its_reason(self) -> None:
        self.open("new")
        self.assertIn("1 bug besides 1 suppressed", self.find("header").text)
        self.assertIn("out-of-bounds-write", self.find(".entry.chosen").text)
        self.having("a", "division-by-zero").click()
        self.assertEqual(self.find("p.suppressed").text, "Suppressed: <b>never</b> 7")

    def test_an_update_shows_its_bugs_and_whole_inputs(self) -> None:
        self.open("new", "update")
        self.assertIn("out-of-bounds-write", self.having("section", "New bugs (1)").text)
        self.assertIn("out-of-bounds-read", self.having("section", "Fixed bugs (1)").text)
        self.find(".test summary").click()
        self.assertRegex(self.find(".whole pre").text, r'^stdin "[^‹…]{200,}" \(200 bytes\)$')


if __name__ == "__main__":
    unittest.main()
