"""Troupe with its default settings: every acknowledgement synced, and a cgroup for each job."""

import json
import shutil
from pathlib import Path
from typing import Any, ClassVar

import procfs
from contenders.base import CONNECTIONS, SLOTS, Scheduler
from processes import PATIENCE, Command, Failure, Process, await_true
from work import PRINT_TIME, Work

LINK_ADDRESS = "127.0.0.1:7450"

Record = dict[str, Any]


class Troupe(Scheduler):
    """One daemon, which is the controller and the node."""

    name = "troupe"
    programs: ClassVar[Path]
    flags: ClassVar[list[str]] = ["--name", "node", "--cpus", str(SLOTS)]

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.variables["TROUPE_HOME"] = str(folder / "home")
        self.controller_address = str(folder / "home/trouped.sock")

    @classmethod
    def is_installed(cls) -> bool:
        return all((cls.programs / name).exists() for name in ("troupe", "trouped"))

    @classmethod
    def load_program(cls) -> Path:
        for folder in (cls.programs, cls.programs.parent / "tests"):
            if (folder / "bench_load").exists():
                return folder / "bench_load"
        raise Failure(f"bench_load is not in {cls.programs} or ../tests; build that target")

    def version(self) -> str:
        warnings = [text for node in self.nodes() for text in node["warnings"]]
        return "; ".join([self.troupe("--version").split()[1], *dict.fromkeys(warnings)])

    def start(self) -> None:
        self.start_controller()
        self.await_nodes(1)

    def spawn_controller(self) -> Process:
        return self.spawn("controller", [self.programs / "trouped", *self.flags])

    def node_processes(self) -> list[int]:
        return [self.controller.pid, *procfs.children(self.controller.pid)]

    def submit_array(self, work: Work) -> None:
        self.submit_range(work, range(work.count))

    def submit_range(self, work: Work, numbers: range) -> None:
        self._submit("--array", f"{numbers[0]}-{numbers[-1]}", work.script)

    def submit(self, work: Work, number: int, cpus: int = 1) -> None:
        self._submit("--cpus", str(cpus), work.script, str(number))

    def submit_many(self, work: Work, numbers: range, cpus: int = 1) -> str:
        sizes = map(str, (CONNECTIONS, numbers.start, len(numbers), cpus))
        load: Command = [self.load_program(), "submit", *sizes, work.script]
        patience = PATIENCE + len(numbers) / 500
        return Process(load, self.variables, self.folder).result(patience).strip()

    def unfinished(self) -> int:
        return sum(count["jobs"] for count in self.metrics()["unfinished"])

    def time_in_job(self) -> str:
        return self.troupe("run", "--", *PRINT_TIME)

    def list_jobs(self) -> str:
        return self.troupe("jobs")

    def show_job(self, job: str) -> str:
        return self.troupe("show", job)

    def troupe(self, *words: str | Path) -> str:
        return self.call(self.programs / "troupe", *words)

    def has_cgroups(self) -> bool:
        return "/troupe-jobs-" in self.troupe("run", "--", "cat", "/proc/self/cgroup")

    def metrics(self) -> Record:
        return dict(json.loads(self.troupe("metrics", "--json")))

    def endings(self) -> dict[str, int]:
        """How many attempts have ended in each way since the controller started."""
        return {way: count for way, count in self.metrics()["attempts_ended"].items() if count}

    def nodes(self) -> list[Record]:
        return list(json.loads(self.troupe("nodes", "--json")))

    def await_nodes(self, count: int) -> None:
        def are_ready() -> bool:
            return [node["schedulable"] for node in self.nodes()] == [True] * count

        await_true(are_ready, f"{count} nodes to be ready", pause=0.05)

    def _submit(self, *words: str | Path) -> None:
        self.troupe("submit", "--output", "/dev/null", *words)


class TroupeWithoutCgroups(Troupe):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.variables["TROUPE_CGROUPS"] = "off"


class TroupeCluster(Troupe):
    """A controller alone, and node daemons that join it over TLS."""

    flags = ["--no-node", "--listen", LINK_ADDRESS]

    def start(self) -> None:
        self._nodes: list[Process] = []
        self.start_controller()
        self._token = self.folder / "token"
        self._token.touch(mode=0o600)
        self._token.write_text(self.troupe("node", "token"))
        self.grow_to(1)

    def grow_to(self, count: int) -> None:
        joining = ["--join", LINK_ADDRESS, "--token-file", str(self._token), "--cpus", str(SLOTS)]
        for number in range(len(self._nodes), count):
            name = f"node{number}"
            command: Command = [self.programs / "trouped", "--name", name, *joining]
            self._nodes.append(self.spawn(name, command, TROUPE_HOME=str(self.folder / name)))
        self.await_nodes(count)

    def node_processes(self) -> list[int]:
        return [self._nodes[0].pid, *procfs.children(self._nodes[0].pid)]

    def as_user(self, user: int, program: Path, *words: str) -> Process:
        """Runs a copy, since the build may lie where only its owner can go."""
        copy = self.folder / program.name
        if not copy.exists():
            shutil.copy(program, copy)
        return Process([copy, *words], self.variables, self.folder, user)
