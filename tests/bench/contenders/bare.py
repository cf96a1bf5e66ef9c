"""No scheduler at all: what starting the processes costs."""

from contenders.base import Contender
from work import PRINT_TIME, Work


class Bare(Contender):
    name = "bare"

    @classmethod
    def is_installed(cls) -> bool:
        return True

    def version(self) -> str:
        return "xargs -P4 for an array, else one process after another"

    def start(self) -> None:
        pass

    def submit_array(self, work: Work) -> None:
        numbers = work.folder / "numbers"
        numbers.write_text("\n".join(map(str, range(work.count))))
        self.call("xargs", "-P4", "-n1", "--arg-file", numbers, work.script)

    def submit(self, work: Work, number: int, cpus: int = 1) -> None:
        self.call(work.script, str(number))

    def unfinished(self) -> int:
        return 0

    def time_in_job(self) -> str:
        return self.call(*PRINT_TIME)
