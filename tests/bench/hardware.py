"""What the figures were taken on."""

import os
from pathlib import Path

import cgroups
import procfs
from processes import output_of


def describe(scratch: Path) -> str:
    model = procfs.field(procfs.PROC / "cpuinfo", "model name") or os.uname().machine
    gibibytes = procfs.kibibytes(procfs.PROC / "meminfo", "MemTotal") / 2**20
    file_system = output_of(["df", "--output=fstype", scratch]).split()[-1]
    return (
        f"{len(os.sched_getaffinity(0))} CPUs ({model}), {gibibytes:.0f} GiB, "
        f"Linux {os.uname().release}, {file_system}, cgroups version {cgroups.version()}"
    )
