"""Runs scripts/layers.py on a tree of one file with one include."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "layers.py"
ORDER = """
# From the bottom up.
base: .
core: state process
core: semantics !core/process
core: .
app: .
"""


class LayersTest(unittest.TestCase):
    def complaints(self, file: str, header: str, order: str = ORDER) -> str:
        with tempfile.TemporaryDirectory() as root:
            Path(root, "order").write_text(order)
            Path(root, file).parent.mkdir(parents=True)
            Path(root, file).write_text(f'#include <vector>\n#include "{header}"\n')
            command = [sys.executable, str(SCRIPT), "order", file]
            result = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 1 if result.stderr else 0)
        return result.stderr

    def assert_refused(self, file: str, header: str) -> None:
        self.assertEqual(
            self.complaints(file, header),
            f"{file}:2: {Path(file).parent} may not include {header}; see order\n",
        )

    def test_accepts_its_own_folder_earlier_ones_and_vendors(self) -> None:
        for header in ("core/semantics/b.h", "core/state/b.h", "base/b.h", "llvm/ADT/b.h"):
            self.assertEqual(self.complaints("core/semantics/a.cpp", header), "")

    def test_leaves_tests_alone(self) -> None:
        self.assertEqual(self.complaints("tests/base/a.cpp", "app/b.h"), "")

    def test_refuses_a_later_folder(self) -> None:
        self.assert_refused("base/a.cpp", "app/b.h")

    def test_refuses_a_later_sibling(self) -> None:
        self.assert_refused("core/state/a.h", "core/process/b.h")

    def test_refuses_an_excluded_folder_only_where_it_is_excluded(self) -> None:
        self.assert_refused("core/semantics/a.cpp", "core/process/b.h")
        self.assertEqual(self.complaints("core/a.cpp", "core/process/b.h"), "")

    def test_refuses_a_way_around_the_order(self) -> None:
        for header in ("../app/b.h", "base/../app/b.h", "tests/b.h"):
            self.assert_refused("base/a.cpp", header)

    def test_refuses_an_unlisted_folder(self) -> None:
        self.assertIn("its folder is not in order", self.complaints("core/new/a.cpp", "base/b.h"))
        self.assert_refused("app/a.cpp", "core/new/b.h")

    def test_refuses_a_split_parent(self) -> None:
        self.assertEqual(
            self.complaints("base/a.cpp", "base/b.h", "core: state\nbase: .\ncore: process\n"),
            "order: the folders of core do not stand together\n",
        )


if __name__ == "__main__":
    unittest.main()
