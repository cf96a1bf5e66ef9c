"""Whether a daemon that has had much work is slower than a new one."""

from statistics import median

from bench import Bench
from contenders import Troupe

TURNS = 10
SAMPLES_IN_TURN = 20


def latency_beside_fresh(bench: Bench, used: Troupe) -> tuple[float, float]:
    """The median start latency of each. By turns, since the machine's speed drifts."""
    with bench.fresh(Troupe) as fresh:
        samples: dict[Troupe, list[float]] = {used: [], fresh: []}
        for _ in range(bench.size(TURNS)):
            for daemon, taken in samples.items():
                taken += [daemon.start_latency() for _ in range(SAMPLES_IN_TURN)]
    return median(samples[used]), median(samples[fresh])
