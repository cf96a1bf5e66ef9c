"""Many real node daemons, and a controller that restarts."""

import time

import procfs
from bench import Bench
from contenders import TroupeCluster
from contenders.base import SLOTS
from results import Quantity, Values
from work import LastingWork

FLEET_RETURN = Quantity("controller's restart until all nodes are back", "s", is_total=True)
FLEET_MEMORY = Quantity("controller's memory with those nodes", "MiB", is_total=True)
JOBS_LOST = Quantity("jobs lost in that restart", "")

NODES = 200
OUTAGE_SECONDS = 5  # For the nodes to back off.


def fleet(bench: Bench) -> None:
    """Node daemons join over TLS and run one job each. The controller is killed and, 5 s later,
    started; the time runs from then until all nodes take work. A job counts as lost unless its
    first attempt then succeeds."""
    bench.compare(restart_controller, {TroupeCluster: NODES})


def restart_controller(cluster: TroupeCluster, nodes: int) -> Values:
    cluster.grow_to(nodes)
    work = LastingWork(cluster.folder, nodes)
    cluster.submit_many(work, range(nodes), cpus=SLOTS)
    work.await_starts()
    cluster.stop_controller()
    time.sleep(OUTAGE_SECONDS)
    began = time.monotonic()
    cluster.start_controller()
    cluster.await_nodes(nodes)
    values = {
        FLEET_RETURN: time.monotonic() - began,
        FLEET_MEMORY: procfs.resident_kib(cluster.controller.pid) / 1024,
    }
    work.release()
    cluster.await_end(work)
    work.check_each_ran_once()
    return values | {JOBS_LOST: nodes - cluster.endings().get("succeeded", 0)}
