"""Shows benchmark results as tables, JSON and a chart."""
import json
import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from html import escape
from typing import Any

from .measure import Figures, Result


@dataclass
class Series:
    """A suite's results under one choice of settings."""
    settings: tuple[str, ...]
    label: str
    results: list[Result]

    @property
    def rivals(self) -> list[str]:
        return [build for build in self.results[0].builds if build != "float"]

    def speedups(self, build: str) -> list[float]:
        return [speedup for result in self.results if (speedup := result.builds[build].speedup)]

    def geomean(self, build: str = "tuned") -> float | None:
        speedups = self.speedups(build)
        return statistics.geometric_mean(speedups) if speedups else None


def markdown(rows: Sequence[Sequence[str]]) -> str:
    """A table that reads in a terminal and pastes into the docs."""
    widths = [max(3, *map(len, column)) for column in zip(*rows)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    lines = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]
             for row in [rows[0], rule, *rows[1:]])
    return "\n".join("| " + " | ".join(cells) + " |" for cells in lines)


def _show(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def _speedup_cell(result: Result, build: str) -> str:
    figures = result.builds[build]
    if figures.failure:
        return "stopped" if figures.stopped else "failed"
    return _show(figures.speedup, ".2f")


def _error_cell(result: Result, build: str) -> str:
    mark = "! " if result.too_inaccurate(build) else ""
    return mark + _show(result.builds[build].error, ".1e")


def _both(result: Result, figure: Callable[[Figures], float | None], form: str) -> str:
    return " / ".join(_show(figure(result.builds[build]), form) for build in ("float", "tuned"))


def _geomean_cell(series: Series, build: str) -> str:
    counted = len(series.speedups(build))
    partial = f" ({counted} of {len(series.results)})" if counted < len(series.results) else ""
    return _show(series.geomean(build), ".2f") + partial


def table(series: Series, unit: str) -> str:
    rows = [["Kernel", f"Kernel {unit}", f"Program {unit}", "Code bytes", "Compile s"]]
    rows += [[result.name,
              _both(result, lambda figures: figures.kernel_time, ",.0f"),
              _both(result, lambda figures: figures.program_time, ",.0f"),
              _both(result, lambda figures: figures.code_bytes, ","),
              _both(result, lambda figures: figures.compile_seconds, ".2f")]
             for result in series.results]
    rows.append(["Geometric mean", "", "", "", ""])
    for build in series.rivals:
        rows[0] += ["Speedup" if build == "tuned" else build.capitalize(), "Error"]
        for row, result in zip(rows[1:], series.results):
            row += [_speedup_cell(result, build), _error_cell(result, build)]
        rows[-1] += [_geomean_cell(series, build), ""]
    failures = [f"\n- {result.name}: {figures.failure}" for result in series.results
                for figures in result.builds.values() if figures.failure]
    return markdown(rows) + ("\n" if failures else "") + "".join(failures)


def sweep_tables(sweep: list[Series]) -> str:
    """A table for each figure, with a row for each choice of settings."""
    header = ["Settings", *(result.name for result in sweep[0].results)]

    def grid(cell: Callable[[Result], str]) -> list[list[str]]:
        return [header, *([series.label, *map(cell, series.results)] for series in sweep)]

    means = ["Geometric mean", *(_geomean_cell(series, "tuned") for series in sweep)]
    speedups = grid(lambda result: _speedup_cell(result, "tuned"))
    tables = {
        "Speedup": [[*row, mean] for row, mean in zip(speedups, means)],
        "Error": grid(lambda result: _error_cell(result, "tuned")),
        "Code bytes": grid(lambda result: _show(result.builds["tuned"].code_bytes, ",")),
    }
    if any(result.builds["tuned"].stats.get("dmaBytes") for result in sweep[0].results):
        tables["DMA bytes"] = grid(
            lambda result: _show(result.builds["tuned"].stats.get("dmaBytes"), ","))
    return "\n\n".join(f"{title}\n\n{markdown(rows)}" for title, rows in tables.items())


def to_json(heading: dict[str, Any], sweep: list[Series]) -> str:
    text = json.dumps({**heading, "series": [
        {"settings": series.settings,
         "geomean": {build: series.geomean(build) for build in series.rivals},
         "results": [asdict(result) for result in series.results]} for series in sweep]})
    # An error can be infinite, which JSON can only say as a string.
    return json.dumps(json.loads(text, parse_constant=str), indent=2) + "\n"


def chart(title: str, sweep: list[Series]) -> str:
    """An SVG of speedups. Bars start at 1 on a logarithmic axis, so a slowdown points left."""
    bars = [(series, build) for series in sweep for build in series.rivals]
    groups = [(result.name, [series.results[i].builds[build].speedup for series, build in bars])
              for i, result in enumerate(sweep[0].results)]
    groups.append(("geometric mean", [series.geomean(build) for series, build in bars]))
    powers = [0, 1, *(math.log2(value) for _, values in groups for value in values if value)]
    lowest, highest = math.floor(min(powers)), math.ceil(max(powers))
    left, span, bar, gap = 150, 560, 13, 7
    top = 60 + 16 * len(bars)
    bottom = top + len(groups) * (bar * len(bars) + gap)

    def x_of(power: float) -> float:
        return round(left + span * (power - lowest) / (highest - lowest), 1)

    def text(x: float, y: float, words: str, anchor: str = "start") -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'

    def box(x: float, y: float, width: float, index: int) -> str:
        return (f'<rect x="{x}" y="{y}" width="{width:.1f}" height="{bar - 2}" '
                f'fill="hsl({(210 + 137 * index) % 360},50%,50%)"/>')

    parts = ['<rect width="100%" height="100%" fill="white"/>', text(left, 20, title)]
    for index, (series, build) in enumerate(bars):
        y = 30 + 16 * index
        parts += [box(left, y, bar, index), text(left + 20, y + 10, f"{build} {series.label}")]
    for power in range(lowest, highest + 1):
        parts += [f'<path d="M{x_of(power)} {top - 4}V{bottom}" stroke="#ccc"/>',
                  text(x_of(power), top - 8, f"{2.0 ** power:g}x", "middle")]
    y = top
    for name, values in groups:
        parts.append(text(left - 8, y + bar * len(bars) / 2 + 3, name, "end"))
        for index, value in enumerate(values):
            start, end = sorted([x_of(0), x_of(math.log2(value or 1))])
            parts += [box(start, y, end - start, index),
                      text(end + 4, y + 10, f"{value:.3g}" if value else "failed")]
            y += bar
        y += gap
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + span + 50}" '
            f'height="{bottom + 10}" font-family="sans-serif" font-size="11">\n'
            + "\n".join(parts) + "\n</svg>\n")
