"""Where things go in the plot of time against quality."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from seesay.reports.comparison import Column

LEFT, RIGHT, TOP, BOTTOM = 60, 620, 16, 280
# Beyond this ratio of slowest to fastest, a linear axis would pile the fast systems on one spot.
_WIDEST_LINEAR_RATIO = 20


@dataclass(frozen=True)
class Axis:
    ticks: list[float]
    start: float
    end: float
    logarithmic: bool = False

    def place(self, value: float) -> float:
        first, last, at = map(math.log if self.logarithmic else float, (self.ticks[0], self.ticks[-1], value))
        return round(self.start + (self.end - self.start) * (at - first) / (last - first), 1)


@dataclass(frozen=True)
class Plot:
    time: Axis
    quality: Axis


def lay_out(columns: Sequence[Column], metric: str) -> Plot | None:
    """None where no system was timed."""
    timed = [(column.system.seconds, column) for column in columns if column.system.seconds is not None]
    if not timed:
        return None
    fastest, slowest = min(seconds for seconds, _ in timed), max(seconds for seconds, _ in timed)
    if fastest > 0 and slowest > _WIDEST_LINEAR_RATIO * fastest:
        powers = range(math.floor(math.log10(fastest)), math.ceil(math.log10(slowest)) + 1)
        time = Axis([10.0**power for power in powers], LEFT, RIGHT, logarithmic=True)
    else:
        time = Axis(_round_ticks(0, slowest), LEFT, RIGHT)
    heights = [value for _, column in timed for value in (*column.intervals[metric], column.scores[metric])]
    return Plot(time, Axis(_round_ticks(min(heights), max(heights)), BOTTOM, TOP))


def _round_ticks(low: float, high: float) -> list[float]:
    """About five round numbers, from `low` or less to more than `high`."""
    rough = (high - low if high - low > 1e-6 else 1) / 5
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= rough)
    return [index * step for index in range(math.floor(low / step), math.floor(high / step) + 2)]
