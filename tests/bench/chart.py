"""Draws each row's ratio to its fastest peer on a log axis, as SVG."""

import math
from collections import defaultdict
from collections.abc import Sequence
from html import escape
from statistics import median

from results import Row

WIDTH, LEFT, RIGHT, TOP, LINE = 760, 220, 740, 62, 22
# Middle tones, which show on white and on black.
INK, LOSS = "#7a838d", "#e5534b"
COLOURS = {"VTK": "#3d8be0", "RenderEngineVtk": "#a371f7", "MuJoCo": "#d9822b", "Cycles": "#2ea86b"}
TICKS = [step * 10.0**power for power in range(-3, 5) for step in (1, 2, 5)]


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y + 4:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def dot(x: float, y: float, peer: str, title: str) -> str:
    look = f'r="4.5" fill="{COLOURS.get(peer, INK)}" fill-opacity="0.8"'
    return f'<circle cx="{x:.1f}" cy="{y:.0f}" {look}><title>{escape(title)}</title></circle>'


def rule(x1: float, y1: float, x2: float, y2: float, opacity: float) -> str:
    path = f"M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}"
    return f'<path d="{path}" stroke="{INK}" stroke-opacity="{opacity}"/>'


def chart(rows: Sequence[Row]) -> str:
    """A line for each kind of work, and a dot for each row."""
    lines: dict[str, list[tuple[float, Row]]] = defaultdict(list)
    for row in rows:
        if row.peers:
            work = row.case.work + (", many clients" if row.case.clients > 1 else "")
            lines[work].append((row.ratio(row.fastest_peer), row))
    ratios = [ratio for dots in lines.values() for ratio, _ in dots]
    low = max(tick for tick in TICKS if tick <= min(0.5, *ratios))
    high = min(tick for tick in TICKS if tick >= max(2, *ratios))
    bottom = TOP + LINE * len(lines)

    def x_of(ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * math.log(ratio / low) / math.log(high / low)

    losses = f'x="{LEFT}" y="{TOP}" width="{x_of(1) - LEFT:.0f}" height="{bottom - TOP}"'
    shapes = [
        text(LEFT, 12, "Overcast's speed over the fastest peer's. Each dot is a row.", "start"),
        f'<rect {losses} fill="{LOSS}" fill-opacity="0.12"/>',
        text(x_of(1) - 6, TOP - 9, "slower", "end"),
        text(x_of(1) + 6, TOP - 9, "faster", "start"),
    ]
    x = LEFT + 5
    for peer, name in ({peer: peer for peer in COLOURS} | {"": "others"}).items():
        shapes += [dot(x, 33, peer, name), text(x + 9, 33, name, "start")]
        x += 34 + 7 * len(name)
    for tick in (tick for tick in TICKS if low <= tick <= high):
        shapes.append(rule(x_of(tick), TOP, x_of(tick), bottom, 1 if tick == 1 else 0.25))
        shapes.append(text(x_of(tick), bottom + 12, f"{tick:g}x"))
    order = sorted(lines, key=lambda work: -median(ratio for ratio, _ in lines[work]))
    for place, work in enumerate(order):
        y = TOP + LINE * (place + 0.5)
        shapes += [text(LEFT - 10, y, work, "end"), rule(LEFT, y, RIGHT, y, 0.12)]
        for ratio, row in lines[work]:
            shapes.append(dot(x_of(ratio), y, row.fastest_peer, f"{row.case}: {ratio:.2f}x"))
    size = f'width="{WIDTH}" height="{bottom + 26}" viewBox="0 0 {WIDTH} {bottom + 26}"'
    font = f'font-family="sans-serif" font-size="13" fill="{INK}"'
    return "\n".join(
        [f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>', *shapes, "</svg>\n"]
    )
