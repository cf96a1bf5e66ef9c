"""The results, as tables or as JSON."""

import json

import growth
import targets
from contenders import PEERS
from results import Figure, Results, number_text

Table = list[list[str]]

VERDICTS = {True: "met", False: "MISSED", None: "not compared"}


def as_text(results: Results) -> str:
    sections = [
        "\n".join(setting_lines(results)),
        titled("Figures; in brackets, Troupe's divided by the peer's", figure_table(results)),
        titled("Growth at ten times the size; a rate's cost is its inverse", growth_table(results)),
        titled("Targets", target_table(results)),
        "\n".join(f"FAILED {failure}" for failure in results.failures),
    ]
    return "\n\n".join(filter(None, sections))


def setting_lines(results: Results) -> list[str]:
    lines = [f"{name}: {text}" for name, text in results.setting.items()]
    lines += [f"{name}: left out, {reason}" for name, reason in results.left_out.items()]
    if results.scale != 1:
        lines.append(f"scale: {results.scale:g}, but the targets are meant for 1")
    return lines


def figure_table(results: Results) -> Table:
    peers = [peer.name for peer in PEERS if peer.name in results.setting]
    table = [["MEASURE", "SIZE", "TROUPE", *map(str.upper, peers)]]
    for quantity, row in results.rows():
        ours = results.find(quantity, row)
        cells = [f"{ours.size:,}", value_text(ours)] if ours else ["-", "-"]
        cells += [peer_text(results.find(quantity, row, peer), ours) for peer in peers]
        table.append([quantity.name, *cells])
    return table


def growth_table(results: Results) -> Table:
    return [["MEASURE", "SIZES", "FROM", "TO", "COST"]] + [
        [
            each.large.quantity.name,
            f"{each.small.size:,} to {each.large.size:,}",
            value_text(each.small),
            value_text(each.large),
            f"{number_text(each.factor)} x",
        ]
        for each in growth.of(results)
    ]


def target_table(results: Results) -> Table:
    return [["MEASURE", "SIZE", "TARGET", "MEASURED", ""]] + [
        [
            each.target.quantity.name,
            f"{each.size:,}",
            each.target.text,
            "-" if each.measured is None else f"{number_text(each.measured)} {each.target.unit}",
            VERDICTS[each.is_met],
        ]
        for each in targets.judge(results)
    ]


def value_text(figure: Figure) -> str:
    return f"{number_text(figure.value)} {figure.quantity.unit}"


def peer_text(figure: Figure | None, ours: Figure | None) -> str:
    if figure is None:
        return ""
    size = "" if ours and ours.size == figure.size else f" at {figure.size:,}"
    times = ratio(ours, figure)
    return value_text(figure) + size + ("" if times is None else f" ({number_text(times)} x)")


def ratio(ours: Figure | None, theirs: Figure) -> float | None:
    if ours is None or theirs.value <= 0 or (ours.quantity.is_total and ours.size != theirs.size):
        return None
    return ours.value / theirs.value


def titled(title: str, table: Table) -> str:
    """Nothing, if the table has only its heading."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
    return "\n".join([title, *lines]) if len(table) > 1 else ""


def as_json(results: Results) -> str:
    document = {
        "setting": results.setting,
        "scale": results.scale,
        "left_out": results.left_out,
        "figures": [figure_record(figure, results) for figure in results.figures],
        "growth": [growth_record(each) for each in growth.of(results)],
        "targets": [verdict_record(each) for each in targets.judge(results)],
        "failures": results.failures,
    }
    return json.dumps(document, indent=2)


def figure_record(figure: Figure, results: Results) -> dict[str, object]:
    return {
        "measure": figure.quantity.name,
        "contender": figure.contender,
        "size": figure.size,
        "value": figure.value,
        "unit": figure.quantity.unit,
        "troupe_over_this": ratio(results.find(figure.quantity, figure.row), figure),
    }


def growth_record(each: growth.Growth) -> dict[str, object]:
    sizes = [each.small.size, each.large.size]
    return {"measure": each.large.quantity.name, "sizes": sizes, "cost_factor": each.factor}


def verdict_record(verdict: targets.Verdict) -> dict[str, object]:
    return {
        "measure": verdict.target.quantity.name,
        "size": verdict.size,
        "target": verdict.target.text,
        "measured": verdict.measured,
        "met": verdict.is_met,
    }
