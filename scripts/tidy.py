#!/usr/bin/env python3
"""Runs clang-tidy on the sources that are, or include, the given files; scripts/lint calls it.

A pass is remembered under a hash of all that could change it: the tool, its configuration, the
flags, the source and its headers. The checkout's own path is left out, so clones share the cache.

Most of clang-tidy's time goes on library headers, so neighbouring sources are checked joined into
one. If that finds anything, be it only that their private names clash, each half is checked again.
Findings are reported only for single sources.
"""

import argparse
import functools
import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "troupe" / "tidy"
CACHE_SECONDS = 30 * 24 * 3600
BATCH_SIZE = 12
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


def flags_of(entry):
    words = shlex.split(entry["command"])
    return tuple(words[1:words.index("-o")])


def batches_of(sources, entries):
    """Sources of one folder that share their flags, in even batches, as (sources, flags)."""
    groups = defaultdict(list)
    for source in sorted(sources):
        groups[os.path.dirname(source), flags_of(entries[source])].append(source)
    for (folder, flags), group in groups.items():
        count = -(-len(group) // BATCH_SIZE)
        yield from ((group[i::count], [*flags, "-iquote", folder]) for i in range(count))


def run_tidy(sources, flags):
    with tempfile.NamedTemporaryFile(suffix=".cpp") as joined:
        # Pasted rather than included, since some checks look only at the main file.
        joined.write(b"\n".join(Path(source).read_bytes() for source in sources))
        joined.flush()
        file = joined.name if len(sources) > 1 else sources[0]
        return subprocess.run(
            [TIDY, "--quiet", f"--config-file={ROOT / '.clang-tidy'}", file, "--", *flags],
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace",
            check=False)


def check(sources, flags, verdicts):
    started = time.monotonic()
    run = run_tidy(sources, flags)
    passed = run.returncode == 0
    if not passed and len(sources) > 1:
        half = len(sources) // 2
        return all([check(part, flags, verdicts) for part in (sources[:half], sources[half:])])
    names = " ".join([os.path.relpath(sources[0], ROOT), *map(os.path.basename, sources[1:])])
    findings = "" if passed else run.stdout
    print(f"{names} ({time.monotonic() - started:.0f} s)\n{findings}", end="", flush=True)
    for source in sources:
        if passed and verdicts[source]:
            verdicts[source].touch()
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
    batches = sorted(batches_of(due, entries),
                     key=lambda batch: -max(len(inputs.get(source, ())) for source in batch[0]))
    with ThreadPoolExecutor(arguments.jobs) as pool:
        passes = list(pool.map(lambda batch: check(*batch, due), batches))
    forget_unused_verdicts()

    unbuilt = [file for file in arguments.files if file.endswith(".cpp") and file not in entries]
    for file in unbuilt:
        print(f"{os.path.relpath(file, ROOT)} belongs to no target, so it cannot be checked")
    return 0 if all(passes) and not unbuilt else 1


if __name__ == "__main__":
    sys.exit(main())
