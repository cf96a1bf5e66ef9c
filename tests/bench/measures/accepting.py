"""How many submissions are accepted in a second."""

import signal

from bench import Bench
from contenders import Nomad, Scheduler, Slurm, Troupe
from measures.queue import Backlog
from processes import seconds_of
from results import Quantity, Values

ACCEPTED_RATE = Quantity("submissions accepted", "/s")

JOBS = 50_000


def submissions(bench: Bench) -> None:
    """Separate jobs that must wait for room, over 16 connections with 64 requests open on each.
    The controller is killed after the last answer, and must have them all when it is back. Nomad
    gets 16 HTTP requests at once; Slurm gets 16 `sbatch`, answers before it saves, and is not
    killed."""
    bench.compare(accept, {Troupe: JOBS, Slurm: 1000, Nomad: 500})


def accept(scheduler: Scheduler, count: int) -> Values:
    backlog = Backlog(scheduler)
    seconds = seconds_of(lambda: backlog.grow_to(count))
    if scheduler.stop_signal == signal.SIGKILL:
        scheduler.stop_controller()
        scheduler.start_controller()
    backlog.check()
    return {ACCEPTED_RATE: count / seconds}
