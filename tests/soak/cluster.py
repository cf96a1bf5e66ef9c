"""A controller and three nodes, and the ways to talk to them."""

import http.client
import json
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from processes import Handle

CONTROLLER = "ctl"
NODES = ("n1", "n2", "n3")
DAEMONS = (CONTROLLER, *NODES)
CPUS_EACH = 2
LINK_ADDRESS = "127.0.0.1:7450"
HTTP_ADDRESS = "127.0.0.1:4646"
PATIENCE = 120  # It only bounds a failing run.
CONFIGURATION = """
[timeouts]
heartbeat = "500ms"
unresponsive = "2s"
lost = "4s"
start = "4s"
kill = "500ms"
[health]
retry = "1s"
"""

Json = Any
Answer = TypeVar("Answer")


class Breach(Exception):
    """Troupe has broken a promise, in a way that ends the run."""


class Refused(Breach):
    """A request has failed, which is a breach only if no fault excuses it."""


def insist(ask: Callable[[], Answer]) -> Answer:
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return ask()
        except Refused as refusal:
            if time.monotonic() > deadline:
                raise Breach(f"still after {PATIENCE} s: {refusal}") from None
            time.sleep(0.2)


class Cluster:
    def __init__(self, programs: Path, folder: Path) -> None:
        self.programs = programs
        self.folder = folder
        self.daemons: dict[str, Handle] = {}
        self.http_token = ""

    def found(self) -> None:
        (self.folder / "cluster.toml").write_text(CONFIGURATION)
        addresses = ["--listen", LINK_ADDRESS, "--http", HTTP_ADDRESS]
        self.start(CONTROLLER, "--no-node", "--config", "cluster.toml", *addresses)
        self.http_token = self.troupe("token", "create")
        (self.folder / "token").touch(0o600)
        (self.folder / "token").write_text(self.troupe("node", "token"))
        joining = ["--join", LINK_ADDRESS, "--token-file", "token"]
        for node in NODES:
            self.start(node, "--name", node, "--cpus", str(CPUS_EACH), *joining)

    def start(self, daemon: str, *flags: str) -> None:
        self.daemons[daemon] = Handle(self.json("up", *flags, at=daemon)["pid"])

    def kill(self, daemon: str) -> None:
        self.expect_alive(daemon)
        self.daemons[daemon].send(signal.SIGKILL)
        self.daemons[daemon].exits_within(PATIENCE)

    def expect_alive(self, daemon: str) -> None:
        if self.daemons[daemon].exits_within(0):
            raise Breach(f"the daemon {daemon} has died by itself")

    def spawn(self, program: str, *words: str, at: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [self.programs / program, *words],
            cwd=self.folder,
            env={
                "TROUPE_HOME": str(self.folder / at),
                "PATH": "/usr/bin:/bin",
                "SRUN": str(self.programs / "compat/srun"),
            },
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def troupe(self, *words: str, at: str = CONTROLLER) -> str:
        client = self.spawn("troupe", *words, at=at)
        out, errors = finish(client)
        if client.returncode != 0:
            raise Refused(f"troupe {' '.join(words)} on {at}: {errors.strip()}")
        return out.strip()

    def json(self, *words: str, at: str = CONTROLLER) -> Json:
        return json.loads(self.troupe(*words, "--json", at=at))

    def http(self, path: str, body: object = None, key: str = "") -> bytes:
        headers = {"Authorization": f"Bearer {self.http_token}"}
        connection = http.client.HTTPConnection(HTTP_ADDRESS, timeout=PATIENCE)
        try:
            if body is None:
                connection.request("GET", path, None, headers)
            else:
                headers["Idempotency-Key"] = key
                connection.request("POST", path, json.dumps(body), headers)
            response = connection.getresponse()
            answer = response.read()
        except (OSError, http.client.HTTPException) as error:
            raise Refused(f"{path}: {error!r}") from None
        finally:
            connection.close()
        if response.status != 200:
            raise Refused(f"{path}: {response.status} {answer!r}")
        return answer


def finish(client: subprocess.Popen[str]) -> tuple[str, str]:
    try:
        out, errors = client.communicate(timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        raise Breach(f"a client hangs: {client.args!r}") from None
    if client.returncode < 0:
        raise Breach(f"a client has died of signal {-client.returncode}: {client.args!r}: {errors}")
    return out, errors
