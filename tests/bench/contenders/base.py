"""What the measures ask of every contender."""

import signal
import socket
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from processes import Command, Failure, Process, await_true
from work import Work

SLOTS = 64
CONNECTIONS = 16
RECOVERY_PATIENCE = 300.0


class Contender(ABC):
    name: ClassVar[str]

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.variables: dict[str, str] = {}
        self._daemons: list[Process] = []

    @classmethod
    @abstractmethod
    def is_installed(cls) -> bool: ...

    @abstractmethod
    def version(self) -> str: ...

    @abstractmethod
    def start(self) -> None:
        """Returns once it can run a job."""

    @abstractmethod
    def submit_array(self, work: Work) -> None: ...

    @abstractmethod
    def submit(self, work: Work, number: int, cpus: int = 1) -> None:
        """One job, by the contender's own command."""

    @abstractmethod
    def unfinished(self) -> int: ...

    @abstractmethod
    def time_in_job(self) -> str:
        """Runs PRINT_TIME as a job in the quickest way, and returns what it printed."""

    def warm_up(self) -> None:
        """One job, since the first waits for programs to load, and under Slurm for seconds."""
        work = Work(self.folder, 1)
        self.submit(work, 0)
        self.await_end(work)
        work.check_each_ran_once()

    def start_latency(self) -> float:
        return latency_of(self.time_in_job)

    def await_end(self, work: Work) -> None:
        work.await_starts()
        await_true(lambda: self.unfinished() == 0, f"{self.name} to see its jobs end", pause=0.01)

    def call(self, *command: str | Path) -> str:
        return Process(command, self.variables, self.folder).result()

    def spawn(self, role: str, command: Command, **variables: str) -> Process:
        log = self.folder / f"{role}.log"
        self._daemons.append(Process(command, self.variables | variables, self.folder, log=log))
        return self._daemons[-1]

    def close(self) -> None:
        for daemon in reversed(self._daemons):
            daemon.stop()


class Scheduler(Contender):
    """A contender with a queue, and one node of SLOTS CPUs."""

    controller: Process
    controller_address: str | tuple[str, int]
    # The harshest way to stop its controller that loses no job.
    stop_signal: ClassVar[signal.Signals] = signal.SIGKILL

    @abstractmethod
    def spawn_controller(self) -> Process: ...

    @abstractmethod
    def node_processes(self) -> list[int]:
        """Those that a node has when it is idle."""

    @abstractmethod
    def submit_many(self, work: Work, numbers: range, cpus: int = 1) -> str:
        """Separate jobs in the quickest way, CONNECTIONS at once. Returns a late one's id."""

    @abstractmethod
    def list_jobs(self) -> str:
        """A heading, and a line for each unfinished job."""

    @abstractmethod
    def show_job(self, job: str) -> str: ...

    def start_controller(self) -> None:
        """Returns once it listens, which spares the clients their pauses between tries."""
        self.controller = self.spawn_controller()
        await_listening(self.controller, self.controller_address)

    def stop_controller(self) -> None:
        self.controller.stop(self.stop_signal)

    def await_answer(self, job: str) -> None:
        self._await_recovery(lambda: job in self.show_job(job), f"show job {job}", pause=0.005)

    def await_unfinished(self, count: int) -> None:
        self._await_recovery(lambda: self.unfinished() == count, f"count {count:,} unfinished jobs")

    def _await_recovery(self, holds: Callable[[], bool], what: str, pause: float = 0.02) -> None:
        """A controller that is still reading its state may let its clients fail."""

        def holds_by_now() -> bool:
            self.controller.require_running()
            try:
                return holds()
            except Failure:
                return False

        await_true(holds_by_now, f"{self.name} to {what}", RECOVERY_PATIENCE, pause)


def latency_of(time_in_job: Callable[[], str]) -> float:
    """Milliseconds from starting the client to the job's reading of the clock."""
    began = time.time_ns()
    printed = time_in_job()
    if not printed.strip().isdigit():
        raise Failure(f"a job printed {printed!r} in place of one time")
    return (int(printed) - began) / 1e6


def await_listening(daemon: Process, address: str | tuple[str, int]) -> None:
    def listens() -> bool:
        daemon.require_running()
        with socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET) as probe:
            probe.settimeout(1)
            return probe.connect_ex(address) == 0

    await_true(listens, f"`{daemon.title}` to listen", RECOVERY_PATIENCE, pause=0.002)
