"""What a node spends on its jobs, and on waiting for some."""

import time

import procfs
from bench import Bench
from contenders import Nomad, Scheduler, Slurm, Troupe, TroupeCluster
from processes import await_true
from results import Quantity, Values
from work import LastingWork

HELPER_MEMORY = Quantity("helper memory per running job", "KiB")
IDLE_CPU = Quantity("idle node daemon, share of a core", "%")
IDLE_MEMORY = Quantity("idle node daemon, memory", "MiB")
IDLE_HELPER_MEMORY = Quantity("the part of it that is in helper processes", "MiB")
IDLE_ANONYMOUS_MEMORY = Quantity("the part of it that is not mapped files", "MiB")

RUNNING_JOBS = 60
IDLE_SECONDS = 30
SETTLING_SECONDS = 1


def helpers(bench: Bench) -> None:
    """The proportional memory (PSS) of all processes that appear with running jobs, other than the
    jobs' own."""
    bench.compare(weigh_helpers, {Troupe: RUNNING_JOBS, Slurm: RUNNING_JOBS, Nomad: 20})


def idle(bench: Bench) -> None:
    """CPU time and resident memory of a node's daemon that has run one job; for Troupe, of one that
    has joined over TLS, with its launcher. The size is in seconds."""
    bench.compare(watch_idle, {TroupeCluster: IDLE_SECONDS, Slurm: 10, Nomad: 10}, grows=False)


def weigh_helpers(scheduler: Scheduler, count: int) -> Values:
    before = procfs.living()
    work = LastingWork(scheduler.folder, count)
    scheduler.submit_array(work)
    work.await_starts()
    time.sleep(SETTLING_SECONDS)
    await_true(lambda: len(job_processes()) == count, "the jobs' programs to run")
    kibibytes = sum(map(procfs.proportional_kib, procfs.living() - before - job_processes()))
    work.release()
    scheduler.await_end(work)
    work.check_each_ran_once()
    return {HELPER_MEMORY: kibibytes / count}


def job_processes() -> set[int]:
    return {pid for pid in procfs.living() if procfs.status(pid, "Name") == LastingWork.PROGRAM}


def watch_idle(scheduler: Scheduler, seconds: int) -> Values:
    time.sleep(SETTLING_SECONDS)
    processes = scheduler.node_processes()
    before = sum(map(procfs.cpu_seconds, processes))
    time.sleep(seconds)
    return {
        IDLE_CPU: 100 * (sum(map(procfs.cpu_seconds, processes)) - before) / seconds,
        IDLE_MEMORY: sum(map(procfs.resident_kib, processes)) / 1024,
        IDLE_HELPER_MEMORY: sum(map(procfs.resident_kib, processes[1:])) / 1024,
        IDLE_ANONYMOUS_MEMORY: sum(map(procfs.anonymous_kib, processes)) / 1024,
    }
