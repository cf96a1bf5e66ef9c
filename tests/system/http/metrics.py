"""What Prometheus sees."""

import re
import subprocess
import sys
from pathlib import Path

from harness import Api, eventually, gated, play, start

EXAMPLES = Path(__file__).parents[3] / "examples"


def scrape(api: Api) -> dict[str, float]:
    lines = api.open("GET", "/metrics").read().decode().splitlines()
    samples = (line.rpartition(" ") for line in lines if not line.startswith("#"))
    return {series: float(value) for series, _, value in samples}


def metrics_follow_jobs_and_nodes() -> None:
    api = start()
    at_first = scrape(api)
    api.get(f"jobs/{api.submit(command=['false'])}/wait")
    api.submit(command=["true"], hold=True, array="1-5", name="private")
    api.await_state(api.submit(command=gated(), cpus=3), "running")
    api.submit(command=["true"], cpus=2)
    api.do("POST", "actor/crash", {"path": api.get("actors", kind="users")["actors"][0]["path"]})
    expected = {
        'troupe_jobs{state="pending",reason="held"}': 5,
        'troupe_jobs{state="pending",reason="resources"}': 1,
        'troupe_jobs{state="running",reason="none"}': 1,
        'troupe_jobs_ended_total{state="failed"}': 1,
        'troupe_attempts_ended_total{state="failed"}': 1,
        'troupe_stage_seconds_bucket{stage="launch",le="+Inf"}': 2,
        'troupe_actor_restarts_total{kind="users"}': 1,
        "troupe_jobs_submitted_total": 8,
        "troupe_start_seconds_count": 2,
        "troupe_cpus_booked": 3,
    }
    assert {at_first[series] for series in expected} == {0}
    try:
        eventually(lambda: expected.items() <= scrape(api).items())
    except AssertionError:
        sys.exit(str({series: scrape(api)[series] for series in expected}))
    now = scrape(api)
    assert now["troupe_commit_seconds_count"] > 0 and now["troupe_evaluation_seconds_sum"] > 0
    assert now['troupe_nodes_by_liveness{liveness="responding"}'] == 1
    assert now["troupe_nodes_with_stale_config"] == 0
    assert not [series for series in now if re.search("private|n1", series)]

    for used in re.findall(r"troupe_\w+(?:{.*?})?", (EXAMPLES / "alerts.yml").read_text()):
        name, _, labels = used.rstrip("}").partition("{")
        assert [each for each in at_first if each.split("{")[0] == name and labels in each], used


def promtool_accepts_a_scrape_and_the_alerts() -> None:
    promtool = Path(sys.prefix).parent / "promtool"
    api = start()
    api.get(f"jobs/{api.submit(command=['true'])}/wait")
    scraped = api.open("GET", "/metrics").read()
    subprocess.run([promtool, "check", "metrics"], input=scraped, check=True)
    subprocess.run([promtool, "test", "rules", EXAMPLES / "alerts_test.yml"], check=True)


play(globals())
