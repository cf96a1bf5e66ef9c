"""Reads what the script `job` writes."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Run:
    """One script or task of one attempt, as it saw itself."""

    job: str
    attempt: int
    node: str
    part: str
    first_sign: float
    last_sign: float = 0
    starts: int = 0
    status: int | None = None


def read_diary(path: Path) -> dict[str, list[Run]]:
    """By the name that each was submitted with."""
    runs: dict[str, dict[tuple[str, ...], Run]] = defaultdict(dict)
    for line in path.read_text().splitlines():
        name, job, attempt, node, part, sign, at = line.split()
        fresh = Run(job, int(attempt), node, part, float(at))
        run = runs[name].setdefault((job, attempt, part), fresh)
        run.last_sign = float(at)
        run.starts += sign == "start"
        if sign.startswith("end="):
            run.status = int(sign.removeprefix("end="))
    return {name: list(parts.values()) for name, parts in runs.items()}
