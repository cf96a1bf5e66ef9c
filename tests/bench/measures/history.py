"""A daemon with a long past."""

import procfs
from bench import Bench
from contenders import Troupe
from measures.ageing import latency_beside_fresh
from processes import expect, seconds_of
from results import Quantity
from work import Work

HISTORY_MEMORY = Quantity("daemon's memory after finished jobs", "MiB", is_total=True)
HISTORY_RATE = Quantity("jobs run on the way there", "/s")
HISTORY_LATENCY = Quantity("first instruction after finished jobs", "ms", is_total=True)
HISTORY_SLOWDOWN = Quantity("history's latency over fresh", "x")

JOBS = 200_000
TENTH = JOBS // 10
STOPS = (TENTH, 50_000, 100_000, 150_000, JOBS)
BATCH = 2000


def history(bench: Bench) -> None:
    """Runs no-op jobs in batches of 2,000, half as an array and half separately, and notes the
    daemon's resident memory on the way. After a tenth and after all, its start latency is sampled
    by turns with a fresh daemon's."""
    batch = bench.size(BATCH)
    with bench.fresh(Troupe) as troupe:
        for last, stop in zip((0, *STOPS), STOPS, strict=False):
            batches = (stop - last) // BATCH
            seconds = sum(run_batch(troupe, batch) for _ in range(batches))
            values = {
                HISTORY_MEMORY: procfs.resident_kib(troupe.controller.pid) / 1024,
                HISTORY_RATE: batches * batch / seconds,
            }
            if stop in (TENTH, JOBS):
                used, fresh = latency_beside_fresh(bench, troupe)
                values |= {HISTORY_LATENCY: used, HISTORY_SLOWDOWN: used / fresh}
            bench.record(Troupe.name, stop, stop // BATCH * batch, values)
        expect("ways in which jobs ended", troupe.endings().keys(), {"succeeded"})


def run_batch(troupe: Troupe, count: int) -> float:
    work = Work(troupe.folder, count)

    def run() -> None:
        troupe.submit_range(work, range(count // 2))
        troupe.submit_many(work, range(count // 2, count))
        troupe.await_end(work)

    seconds = seconds_of(run)
    work.check_each_ran_once()
    return seconds
