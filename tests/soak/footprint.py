"""Whether a daemon's memory, descriptors and threads stay flat."""

import os
import time
from pathlib import Path
from statistics import median

Sample = dict[str, int]

# The most that each may grow.
NODE_BOUNDS = {"KiB": 1024, "descriptors": 2, "threads": 1}
# SQLite's cache of 4 MiB takes some 1,000 jobs to fill, and a drill of the store empties it.
CONTROLLER_BOUNDS = NODE_BOUNDS | {"KiB": 6144}


def measure(pid: int) -> Sample:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    status = {name: value for name, _, value in (line.partition(":") for line in lines)}
    return {
        # The rest of the resident set is mapped files, which the kernel drops as it likes.
        "KiB": int(status["RssAnon"].split()[0]),
        "descriptors": len(os.listdir(f"/proc/{pid}/fd")),
        "threads": int(status["Threads"]),
    }


def sample(pid: int) -> Sample:
    """The lowest of a few readings, to leave out what only passes."""
    readings = []
    for _ in range(3):
        time.sleep(0.1)
        readings.append(measure(pid))
    return {unit: min(reading[unit] for reading in readings) for unit in readings[0]}


def early_and_late(samples: list[Sample], unit: str) -> tuple[float, float]:
    """The medians of the second and of the last fifth. In the first, the daemon warms up."""
    values = [sample[unit] for sample in samples]
    fifth = len(values) // 5
    return median(values[fifth : 2 * fifth]), median(values[-fifth:])
