"""The processes of the soak's pid namespace."""

import contextlib
import os
import select
import signal
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Process:
    pid: int
    name: str
    leads_session: bool


def all_processes() -> list[Process]:
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            head, _, tail = Path(f"/proc/{pid}/stat").read_text().rpartition(")")
            found.append(Process(int(pid), head.partition("(")[2], tail.split()[3] == pid))
    return found


class Handle:
    """Names one process for good, even once its pid has gone to another."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.file = open(os.pidfd_open(pid), "rb", buffering=0)

    def send(self, number: signal.Signals) -> None:
        with contextlib.suppress(ProcessLookupError):
            signal.pidfd_send_signal(self.file.fileno(), number)

    def exits_within(self, seconds: float) -> bool:
        return bool(select.select([self.file], [], [], seconds)[0])
