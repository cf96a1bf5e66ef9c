"""How many jobs run in a second, and how soon one starts."""

import math
import time
from statistics import median

from bench import Bench
from contenders import Bare, Contender, Nomad, Slurm, Troupe, TroupeWithoutCgroups
from processes import expect
from results import Quantity, Values
from work import Work

ARRAY_RATE = Quantity("no-op array", "/s")
RATE_WITH_CGROUPS = Quantity("no-op arrays by turns, with cgroups", "/s")
RATE_WITHOUT_CGROUPS = Quantity("no-op arrays by turns, without cgroups", "/s")
CGROUPS_SHARE = Quantity("cgroups' share of the cost", "%")
SEPARATE_RATE = Quantity("separate submissions, end to end", "/s")
MEDIAN_LATENCY = Quantity("first instruction, median", "ms")
TAIL_LATENCY = Quantity("first instruction, 99th percentile", "ms")

ARRAY_JOBS = 5000
SEPARATE_JOBS = 2000
LATENCY_SAMPLES = 1000
CGROUP_TURNS = 5


def array(bench: Bench) -> None:
    """One array of a script that appends its index to a file, on 64 slots, until the scheduler has
    seen all end; bare is `xargs -P4`. For the cgroups' share, a daemon with them and one without
    take five turns each, and their median turns are compared."""
    bench.compare(run_array, {Troupe: ARRAY_JOBS, Bare: ARRAY_JOBS, Slurm: 1000, Nomad: 100})
    bench.record(Troupe.name, ARRAY_JOBS, bench.size(ARRAY_JOBS), cost_of_cgroups(bench))


def separate(bench: Bench) -> None:
    """The same script, submitted by one command after another, until the scheduler has seen all
    end."""
    sizes = {Troupe: SEPARATE_JOBS, Bare: SEPARATE_JOBS, Slurm: 500, Nomad: 50}
    bench.compare(run_separately, sizes)


def latency(bench: Bench) -> None:
    """From starting `troupe run`, `srun` or `nomad job run` on an idle cluster to the time that
    the job, `date`, prints. The size is the number of samples."""
    sizes = {Troupe: LATENCY_SAMPLES, Bare: LATENCY_SAMPLES, Slurm: 200, Nomad: 20}
    bench.compare(sample_latency, sizes, grows=False)


def run_array(contender: Contender, count: int) -> Values:
    return {ARRAY_RATE: array_rate(contender, count)}


def array_rate(contender: Contender, count: int) -> float:
    work = Work(contender.folder, count)
    began = time.monotonic()
    contender.submit_array(work)
    return finishing_rate(contender, work, began)


def cost_of_cgroups(bench: Bench) -> Values:
    size = bench.size(ARRAY_JOBS // CGROUP_TURNS)
    with bench.fresh(Troupe) as usual, bench.fresh(TroupeWithoutCgroups) as without:
        expect("jobs have cgroups", (usual.has_cgroups(), without.has_cgroups()), (True, False))
        turns = [(array_rate(usual, size), array_rate(without, size)) for _ in range(CGROUP_TURNS)]
    usual_rate, rate_without = map(median, zip(*turns, strict=True))
    return {
        RATE_WITH_CGROUPS: usual_rate,
        RATE_WITHOUT_CGROUPS: rate_without,
        CGROUPS_SHARE: 100 * (1 - usual_rate / rate_without),
    }


def run_separately(contender: Contender, count: int) -> Values:
    work = Work(contender.folder, count)
    began = time.monotonic()
    for number in range(count):
        contender.submit(work, number)
    return {SEPARATE_RATE: finishing_rate(contender, work, began)}


def finishing_rate(contender: Contender, work: Work, began: float) -> float:
    contender.await_end(work)
    seconds = time.monotonic() - began
    work.check_each_ran_once()
    return work.count / seconds


def sample_latency(contender: Contender, count: int) -> Values:
    samples = sorted(contender.start_latency() for _ in range(count))
    return {MEDIAN_LATENCY: median(samples), TAIL_LATENCY: samples[math.ceil(0.99 * count) - 1]}
