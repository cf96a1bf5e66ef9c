"""What the measures work with: sizes, fresh contenders, and a place for figures."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

import hardware
import isolation
from contenders import PEERS, Contender, Troupe
from processes import Failure
from results import Figure, Results, Values, number_text

Kind = TypeVar("Kind", bound=Contender)

LEAST_SIZE = 2
LEAST_SECONDS = 2.0


class Bench:
    def __init__(
        self, scratch: Path, programs: Path, scale: float, names: set[str], without: set[str]
    ) -> None:
        self.names = names
        self.results = Results(scale, {"hardware": hardware.describe(scratch)})
        self._scratch = scratch
        self._began = time.monotonic()
        self._running = 0
        self._attempts: list[str] = []
        Troupe.programs = programs
        if not Troupe.is_installed():
            raise Failure(f"{programs} lacks Troupe's programs; run scripts/setup, or give --bin")
        for peer in PEERS:
            if peer.name in without or not peer.is_installed():
                self.results.left_out[peer.name] = (
                    "as asked" if peer.name in without else "not installed"
                )

    def size(self, full: int) -> int:
        return max(round(full * self.results.scale), LEAST_SIZE)

    def seconds(self, full: float) -> float:
        return max(full * self.results.scale, LEAST_SECONDS)

    def rows(self, full: int) -> list[int]:
        """The full sizes at which to measure Troupe."""
        return [full // 10, full] if "growth" in self.names else [full]

    def takes_part(self, kind: type[Contender]) -> bool:
        return kind.name not in self.results.left_out

    @contextmanager
    def fresh(self, kind: type[Kind]) -> Iterator[Kind]:
        """A contender that has run only one job."""
        folder = Path(tempfile.mkdtemp(prefix=f"{kind.name}-", dir=self._scratch))
        folder.chmod(0o755)
        os.sync()  # Or this one's syncs would pay for what the last one wrote.
        self._running += 1
        try:
            with closing(kind(folder)) as contender:
                contender.start()
                contender.warm_up()
                if kind.name not in self.results.setting:
                    self.results.setting[kind.name] = contender.version()
                yield contender
        finally:
            self._running -= 1
            if self._running == 0:
                isolation.end_leftovers()

    @contextmanager
    def attempt(self, what: str) -> Iterator[None]:
        """A failure within is reported, and the run goes on."""
        self._attempts.append(what)
        try:
            yield
        except (Failure, OSError, ValueError) as failure:
            self.results.failures.append(f"{', '.join(self._attempts)}: {failure}")
            self._say(f"FAILED {self.results.failures[-1]}")
        finally:
            self._attempts.pop()

    def compare(
        self,
        trial: Callable[[Kind, int], Values],
        sizes: Mapping[type[Kind], int],
        grows: bool = True,
    ) -> None:
        """Runs a trial on each contender in turn, at its own size. Troupe's comes first."""
        (troupe, row), *peers = sizes.items()
        turns = [(troupe, each, each) for each in (self.rows(row) if grows else [row])]
        turns += [(peer, row, full) for peer, full in peers if self.takes_part(peer)]
        for kind, its_row, full in turns:
            size = self.size(full)
            with self.attempt(f"{kind.name} at {size:,}"), self.fresh(kind) as contender:
                self.record(kind.name, its_row, size, trial(contender, size))

    def record(self, contender: str, row: int, size: int, values: Values) -> None:
        for quantity, value in values.items():
            self.results.figures.append(Figure(quantity, row, contender, size, value))
            figure = f"{number_text(value)} {quantity.unit}"
            self._say(f"{contender}: {quantity.name} ({size:,}): {figure}")

    def _say(self, text: str) -> None:
        print(f"[{time.monotonic() - self._began:4.0f} s] {text}", file=sys.stderr, flush=True)
