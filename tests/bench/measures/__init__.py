"""The measures by name. The docstring of each is its method."""

from collections.abc import Callable

from bench import Bench
from measures import accepting, controller, fleet, history, launching, node, polling, queue

MEASURES: dict[str, Callable[..., object]] = {
    "array": launching.array,
    "separate": launching.separate,
    "latency": launching.latency,
    "submissions": accepting.submissions,
    "helpers": node.helpers,
    "idle": node.idle,
    "polling": polling.polling,
    "fleet": fleet.fleet,
    "controller": controller.controller,
    "history": history.history,
    **queue.MEASURES,
}
GROWING = MEASURES.keys() - {"latency", "idle"}


def take(bench: Bench) -> None:
    for name, measure in MEASURES.items():
        if name in bench.names and name not in queue.MEASURES:
            with bench.attempt(name):
                measure(bench)
    if bench.names & queue.MEASURES.keys():
        queue.fill_and_measure(bench)
