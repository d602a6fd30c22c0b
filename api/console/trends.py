"""The geometry of the return's charts. Widths are percentages, so text keeps its size on a phone."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from adapters.reports.returns import counts
from application.reports.measures import Measure
from application.reports.returns import Stretch

_TOP, _FLOOR, _HEIGHT = 10, 160, 184
_LEFT = 11
_FILLED = 0.72
_WIDEST = 16
_LABELS = 4
_GRID_LINES = 4
_UNKNOWN = ("no_verdict", "time_unknown")


@dataclass(frozen=True)
class Block:
    stretch: Stretch
    measure: Measure
    count: int
    series: str
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Trend:
    series: dict[Measure, str]
    """The name of each measure's colour."""
    blocks: list[Block]
    levels: list[tuple[float, int]]
    labels: list[tuple[float, Stretch]]
    left: int = _LEFT
    height: int = _HEIGHT


def trend_chart(stretches: Sequence[Stretch], measures: Sequence[Measure], *, stacked: bool) -> Trend:
    """Parts of one whole are stacked. Other figures stand side by side."""
    values = [[counts(one)[measure] for measure in measures] for one in stretches]
    series = {one: "unknown" if one in _UNKNOWN else str(place) for place, one in enumerate(measures, 1)}
    tallest = max(sum(own) if stacked else max(own) for own in values)
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if step * _GRID_LINES >= tallest)
    top = max(-(-tallest // step), 1) * step
    scale, slot = (_FLOOR - _TOP) / top, (100 - _LEFT) / len(stretches)
    filled = min(slot * _FILLED, _WIDEST)
    middles = [_LEFT + slot * (place + 0.5) for place in range(len(stretches))]
    width, blocks = filled if stacked else filled / len(measures), []
    for stretch, middle, own in zip(stretches, middles, values, strict=True):
        for place, (measure, value) in enumerate(zip(measures, own, strict=True)):
            x = middle - filled / 2 + (0 if stacked else place * width)
            y = _FLOOR - scale * (sum(own[: place + 1]) if stacked else value)
            if value:
                blocks.append(Block(stretch, measure, value, series[measure], x, y, width, scale * value))
    every = -(-len(stretches) // _LABELS)
    return Trend(
        series,
        blocks,
        [(_FLOOR - scale * level, level) for level in range(0, top + 1, step)],
        [*zip(middles, stretches, strict=True)][::every],
    )
