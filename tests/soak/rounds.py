"""The soak's course. Each round is a storm, then a calm in which all must end and is checked."""

import threading
import time
from collections import Counter
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path

import footprint
import leftovers
from audit import Audit
from cluster import CONTROLLER, DAEMONS, NODES, Breach, Cluster, insist
from faults import Faults
from work import Users

# A killed daemon forgets its leaks, so these are killed only in the first quarter of the rounds.
SURVIVORS = {CONTROLLER: footprint.CONTROLLER_BOUNDS, NODES[0]: footprint.NODE_BOUNDS}
FEWEST_ROUNDS = 6
SECONDS_A_ROUND = 60


class Soak:
    def __init__(self, programs: Path, folder: Path, cgroups: list[Path], seed: int) -> None:
        self.seed = seed
        self.cgroups = cgroups
        self.cluster = Cluster(programs, folder)
        self.users = Users(self.cluster, seed)
        self.faults = Faults(self.cluster, seed)
        self.audit = Audit(self.cluster)
        self.samples: dict[str, list[footprint.Sample]] = {daemon: [] for daemon in SURVIVORS}

    def run(self, seconds: float) -> bool:
        try:
            self.cluster.found()
            (self.cluster.folder / "diary").touch()
            self.play_rounds(seconds)
            if not self.audit.breaches:
                self.compare_footprints()
                self.audit.check_history()
                self.shut_down()
        except Breach as breach:
            self.audit.breaches.append(str(breach))
        self.report()
        return not self.audit.breaches

    def play_rounds(self, seconds: float) -> None:
        rounds = max(FEWEST_ROUNDS, round(seconds / SECONDS_A_ROUND))
        began, length = time.monotonic(), seconds / rounds
        for number in range(1, rounds + 1):
            self.faults.spared = tuple(SURVIVORS) if number > rounds // 4 else ()
            self.storm(max(length / 2, began + number * length - time.monotonic()))
            self.settle()
            self.audit.check(self.users.submissions)
            if self.audit.breaches:
                return
            line = f"Round {number} of {rounds}: {len(self.users.submissions)} submissions"
            for daemon in self.faults.spared:
                sample = footprint.sample(self.cluster.daemons[daemon].pid)
                self.samples[daemon].append(sample)
                line += f"; {daemon} " + ", ".join(f"{sample[unit]} {unit}" for unit in sample)
            print(line, flush=True)

    def storm(self, seconds: float) -> None:
        calm = threading.Event()
        with ThreadPoolExecutor() as threads:
            parts = (self.faults.strike_until, self.users.submit_until, self.users.look_until)
            running = [threads.submit(part, calm) for part in parts]
            wait(running, seconds, FIRST_EXCEPTION)
            calm.set()
        self.expect_daemons()
        for part in running:
            part.result()

    def expect_daemons(self) -> None:
        for daemon in DAEMONS:
            self.cluster.expect_alive(daemon)

    def settle(self) -> None:
        self.users.await_clients()
        insist(self.expect_quiet)

    def expect_quiet(self) -> None:
        self.expect_daemons()
        leftovers.expect_idle(self.cluster)
        leftovers.expect_empty_spools(self.cluster)
        leftovers.expect_processes(["trouped"] * len(DAEMONS) + ["troupe-launcher"] * len(NODES))

    def compare_footprints(self) -> None:
        for daemon, samples in self.samples.items():
            for unit, bound in SURVIVORS[daemon].items():
                early, late = footprint.early_and_late(samples, unit)
                line = f"{daemon}: {early:g} {unit} early, {late:g} late; at most {bound} more"
                print(line)
                self.audit.expect(late - early <= bound, line)

    def shut_down(self) -> None:
        for daemon in reversed(DAEMONS):
            self.cluster.troupe("down", at=daemon)
        insist(lambda: leftovers.expect_processes([]))
        leftovers.expect_no_cgroups(self.cgroups)

    def report(self) -> None:
        jobs = [job for job in self.audit.records.values() if not job["array"]]
        attempts = [attempt for job in jobs for attempt in job["attempts"]]
        clients = [each.client for each in self.users.submissions if each.client]
        print("Jobs and elements:", tally(Counter(job["state"] for job in jobs)))
        print("Attempts:", tally(Counter(attempt["state"] for attempt in attempts)))
        exits = Counter(f"exit {client.returncode}" for client in clients)
        print("Clients of run and srun:", tally(exits))
        print("Waits examined:", self.users.waits_seen)
        print("Faults:", tally(self.faults.counts))
        print("Actors that failed unprovoked:", tally(self.faults.unprovoked_failures()))
        for breach in self.audit.breaches[:20]:
            print("BREACH:", breach)
        print(f"Seed {self.seed}: {len(self.audit.breaches) or 'no'} breaches")


def tally(counts: Counter[str]) -> str:
    each = ", ".join(f"{name}: {count}" for name, count in sorted(counts.items()))
    return f"{counts.total()} ({each})"
