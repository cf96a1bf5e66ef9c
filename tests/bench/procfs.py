"""What the kernel says of processes."""

import time
from contextlib import suppress
from pathlib import Path

PROC = Path("/proc")


def field(path: Path, name: str) -> str:
    """From a file of `NAME: VALUE` lines; empty if there is none."""
    pairs = (line.partition(":") for line in path.read_text().splitlines())
    return next((value.strip() for key, _, value in pairs if key.strip() == name), "")


def kibibytes(path: Path, name: str) -> int:
    return int(field(path, name).removesuffix("kB"))


def status(pid: int, name: str) -> str:
    """Empty if the process has gone."""
    with suppress(FileNotFoundError, ProcessLookupError):
        return field(PROC / f"{pid}/status", name)
    return ""


def living() -> set[int]:
    pids = (int(folder.name) for folder in PROC.glob("[0-9]*"))
    return {pid for pid in pids if status(pid, "State")[:1] not in ("", "Z")}


def children(pid: int) -> list[int]:
    return [each for each in living() if status(each, "PPid") == str(pid)]


def command_line(pid: int) -> bytes:
    return (PROC / f"{pid}/cmdline").read_bytes()


def resident_kib(pid: int) -> int:
    return kibibytes(PROC / f"{pid}/status", "VmRSS")


def anonymous_kib(pid: int) -> int:
    return kibibytes(PROC / f"{pid}/status", "RssAnon")


def proportional_kib(pid: int) -> int:
    return kibibytes(PROC / f"{pid}/smaps_rollup", "Pss")


def cpu_seconds(pid: int) -> float:
    """By the clock that clock_getcpuclockid would name, since /proc counts only whole ticks."""
    return time.clock_gettime(~pid << 3 | 2)
