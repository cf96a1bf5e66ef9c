"""What nodes and their jobs cost a controller that runs none itself."""

import time
from dataclasses import dataclass

import procfs
from bench import Bench
from contenders import TroupeCluster
from results import Quantity, Values
from work import Work

NODE_MEMORY = Quantity("controller memory per node", "KiB")
NODE_CPU = Quantity("controller CPU per idle node, each second", "us")
NODE_MESSAGES = Quantity("controller messages per idle node, each second", "")
JOB_CPU = Quantity("controller CPU per job", "us")
JOB_MESSAGES = Quantity("controller messages per job", "")
MESSAGE_CPU = Quantity("controller CPU per message", "us")

NODES = 200
JOBS = 5000
IDLE_SECONDS = 15


def controller(bench: Bench) -> None:
    """The CPU time and the actors' messages of a controller whose nodes have joined over TLS: while
    they only heartbeat, and for an array of 5,000 no-op jobs on them."""
    bench.compare(
        lambda cluster, nodes: weigh_nodes(cluster, nodes) | weigh_jobs(cluster, bench.size(JOBS)),
        {TroupeCluster: NODES},
    )


@dataclass(frozen=True)
class Spent:
    microseconds: float
    messages: int

    @classmethod
    def so_far(cls, cluster: TroupeCluster) -> "Spent":
        messages = sum(kind["processed"] for kind in cluster.metrics()["actors"])
        return cls(1e6 * procfs.cpu_seconds(cluster.controller.pid), messages)

    def __sub__(self, earlier: "Spent") -> "Spent":
        return Spent(self.microseconds - earlier.microseconds, self.messages - earlier.messages)


def weigh_nodes(cluster: TroupeCluster, nodes: int) -> Values:
    with_one_kib = procfs.resident_kib(cluster.controller.pid)
    cluster.grow_to(nodes)
    before = Spent.so_far(cluster)
    time.sleep(IDLE_SECONDS)
    spent = Spent.so_far(cluster) - before
    return {
        NODE_MEMORY: (procfs.resident_kib(cluster.controller.pid) - with_one_kib) / (nodes - 1),
        NODE_CPU: spent.microseconds / nodes / IDLE_SECONDS,
        NODE_MESSAGES: spent.messages / nodes / IDLE_SECONDS,
    }


def weigh_jobs(cluster: TroupeCluster, jobs: int) -> Values:
    work = Work(cluster.folder, jobs)
    before = Spent.so_far(cluster)
    cluster.submit_array(work)
    cluster.await_end(work)
    spent = Spent.so_far(cluster) - before
    work.check_each_ran_once()
    return {
        JOB_CPU: spent.microseconds / jobs,
        JOB_MESSAGES: spent.messages / jobs,
        MESSAGE_CPU: spent.microseconds / spent.messages,
    }
