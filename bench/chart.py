"""Draws the README's chart, as SVG, from saved results.

Each workload has a row, with its contenders' times as multiples of the floor on a logarithmic axis.
The best peer is the faster of those in the same run and the one listed in workloads.csv. There is
no background, and every colour is a mid tone that reads on both light and dark pages.
"""

import argparse
import math
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.sax.saxutils import escape

from report import pytorch_us
from results import Result, load_latest

LABELS = {
    "rows-32": "Sort 2M rows of 32",
    "rows-1024-idx": "Argsort 64K rows of 1,024",
    "rows-16384-idx": "Argsort 4K rows of 16K",
    "vocab-64": "Argsort 64 rows of 128,256",
    "flat-u32": "Sort 256M u32",
    "flat-f32-idx": "Argsort 128M",
    "flat-u64-pairs": "Sort 128M u64 with values",
    "seg-mid": "Sort segments of about 1,000",
    "topk-router": "Top 8 of 256K rows of 256",
    "topk-sample-64": "Top 50 of 64 rows of 128,256",
    "merge-f32": "Merge 64M with 64M",
}
_CHART = Path(__file__).parents[1] / "docs" / "speed.svg"
_WIDTH, _LEFT, _RIGHT, _TOP, _ROW = 780, 220, 620, 56, 25
_INK, _OURS, _PEER, _PYTORCH = "#767e88", "#2481e8", "#cf7300", "#a65fd6"


def _text(x: float, y: float, text: str, anchor: str = "start", fill: str = _INK) -> str:
    """Centred on `y`."""
    place = f'x="{x:.0f}" y="{y + 4:.0f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{fill}">{escape(text)}</text>'


def _line(path: str, opacity: float) -> str:
    return f'<path d="{path}" stroke="{_INK}" stroke-opacity="{opacity}"/>'


def _mark(colour: str, x: float, y: float) -> str:
    """The shapes differ too, and PyTorch's is hollow as it may be the best peer."""
    if colour == _OURS:
        return f'<circle cx="{x:.1f}" cy="{y}" r="6" fill="{colour}"/>'
    if colour == _PEER:
        return f'<rect x="{x - 4.5:.1f}" y="{y - 4.5}" width="9" height="9" fill="{colour}"/>'
    outline = f'fill="none" stroke="{colour}" stroke-width="2"'
    return f'<path d="M{x:.1f} {y - 8}l8 8-8 8-8-8z" {outline}/>'


def _times(result: Result) -> dict[str, float]:
    """By colour, in the order of drawing, as multiples of the floor."""
    workload = result.workload
    if not result.peers_us or not workload.floor_us:
        raise ValueError(f"{workload.id} was run without its peers")
    best = min(*result.peers_us.values(), workload.listed_peer_us or math.inf)
    times = {_PYTORCH: pytorch_us(result), _PEER: best, _OURS: result.time_us}
    return {colour: us / workload.floor_us for colour, us in times.items() if us}


def _x(floors: float, doublings: int) -> float:
    return _LEFT + (_RIGHT - _LEFT) * math.log2(floors) / doublings


def _frame(bottom: int, doublings: int, machine: str) -> Iterator[str]:
    legend = ((_OURS, "lanesort"), (_PEER, "best peer"), (_PYTORCH, "PyTorch"))
    for i, (colour, name) in enumerate(legend):
        yield _mark(colour, _LEFT + 110 * i, 14)
        yield _text(_LEFT + 110 * i + 14, 14, name, fill=colour)
    yield _text(_WIDTH - 92, _TOP - 18, "our µs", "end")
    yield _text(_WIDTH - 4, _TOP - 18, "speed-up", "end")
    for floors in (2**i for i in range(doublings + 1)):
        x = _x(floors, doublings)
        yield _line(f"M{x:.0f} {_TOP - 6}V{bottom}", 0.25 if floors > 1 else 1)
        yield _text(
            x, _TOP - 18, f"{floors}\N{MULTIPLICATION SIGN}" if floors > 1 else "floor", "middle"
        )
    caption = "Time, as a multiple of that to read the input and write the output once."
    notes = "The speed-up is over the best peer. Keys are f32 unless named."
    yield _text(_WIDTH / 2, bottom + 18, f"{caption} Left is faster.", "middle")
    yield _text(_WIDTH / 2, bottom + 36, f"{notes} {machine}.", "middle")


def _row(result: Result, y: int, doublings: int) -> Iterator[str]:
    times = _times(result)
    xs = {colour: _x(floors, doublings) for colour, floors in times.items()}
    yield _text(_LEFT - 16, y, LABELS[result.workload.id], "end")
    yield _line(f"M{_LEFT} {y}H{max(xs.values()):.0f}", 0.5)
    yield from (_mark(colour, x, y) for colour, x in xs.items())
    yield _text(_WIDTH - 92, y, f"{result.time_us:,.0f}", "end")
    yield _text(_WIDTH - 4, y, f"{times[_PEER] / times[_OURS]:.2f}", "end", _OURS)


def draw(results: Sequence[Result]) -> str:
    by_id = {result.workload.id: result for result in results}
    if missing := [name for name in LABELS if name not in by_id]:
        raise ValueError(f"the results lack {' '.join(missing)}")
    rows = [by_id[name] for name in LABELS]
    doublings = max(1, math.ceil(math.log2(max(max(_times(row).values()) for row in rows))))
    bottom = _TOP + _ROW * len(rows)
    box = f'width="{_WIDTH}" height="{bottom + 48}" viewBox="0 0 {_WIDTH} {bottom + 48}"'
    font = 'font-family="Helvetica, Arial, sans-serif" font-size="13"'
    elements = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {box} {font} role="img">',
        "<title>lanesort's times beside its peers' and the memory floor</title>",
        *_frame(bottom, doublings, rows[0].machine),
    ]
    for i, row in enumerate(rows):
        elements += _row(row, _TOP + _ROW * i + _ROW // 2, doublings)
    return "\n".join([*elements, "</svg>", ""])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("json", nargs="+", type=Path, help="from run.py gpu merge --json")
    parser.add_argument("--out", type=Path, default=_CHART, help="default: docs/speed.svg")
    arguments = parser.parse_args()
    try:
        arguments.out.write_text(draw(load_latest(arguments.json)), encoding="utf-8")
    except (OSError, ValueError) as error:
        sys.exit(f"chart.py: {error}")


if __name__ == "__main__":
    main()
