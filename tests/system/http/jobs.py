"""Submitting, listing and following over HTTP."""

import json
import os
import threading
from pathlib import Path

from harness import ME, Api, frames, free_address, gated, open_gate, play, start, troupe


def a_job_starts_as_at_a_login() -> None:
    api = start()
    fields = {"output": os.path.abspath("out"), "env": {"A": "b c"}}
    script = '#!/bin/sh\r\n#SBATCH -J lines\r\necho "$PWD $HOME $USER $A $1 ${SECRET-}"\r\n'
    receipt = api.do("POST", "jobs", fields | {"script": script, "arguments": ["--x"]})
    assert api.get(f"jobs/{receipt['id']}/wait")["name"] == "lines"
    assert Path("out").read_text() == f"{ME.pw_dir} {ME.pw_dir} {ME.pw_name} b c --x \n"

    trial = api.do("POST", "jobs", {"command": ["true"], "tasks": 3, "dry_run": True})
    assert trial["id"] is None and trial["reading"]["tasks"] == 3
    once = {"command": ["true"], "hold": True}
    ids = [api.do("POST", "jobs", once, Idempotency_Key=key)["id"] for key in "aab"]
    assert ids[0] == ids[1] != ids[2], ids

    page = api.get("jobs", all=True, limit=2)
    rest = api.get("jobs", all=True, after=page["next"])
    assert [job["id"] for job in page["jobs"] + rest["jobs"]] == ["1", *ids[1:]]
    assert [job["id"] for job in api.get("jobs", state="succeeded,failed")["jobs"]] == ["1"]
    assert api.get(f"jobs/{ids[0]}/wait", timeout="10ms")["state"] == "pending"


def a_mistake_is_named() -> None:
    api = start()
    Path("hosts").write_text("n1\n")
    true = {"command": ["true"]}
    for status, part, body in [
        (400, "command or script", {}),
        (400, "did you mean memory?", true | {"memroy": "1G"}),
        (400, "retry_delay: ", true | {"retry_delay": "soon"}),
        (400, "hold: expected true or false", true | {"hold": "yes"}),
        (400, "command: expected an array", {"command": "true"}),
        (400, "env: it cannot hold a NUL", true | {"env": {"A": "b\0C=d"}}),
        (400, "cannot have", {"script": f"#!/bin/sh\n#SBATCH -F {os.getcwd()}/hosts\n"}),
        (400, "line 1, column", b'{"command": [,]}'),
        (400, "not JSON", b'{"name": "\xff"}'),
        (400, "a JSON object", [true]),
        (400, "nested 8 deep", b"[" * 100_000),
        (413, "100000 values", {"command": ["a"] * 100_001}),
        (413, "8M", b" " * (8 * 2**20 + 1)),
    ]:
        api.refuses(status, part, "POST", "jobs", body)
    assert 400 <= api.ask("POST", "jobs", true | {"cpus": 99, "dry_run": True})[0] < 500
    assert api.get("jobs", all=True)["jobs"] == []
    api.refuses(400, "did you mean state?", "GET", "jobs?stat=running")
    api.refuses(400, "one of pending", "GET", "jobs?state=runing")
    api.refuses(400, "limit: ", "GET", "jobs?limit=0")
    api.refuses(400, "a job's id", "GET", "jobs/x")
    api.refuses(400, "hex digits", "GET", "jobs/%zz")
    api.refuses(400, "no event 99", "GET", "events/stream?after=99")
    api.refuses(400, "signal: it is required", "POST", "jobs/1/signal")
    api.refuses(400, "say what to change", "PATCH", "jobs/1", {})
    api.refuses(404, "no route", "GET", "/elsewhere")
    api.refuses(405, "GET, POST", "PUT", "jobs")
    ended = api.submit(command=["true"])
    api.get(f"jobs/{ended}/wait")
    assert api.ask("POST", f"jobs/{ended}/hold")[0] == 409


def logs_are_followed_to_the_end() -> None:
    api = start()
    job = api.submit(command=gated("echo one; echo oops >&2", "seq 400000"), error="err", hold=True)
    following = api.open("GET", f"jobs/{job}/logs?follow&offset=1")
    api.do("POST", f"jobs/{job}/release")
    assert following.readline() == b"ne\n"
    open_gate()
    numbers = "".join(f"{i}\n" for i in range(1, 400001)).encode()
    assert following.read() == numbers
    assert api.open("GET", f"jobs/{job}/logs?offset=4").read() == numbers
    assert api.open("GET", f"jobs/{job}/logs?stream=stderr").read() == b"oops\n"
    array = api.submit(command=["true"], array="4-5")
    api.refuses(400, f"{array}_4", "GET", f"jobs/{array}/logs")


def events_resume_across_a_restart() -> None:
    api = start()
    stream = frames(api.open("GET", "events/stream"))
    first_id = next(stream)["id"]
    job = api.submit(command=gated(after="exit 3"))
    seen = [next(stream)]
    api.await_state(job, "running")
    reader = threading.Thread(target=seen.extend, args=[stream])
    reader.start()
    troupe("down")
    reader.join()

    open_gate()
    troupe("up")
    headers = {"Last-Event-ID": seen[-1]["id"]}
    for frame in frames(api.open("GET", "events/stream?after=0", headers=headers)):
        seen.append(frame)
        if '"kind": "ended"' in frame.get("data", ""):
            break
    streamed = [json.loads(frame["data"]) for frame in seen if "data" in frame]
    assert streamed == api.get("events", after=first_id, limit=len(streamed))["events"]
    assert (streamed[-1]["job"]["state"], streamed[-1]["job"]["exit_code"]) == ("failed", 3)
    assert api.get("events", job=job)["events"] == [each for each in streamed if each["job"]]
    assert api.get("events", user="nobody", wait="20ms")["events"] == []

    later = api.submit(command=["true"], hold=True)
    page = api.get("events", job=later, limit=1)
    assert [each["kind"] for each in page["events"]] == ["submitted"]
    assert page["next"] == page["events"][0]["sequence"]
    assert api.get("events", job=later, user=ME.pw_uid, limit=1) == page
    api.refuses(404, "job 999999", "GET", "events?job=999999")


def events_and_tokens_outlast_a_restore() -> None:
    api = start()
    api.submit(command=["true"], hold=True)
    troupe("down")
    troupe("backup", "copy")
    troupe("restore", "--replace", "copy")
    troupe("up")
    api.submit(command=["true"], hold=True)

    after, jobs = 0, []
    while (page := api.get("events", after=after, limit=1))["events"]:
        after = page["next"]
        jobs += [each["job"]["id"] for each in page["events"] if each["kind"] == "submitted"]
    assert jobs == ["1", "10000002"]


def a_submission_whose_fate_is_unknown_names_its_key() -> None:
    hook = Path("hook").absolute()
    hook.write_text(f"#!/bin/sh\nkill -KILL $(cat {os.environ['TROUPE_HOME']}/trouped.pid)\n")
    hook.chmod(0o755)
    Path("cluster.toml").write_text(f'[hooks]\nsubmit = "{hook}"\n')
    link, own = free_address(), free_address()
    troupe("up", "--no-node", "--listen", link, "--config", "cluster.toml")
    Path("token").write_text(troupe("node", "token"))
    api = Api(own, troupe("token", "create").strip())
    try:
        troupe("up", "--join", link, "--token-file", "token", "--http", own, home="n2")
        api.refuses(503, "Idempotency-Key: ", "POST", "jobs", {"command": ["true"]})
    finally:
        troupe("down", home="n2")


play(globals())
