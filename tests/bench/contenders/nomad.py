"""One Nomad server and one client, with state on disk and the cheapest driver."""

import http.client
import json
import os
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import cgroups
from contenders.base import CONNECTIONS, SLOTS, Scheduler
from processes import PATIENCE, Failure, Process, await_true
from work import PRINT_TIME, Work

# Where scripts/install-nomad puts it.
PROGRAM = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "troupe/nomad/bin/nomad")
HOST = "127.0.0.1"
PORTS = {"server": 4646, "client": 4656}
MHZ_PER_SLOT = 100
NO_FINGERPRINTS = ["consul", "vault", "env_aws", "env_azure", "env_digitalocean", "env_gce"]

ROLES: dict[str, dict[str, object]] = {
    "server": {"server": {"enabled": True, "bootstrap_expect": 1}},
    "client": {
        "client": {
            "enabled": True,
            "servers": [f"{HOST}:{PORTS['server'] + 1}"],
            "network_interface": "lo",
            "cpu_total_compute": SLOTS * MHZ_PER_SLOT,
            # Collecting finished allocations would hold up new ones.
            "gc_max_allocs": 1_000_000,
            "gc_disk_usage_threshold": 99,
            "gc_inode_usage_threshold": 99,
            "options": {
                "driver.allowlist": "raw_exec",
                "fingerprint.denylist": ",".join(NO_FINGERPRINTS),
            },
        },
        "plugin": [{"raw_exec": [{"config": [{"enabled": True}]}]}],
    },
}


class Nomad(Scheduler):
    name = "nomad"
    controller_address = (HOST, PORTS["server"])

    @classmethod
    def is_installed(cls) -> bool:
        return PROGRAM.exists()

    def version(self) -> str:
        return self.call(PROGRAM, "version").split()[1].lstrip("v")

    def start(self) -> None:
        self.variables["NOMAD_ADDR"] = f"http://{HOST}:{PORTS['server']}"
        self.variables["CHECKPOINT_DISABLE"] = "1"
        self.start_controller()
        await_true(lambda: request("/v1/status/peers"), "Nomad's server", pause=0.1)
        request("/v1/nodes")  # Answered once it leads; a client that comes sooner backs off.
        self._node = self._spawn_agent("client")
        await_true(self._is_node_ready, "Nomad's node", pause=0.1)

    def spawn_controller(self) -> Process:
        return self._spawn_agent("server")

    def node_processes(self) -> list[int]:
        return [self._node.pid]

    def submit_array(self, work: Work) -> None:
        self._run(batch_job([str(work.script)], count=work.count))

    def submit(self, work: Work, number: int, cpus: int = 1) -> None:
        self._run(batch_job([str(work.script), str(number)], cpus))

    def submit_many(self, work: Work, numbers: range, cpus: int = 1) -> str:
        jobs = [batch_job([str(work.script), str(number)], cpus) for number in numbers]
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            list(pool.map(lambda job: request("/v1/jobs", job), jobs))
        return str(jobs[-1]["Job"]["ID"])

    def unfinished(self) -> int:
        return sum(job["Status"] != "dead" for job in request("/v1/jobs"))

    def time_in_job(self) -> str:
        printed = self.folder / f"time-{uuid.uuid4()}"
        self._run(batch_job(["/bin/sh", "-c", f"exec {' '.join(PRINT_TIME)} >>'{printed}'"]))
        await_true(lambda: self.unfinished() == 0, "Nomad's job to end", pause=0.1)
        return printed.read_text()

    def list_jobs(self) -> str:
        lines = self.call(PROGRAM, "job", "status").splitlines(keepends=True)
        return "".join(line for line in lines if " dead " not in line)

    def show_job(self, job: str) -> str:
        return self.call(PROGRAM, "job", "status", "-short", job)

    def _run(self, job: dict[str, Any]) -> None:
        file = self.folder / "job.json"
        file.write_text(json.dumps(job))
        self.call(PROGRAM, "job", "run", "-detach", "-json", file)

    def _is_node_ready(self) -> bool:
        self._node.require_running()
        return any(node["Status"] == "ready" for node in request("/v1/nodes"))

    def _spawn_agent(self, role: str) -> Process:
        file = self.folder / f"{role}.json"
        file.write_text(json.dumps(agent_settings(role, self.folder / role)))
        # An agent makes its cgroups at the roots, and mounts file systems for each task.
        return self.spawn(role, cgroups.confined([PROGRAM, "agent", "-config", file]))


def agent_settings(role: str, state: Path) -> dict[str, object]:
    services = ("http", "rpc", "serf")
    return ROLES[role] | {
        "name": role,
        "data_dir": str(state),
        "log_level": "warn",
        "bind_addr": HOST,
        "advertise": dict.fromkeys(services, HOST),
        "ports": {service: PORTS[role] + i for i, service in enumerate(services)},
        "limits": {f"{service}_max_conns_per_client": 0 for service in ("http", "rpc")},
        "disable_update_check": True,
        "consul": dict.fromkeys(("auto_advertise", "client_auto_join", "server_auto_join"), False),
    }


def batch_job(command: list[str], cpus: int = 1, count: int = 1) -> dict[str, Any]:
    task = {
        "Name": "task",
        "Driver": "raw_exec",
        "Config": {"command": command[0], "args": command[1:]},
        "Resources": {"CPU": cpus * MHZ_PER_SLOT, "MemoryMB": 64},
        # As the others write to /dev/null.
        "LogConfig": {"Disabled": True, "MaxFiles": 1, "MaxFileSizeMB": 1},
    }
    group = {"Name": "group", "Count": count, "Tasks": [task], "EphemeralDisk": {"SizeMB": 10}}
    return {"Job": {"ID": uuid.uuid4().hex, "Type": "batch", "TaskGroups": [group]}}


def request(path: str, body: object = None) -> list[dict[str, Any]]:
    """The server's answer to a GET, or with a body to a PUT."""
    with closing(http.client.HTTPConnection(HOST, PORTS["server"], timeout=PATIENCE)) as server:
        server.request("PUT" if body else "GET", path, json.dumps(body) if body else None)
        answer = server.getresponse()
        text = answer.read().decode()
    if answer.status != http.HTTPStatus.OK:
        raise Failure(f"Nomad answers {path} with {answer.status}: {text}")
    return [] if body else list(json.loads(text))
