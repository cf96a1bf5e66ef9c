"""Slurm as Debian packages it, tuned for throughput."""

import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from contenders.base import CONNECTIONS, SLOTS, Scheduler, await_listening
from processes import Process, await_true
from work import PRINT_TIME, Work

# Never by PATH, where Troupe's commands of the same names may come first.
COMMANDS = Path("/usr/bin")
DAEMONS = Path("/usr/sbin")
PORT = 6810

TUNING = {
    # Schedule at once, by the cheapest policy.
    "SchedulerType": "sched/builtin",
    "SchedulerParameters": "sched_min_interval=0,batch_sched_delay=0",
    "PriorityType": "priority/basic",
    "SelectType": "select/cons_tres",
    "SelectTypeParameters": "CR_CPU",
    # No cgroups, binding, accounting or history, all of which Troupe has.
    "ProctrackType": "proctrack/pgid",
    "TaskPlugin": "task/none",
    "JobAcctGatherType": "jobacct_gather/none",
    "AccountingStorageType": "accounting_storage/none",
    "JobCompType": "jobcomp/none",
    "MinJobAge": 2,
    "MpiDefault": "none",
    "MailProg": "/bin/true",
    "SlurmctldDebug": "error",
    "SlurmdDebug": "error",
    # Room for the work, on more slots than the machine has CPUs.
    "MaxJobCount": 500_000,
    "MaxArraySize": 500_000,
    "SlurmdParameters": "config_overrides",
    "ReturnToService": 2,
}


class Slurm(Scheduler):
    name = "slurm"
    controller_address = ("127.0.0.1", PORT)
    stop_signal = signal.SIGTERM  # It acknowledges a job before it has saved it.

    @classmethod
    def is_installed(cls) -> bool:
        daemons = [DAEMONS / name for name in ("munged", "slurmctld", "slurmd")]
        return all(path.exists() for path in [*daemons, COMMANDS / "sbatch"])

    def version(self) -> str:
        return self._slurm("sinfo", "--version").split()[-1]

    def start(self) -> None:
        self.variables["SLURM_CONF"] = str(self._write_configuration())
        self._start_munge()
        self.start_controller()
        self._node = self.spawn("slurmd", [DAEMONS / "slurmd", "-D", "-N", "node"])
        await_true(self._is_node_idle, "Slurm's node", pause=0.1)

    def spawn_controller(self) -> Process:
        return self.spawn("slurmctld", [DAEMONS / "slurmctld", "-D"])

    def node_processes(self) -> list[int]:
        return [self._node.pid]

    def submit_array(self, work: Work) -> None:
        self._sbatch(f"--array=0-{work.count - 1}", work.script)

    def submit(self, work: Work, number: int, cpus: int = 1) -> None:
        self._submit(work, number, cpus)

    def submit_many(self, work: Work, numbers: range, cpus: int = 1) -> str:
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            return list(pool.map(lambda number: self._submit(work, number, cpus), numbers))[-1]

    def unfinished(self) -> int:
        return len(self._slurm("squeue", "--noheader", "--format=%i").split())

    def time_in_job(self) -> str:
        return self._slurm("srun", *PRINT_TIME)

    def list_jobs(self) -> str:
        return self._slurm("squeue")

    def show_job(self, job: str) -> str:
        return self._slurm("scontrol", "show", "job", job)

    def _slurm(self, command: str, *words: str | Path) -> str:
        return self.call(COMMANDS / command, *words)

    def _sbatch(self, *words: str | Path) -> str:
        return self._slurm("sbatch", "--parsable", "--output=/dev/null", *words).strip()

    def _submit(self, work: Work, number: int, cpus: int) -> str:
        return self._sbatch(f"--cpus-per-task={cpus}", work.script, str(number))

    def _is_node_idle(self) -> bool:
        self._node.require_running()
        return self._slurm("sinfo", "--noheader", "--format=%T").strip() == "idle"

    def _start_munge(self) -> None:
        files = {f"--{kind}-file": self.folder / f"munge.{kind}" for kind in ("key", "pid", "seed")}
        files["--socket"] = self.folder / "munge.socket"
        files["--key-file"].touch(mode=0o600)
        files["--key-file"].write_bytes(os.urandom(256))
        flags = ["--foreground", "--force", "--num-threads=10"]
        flags += [f"{flag}={path}" for flag, path in files.items()]
        await_listening(self.spawn("munged", [DAEMONS / "munged", *flags]), str(files["--socket"]))

    def _write_configuration(self) -> Path:
        host = socket.gethostname().partition(".")[0]
        site = {
            "ClusterName": "bench",
            "SlurmUser": "root",
            "SlurmctldHost": f"{host}(127.0.0.1)",
            "SlurmctldPort": f"{PORT}-{PORT + 3}",  # Several take a burst of connections better.
            "SlurmdPort": PORT + 4,
            "CommunicationParameters": "NoInAddrAny,NoCtldInAddrAny",
            "AuthInfo": f"socket={self.folder}/munge.socket",
            "StateSaveLocation": self.folder / "state",
            "SlurmdSpoolDir": self.folder / "spool",
            "SlurmctldPidFile": self.folder / "controller.pid",
            "SlurmdPidFile": self.folder / "node.pid",
            "NodeName": f"node NodeHostname={host} NodeAddr=127.0.0.1 CPUs={SLOTS}",
            "PartitionName": "all Nodes=node Default=YES",
        }
        for folder in ("state", "spool"):
            (self.folder / folder).mkdir()
        path = self.folder / "slurm.conf"
        path.write_text("".join(f"{key}={value}\n" for key, value in (TUNING | site).items()))
        return path
