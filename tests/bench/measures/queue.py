"""A long queue, which is filled once and measured at each stop on the way."""

import time
from collections.abc import Callable
from statistics import median

import procfs
from bench import Bench
from contenders import Nomad, Scheduler, Slurm, Troupe
from contenders.base import SLOTS
from measures.ageing import latency_beside_fresh
from processes import expect, seconds_of
from results import Quantity, Values
from work import LastingWork, Work

FILLING_RATE = Quantity("submissions accepted while filling", "/s")
MEMORY_PER_JOB = Quantity("controller memory per pending job", "KiB")
LIST_TIME = Quantity("list all jobs", "ms", is_total=True)
SQUEUE_TIME = Quantity("list them with Troupe's squeue", "ms", is_total=True)
JSON_TIME = Quantity("list them as JSON", "ms", is_total=True)
QUERY_TIME = Quantity("query one job", "ms", is_total=True)
BACKLOG_LATENCY = Quantity("first instruction behind a backlog", "ms", is_total=True)
BACKLOG_SLOWDOWN = Quantity("backlog's latency over fresh", "x")
RESTART_TIME = Quantity("restart to first answer", "ms", is_total=True)
RECOVERY_TIME = Quantity("restart to the next job's end", "ms", is_total=True)
RESTARTED_MEMORY_PER_JOB = Quantity("memory per pending job after that restart", "KiB")

STOPS = SHORT, LONG, LONGEST = 10_000, 100_000, 1_000_000
PEER_SIZES: dict[type[Scheduler], int] = {Slurm: SHORT, Nomad: 1000}


class Backlog:
    """Eligible jobs of two CPUs each, on a node where a running job leaves only one free."""

    def __init__(self, scheduler: Scheduler) -> None:
        self.scheduler = scheduler
        self.size = 0
        self.late_job = ""
        self._waiting = Work(scheduler.folder, 0)
        self._running = LastingWork(scheduler.folder, 1)
        scheduler.submit(self._running, 0, cpus=SLOTS - 1)
        self._running.await_starts()
        self.empty_kib = procfs.resident_kib(scheduler.controller.pid)

    def grow_to(self, size: int) -> None:
        self.late_job = self.scheduler.submit_many(self._waiting, range(self.size, size), cpus=2)
        self.size = size

    def kib_per_job(self) -> float:
        return (procfs.resident_kib(self.scheduler.controller.pid) - self.empty_kib) / self.size

    def check(self) -> None:
        self.scheduler.await_unfinished(self.size + 1)
        self._waiting.check_none_ran()
        self._running.check_each_ran_once()


def memory(_: Bench, backlog: Backlog) -> Values:
    """What the controller's resident memory has grown by since its queue was empty, for each
    job of a long queue: 10,000, 100,000 and 1,000,000 separate ones, eligible but without room."""
    return {MEMORY_PER_JOB: backlog.kib_per_job()}


def listing(_: Bench, backlog: Backlog) -> Values:
    """`troupe jobs`, `squeue` or `nomad job status` on the long queue, median of 5; and
    `troupe show`, `scontrol show job` or `nomad job status -short`, median of 21. For Troupe, also
    the listings that fetch whole records: its `squeue`, and `troupe jobs --json`."""
    scheduler, job = backlog.scheduler, backlog.late_job

    def list_all() -> None:
        expect("lines listed", scheduler.list_jobs().count("\n"), backlog.size + 2)

    def query() -> None:
        expect(f"job {job} is shown", job in scheduler.show_job(job), True)

    values = {LIST_TIME: median_ms(list_all, 5), QUERY_TIME: median_ms(query, 21)}
    return values | (whole_listings(scheduler, backlog) if isinstance(scheduler, Troupe) else {})


def whole_listings(troupe: Troupe, backlog: Backlog) -> Values:
    def as_squeue() -> None:
        lines = troupe.call(troupe.programs / "compat/squeue").count("\n")
        expect("lines listed", lines, backlog.size + 2)

    def as_json() -> None:
        expect("jobs listed", troupe.troupe("jobs", "--json").count('"id":'), backlog.size + 1)

    return {SQUEUE_TIME: median_ms(as_squeue, 5), JSON_TIME: median_ms(as_json, 5)}


def backlog(bench: Bench, backlog: Backlog) -> Values:
    """The median start latency of jobs that fit into the one free CPU, behind the long queue. They
    take turns with jobs on a fresh daemon. Troupe only."""
    if not isinstance(backlog.scheduler, Troupe):
        return {}
    behind, fresh = latency_beside_fresh(bench, backlog.scheduler)
    return {BACKLOG_LATENCY: behind, BACKLOG_SLOWDOWN: behind / fresh}


def restart(_: Bench, backlog: Backlog) -> Values:
    """From starting the controller on the long queue to its answer about a late job; for Troupe,
    also until it has counted all jobs and run a new one. It was stopped with SIGKILL, but Slurm's,
    which would lose jobs, with SIGTERM. Its memory is then weighed again."""
    scheduler = backlog.scheduler
    scheduler.stop_controller()
    began = time.monotonic()
    scheduler.start_controller()
    scheduler.await_answer(backlog.late_job)
    values = {RESTART_TIME: 1000 * (time.monotonic() - began)}
    backlog.check()
    if isinstance(scheduler, Troupe):
        scheduler.start_latency()
        values[RECOVERY_TIME] = 1000 * (time.monotonic() - began)
    return values | {RESTARTED_MEMORY_PER_JOB: backlog.kib_per_job()}


Measure = Callable[[Bench, Backlog], Values]
MEASURES: dict[str, Measure] = {each.__name__: each for each in (memory, listing, backlog, restart)}
LAST_STOPS = {"memory": LONGEST, "listing": LONG, "backlog": LONGEST, "restart": LONGEST}


def fill_and_measure(bench: Bench) -> None:
    chosen = [name for name in MEASURES if name in bench.names]
    visit(bench, Troupe, {stop: stop for stop in STOPS}, chosen)
    for peer, size in PEER_SIZES.items():
        if bench.takes_part(peer) and chosen != ["backlog"]:
            visit(bench, peer, {SHORT: size}, chosen)


def visit(bench: Bench, kind: type[Scheduler], sizes: dict[int, int], chosen: list[str]) -> None:
    with bench.attempt(f"a long queue on {kind.name}"), bench.fresh(kind) as scheduler:
        queue = Backlog(scheduler)
        for stop, full in sizes.items():
            due = [name for name in chosen if stop <= LAST_STOPS[name]]
            if due:
                size = bench.size(full)
                bench.record(kind.name, stop, size, fill(queue, size))
            for name in due:
                with bench.attempt(f"{name} at {queue.size:,}"):
                    bench.record(kind.name, stop, queue.size, MEASURES[name](bench, queue))


def fill(queue: Backlog, size: int) -> Values:
    added = size - queue.size
    seconds = seconds_of(lambda: queue.grow_to(size))
    queue.check()
    return {FILLING_RATE: added / seconds}


def median_ms(work: Callable[[], None], times: int) -> float:
    return 1000 * median(seconds_of(work) for _ in range(times))
