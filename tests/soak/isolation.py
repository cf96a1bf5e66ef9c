"""Namespaces and cgroups of the soak's own, so that it can harm and leave behind nothing else."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NoReturn

CLONE_NEWNS, CLONE_NEWPID, CLONE_NEWNET = 0x00020000, 0x20000000, 0x40000000
PR_SET_PDEATHSIG = 1
libc = ctypes.CDLL(None, use_errno=True)


def present_cgroups() -> list[Path]:
    """This process's, in each hierarchy that Troupe uses."""
    lines = Path("/proc/self/cgroup").read_text().splitlines()
    members = dict(line.split(":", 2)[1:] for line in lines)
    hierarchies = [name for name in ("memory", "cpuset") if name in members] or [""]
    return [Path(f"/sys/fs/cgroup/{name}/{members[name]}") for name in hierarchies]


@contextlib.contextmanager
def own_cgroups() -> Iterator[list[Path]]:
    made = []
    try:
        for parent in present_cgroups():
            cgroup = parent / f"troupe-soak-{os.getpid()}"
            cgroup.mkdir()
            made.append(cgroup)
            # A new cpuset of version 1 takes no process without these.
            if (cgroup / "cpuset.sched_load_balance").exists():
                for name in ("cpuset.cpus", "cpuset.mems"):
                    (cgroup / name).write_text((parent / name).read_text())
        yield made
    finally:
        for cgroup in made:
            for folder, _, _ in os.walk(cgroup, topdown=False):
                os.rmdir(folder)


def run_apart(body: Callable[[], bool], cgroups: list[Path]) -> bool:
    """Whether `body` returned true. No process that it has started outlives it."""
    unshare(CLONE_NEWPID)
    init = fork_to(lambda: be_init(body, cgroups))
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: os.kill(init, signal.SIGKILL))
    return os.waitpid(init, 0)[1] == 0


def be_init(body: Callable[[], bool], cgroups: list[Path]) -> bool:
    libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    os.setsid()
    for cgroup in cgroups:
        (cgroup / "cgroup.procs").write_text("0")
    unshare(CLONE_NEWNS | CLONE_NEWNET)
    setup = "mount --make-rprivate / && mount -t proc proc /proc && ip link set lo up"
    subprocess.run(setup, shell=True, check=True, env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"})
    child = fork_to(body)
    while True:
        reaped, status = os.wait()
        if reaped == child:
            return status == 0


def unshare(flags: int) -> None:
    if libc.unshare(flags) != 0:
        raise OSError(ctypes.get_errno(), "cannot make namespaces")


def fork_to(body: Callable[[], bool]) -> int:
    return os.fork() or exit_after(body)


def exit_after(body: Callable[[], bool]) -> NoReturn:
    """A child must never unwind into its parent's frames."""
    has_passed = False
    try:
        has_passed = body()
    except Exception:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        os._exit(0 if has_passed else 1)
