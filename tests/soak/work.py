"""The users: they submit a mix of jobs, and look at the queue."""

import contextlib
import json
import random
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path

from cluster import DAEMONS, Breach, Cluster, Refused, finish, insist

SCRIPT = str(Path(__file__).resolve().with_name("job"))
SUBMISSIONS_A_SECOND = 3
LONGEST_QUEUE = 16
FOR_EVER = 36000  # In tenths of a second.


@dataclass(frozen=True)
class Kind:
    name: str
    weight: int = 2
    ending: str = "succeed"
    options: str = ""
    states: tuple[str, ...] = ("succeeded",)
    cpus_a_node: int = 1
    elements: int = 0
    max_running: int = 0


KINDS = (
    Kind("plain", 8),
    Kind("http"),
    Kind("failing", ending="fail", states=("failed",)),
    Kind("dying", 1, ending="die", states=("failed",)),
    Kind("retried", ending="fail-at-first", options="--retries 1 --retry-delay 200ms"),
    Kind("late", 1, options="--time 1s", states=("timed_out",)),
    Kind("cancelled", states=("cancelled",)),
    Kind("untidy", 1, ending="leave-a-stray"),
    Kind("once", options="--no-requeue", states=("succeeded", "lost")),
    Kind("leased", options="--stop-after-disconnect 3s"),
    Kind("dependent"),
    Kind("array", options="--array 1-6%3", elements=6, max_running=3),
    Kind("large", 1, options="--cpus 2 --memory 64M", cpus_a_node=2),
    Kind("wide", 1, options="--nodes 2"),
    # An srun fails if its daemon is dead when it starts, or if its step is lost.
    Kind("steps", ending="run-a-step", options="--nodes 2", states=("succeeded", "failed")),
    Kind("srun", 1, states=("succeeded", "failed", "lost", "cancelled")),
    Kind("run"),
)


@dataclass
class Submission:
    name: str
    kind: Kind
    id: str | None = None  # As acknowledged. `run` and `srun` print none.
    prerequisite: "Submission | None" = None
    client: subprocess.Popen[str] | None = None
    output: str = ""


class Users:
    def __init__(self, cluster: Cluster, seed: int) -> None:
        self.cluster = cluster
        self.choices = random.Random(f"work {seed}")
        # How often this one is drawn from depends on timing.
        self.chance = random.Random(f"retries {seed}")
        self.submissions: list[Submission] = []
        self.queue_length = 0
        self.waits_seen = 0

    def submit_until(self, calm: threading.Event) -> None:
        doomed: list[str] = []
        while not calm.wait(1 / SUBMISSIONS_A_SECOND):
            if doomed and self.chance.random() < 0.5:
                self.cancel(doomed.pop())
            if self.queue_length < LONGEST_QUEUE:
                submission = self.submit_one()
                if submission.id and submission.kind.name == "cancelled":
                    doomed.append(submission.id)
        for job in doomed:
            self.cancel(job)

    def submit_one(self) -> Submission:
        [kind] = self.choices.choices(KINDS, [kind.weight for kind in KINDS])
        name = f"{kind.name}-{len(self.submissions)}"
        submission = Submission(name, kind)
        tenths = self.choices.choice([0, 0, 0, 2, 2, 4, 6, 10, 30])
        if kind.name in ("late", "cancelled"):
            tenths = FOR_EVER
        command = [SCRIPT, name, str(tenths), kind.ending]
        options = ["--name", name, *kind.options.split()]

        if kind.name == "dependent":
            plain = (each for each in reversed(self.submissions) if each.kind.name == "plain")
            submission.prerequisite = next(plain, None)
            if submission.prerequisite:
                options += ["--dependency", f"afterok:{submission.prerequisite.id}"]

        if kind.name == "run":
            submission.client = self.attach("troupe", "run", *options, "--", *command)
        elif kind.name == "srun":
            submission.client = self.attach("compat/srun", "-J", name, "-N2", *command)
        elif kind.name == "http":
            body = {"name": name, "command": command, "chdir": str(self.cluster.folder)}
            body["output"] = "none"
            answer = insist(lambda: self.cluster.http("/api/v1/jobs", body, key=name))
            submission.id = json.loads(answer)["id"]
        else:
            words = ["submit", "--key", name, "--output", "none", *options, "--", *command]
            submission.id = insist(lambda: self.cluster.troupe(*words, at=self.any_daemon()))
        self.submissions.append(submission)
        return submission

    def any_daemon(self) -> str:
        return self.chance.choice(DAEMONS)

    def attach(self, program: str, *words: str) -> subprocess.Popen[str]:
        return self.cluster.spawn(program, *words, at=self.any_daemon())

    def cancel(self, job: str) -> None:
        def unless_ended() -> None:
            if self.cluster.json("show", job)["exit_code"] is None:
                self.cluster.troupe("cancel", job, at=self.any_daemon())

        insist(unless_ended)

    def await_clients(self) -> None:
        for submission in self.submissions:
            if submission.client and submission.client.returncode is None:
                submission.output, _ = finish(submission.client)

    def look_until(self, calm: threading.Event) -> None:
        while not calm.wait(0.5):
            with contextlib.suppress(Refused):
                self.look(self.any_daemon())

    def look(self, daemon: str) -> None:
        jobs = self.cluster.json("jobs", at=daemon)
        self.queue_length = len(jobs)
        for job in [job for job in jobs if job["state"] != "running"][:6]:
            why = self.cluster.json("why", job["id"], at=daemon)
            if why["state"] in ("pending", "starting", "stopping"):
                self.waits_seen += 1
                is_bounded = why["state"] == "pending" or why["deadline"]
                if not (why["reason"] and why["since"] and is_bounded):
                    raise Breach(f"job {job['id']} waits in silence: {why}")
        self.cluster.troupe(self.chance.choice(["nodes", "usage", "evaluations"]), at=daemon)
        self.cluster.http(self.chance.choice(["/metrics", "/api/v1/jobs", "/v1/nodes"]))
