"""Kills, freezes and drills. Each fault runs in a thread, and undoes itself after its time."""

import contextlib
import random
import re
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from cluster import CONTROLLER, DAEMONS, Cluster, Refused
from processes import Handle, all_processes

SECONDS_BETWEEN = (0.5, 3)
# The longest outlasts timeouts.lost.
DURATIONS = (0, 0.3, 0.3, 1, 1, 3, 6)
PROVOKED = ("crashed on request", "the launcher was killed by SIGKILL")


class Faults:
    def __init__(self, cluster: Cluster, seed: int) -> None:
        self.cluster = cluster
        self.choices = random.Random(f"faults {seed}")
        self.counts: Counter[str] = Counter()
        self.spared: tuple[str, ...] = ()  # From kills, and from drills of their whole tree.
        self.busy = {daemon: threading.Lock() for daemon in DAEMONS}

    def strike_until(self, calm: threading.Event) -> None:
        with ThreadPoolExecutor(max_workers=16) as threads:
            strikes = []
            while not calm.wait(self.choices.uniform(*SECONDS_BETWEEN)):
                strikes.append(threads.submit(self.strike, random.Random(self.choices.random())))
        for strike in strikes:
            strike.result()

    def strike(self, choices: random.Random) -> None:
        target = choices.choice(["daemon"] * 3 + ["actor"] * 2 + ["launcher", "shepherd"])
        daemon = choices.choice(DAEMONS)
        is_fatal = choices.random() < 0.6
        seconds = choices.choice(DURATIONS)
        if target == "actor":
            with contextlib.suppress(Refused):
                self.crash_actor(daemon, choices)
        elif target == "daemon":
            with self.busy[daemon]:
                self.harm_daemon(daemon, is_fatal and daemon not in self.spared, seconds)
        else:
            with contextlib.suppress(ProcessLookupError):
                self.harm_helper(target, is_fatal, seconds, choices)

    def crash_actor(self, daemon: str, choices: random.Random) -> None:
        actors = self.cluster.json("actors", at=daemon)
        if daemon in self.spared:
            trees = ("/controller", f"/agents/{daemon}")
            actors = [actor for actor in actors if actor["path"] not in trees]
        # By kind, or the many jobs would take most of the drills.
        kind = choices.choice(sorted({actor["kind"] for actor in actors}))
        path = choices.choice([actor["path"] for actor in actors if actor["kind"] == kind])
        self.note("crash", "actor", path)
        self.cluster.troupe("actor", "crash", path, at=daemon)

    def harm_daemon(self, daemon: str, is_fatal: bool, seconds: float) -> None:
        role = "controller" if daemon == CONTROLLER else "node"
        self.note("kill" if is_fatal else "freeze", role, f"{daemon} for {seconds} s")
        if is_fatal:
            self.cluster.kill(daemon)
            time.sleep(seconds)
            self.cluster.start(daemon)
        else:
            freeze(self.cluster.daemons[daemon], seconds)

    def harm_helper(
        self, role: str, is_fatal: bool, seconds: float, choices: random.Random
    ) -> None:
        # Their children have the same name at first, but lead no session.
        pids = [
            process.pid
            for process in all_processes()
            if process.name == f"troupe-{role}" and process.leads_session
        ]
        if not pids:
            return
        helper = Handle(choices.choice(pids))
        if is_fatal:
            self.note("kill", role, str(helper.pid))
            helper.send(signal.SIGKILL)
        else:
            self.note("freeze", role, f"{helper.pid} for {seconds} s")
            freeze(helper, seconds)

    def unprovoked_failures(self) -> Counter[str]:
        """Supervisors hide these. They break no promise, but may show a defect."""
        logs = (path.read_text() for path in self.cluster.folder.glob("*/trouped.log"))
        causes = (cause for log in logs for cause in re.findall(r"/\S+: failed: (.*)", log))
        return Counter(cause for cause in causes if not cause.startswith(PROVOKED))

    def note(self, harm: str, role: str, detail: str) -> None:
        self.counts[f"{harm} {role}"] += 1
        with open(self.cluster.folder / "faults", "a") as log:
            print(datetime.now(UTC).isoformat(), harm, role, detail, file=log)


def freeze(process: Handle, seconds: float) -> None:
    process.send(signal.SIGSTOP)
    time.sleep(seconds)
    process.send(signal.SIGCONT)
