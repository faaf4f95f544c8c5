"""A scratch folder in which tests use the real breakpath, which BREAKPATH names."""

import os
import subprocess
import tempfile
from pathlib import Path


class Project:
    def __init__(self) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="breakpath-")
        self.path = Path(self.folder.name).resolve()

    def write(self, name: str, text: str) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text, encoding="utf-8")

    def breakpath(self, *words: str) -> str:
        """Its standard output. It has to get as far as a verdict."""
        done = subprocess.run(
            [Path(os.environ["BREAKPATH"]).resolve(), *words],
            cwd=self.path,
            env={
                **os.environ,
                "BREAKPATH_STORE": "none",
                "XDG_CACHE_HOME": str(self.path / "cache"),
            },
            capture_output=True,
            encoding="utf-8",
            timeout=150,
            check=False,
        )
        if done.returncode not in (0, 1, 3):
            raise AssertionError(f"breakpath {words} exits with {done.returncode}: {done.stderr}")
        return done.stdout
