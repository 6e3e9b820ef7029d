"""Draws speed-ups as SVG, on a logarithmic axis whose origin is the best peer's time.

There is no background, and every colour is a mid tone that reads on both light and dark pages.
"""

import math
from collections.abc import Iterator, Sequence
from xml.sax.saxutils import escape

from figures import TIMES, Point, Series, describe, microseconds, peer_name, ratio
from results import UNSORTED

_WIDTH, _TOP, _ROW = 920, 30, 20
_INK, _WIN, _LOSS = "#767e88", "#2481e8", "#cf7300"


def _text(x: float, y: float, text: str, anchor: str = "start", fill: str = _INK) -> str:
    """Centred on `y`."""
    place = f'x="{x:.0f}" y="{y + 4:.0f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{fill}">{escape(text)}</text>'


def _upright(x: float, top: float, height: float, style: str) -> str:
    return f'<path d="M{x:.1f} {top}v{height}" stroke="{_INK}" {style}/>'


def _dot(x: float, y: float, style: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y}" r="4" {style}/>'


def _colour(speedup: float) -> str:
    return _WIN if speedup >= 1 else _LOSS


def _y(row: int) -> int:
    return _TOP + _ROW * row + _ROW // 2


class _Axis:
    def __init__(self, speedups: Sequence[float], left: int, right: int) -> None:
        self._first = min(0, math.floor(math.log2(min(speedups))))
        self._last = max(1, math.ceil(math.log2(max(speedups))))
        self._left, self._step = left, (right - left) / (self._last - self._first)

    def x(self, speedup: float) -> float:
        return self._left + self._step * (math.log2(speedup) - self._first)

    def grid(self, rows: int) -> Iterator[str]:
        for exponent in range(self._first, self._last + 1):
            x, opacity = self.x(2.0**exponent), 0.25 if exponent else 1
            yield _upright(x, _TOP - 4, _ROW * rows + 4, f'stroke-opacity="{opacity}"')
            label = f"{2**exponent}{TIMES}" if exponent >= 0 else f"1/{2**-exponent}"
            yield _text(x, _TOP - 16, label, "middle")


def _svg(elements: Sequence[str], rows: int, caption: str) -> str:
    height = _TOP + _ROW * rows + 30
    box = f'width="{_WIDTH}" height="{height}" viewBox="0 0 {_WIDTH} {height}"'
    font = 'font-family="Helvetica, Arial, sans-serif" font-size="12"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {box} {font} role="img">'
    ending = _text(_WIDTH / 2, height - 12, caption, "middle")
    return "\n".join(
        [opening, f"<title>{escape(caption)}</title>", *elements, ending, "</svg>", ""]
    )


def bars(points: Sequence[Point], machine: str) -> str:
    """A row for each workload."""
    unsorted = {
        i: point.peer.time_us / us
        for i, point in enumerate(points)
        if (us := point.result.own_us.get(UNSORTED))
    }
    axis = _Axis([*(point.speedup for point in points), *unsorted.values()], 290, 550)
    elements = list(axis.grid(len(points)))
    has_floors = any(point.result.workload.floor_us for point in points)
    for x, heading in ((622, "speed-up"), (672, "µs"), (720, "floors" * has_floors)):
        elements.append(_text(x, _TOP - 16, heading, "end"))
    elements.append(_text(734, _TOP - 16, "best peer"))
    for i, point in enumerate(points):
        workload, y, colour = point.result.workload, _y(i), _colour(point.speedup)
        left, right = sorted((axis.x(1), axis.x(point.speedup)))
        elements += [
            _text(278, y, describe(workload), "end"),
            f'<path d="M{left:.1f} {y}H{right:.1f}" stroke="{colour}" stroke-width="12"/>',
            _text(622, y, ratio(point.speedup), "end", colour),
            _text(672, y, microseconds(point.time_us), "end"),
            _text(
                720,
                y,
                f"{point.time_us / workload.floor_us:.1f}" if workload.floor_us else "",
                "end",
            ),
            _text(734, y, peer_name(point.peer)),
        ]
        if i in unsorted:
            elements.append(_dot(axis.x(unsorted[i]), y, f'fill="#fff" stroke="{_INK}"'))
    circles = " A circle is sorted=False." if unsorted else ""
    return _svg(elements, len(points), f"Speed-up over the best peer, on {machine}.{circles}")


def spread(all_series: Sequence[Series], machine: str) -> str:
    """A row for each series, with a dot for each workload."""
    axis = _Axis([point.speedup for series in all_series for point in series.points], 230, 620)
    elements = list(axis.grid(len(all_series)))
    elements += [_text(690, _TOP - 16, "least", "end"), _text(745, _TOP - 16, "mean", "end")]
    for i, series in enumerate(all_series):
        y, least = _y(i), series.worst.speedup
        elements.append(_text(218, y, series.title, "end"))
        elements += [
            _dot(axis.x(point.speedup), y, f'fill="{_colour(point.speedup)}" fill-opacity="0.6"')
            for point in series.points
        ]
        elements += [
            _upright(axis.x(series.mean), y - 8, 16, 'stroke-width="3"'),
            _text(690, y, ratio(least), "end", _colour(least)),
            _text(745, y, ratio(series.mean), "end", _colour(series.mean)),
        ]
    caption = f"Speed-up over the best peer, on {machine}. A dot is a workload, and a bar the mean."
    return _svg(elements, len(all_series), caption)
