"""One user who asks as fast as the daemon answers."""

import time
from functools import partial
from statistics import median

from bench import Bench
from contenders import TroupeCluster
from contenders.base import latency_of
from measures.queue import Backlog
from results import Quantity, Values
from work import PRINT_TIME

POLLED_RATE = Quantity("answers to polling clients", "/s")
POLLED_LATENCY = Quantity("another user's start meanwhile, median", "ms")
POLLED_WORST_LATENCY = Quantity("another user's start meanwhile, slowest", "ms")
NODES_LOST = Quantity("nodes lost meanwhile", "")

CLIENTS = 200
PENDING_JOBS = 1000
SECONDS = 20  # Longer than a node may be silent.
POLLER, OTHER_USER = 65534, 1  # nobody and daemon: neither is an administrator.


def polling(bench: Bench) -> None:
    """For 20 s, each of one user's connections lists 1,000 pending jobs and shows one, without
    pause, while another user runs a job four times a second on a joined node. That node counts as
    lost if its state changes at all."""
    bench.compare(partial(poll, bench), {TroupeCluster: CLIENTS})


def poll(bench: Bench, cluster: TroupeCluster, clients: int) -> Values:
    backlog = Backlog(cluster)
    backlog.grow_to(bench.size(PENDING_JOBS))
    seconds = round(bench.seconds(SECONDS))
    states = {node_state(cluster)}
    latencies: list[float] = []
    words = map(str, (clients, seconds, backlog.size))
    load = cluster.as_user(POLLER, cluster.load_program(), "poll", *words)
    began = time.monotonic()
    while time.monotonic() - began < seconds:
        time.sleep(0.25)
        latencies.append(latency_of(lambda: time_in_others_job(cluster)))
        states.add(node_state(cluster))
    answers = int(load.result())
    rate = answers / (time.monotonic() - began)
    backlog.check()
    return {
        POLLED_RATE: rate,
        POLLED_LATENCY: median(latencies),
        POLLED_WORST_LATENCY: max(latencies),
        NODES_LOST: int(len(states) > 1),
    }


def time_in_others_job(cluster: TroupeCluster) -> str:
    run = cluster.as_user(OTHER_USER, cluster.programs / "troupe", "run", "--", *PRINT_TIME)
    return run.result()


def node_state(cluster: TroupeCluster) -> tuple[str, bool, str]:
    (node,) = cluster.nodes()
    return node["liveness"], node["schedulable"], node["since"]
