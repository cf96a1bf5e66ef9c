"""Commands, daemons and waits, each with a deadline."""

import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

Command = Sequence[str | Path]

PATIENCE = 120.0

# Nothing of the caller's, which could point a client at a real cluster. Each job carries it, so it
# is padded to the size of a login shell's.
ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "LANG": "C", "PADDING": "x" * 1000}


class Failure(Exception):
    """A measure cannot be taken, or its figure could not be trusted."""


def expect(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise Failure(f"{what}: {found} in place of {expected}")


def await_true(
    condition: Callable[[], object], what: str, patience: float = PATIENCE, pause: float = 0.005
) -> None:
    deadline = time.monotonic() + patience
    while not condition():
        if time.monotonic() > deadline:
            raise Failure(f"waited {patience:.0f} s for {what}")
        time.sleep(pause)


def seconds_of(work: Callable[[], object]) -> float:
    began = time.monotonic()
    work()
    return time.monotonic() - began


class Process:
    """A child whose streams go to files in memory, or both to `log`."""

    def __init__(
        self,
        command: Command,
        variables: Mapping[str, str] | None = None,
        folder: Path | None = None,
        user: int | None = None,
        log: Path | None = None,
    ) -> None:
        self.title = " ".join(Path(word).name for word in command[:4])
        self._output = open(log or os.memfd_create("output"), "a+", errors="replace")
        self._errors = self._output if log else open(os.memfd_create("errors"), "a+")
        self._child = subprocess.Popen(
            command,
            env={**ENVIRONMENT, **(variables or {})},
            cwd=folder,
            user=user,
            group=user,
            extra_groups=None if user is None else [],
            start_new_session=log is not None or user is not None,
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=self._errors,
        )
        self.pid = self._child.pid

    def is_running(self) -> bool:
        return self._child.poll() is None

    def require_running(self) -> None:
        if not self.is_running():
            raise self._failure(f"ended with {self._child.returncode}")

    def result(self, patience: float = PATIENCE) -> str:
        """Its output, once it has succeeded."""
        if not self._ends_within(patience):
            self.stop()
            raise self._failure(f"took over {patience:.0f} s")
        if self._child.returncode != 0:
            raise self._failure(f"ended with {self._child.returncode}")
        self._output.seek(0)
        return self._output.read()

    def stop(self, how: signal.Signals = signal.SIGKILL) -> None:
        self._child.send_signal(how)
        if not self._ends_within(PATIENCE):
            raise self._failure(f"outlived {how.name}")

    def _ends_within(self, patience: float) -> bool:
        if self.is_running():
            # Popen's own timeout sleeps between looks, which would add to every timing.
            with open(os.pidfd_open(self.pid)) as end:
                watch = select.poll()
                watch.register(end, select.POLLIN)
                watch.poll(patience * 1000)
        return not self.is_running()

    def _failure(self, event: str) -> Failure:
        self._errors.seek(0)
        return Failure(f"`{self.title}` {event}: {self._errors.read()[-600:].strip()}")


def output_of(command: Command) -> str:
    return Process(command).result()
