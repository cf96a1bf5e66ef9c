"""The jobs. Each writes its number to a file, so that none is skipped or repeated unseen."""

import os
import tempfile
from collections import Counter
from pathlib import Path

from processes import PATIENCE, Failure, await_true

# A job's number is its argument, or else its index in an array.
NUMBER = "${1:-${SLURM_ARRAY_TASK_ID:-$NOMAD_ALLOC_INDEX}}"
PRINT_TIME = ["/bin/date", "+%s%N"]


class Work:
    """A script that does nothing else, for jobs numbered from 0."""

    def __init__(self, parent: Path, count: int) -> None:
        self.count = count
        self.folder = Path(tempfile.mkdtemp(prefix="work-", dir=parent))
        self._runs = self.folder / "runs"
        self._runs.touch()
        self.script = self.folder / "job.sh"
        self.script.write_text(f"#!/bin/sh\n{self._commands()}\n")
        self.script.chmod(0o755)
        self._full_size = sum(len(str(number)) + 1 for number in range(count))

    def await_starts(self) -> None:
        """Looks only at the file's size, so that waiting costs the contender nothing."""
        await_true(
            lambda: self._runs.stat().st_size >= self._full_size,
            f"{self.count:,} jobs to start",
            PATIENCE + self.count / 20,
        )

    def check_each_ran_once(self) -> None:
        runs = Counter(self._runs.read_text().splitlines())
        expected = Counter(map(str, range(self.count)))
        if runs != expected:
            skipped, extra = (expected - runs).total(), (runs - expected).total()
            raise Failure(f"of {self.count:,} jobs {skipped} never ran, and {extra} ran again")

    def check_none_ran(self) -> None:
        if self._runs.read_text():
            raise Failure("jobs ran for which there was no room")

    def _commands(self) -> str:
        return f"echo {NUMBER} >>'{self._runs}'"


class LastingWork(Work):
    """Jobs that run until they are released."""

    PROGRAM = "cat"

    def __init__(self, parent: Path, count: int) -> None:
        super().__init__(parent, count)
        os.mkfifo(self.folder / "gate")
        self._gate = os.open(self.folder / "gate", os.O_RDWR)

    def release(self) -> None:
        os.close(self._gate)

    def _commands(self) -> str:
        # The gate is opened before the job shows itself, so that none can miss its release.
        return f"exec <'{self.folder}/gate'\n{super()._commands()}\nexec {self.PROGRAM}"
