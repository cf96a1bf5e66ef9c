#!/usr/bin/env python3
"""Runs clang-tidy on the sources that are, or include, the given files; scripts/lint calls it.

A pass is remembered under a hash of all that could change it: the tool, its configuration, the
flags, the source and its headers. The checkout's own path is left out, so clones share the cache.
"""

import argparse
import functools
import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "troupe" / "tidy"
CACHE_SECONDS = 30 * 24 * 3600
TIDY = Path(shutil.which("clang-tidy") or sys.exit("clang-tidy is not installed")).resolve()

real_path = functools.cache(os.path.realpath)


@functools.cache
def digest(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def scan_inputs(database, jobs):
    """The files that each source reads. A source that cannot be scanned is left out."""
    scan = subprocess.run(
        [TIDY.with_name("clang-scan-deps"), f"--compilation-database={database}", f"-j={jobs}",
         "--format=experimental-full"],
        capture_output=True, text=True, check=False)
    units = json.loads(scan.stdout)["translation-units"]
    return {unit["input-file"]: set(map(real_path, unit["file-deps"])) for unit in units}


def verdict_file(entry, inputs, build):
    """The file that exists if clang-tidy has passed exactly this."""
    files = inputs | {str(TIDY), str(ROOT / ".clang-tidy")}
    lines = [entry["command"], *(f"{path} {digest(path)}" for path in files)]
    portable = sorted(line.replace(str(build), "BUILD").replace(str(ROOT), "ROOT") for line in lines)
    return CACHE / hashlib.sha256("\n".join(portable).encode()).hexdigest()


def check(source, verdict, build):
    started = time.monotonic()
    run = subprocess.run([TIDY, "-p", build, "--quiet", source], stdout=subprocess.PIPE,
                         stderr=subprocess.STDOUT, text=True, errors="replace", check=False)
    passed = run.returncode == 0
    heading = f"{os.path.relpath(source, ROOT)} ({time.monotonic() - started:.0f} s)\n"
    print(heading + ("" if passed else run.stdout), end="", flush=True)
    if passed and verdict:
        verdict.touch()
    return passed


def forget_unused_verdicts():
    for verdict in CACHE.iterdir():
        if verdict.stat().st_mtime < time.time() - CACHE_SECONDS:
            verdict.unlink(missing_ok=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("files", nargs="+", type=real_path)
    arguments = parser.parse_args()

    database = arguments.build / "compile_commands.json"
    entries = {entry["file"]: entry for entry in json.loads(database.read_text())}
    inputs = scan_inputs(database, arguments.jobs)
    CACHE.mkdir(parents=True, exist_ok=True)

    due, known = {}, 0
    for source, entry in entries.items():
        if inputs.get(source, {source}).isdisjoint(arguments.files):
            continue
        verdict = verdict_file(entry, inputs[source], arguments.build) if source in inputs else None
        if verdict and verdict.exists():
            verdict.touch()
            known += 1
        else:
            due[source] = verdict
    print(f"clang-tidy: {len(due)} to check, {known} unchanged since they passed", flush=True)

    # Those with the most headers take longest; starting with them keeps all cores busy to the end.
    order = sorted(due, key=lambda source: -len(inputs.get(source, ())))
    with ThreadPoolExecutor(arguments.jobs) as pool:
        passes = list(pool.map(lambda source: check(source, due[source], arguments.build), order))
    forget_unused_verdicts()

    unbuilt = [file for file in arguments.files if file.endswith(".cpp") and file not in entries]
    for file in unbuilt:
        print(f"{os.path.relpath(file, ROOT)} belongs to no target, so it cannot be checked")
    return 0 if all(passes) and not unbuilt else 1


if __name__ == "__main__":
    sys.exit(main())
