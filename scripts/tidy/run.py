"""run.py CACHE FILE...: clang-tidy on those of the files that have changed since they last passed.

A file has changed if its command, the checks, or the contents of anything that it includes have.
"""

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "build" / "tidy"
PLUGIN_SOURCE = ROOT / "scripts" / "tidy" / "own_code_only.cpp"
PLUGIN_FLAGS = "-std=c++20 -isystem /usr/lib/llvm-19/include"
JOBS = len(os.sched_getaffinity(0))
#: It includes all of our headers that are precompiled, and is checked without that, for their sake.
PLAIN_SOURCE = ROOT / "interp" / "interpreter.cpp"
PRECOMPILED = r' -Xclang -include-pch -Xclang ("[^"]*"|\S+)'


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def digest(*parts: str) -> str:
    """The same in every clone, wherever it lies."""
    return hashlib.sha256("\0".join(parts).replace(str(ROOT), "").encode()).hexdigest()


@functools.cache
def digest_of_file(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def write_databases(sources: set[str]) -> dict[str, str]:
    """The build's commands: for clang-tidy, and for the scan, which reads no precompiled header."""
    entries = json.loads((ROOT / "build" / "compile_commands.json").read_text())
    entries.append(
        {
            "directory": str(ROOT),
            "file": str(PLUGIN_SOURCE),
            "command": f"/usr/bin/clang++-19 {PLUGIN_FLAGS} -c {PLUGIN_SOURCE.relative_to(ROOT)}",
        }
    )
    chosen = {entry["file"]: entry for entry in entries if entry["file"] in sources}
    plain = {
        file: {**entry, "command": re.sub(PRECOMPILED, "", entry["command"])}
        for file, entry in chosen.items()
    }
    if str(PLAIN_SOURCE) in chosen:
        chosen[str(PLAIN_SOURCE)] = plain[str(PLAIN_SOURCE)]
    WORK.mkdir(exist_ok=True)
    (WORK / "compile_commands.json").write_text(json.dumps(list(chosen.values())))
    (WORK / "scan.json").write_text(json.dumps(list(plain.values())))
    return {file: entry["command"] for file, entry in chosen.items()}


def build_precompiled_headers(commands: list[str]) -> None:
    paths = {path.strip('"') for command in commands for path in re.findall(PRECOMPILED, command)}
    if paths:
        targets = [Path(path).relative_to(ROOT / "build") for path in sorted(paths)]
        output_of("ninja", "-C", ROOT / "build", *targets)


def included_files() -> dict[str, list[str]]:
    """By source. One that cannot be preprocessed is left out, and clang-tidy will say why."""
    database = f"--compilation-database={WORK / 'scan.json'}"
    scan = ["clang-scan-deps-19", database, "--format=experimental-full", "-j", str(JOBS)]
    text = subprocess.run(scan, check=False, stdout=subprocess.PIPE, text=True).stdout
    units = json.loads(text)["translation-units"] if text else []
    return {
        str(ROOT / command["input-file"]): sorted(set(command["file-deps"]))
        for unit in units
        for command in unit["commands"]
    }


def build_plugin(cache: Path, version: str) -> Path:
    plugin = cache / f"{digest(version, PLUGIN_SOURCE.read_text())}.so"
    if not plugin.exists():
        draft = plugin.with_suffix(f".{os.getpid()}")
        flags = [*PLUGIN_FLAGS.split(), "-shared", "-fPIC"]
        output_of("clang++-19", *flags, PLUGIN_SOURCE, "-o", draft)
        draft.rename(plugin)
    return plugin


def main(cache: Path, names: list[str]) -> int:
    sources = {str(ROOT / name) for name in names if name.endswith(".cpp")}
    commands = write_databases(sources)
    build_precompiled_headers(list(commands.values()))
    for stray in sorted(sources - commands.keys()):
        print(f"{stray}: not part of the build, so clang-tidy cannot check it")
    plugin = build_plugin(cache, output_of("clang-tidy-19", "--version"))
    includes = included_files()

    def stamp_of(source: str) -> Path:
        settings = [folder / ".clang-tidy" for folder in Path(source).parents]
        inputs = includes.get(source, []) + [str(file) for file in settings if file.exists()]
        return cache / digest(plugin.name, commands[source], *map(digest_of_file, inputs))

    def passes(source: str) -> bool:
        tidy = ["clang-tidy-19", "--quiet", f"--load={plugin}", f"-p={WORK}", source]
        done = subprocess.run(tidy, check=False, capture_output=True, text=True)
        if done.returncode != 0:
            print(done.stdout or done.stderr, end="", flush=True)
        elif source in includes:
            stamp_of(source).touch()
        return done.returncode == 0

    stale = [source for source in sorted(commands) if not stamp_of(source).exists()]
    print(f"clang-tidy: {len(stale)} of {len(commands)} files to check", flush=True)
    with ThreadPoolExecutor(JOBS) as pool:
        results = list(pool.map(passes, stale))
    return 0 if all(results) and sources == commands.keys() else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
