"""Keeps a run to itself: nothing leaves the machine, and nothing outlives the run."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import cgroups
import procfs
from processes import Failure, await_true, output_of

SCRATCH_VARIABLE = "TROUPE_BENCH_SCRATCH"
DIE_WITH_PARENT = ["setpriv", "--pdeathsig", "KILL"]
UNSHARE = ["unshare", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]


def is_inside() -> bool:
    return os.getpid() == 1 and SCRATCH_VARIABLE in os.environ


def run_again_inside(parent: Path, keep: bool) -> int:
    """Runs this program in fresh namespaces, and clears up after it."""
    if os.geteuid() != 0:
        raise Failure("namespaces, cgroups and the peers need root")
    scratch = make_scratch(parent)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        cgroups.create(scratch.name)
        command = [*DIE_WITH_PARENT, *UNSHARE, sys.executable, *sys.argv]
        return subprocess.call(command, env=os.environ | {SCRATCH_VARIABLE: str(scratch)})
    finally:
        cgroups.remove(scratch.name)
        if keep:
            print(f"State and logs are in {scratch}", file=sys.stderr)
        else:
            shutil.rmtree(scratch)


def make_scratch(parent: Path) -> Path:
    if output_of(["stat", "--file-system", "--format=%T", parent]).strip() in ("tmpfs", "ramfs"):
        raise Failure(f"{parent} is in memory, where a sync is free; give --scratch a disk")
    scratch = Path(tempfile.mkdtemp(prefix="troupe-bench-", dir=parent))
    scratch.chmod(0o755)  # Some measures act as other users.
    return scratch


def settle_in() -> Path:
    """Sets the namespaces up and returns the scratch folder, in a child of their first process."""
    # Left alone, Slurm's commands search DNS, and Nomad's agent asks cloud metadata addresses.
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise Failure("the network namespace has more than loopback")
    output_of(["ip", "link", "set", "lo", "up"])
    # Slurm's resolver does not count 127.0.0.1 as having IPv4.
    output_of(["ip", "address", "add", "127.0.0.2/8", "dev", "lo"])
    scratch = Path(os.environ[SCRATCH_VARIABLE])
    cgroups.join(scratch.name)
    os.umask(0o022)
    if worker := os.fork():
        sys.exit(reap_until(worker))
    return scratch


def reap_until(worker: int) -> int:
    while True:
        pid, status = os.wait()
        if pid == worker:
            return os.waitstatus_to_exitcode(status)


def end_leftovers() -> None:
    """Kills the jobs and helpers that have outlived their daemons."""
    if os.getppid() != 1 or procfs.command_line(1) != procfs.command_line(os.getpid()):
        raise Failure("this is not the run's own pid namespace")

    def are_gone() -> bool:
        leftovers = procfs.living() - {1, os.getpid()}
        for pid in leftovers:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        return not leftovers

    await_true(are_gone, "leftover processes to end")
