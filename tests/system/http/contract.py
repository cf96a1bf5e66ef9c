"""Holds the OpenAPI document against the server."""

import json
import os
import re
from pathlib import Path
from typing import Any

from harness import ME, Api, eventually, frames, free_address, gated, play, start, told, troupe
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate


class CheckedApi(Api):
    """Validates each answer, and notes which operations have succeeded."""

    def __init__(self, plain: Api) -> None:
        super().__init__(plain.address, plain.token)
        self.document = plain.get("openapi.json")
        validate(self.document)
        # Clients must allow for new fields; the server must have none that are not listed.
        for record in self.document["components"]["schemas"].values():
            record["additionalProperties"] = False
        self.left = {
            operation["operationId"]
            for methods in self.document["paths"].values()
            for operation in methods.values()
        }

    def operation(self, method: str, path: str) -> dict[str, Any]:
        for pattern, methods in self.document["paths"].items():
            if re.fullmatch(re.sub("{.*?}", "[^/]+", pattern), "/api/v1/" + path.split("?")[0]):
                return methods[method.lower()]
        raise AssertionError(f"{path} is not in the document")

    def check(self, schema: dict[str, Any], value: object) -> None:
        Draft202012Validator(schema | {"components": self.document["components"]}).validate(value)

    def ask(self, method: str, path: str, body: object = None, **headers: str) -> tuple[int, Any]:
        operation = self.operation(method, path)
        status, answer = super().ask(method, path, body, **headers)
        response = operation["responses"]["200" if status == 200 else "default"]
        self.check(response["content"]["application/json"]["schema"], answer)
        if status == 200:
            self.left.discard(operation["operationId"])
        if status == 200 and body is not None:
            self.check(operation["requestBody"]["content"]["application/json"]["schema"], body)
        return status, answer

    def medium(self, path: str, content_type: str) -> dict[str, Any]:
        operation = self.operation("GET", path)
        self.left.discard(operation["operationId"])
        return operation["responses"]["200"]["content"][content_type]


def use_jobs(api: CheckedApi) -> None:
    job = api.submit(command=gated("trap 'exit 7' USR1; echo up"), hold=True, cpus=2, time="1h")
    assert api.get(f"jobs/{job}/why") == told("why", job)
    assert api.do("PATCH", f"jobs/{job}", {"name": "étude", "retries": 0})["done"]
    assert api.get("jobs")["jobs"] == told("jobs") and told("show", job)["name"] == "étude"
    api.do("POST", f"jobs/{job}/release")
    eventually(lambda: api.open("GET", f"jobs/{job}/logs").read() == b"up\n")
    api.medium(f"jobs/{job}/logs", api.open("GET", f"jobs/{job}/logs").headers["Content-Type"])
    assert api.get("nodes/n1")["jobs"] == [job]
    api.do("POST", f"jobs/{job}/signal", {"signal": "USR1", "to": "leader"})
    assert api.get(f"jobs/{job}/wait")["exit_code"] == 7
    assert api.get(f"jobs/{job}") == told("show", job)
    assert api.get(f"jobs/{job}/events")["events"] == told("events", job)
    api.do("POST", f"jobs/{job}/requeue", {"hold": True})
    assert api.get(f"jobs/{job}/why")["reason"] == "held"
    api.do("POST", f"jobs/{job}/cancel")
    api.await_state(job, "cancelled")
    later = api.submit(command=["true"], begin="1h", array="1-3")
    api.do("POST", f"jobs/{later}/hold")
    assert api.get(f"jobs/{later}/why")["reason"] == "held"
    api.refuses(404, "999", "GET", "jobs/999")


def use_nodes(api: CheckedApi, link: str) -> None:
    assert api.get("nodes")["nodes"] == told("nodes")
    page = api.get("nodes", limit=1)
    assert [node["name"] for node in api.get("nodes", after=page["next"])["nodes"]] == ["n1"]
    api.do("POST", "nodes/n1/drain", {"reason": "a new fan", "deadline": "1h"})
    eventually(lambda: api.get("nodes/n1")["drain_reason"] == "a new fan")
    api.do("POST", "nodes/n1/resume")
    eventually(lambda: api.get("nodes/n1")["schedulable"])
    api.do("POST", "nodes/n1/log-level", {"level": "debug"})
    api.do("POST", "nodes/cloud1/power-up")
    eventually(lambda: api.get("nodes/cloud1")["power"] == "booting")
    api.do("POST", "nodes/cloud1/power-down")

    Path("token").write_text(api.do("POST", "node-tokens", {"names": "n2"})["token"])
    try:
        troupe("up", "--name", "n2", "--join", link, "--token-file", "token", home="n2")
    finally:
        troupe("down", home="n2")
    api.do("POST", "nodes/n2/revoke")
    eventually(lambda: api.ask("DELETE", "nodes/n2")[0] == 200)
    eventually(lambda: api.ask("GET", "nodes/n2")[0] == 404)


def use_actors(api: CheckedApi) -> None:
    first = api.get("actors", limit=2)
    assert len(first["actors"]) == 2
    assert api.get("actors", after=first["next"])["actors"][0]["path"] > first["next"]
    path = api.get("actors", kind="users")["actors"][0]["path"]
    assert api.get("actor", path=path).keys() == told("actor", "show", path).keys()
    eventually(lambda: api.get("actor/trace", path=path, wait="200ms")["messages"])
    api.do("POST", "actor/crash", {"path": path})
    eventually(lambda: api.get("actor", path=path)["restarts"] == 1)


def use_events(api: CheckedApi) -> None:
    events = api.get("events")["events"]
    assert {"submitted", "ended", "node_changed"} <= {event["kind"] for event in events}
    schema = api.medium("events/stream", "text/event-stream")["x-event-schema"]
    stream = frames(api.open("GET", "events/stream?after=0"))
    assert next(stream) == {"id": "0"}
    for event, frame in zip(events, stream, strict=False):
        api.check(schema, json.loads(frame["data"]))
        assert json.loads(frame["data"]) == event and frame["id"] == str(event["sequence"])


def every_operation_answers_as_documented() -> None:
    Path("cluster.toml").write_text(
        '[[nodes]]\nnames = "cloud1"\ncpus = 1\nmemory = "1G"\npower = "cloud"\n'
        '[power.cloud]\nresume = "/bin/true"\nsuspend = "/bin/true"\n'
    )
    link = free_address()
    api = CheckedApi(start("--config", "cluster.toml", "--listen", link))
    api.get("openapi.json")
    assert api.get("health") == {"status": "ok"}
    assert api.get("cluster")["node"] == "n1"
    assert api.get("identity")["uid"] == os.geteuid()
    use_jobs(api)
    use_nodes(api, link)
    use_actors(api)
    use_events(api)
    assert [row["attempts"] for row in api.get("usage", user=ME.pw_name)["usage"]] == [1]
    assert sum(each["placed"] for each in api.get("evaluations")["evaluations"]) == 1
    made = api.do("POST", "tokens", {"label": "portal", "lifetime": "1h"})
    assert api.get("tokens")["tokens"] == told("token", "list")
    api.do("DELETE", f"tokens/{made['id']}")
    # A call that succeeds takes an extension, so it is in tests/system/extensions.
    api.refuses(404, "nothing", "POST", "extensions/nothing", {"arguments": ["a"]})
    assert api.left == {"call_extension"}, api.left


play(globals())
