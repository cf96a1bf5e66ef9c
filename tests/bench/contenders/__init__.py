"""Troupe, and what it is measured against."""

from contenders.bare import Bare
from contenders.base import Contender, Scheduler
from contenders.nomad import Nomad
from contenders.slurm import Slurm
from contenders.troupe import Troupe, TroupeCluster, TroupeWithoutCgroups

__all__ = [
    "PEERS",
    "Bare",
    "Contender",
    "Nomad",
    "Scheduler",
    "Slurm",
    "Troupe",
    "TroupeCluster",
    "TroupeWithoutCgroups",
]

PEERS: list[type[Contender]] = [Slurm, Nomad, Bare]
