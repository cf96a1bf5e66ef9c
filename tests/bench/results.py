"""What a run has found."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Quantity:
    name: str
    unit: str
    is_total: bool = False  # Not for each job, so figures of different sizes do not compare.


@dataclass(frozen=True)
class Figure:
    quantity: Quantity
    row: int  # Troupe's size at a scale of 1, by which targets name the figure.
    contender: str
    size: int
    value: float


Values = dict[Quantity, float]


@dataclass
class Results:
    scale: float
    setting: dict[str, str]
    left_out: dict[str, str] = field(default_factory=dict)
    figures: list[Figure] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def find(self, quantity: Quantity, row: int, contender: str = "troupe") -> Figure | None:
        key = (quantity, row, contender)
        return next((f for f in self.figures if (f.quantity, f.row, f.contender) == key), None)

    def rows(self) -> list[tuple[Quantity, int]]:
        """Quantities in the order in which they were first measured, each by size."""
        quantities = list(dict.fromkeys(figure.quantity for figure in self.figures))
        rows = {(figure.quantity, figure.row) for figure in self.figures}
        return sorted(rows, key=lambda row: (quantities.index(row[0]), row[1]))


def number_text(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
