"""The HTML report in a real browser. The program, its name and its input are full of markup."""

import json
import unittest
from typing import Any

from browser import settled, start_browser
from project import Project

MARKUP = "</script><img src=x onerror=alert(1)>"
FILE = "<img src=y onerror=alert(2)>&amp;.c"
PADDING = 2000
SOURCE = (
    "#include <string.h>\n#include <unistd.h>\n"
    + "\n" * PADDING
    + f"""int seats[8], noise; /* <!-- <script>alert(3)</script> */
int main(void) {{
  unsigned char in[64];
  read(0, in, sizeof in);
  if (in[60] > 9) ++noise;
  if (in[61] > 9) return in[61] < 5 ? 1 : 2;
  if (memcmp(in, "{MARKUP}", {len(MARKUP)}) == 0)
    seats[in[63]] = 1; // <b>bold</b>
  return 0;
}}
"""
)
FAULTY_LINE = PADDING + 10


class PageTest(unittest.TestCase):
    browser: Any
    project: Project

    @classmethod
    def setUpClass(cls) -> None:
        cls.project = project = Project()
        cls.addClassCleanup(project.folder.cleanup)
        project.write(FILE, SOURCE.replace("in[63]", "in[63] % 8"))
        project.breakpath("run", FILE, "--stdin", "64", "--out", "out")
        project.write(FILE, SOURCE)
        project.breakpath("update", FILE, "--from", "out")
        # Real times would give the page nothing to be checked against.
        report = json.loads((project.path / "out/report.json").read_text())
        stats = {key: value for key, value in report["stats"].items() if "seconds" not in key}
        report["stats"] = {**stats, "seconds_solver": 3, "seconds_interpreter": 1.0}
        project.write("out/report.json", json.dumps(report))
        project.breakpath("report", "out", "--format", "html", "--out", "page.html")
        # The page has to do without them.
        (project.path / FILE).unlink()
        cls.browser = start_browser()
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self) -> None:
        self.browser.get("about:blank")
        self.browser.get((self.project.path / "page.html").as_uri())

    def tearDown(self) -> None:
        count = "return document.querySelectorAll(arguments[0]).length"
        self.assertEqual(self.browser.execute_script(count, "img, main b, main script, link"), 0)
        self.assertEqual(self.browser.get_log("browser"), [])

    def find(self, selector: str) -> Any:
        return settled(self.browser).find_element("css selector", selector)

    def test_a_finding_leads_to_its_line(self) -> None:
        self.assertIn(FILE, self.browser.title)
        self.assertIn(MARKUP, self.find(".input").text)
        self.assertIn(f'memcmp(in, "{MARKUP}", 37) == 0 is true', self.find(".path").text)
        link = self.find(".facts .place")
        self.assertEqual(link.text, f"{FILE}:{FAULTY_LINE}")
        link.click()

        line = self.find(".listing .target")
        self.assertEqual(line.find_element("css selector", ".number").text, str(FAULTY_LINE))
        self.assertIn("seats[in[63]] = 1; // <b>bold</b>", line.text)
        self.assertEqual(self.find(".target mark").text, "seats[in[63]]")
        top = self.browser.execute_script("return arguments[0].getBoundingClientRect().top", line)
        self.assertTrue(0 < top < self.browser.execute_script("return innerHeight"))
        self.assertIn("/* <!-- <script>alert(3)</script> */", self.find(".listing").text)
        self.assertIn(
            "in[61] < 5 is true: refuted", self.find(".chip.refuted").get_attribute("title")
        )
        self.assertIn("input", self.find(".target .site").get_attribute("title"))

        self.browser.back()
        self.assertIn(MARKUP, self.find(".input").text)

    def test_the_tree_shows_merges_and_refuted_branches(self) -> None:
        self.find("nav a[href='#tree']").click()
        self.assertIn("in[61] < 5 cannot be true", self.find(".outline").text)
        self.assertEqual(self.find(".outline .end.merged").text, "merged")
        self.assertIn(MARKUP, self.find(".outline .end.bug ~ .test .preview").text)
        self.find("canvas").click()
        self.assertIn("in[60] > 9 is true", self.find(".trail a:nth-of-type(2)").text)
        self.find(".outline .end.bug").click()
        self.assertIn(MARKUP, self.find(".input").text)

    def test_the_update_and_the_time_are_shown(self) -> None:
        self.assertEqual(self.find(".entry .kind").text, "new")
        self.find("nav a[href='#update']").click()
        self.assertEqual(self.find(".list .kind").text, "out-of-bounds-write")
        self.find("nav a[href='#run']").click()
        self.find(".amount")
        self.assertIn("every bug (--coverage error)", self.find("main").text)
        self.assertRegex(self.find("main").text, r"Solver\s+3\.00 s\s+75%")


if __name__ == "__main__":
    unittest.main()
