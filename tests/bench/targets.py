"""The targets, and whether a run has met them."""

import operator
from dataclasses import dataclass

from measures import accepting, fleet, history, launching, node, polling, queue
from results import Quantity, Results, number_text

RELATIONS = {"at least": operator.ge, "at most": operator.le, "under": operator.lt}
# A fifth is allowed for noise: ten times the size may take twelve times as long.
LINEAR = 12
FLAT = 1.1


@dataclass(frozen=True)
class Reference:
    """Another figure, given by how it differs from the target's own."""

    label: str
    contender: str = "troupe"
    quantity: Quantity | None = None
    row: int | None = None


@dataclass(frozen=True)
class Target:
    quantity: Quantity
    row: int
    relation: str
    bound: float
    times: Reference | None = None

    @property
    def unit(self) -> str:
        return "x" if self.times else self.quantity.unit

    @property
    def text(self) -> str:
        reference = self.times.label if self.times else ""
        return f"{self.relation} {number_text(self.bound)} {self.unit} {reference}".strip()


@dataclass(frozen=True)
class Verdict:
    target: Target
    size: int
    measured: float | None  # None without the figure to compare with.

    @property
    def is_met(self) -> bool | None:
        if self.measured is None:
            return None
        return bool(RELATIONS[self.target.relation](self.measured, self.target.bound))


def at_a_tenth(row: int) -> Reference:
    return Reference("that at a tenth", row=row // 10)


SLURM = Reference("Slurm", "slurm")
XARGS = Reference("xargs -P4", "bare")
SRUN = Reference("srun's median", "slurm", launching.MEDIAN_LATENCY)

TARGETS = [
    Target(launching.ARRAY_RATE, launching.ARRAY_JOBS, "at least", 0.5, XARGS),
    Target(launching.ARRAY_RATE, launching.ARRAY_JOBS, "at least", 10, SLURM),
    Target(launching.SEPARATE_RATE, launching.SEPARATE_JOBS, "at least", 5, SLURM),
    Target(launching.MEDIAN_LATENCY, launching.LATENCY_SAMPLES, "at most", 1 / 3, SRUN),
    Target(launching.TAIL_LATENCY, launching.LATENCY_SAMPLES, "under", 1, SRUN),
    Target(accepting.ACCEPTED_RATE, accepting.JOBS, "at least", 10_000),
    Target(queue.MEMORY_PER_JOB, queue.LONG, "at most", 3),
    Target(queue.MEMORY_PER_JOB, queue.LONGEST, "at most", 3),
    Target(queue.RESTARTED_MEMORY_PER_JOB, queue.LONG, "at most", 3),
    Target(queue.RESTARTED_MEMORY_PER_JOB, queue.LONGEST, "at most", 3),
    Target(node.HELPER_MEMORY, node.RUNNING_JOBS, "at most", 200),
    Target(queue.LIST_TIME, queue.SHORT, "at most", 0.5, SLURM),
    Target(queue.QUERY_TIME, queue.SHORT, "at most", 0.5, SLURM),
    Target(queue.RESTART_TIME, queue.SHORT, "at most", 1, SLURM),
    Target(queue.RESTART_TIME, queue.LONG, "at most", LINEAR, at_a_tenth(queue.LONG)),
    Target(queue.RESTART_TIME, queue.LONGEST, "at most", LINEAR, at_a_tenth(queue.LONGEST)),
    # The first answer comes before the queue is loaded, so it alone would hide how loading grows.
    Target(queue.RECOVERY_TIME, queue.LONG, "at most", LINEAR, at_a_tenth(queue.LONG)),
    Target(queue.RECOVERY_TIME, queue.LONGEST, "at most", LINEAR, at_a_tenth(queue.LONGEST)),
    Target(history.HISTORY_SLOWDOWN, history.JOBS, "at most", 1.2),
    Target(history.HISTORY_MEMORY, history.JOBS, "at most", FLAT, at_a_tenth(history.JOBS)),
    Target(queue.BACKLOG_SLOWDOWN, queue.LONG, "at most", 1.2),
    Target(polling.NODES_LOST, polling.CLIENTS, "at most", 0),
    Target(polling.POLLED_WORST_LATENCY, polling.CLIENTS, "at most", 1000),
    Target(node.IDLE_CPU, node.IDLE_SECONDS, "under", 0.2),
    Target(node.IDLE_MEMORY, node.IDLE_SECONDS, "under", 20),
    Target(fleet.FLEET_RETURN, fleet.NODES, "at most", 10),
    Target(fleet.JOBS_LOST, fleet.NODES, "at most", 0),
]


def judge(results: Results) -> list[Verdict]:
    """The targets whose measures were taken."""
    return [
        Verdict(target, figure.size, in_terms_of(target, figure.value, results))
        for target in TARGETS
        if (figure := results.find(target.quantity, target.row))
    ]


def in_terms_of(target: Target, value: float, results: Results) -> float | None:
    if not (times := target.times):
        return value
    other = results.find(
        times.quantity or target.quantity, times.row or target.row, times.contender
    )
    return value / other.value if other else None
