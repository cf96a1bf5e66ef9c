"""What a cluster without work must not have. Each function raises `Refused` while there is some."""

import os
from pathlib import Path

from cluster import NODES, Cluster, Refused
from processes import all_processes


def refuse(what: str, found: list[str]) -> None:
    if found:
        raise Refused(f"{what}: {'; '.join(found[:10])}")


def expect_idle(cluster: Cluster) -> None:
    jobs = cluster.json("jobs")
    refuse("unfinished", [f"job {job['id']} is {job['state']}, {job['detail']}" for job in jobs])
    nodes = cluster.json("nodes")
    unfit = [node for node in nodes if not node["schedulable"] or node["booked"]["cpus"]]
    refuse("not free", [f"{node['name']} {node['booked']} {node['detail']}" for node in unfit])
    refuse("missing", sorted(set(NODES) - {node["name"] for node in nodes}))


def expect_empty_spools(cluster: Cluster) -> None:
    # Kept streams, in output/, stay for a day.
    spools = [spool for node in NODES for spool in (cluster.folder / node / "spool").iterdir()]
    folders = [spool / part for spool in spools for part in ("steps", "scripts", "runners")]
    refuse("spool files", [str(file) for folder in folders for file in folder.iterdir()])


def expect_processes(names: list[str]) -> None:
    others = [process for process in all_processes() if process.pid not in (1, os.getpid())]
    if sorted(process.name for process in others) != sorted(names):
        raise Refused("processes: " + ", ".join(f"{each.name} {each.pid}" for each in others))


def expect_no_cgroups(parents: list[Path]) -> None:
    refuse("cgroups", [str(path) for parent in parents for path in parent.glob("troupe-jobs-*")])
