#!/usr/bin/env python3
"""Draws the primitives' tables in the benchmark page as an SVG chart.

    chart.py doc/benchmarks.md > doc/primitives.svg
"""

import math
import sys
from pathlib import Path

Row = dict[str, str]

COLOURS = {"clwrap": "#1f66b0", "portable": "#7fb4e0", "CUB": "#3c9a4a", "OpenMP": "#3c9a4a",
           "Boost": "#d9822b"}
PANEL, LEFT, PLOT, TOP, STEP = 450, 104, 320, 64, 24


def read_rows(table: str) -> list[Row]:
    """Returns the rows of a Markdown table, each by its heads."""
    head, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]]
                      for line in table.strip().splitlines())
    return [dict(zip(head, row)) for row in rows]


def read_tables(text: str) -> list[list[Row]]:
    """Returns the tables of times in milliseconds."""
    tables = []
    blocks = text.split("\n\n")
    for caption, block in zip(blocks, blocks[1:]):
        if caption.endswith("in milliseconds:") and block.startswith("| Task | clwrap |"):
            tables.append(read_rows(block))
    return tables


def draw_panel(rows: list[Row], left: int) -> list[str]:
    """Returns a dot for each time, on a logarithmic axis."""
    names = [name for name in rows[0] if name in COLOURS]
    logs = [{name: math.log10(float(row[name].split()[0])) for name in names if row[name]}
            for row in rows]
    low = math.floor(min(min(row.values()) for row in logs))
    high = max(max(row.values()) for row in logs) + 0.1
    bottom = TOP + STEP * len(rows)

    def across(log: float) -> int:
        return round(left + LEFT + PLOT * (log - low) / (high - low))

    title = "GPU" if "portable" in names else "CPU"
    parts = [f'<text x="{left + LEFT}" y="18" font-weight="bold">{title}: time for one call</text>']
    for k, name in enumerate(names):
        x = left + LEFT + 80 * k
        parts.append(f'<circle cx="{x + 5}" cy="36" r="5" fill="{COLOURS[name]}"/>'
                     f'<text x="{x + 14}" y="40">{name}</text>')
    for power in range(low, math.floor(high) + 1):
        parts.append(f'<path d="M{across(power)} {TOP - 12}V{bottom - 10}" stroke="#bbb"/>'
                     f'<text x="{across(power)}" y="{bottom + 6}" text-anchor="middle">'
                     f"{10.0**power:g} ms</text>")
    for k, (row, times) in enumerate(zip(rows, logs)):
        y = TOP + STEP * k
        parts.append(f'<path d="M{left + LEFT} {y}h{PLOT}" stroke="#e8e8e8"/>'
                     f'<text x="{left + LEFT - 8}" y="{y + 4}" text-anchor="end">{row["Task"]}</text>')
        # Later dots are larger and lie beneath, so that equal times all show.
        for size, name in reversed(list(enumerate(names))):
            if name in times:
                parts.append(f'<circle cx="{across(times[name])}" cy="{y}" r="{3.5 + 1.3 * size:g}" '
                             f'fill="{COLOURS[name]}"/>')
    return parts


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    tables = read_tables(Path(sys.argv[1]).read_text(encoding="utf-8-sig"))
    if not tables:
        sys.exit(f"{sys.argv[1]} has no table from bench-primitives")
    width, height = PANEL * len(tables), TOP + STEP * max(map(len, tables)) + 16
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
          f'font-family="sans-serif" font-size="12">\n<path d="M0 0H{width}V{height}H0z" fill="#fff"/>')
    for k, rows in enumerate(tables):
        print("\n".join(draw_panel(rows, PANEL * k)))
    print("</svg>")


if __name__ == "__main__":
    main()
