"""How each cost grows at ten times the size."""

from dataclasses import dataclass

from results import Figure, Results


@dataclass(frozen=True)
class Growth:
    small: Figure
    large: Figure

    @property
    def factor(self) -> float:
        """Of the cost, which for a rate is the time for one."""
        ratio = self.large.value / self.small.value
        return 1 / ratio if self.large.quantity.unit == "/s" else ratio


def of(results: Results) -> list[Growth]:
    return [
        Growth(small, large)
        for quantity, row in results.rows()
        if (large := results.find(quantity, row)) and (small := results.find(quantity, row // 10))
        if small.value > 0 and large.value > 0 and quantity.unit != "x"
        if round(large.size / small.size) == 10  # At a small scale, both may be the least size.
    ]
