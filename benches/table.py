"""Rows of a Markdown table."""

from dataclasses import dataclass
from typing import Literal

from benches.measure import Cost

HEADER = "| Case | Wall / CPU / memory | Beside | Wall / CPU / memory | Ratio | Target |\n|---|---|---|---|---|---|"
MEGABYTE = 1_000_000


@dataclass
class Row:
    """A measurement, perhaps beside another. A ratio is ours divided by theirs, so lower is better."""

    case: str
    cost: Cost
    peer: str = ""
    peer_cost: Cost | None = None
    by: Literal["wall", "CPU", "memory"] = "wall"
    # The highest ratio that meets the target; without a peer, the most megabytes.
    limit: float | None = None

    @property
    def figure(self) -> float:
        if self.peer_cost is None:
            return self.cost.memory / MEGABYTE
        return float(getattr(self.cost, self.by.lower()) / getattr(self.peer_cost, self.by.lower()))

    @property
    def is_met(self) -> bool | None:
        return None if self.limit is None else self.figure <= self.limit

    def markdown(self, above: "Row | None") -> str:
        """A measurement that the row `above` shows is not repeated."""
        ours = ["", ""] if above and above.cost is self.cost else [self.case, describe(self.cost)]
        beside = [describe(self.peer_cost), f"{self.figure:.3g} {self.by}"] if self.peer_cost else ["", ""]
        verdict = "met" if self.is_met else "**missed**"
        target = "" if self.limit is None else f"≤ {self.limit:g}{'' if self.peer_cost else ' MB'}: {verdict}"
        return f"| {' | '.join([*ours, self.peer, *beside, target])} |"


def describe(cost: Cost) -> str:
    return f"{duration(cost.wall)} / {duration(cost.cpu)} / {cost.memory / MEGABYTE:.0f} MB"


def duration(seconds: float) -> str:
    rounded = float(f"{seconds:.3g}")
    scale, unit = (1, "s") if rounded >= 1 else (1e3, "ms") if rounded >= 1e-3 else (1e6, "µs")
    return f"{rounded * scale:g} {unit}"
