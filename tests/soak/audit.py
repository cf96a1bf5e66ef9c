"""Holds Troupe's records against what the users were told and what the jobs wrote."""

from collections import Counter, defaultdict
from datetime import datetime

from cluster import CPUS_EACH, Cluster, Json
from diary import Run, read_diary
from work import Submission

MOST_RUNS_AFTER_LOSS = 10
Span = tuple[float, float, int]  # From, until, and how much was in use.


class Audit:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.breaches: list[str] = []
        self.records: dict[str, Json] = {}  # Of jobs and elements, as each was first seen ended.

    def expect(self, holds: object, otherwise: str) -> None:
        if not holds and otherwise not in self.breaches:
            self.breaches.append(otherwise)

    def check(self, submissions: list[Submission]) -> None:
        """All must have ended. Old ones are checked again, since they might yet run twice."""
        diary = read_diary(self.cluster.folder / "diary")
        load: dict[str, list[Span]] = defaultdict(list)
        self.check_ids(submissions)
        for submission in submissions:
            runs = diary.get(submission.name, [])
            jobs = self.jobs_of(submission, runs)
            strangers = {run.job for run in runs} - {job["id"] for job in jobs}
            self.expect(not strangers, f"{submission.name} also ran as {strangers}")
            running: list[Span] = []
            for job in jobs:
                own = [run for run in runs if run.job == job["id"]]
                self.check_outcome(submission, job, own)
                self.check_attempts(submission, job, own)
                for nodes, began, ended in booked_times(job, own):
                    running.append((began, ended, 1))
                    for node in nodes:
                        load[node].append((began, ended, submission.kind.cpus_a_node))
            if most := submission.kind.max_running:
                self.expect(not excess(running, most), f"{submission.name} outran its throttle")
            if submission.prerequisite:
                self.check_order(submission, runs, diary.get(submission.prerequisite.name, []))
            if submission.client:
                self.check_client(submission, jobs)
        for node, spans in load.items():
            at = excess(spans, CPUS_EACH)
            self.expect(not at, f"{node} was overbooked at {at} in the diary")

    def check_ids(self, submissions: list[Submission]) -> None:
        highest = 0
        for submission in submissions:
            if submission.id:
                self.expect(int(submission.id) > highest, f"the id {submission.id} was reused")
                highest = int(submission.id) + submission.kind.elements

    def jobs_of(self, submission: Submission, runs: list[Run]) -> list[Json]:
        job = submission.id or next((run.job for run in runs), None)
        if job is None:
            return []
        elements = [f"{job}_{index + 1}" for index in range(submission.kind.elements)]
        for each in [job, *elements]:
            if each not in self.records:
                self.records[each] = self.cluster.json("show", each)
            name = self.records[each]["name"]
            self.expect(name == submission.name, f"job {each} is {name}, not {submission.name}")
        return [self.records[each] for each in elements or [job]]

    def check_outcome(self, submission: Submission, job: Json, runs: list[Run]) -> None:
        state, attempts = job["state"], job["attempts"]
        subject = f"job {job['id']} ({submission.name}) is {state} with {job['exit_code']}"
        was_given_up = state == "lost" and len(attempts) > MOST_RUNS_AFTER_LOSS
        self.expect(state in submission.kind.states or was_given_up, f"{subject}: {job['detail']}")
        self.expect((state == "succeeded") == (job["exit_code"] == 0), subject)
        last = {run.part: run.status for run in runs if run.attempt == len(attempts)}
        if state in ("succeeded", "failed") and submission.kind.name != "srun":
            self.expect(last.get("script") == job["exit_code"], f"{subject}, but wrote {last}")
        if state == "succeeded" and submission.kind.name in ("srun", "steps"):
            self.expect(last.get("task0") == last.get("task1") == 0, f"{subject}, but wrote {last}")

    def check_attempts(self, submission: Submission, job: Json, runs: list[Run]) -> None:
        attempts, kind = job["attempts"], submission.kind.name
        excuses = ("lost", "failed") if kind == "retried" else () if kind == "once" else ("lost",)
        previous_sign = 0.0
        for run in sorted(runs, key=lambda run: run.attempt):
            subject = f"{run.part} of attempt {run.attempt} of job {run.job} ({submission.name})"
            self.expect(run.starts == 1, f"{subject} started {run.starts} times")
            if run.attempt > len(attempts):
                self.expect(False, f"{subject} ran without a record")
                continue
            attempt = attempts[run.attempt - 1]
            self.expect(run.node in attempt["nodes"], f"{subject} ran on {run.node} unbooked")
            if run.attempt < len(attempts):
                state = attempt["state"]
                self.expect(state in excuses, f"{subject} was {state}, and yet ran again")
            if kind == "leased":
                self.expect(run.first_sign > previous_sign, f"{subject} overlaps the one before")
            previous_sign = run.last_sign

    def check_order(self, submission: Submission, runs: list[Run], awaited: list[Run]) -> None:
        success = min((run.last_sign for run in awaited if run.status == 0), default=float("inf"))
        is_after = all(run.first_sign > success for run in runs)
        self.expect(is_after, f"{submission.name} ran before the job that it depends on")

    def check_client(self, submission: Submission, jobs: list[Json]) -> None:
        if submission.client and submission.client.returncode == 0:
            subject = f"the client of {submission.name} exited with 0"
            states = [job["state"] for job in jobs]
            self.expect(states == ["succeeded"], f"{subject}, but its job is {states}")
            lines = submission.output.count(f"{submission.name} is done\n")
            is_whole = lines == 2 if submission.kind.name == "srun" else lines > 0
            self.expect(is_whole, f"{subject}, but printed {submission.output!r}")

    def check_history(self) -> None:
        """Only at the end, since so long a listing would itself raise the controller's memory."""
        listing = self.cluster.json("jobs", "--all")
        states = {job["id"]: job["state"] for job in listing}
        for job, record in self.records.items():
            if "_" not in job:
                now = states.get(job, "unknown")
                self.expect(now == record["state"], f"job {job} was {record['state']}, is {now}")
        for name, count in Counter(job["name"] for job in listing).items():
            self.expect(count == 1, f"{name} has become {count} jobs")


def booked_times(job: Json, runs: list[Run]) -> list[tuple[list[str], float, float]]:
    """For each attempt that ran: its nodes, and its first and last signs of life."""
    times = []
    for attempt in job["attempts"]:
        if own := [run for run in runs if run.attempt == attempt["number"]]:
            began, ended = min(run.first_sign for run in own), max(run.last_sign for run in own)
            # What was given up may run on without its booking, until its node hears of that.
            if attempt["state"] == "lost":
                ended = min(ended, datetime.fromisoformat(attempt["ended_at"]).timestamp())
            times.append((attempt["nodes"], began, ended))
    return times


def excess(spans: list[Span], limit: int) -> float | None:
    """The first time at which more than `limit` was in use."""
    changes = []
    for began, ended, amount in spans:
        if began < ended:
            changes += [(began, amount), (ended, -amount)]
    in_use = 0
    for at, change in sorted(changes):
        in_use += change
        if in_use > limit:
            return at
    return None
