"""Who may do what over HTTP, and how they get there."""

import http.client
import json
import os
import re
import socket
import ssl
import subprocess
import time
from pathlib import Path

from harness import (
    ME,
    PATIENCE,
    Api,
    attempt,
    eventually,
    frames,
    free_address,
    play,
    start,
    told,
    troupe,
)

# What every user may do: look, and have jobs and tokens of their own.
OPEN_TO_ALL = set(
    """check_health show_openapi show_cluster show_identity show_usage list_evaluations list_tokens
    create_token list_jobs show_job explain_job list_job_events wait_for_job list_events
    stream_events list_nodes show_node list_actors show_actor""".split()
)


def every_route_refuses_a_stranger_and_minds_the_owner() -> None:
    api = start()
    job = api.submit(command=["echo", "secret"], hold=True)
    own_token = api.get("identity")["token"]["id"]
    actor = api.get("actors", kind="scheduler")["actors"][0]["path"]
    other = api.other("--user", "nobody")
    bodies = {
        "submit_job": {"command": ["true"], "user": ME.pw_name},
        "update_job": {"name": "mine"},
        "signal_job": {"signal": "KILL"},
        "set_log_level": {"level": "debug"},
        "crash_actor": {"path": actor},
    }
    queries = {"show_actor": f"?path={actor}", "trace_actor": f"?path={actor}"}
    queries["wait_for_job"] = "?timeout=1ms"
    for pattern, methods in api.get("openapi.json")["paths"].items():
        for method, operation in methods.items():
            name = operation["operationId"]
            path = pattern.format(id=own_token if "tokens" in pattern else job, name="n1")
            request = (method.upper(), path + queries.get(name, ""), bodies.get(name))
            for token in [None, "troupe_" + "0" * 48]:
                status = Api(api.address, token).open(*request).status
                assert status == (200 if name == "check_health" else 401), (name, status)
            refusal = 404 if name in ("revoke_token", "call_extension") else 403
            status = other.open(*request).status
            assert status == (200 if name in OPEN_TO_ALL else refusal), (name, status)

    assert Api(api.address, None).open("GET", "/metrics").headers["WWW-Authenticate"] == "Bearer"
    assert other.open("GET", "/metrics").status == 200
    assert other.get(f"jobs/{job}")["command"] == []
    assert {token["user"] for token in other.get("tokens")["tokens"]} == {"nobody"}
    other.refuses(403, "administrator", "POST", "tokens", {"user": ME.pw_name})
    assert [(each["name"], each["reason"]) for each in told("jobs")] == [("echo", "held")]


def a_token_lasts_until_it_expires_or_is_revoked() -> None:
    api = start()
    brief = api.other("--lifetime", "1ms")
    eventually(lambda: "expired" in brief.ask("GET", "identity")[1].get("error", ""))
    assert "at most" in attempt("token", "create", "--lifetime", "367d").stderr

    made = told("token", "create", "--label", "portal")
    revoked = Api(api.address, made["token"])
    assert Api(api.address, None).do("GET", "identity", X_Nomad_Token=made["token"])["is_admin"]
    stream = frames(revoked.open("GET", "events/stream"))
    next(stream)
    waiting = http.client.HTTPConnection(api.address, timeout=PATIENCE)
    headers = {"X-Nomad-Token": made["token"]}
    waiting.request("HEAD", "/api/v1/events?user=nobody&wait=1h", headers=headers)
    troupe("token", "revoke", made["id"])
    assert waiting.getresponse().status == 401
    revoked.refuses(401, "revoked", "GET", "identity")
    assert {"": "keep-alive"} not in stream, "the stream goes on"

    troupe("down")
    home = Path(os.environ["TROUPE_HOME"])
    kept = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    troupe("up")
    assert api.get("identity")["token"]["id"].encode() in kept
    assert str(api.token).removeprefix("troupe_").encode() not in kept
    revoked.refuses(401, "revoked", "GET", "identity")
    assert len(told("token", "list")) == 1


def exported(home: str | None = None) -> dict[str, str]:
    done = attempt("env", "--json", home=home)
    assert done.returncode == 0 and done.stderr == "", done.stderr
    return json.loads(done.stdout)


def env_leads_to_the_nearest_server() -> None:
    assert exported().keys() == {"PATH", "TROUPE_HOME"}
    link = free_address()
    troupe("up", "--name", "n1", "--listen", link)
    Path("token").write_text(troupe("node", "token"))
    joining = ("up", "--name", "n2", "--join", link, "--token-file", "token")
    try:
        troupe(*joining, home="n2")
        assert "NOMAD_TOKEN" not in exported() | exported("n2")
        troupe("down")
        api = start("--listen", link)
        eventually(lambda: exported("n2").get("NOMAD_ADDR") == "http://" + api.address)

        own = free_address()
        troupe("down", home="n2")
        troupe(*joining, "--http", own, home="n2")
        variables = exported("n2")
        assert variables["NOMAD_ADDR"] == "http://" + own
        on_node = Api(own, variables["NOMAD_TOKEN"])
        assert on_node.get("cluster") == api.get("cluster") | {"is_controller": False, "node": "n2"}
        job = on_node.submit(command=["echo", "far"], node="n1")
        assert on_node.open("GET", f"jobs/{job}/logs?follow").read() == b"far\n"
        assert on_node.open("GET", "/metrics").status == 200
    finally:
        troupe("down", home="n2")


def certify(name: str) -> ssl.SSLContext:
    """Writes a new key and certificate, and gives a client's context that trusts only those."""
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
    files = f"-keyout key.pem -out cert.pem -subj /CN={name} -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(f"{command} {files}".split(), check=True, capture_output=True)
    return ssl.create_default_context(cafile="cert.pem")


def tls_is_required_off_loopback_and_renews() -> None:
    def fails_to_start(cause: str, *flags: str) -> None:
        done = attempt("up", *flags)
        assert done.returncode != 0 and re.search(cause, done.stderr), done.stderr

    address = free_address()
    files = ("--http-cert", "cert.pem", "--http-key", "key.pem")
    fails_to_start("--http: .*--http-cert", "--http", address.replace("127.0.0.1", "0.0.0.0"))
    fails_to_start("need each other", "--http", address, *files[:2])
    fails_to_start("cannot read .*cert.pem", "--http", address, *files)
    first = certify("first")
    fails_to_start("PEM key", "--http", address, *files[:3], "cert.pem")
    with socket.create_server(("127.0.0.1", 0)) as busy:
        fails_to_start("--http: .*in use", "--http", f"127.0.0.1:{busy.getsockname()[1]}")

    api = start(*files)
    assert exported()["NOMAD_ADDR"] == "https://" + api.address
    api.refuses(400, "speaks TLS", "GET", "health")

    def submit_through(context: ssl.SSLContext) -> None:
        connection = http.client.HTTPSConnection(api.address, context=context)
        body = json.dumps({"script": "#!/bin/sh\n" + "true\n" * 200_000, "dry_run": True})
        connection.request("POST", "/api/v1/jobs", body, {"Authorization": f"bearer {api.token}"})
        assert connection.getresponse().status == 200

    submit_through(first)
    Path("cert.pem").write_text("half written")
    os.utime("cert.pem", (time.time() - 60,) * 2)
    submit_through(first)
    assert "no HTTP certificate can be read" in attempt("doctor").stdout
    submit_through(certify("second"))
    assert "certificate" not in attempt("doctor").stdout


play(globals())
