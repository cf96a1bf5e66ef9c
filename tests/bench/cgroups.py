"""A cgroup for the run, beneath the caller's own, which holds all that the contenders make."""

import errno
import os
from dataclasses import dataclass
from pathlib import Path

from processes import await_true

UNIFIED = ""
USED = {UNIFIED, "cpu", "cpuacct", "cpuset", "freezer", "memory"}

_run_by_mount: dict[Path, Path] = {}


@dataclass(frozen=True)
class Hierarchy:
    controllers: str
    mount: Path
    own: Path

    def of_run(self, name: str) -> Path:
        return self.own / name


def hierarchies() -> list[Hierarchy]:
    lines = Path("/proc/self/cgroup").read_text().splitlines()
    return [
        Hierarchy(controllers, mount, mount / path.lstrip("/"))
        for _, controllers, path in (line.split(":", 2) for line in lines)
        if USED & set(controllers.split(",")) and (mount := mount_of(controllers))
    ]


def mount_of(controllers: str) -> Path | None:
    for line in Path("/proc/self/mounts").read_text().splitlines():
        _, folder, kind, flags, *_ = line.split()
        has_them = kind == "cgroup" and set(controllers.split(",")) <= set(flags.split(","))
        if has_them or (kind == "cgroup2" and controllers == UNIFIED):
            return Path(folder)
    return None


def version() -> int:
    return 1 if mount_of("memory") else 2


def create(name: str) -> None:
    for hierarchy in hierarchies():
        hierarchy.of_run(name).mkdir()
        if "cpuset" in hierarchy.controllers:  # It starts empty, and then takes no process.
            for file in ("cpuset.cpus", "cpuset.mems"):
                (hierarchy.of_run(name) / file).write_text((hierarchy.own / file).read_text())


def join(name: str) -> None:
    for hierarchy in hierarchies():
        _run_by_mount[hierarchy.mount] = hierarchy.of_run(name)
        if hierarchy.controllers != "cpu":  # That would change how the kernel shares the CPUs.
            (hierarchy.of_run(name) / "cgroup.procs").write_text("0")


def remove(name: str) -> None:
    tops = [hierarchy.of_run(name) for hierarchy in hierarchies()]
    await_true(lambda: all(map(try_removing, tops)), f"the cgroups {name} to empty", pause=0.05)


def try_removing(top: Path) -> bool:
    try:
        for folder, _, _ in os.walk(top, topdown=False):
            os.rmdir(folder)
    except OSError as error:
        if error.errno != errno.EBUSY:
            raise
    return not top.exists()


def confined(command: list[str | Path]) -> list[str | Path]:
    """The command, with the run's cgroups for the roots, and with mounts that end when it does."""
    binds = "".join(f"mount --bind '{run}' '{mount}'; " for mount, run in _run_by_mount.items())
    return ["unshare", "--mount", "sh", "-ec", binds + 'exec "$@"', "sh", *command]
