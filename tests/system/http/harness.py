"""What the scenarios share. Each is a function; `python FILE NAME` runs it in a scratch folder."""

import http.client
import json
import os
import pwd
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlencode

PATIENCE = 60  # It only bounds a failing test.
ME = pwd.getpwuid(os.geteuid())


def troupe(*words: str, home: str | None = None) -> str:
    done = attempt(*words, home=home)
    assert done.returncode == 0, (words, done.stderr)
    return done.stdout


def attempt(*words: str, home: str | None = None) -> subprocess.CompletedProcess[str]:
    variables = os.environ | ({"TROUPE_HOME": os.path.abspath(home)} if home else {})
    return subprocess.run(["troupe", *words], capture_output=True, text=True, env=variables)


def told(*words: str) -> Any:  # noqa: ANN401
    return json.loads(troupe(*words, "--json"))


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


def eventually(holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline, "it never came to hold"
        time.sleep(0.03)


def gated(before: str = "true", after: str = "true") -> list[str]:
    """A command that waits halfway for `open_gate()`, or until the test's folder has gone."""
    return [
        "sh",
        "-c",
        f'{before}; until [ -e gate ] || [ ! -d "$PWD" ]; do sleep 0.02; done; {after}',
    ]


def open_gate() -> None:
    open("gate", "w").close()


class Api:
    """The native API, as one token's holder sees it."""

    def __init__(self, address: str, token: str | None) -> None:
        self.address = address
        self.token = token

    def open(
        self, method: str, path: str, body: object = None, headers: dict[str, str] | None = None
    ) -> http.client.HTTPResponse:
        sent = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        connection = http.client.HTTPConnection(self.address, timeout=PATIENCE)
        target = path if path.startswith("/") else "/api/v1/" + path
        connection.request(method, target, data, sent | (headers or {}))
        return connection.getresponse()

    def ask(self, method: str, path: str, body: object = None, **headers: str) -> tuple[int, Any]:
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        response = self.open(method, path, body, named)
        return response.status, json.load(response)

    def do(self, method: str, path: str, body: object = None, **headers: str) -> Any:  # noqa: ANN401
        status, answer = self.ask(method, path, body, **headers)
        assert status == 200, (method, path, status, answer)
        return answer

    def get(self, route: str, **query: object) -> Any:  # noqa: ANN401
        return self.do("GET", route + ("?" + urlencode(query) if query else ""))

    def refuses(self, status: int, part: str, method: str, path: str, body: object = None) -> None:
        got, answer = self.ask(method, path, body)
        assert got == status and part in answer["error"], (method, path, got, answer)

    def submit(self, **fields: object) -> str:
        return self.do("POST", "jobs", {"chdir": os.getcwd()} | fields)["id"]

    def await_state(self, job: str, state: str) -> None:
        eventually(lambda: self.get(f"jobs/{job}")["state"] == state)

    def other(self, *flags: str) -> "Api":
        return Api(self.address, troupe("token", "create", *flags).strip())


def start(*flags: str) -> Api:
    address = free_address()
    troupe("up", "--name", "n1", "--cpus", "4", "--memory", "1G", "--http", address, *flags)
    return Api(address, troupe("token", "create").strip())


def frames(stream: http.client.HTTPResponse) -> Iterator[dict[str, str]]:
    """The fields of each server-sent event, until the connection ends."""
    assert stream.status == 200 and stream.headers["Content-Type"] == "text/event-stream"
    fields: dict[str, str] = {}
    try:
        for line in stream:
            if line == b"\n":
                yield fields
                fields = {}
            else:
                name, _, value = line.decode().rstrip("\n").partition(": ")
                fields[name] = value
    except (http.client.IncompleteRead, ConnectionResetError):
        return


def play(scenarios: dict[str, Any]) -> None:
    scenarios[sys.argv[1]]()
