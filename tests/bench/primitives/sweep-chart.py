#!/usr/bin/env python3
"""Draws the output of bench-sweep as an SVG chart of time against length.

    sweep-chart.py sweep.md > doc/sweep.svg
"""

import math
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from chart import COLOURS, Row, read_rows  # noqa: E402

TITLES = {"sum-int": "Sum", "scan": "Scan", "select": "Select", "sort-keys": "Sort"}
WIDTH, HEIGHT, LEFT, TOP, BOTTOM, LEGEND = 230, 190, 52, 24, 30, 26

# The power of two and the logarithm of the microseconds, by contender.
Curves = dict[str, list[tuple[int, float]]]


def read_panels(text: str) -> dict[tuple[str, int], Curves]:
    """Returns the curves by task and by bits."""
    panels: dict[tuple[str, int], Curves] = {}
    rows: list[Row] = [row for block in text.split("\n\n")
                       if block.startswith("| Task | Bits |") for row in read_rows(block)]
    for row in rows:
        for name in (name for name in row if name in COLOURS and row["Task"] in TITLES):
            curve = panels.setdefault((row["Task"], int(row["Bits"])), {}).setdefault(name, [])
            curve.append((int(row["Elements"].removeprefix("2^")),
                          math.log10(float(row[name].split()[0]))))
    return panels


def draw_panel(title: str, curves: Curves, left: int, top: int) -> list[str]:
    """Returns a line for each contender, on logarithmic axes."""
    powers, logs = zip(*(point for curve in curves.values() for point in curve))
    first, last = min(powers), max(max(powers), min(powers) + 1)
    low, high = math.floor(min(logs)), math.floor(max(logs)) + 1

    def across(power: int) -> int:
        return round(left + LEFT + (WIDTH - LEFT - 14) * (power - first) / (last - first))

    def down(log: float) -> int:
        return round(top + TOP + (HEIGHT - TOP - BOTTOM) * (high - log) / (high - low))

    parts = [f'<text x="{left + LEFT}" y="{top + 14}" font-weight="bold">{title}</text>']
    for log in range(low, high + 1):
        time = f"{10.0**log:g} &#181;s" if log < 3 else f"{10.0**(log - 3):g} ms"
        parts.append(f'<path d="M{across(first)} {down(log)}H{across(last)}" stroke="#ddd"/>'
                     f'<text x="{left + LEFT - 5}" y="{down(log) + 4}" text-anchor="end">{time}</text>')
    for power in range(first, last + 1, math.ceil((last - first) / 3)):
        parts.append(f'<text x="{across(power)}" y="{down(low) + 18}" text-anchor="middle">'
                     f'2<tspan dy="-4" font-size="9">{power}</tspan></text>')
    for name, curve in reversed(curves.items()):
        points = " ".join(f"{across(power)},{down(log)}" for power, log in sorted(curve))
        parts.append(f'<polyline points="{points}" fill="none" stroke="{COLOURS[name]}" '
                     'stroke-width="2"/>')
    return parts


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    panels = read_panels(Path(sys.argv[1]).read_text(encoding="utf-8-sig"))
    if not panels:
        sys.exit(f"{sys.argv[1]} has no table from bench-sweep")
    tasks = [task for task in TITLES if any(task == key[0] for key in panels)]
    widths = sorted({bits for _, bits in panels})
    width, height = WIDTH * max(len(tasks), 2), LEGEND + HEIGHT * len(widths)
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
          f'font-family="sans-serif" font-size="12">\n<path d="M0 0H{width}V{height}H0z" fill="#fff"/>')
    for k, name in enumerate(next(iter(panels.values()))):
        print(f'<path d="M{LEFT + 100 * k} 12h20" stroke="{COLOURS[name]}" stroke-width="2"/>'
              f'<text x="{LEFT + 100 * k + 25}" y="16">{name}</text>')
    for (task, bits), curves in panels.items():
        print("\n".join(draw_panel(f"{TITLES[task]}, {bits} bits", curves, WIDTH * tasks.index(task),
                                   LEGEND + HEIGHT * widths.index(bits))))
    print("</svg>")


if __name__ == "__main__":
    main()
