"""SARIF as code scanning needs it. BREAKPATH_SARIF_SCHEMA may name the schema to validate with."""

import importlib
import json
import os
import unittest
from pathlib import Path
from typing import Any

from project import Project

SOURCE = """#include <unistd.h>
static int seats[8];
static void book(int seat) {
  /* é */ seats[seat] = 1;
}
int main(void) {
  unsigned char in[2];
  read(0, in, 2);
  if (in[0] == '{') book(in[1]);
  if (in[0] == 1)
    return 9 / in[1];
  if (in[0] == 2)
    return 9 / in[1];
  return 0;
}
"""
FILE = "src/my seats#1.c"


class SarifTest(unittest.TestCase):
    def analyze(self, source: str, *flags: str) -> Any:
        project = Project()
        self.addCleanup(project.folder.cleanup)
        project.write(FILE, source)
        project.breakpath("run", FILE, "--stdin", "2", *flags)
        log = json.loads(project.breakpath("report", "breakpath-out", "--format", "sarif"))
        if schema := os.environ.get("BREAKPATH_SARIF_SCHEMA"):
            importlib.import_module("jsonschema").validate(
                log, json.loads(Path(schema).read_text())
            )
        self.assertEqual(log["version"], "2.1.0")
        (run,) = log["runs"]
        self.assertEqual(run["tool"]["driver"]["name"], "breakpath")
        self.assertEqual(run["originalUriBaseIds"]["SRCROOT"]["uri"], project.path.as_uri() + "/")
        for result in run["results"]:
            rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
            self.assertEqual(rule["id"], result["ruleId"])
            self.assertIn(result["properties"]["tags"][0], rule["properties"]["tags"])
            self.assertTrue(result["message"]["text"])
        return run

    def test_findings_have_places_flows_and_fingerprints(self) -> None:
        results = self.analyze(SOURCE)["results"]
        self.assertEqual(len(results), 3)
        (write,) = [each for each in results if each["ruleId"] == "out-of-bounds-write"]
        self.assertEqual(write["properties"]["tags"], ["external/cwe/cwe-787"])
        place = write["locations"][0]["physicalLocation"]
        self.assertEqual(
            place["artifactLocation"], {"uri": "src/my%20seats%231.c", "uriBaseId": "SRCROOT"}
        )
        region = place["region"]
        line = SOURCE.splitlines()[region["startLine"] - 1]
        self.assertEqual(line[region["startColumn"] - 1 : region["endColumn"] - 1], "seats[seat]")
        steps = [each["location"] for each in write["codeFlows"][0]["threadFlows"][0]["locations"]]
        self.assertEqual([s["physicalLocation"]["region"]["startLine"] for s in steps], [9, 9, 4])
        self.assertEqual(steps[0]["message"]["text"], "`in[0] == '{{'` is true")

        def fingerprints(some: Any) -> set[str]:
            return {each["partialFingerprints"]["breakpath/v1"] for each in some}

        self.assertEqual(len(fingerprints(results)), 3)
        moved = self.analyze("\n\n" + SOURCE.replace("  ", "\t").replace("== 1", "== 7"))
        self.assertEqual(fingerprints(moved["results"]), fingerprints(results))

    def test_an_incomplete_run_says_so(self) -> None:
        run = self.analyze(SOURCE.replace("book(in[1])", "return 0"), "--max-paths", "1")
        self.assertEqual(run["results"], [])
        (note,) = run["invocations"][0]["toolExecutionNotifications"]
        self.assertIn("Raise --max-paths", note["message"]["text"])


if __name__ == "__main__":
    unittest.main()
