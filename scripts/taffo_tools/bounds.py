"""Holds proven error bounds against errors measured from long double, with or without budgets."""
import json
import math
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .metrics import Rows, check_shape, parse_rows
from .process import Command, Failure
from .suites import Benchmark
from .toolchain import ROOT, Toolchain, build_with_clang

_HERO_ON_HOST = ROOT / "test" / "corpus" / "hero" / "hero-shim.h"


@dataclass(frozen=True)
class Budgets:
    """At most one is given."""
    # Of the largest magnitude among the exact results.
    share: float | None = None
    # Of the bound that another tool has published.
    published: float | None = None


@dataclass
class Verdict:
    name: str
    budget: float | None = None
    refused: bool = False
    bound: float | None = None
    measured: float = 0
    converted: float = 0
    speedup: float | None = None

    @property
    def is_wrong(self) -> bool:
        if self.budget is not None and not self.refused:
            return self.bound is None or not self.measured <= self.bound <= self.budget
        return self.bound is not None and not self.measured <= self.bound


def largest_error(exact: Rows, actual: Rows) -> float:
    """Less the rounding of the exact results to doubles, as they are read."""
    check_shape(exact, actual)
    errors = [abs(a - b) - math.ulp(a) for wanted, got in zip(exact, actual)
              for a, b in zip(wanted, got)]
    return math.inf if any(map(math.isnan, errors)) else max(0, *errors)


def _exact_results(inputs: Command, tools: Toolchain, program: Path) -> Rows:
    build_with_clang(["-w", "-DUSE_LONG_DOUBLE", "-include", _HERO_ON_HOST, *inputs, "-O0"],
                     program)
    return parse_rows(tools.run_native(program).stdout)


def judge(benchmark: Benchmark, tools: Toolchain, flags: list[str], budgets: Budgets,
          cache_folder: Path | None) -> Verdict:
    """A kernel whose budget is refused is built without one."""
    verdict = Verdict(benchmark.name)
    inputs: Command = ["-O3", *flags, benchmark.source, "-lm"]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        exact = _exact_results(inputs, tools, work / "exact")
        if budgets.share:
            every = _exact_results([*inputs, "-DPRINT_LIMIT=99999999"], tools, work / "exact")
            verdict.budget = budgets.share * max(abs(value) for row in every for value in row)
        elif budgets.published and benchmark.published_bound:
            verdict.budget = budgets.published * benchmark.published_bound

        tuned, report_file = work / "tuned", work / "report.json"
        tuned_inputs: Command = [*inputs, "-DALL_DIGITS", "--report", report_file]
        if verdict.budget:
            try:
                tools.with_settings(f"maxError={verdict.budget!r}").build(tuned_inputs, tuned)
            except Failure as failure:
                verdict.refused = "can't be" in failure.details
                if not verdict.refused:
                    raise
        if verdict.refused or not verdict.budget:
            tools.build(tuned_inputs, tuned)
        report = json.loads(report_file.read_text())
        outcome = tools.execute(tuned)
        if tools.simulated and verdict.budget:
            tools.build_float(inputs, work / "float")
            baseline = tools.simulate(work / "float", cache_folder=cache_folder)
            verdict.speedup = baseline.stats["cycles"] / outcome.stats["cycles"]

    bounds = [target["errorBound"] for target in report["targets"]]
    verdict.bound = max(bounds) if bounds and None not in bounds else None
    verdict.measured = largest_error(exact, parse_rows(outcome.stdout))
    verdict.converted = statistics.fmean(each["converted"] for each in report["variables"])
    return verdict


def _cell(value: float | None) -> str:
    return "-" if value is None else f"{value:.3g}"


def verdict_table(verdicts: list[Verdict]) -> str:
    lines = ["| Kernel | Budget | Bound | Measured | Ratio | Converted | Speedup |",
             "|---" * 7 + "|"]
    ratios = []
    for each in verdicts:
        ratio = each.bound / each.measured if each.bound and each.measured else None
        ratios += [ratio] if ratio else []
        cells = [each.name + " !" * each.is_wrong, _cell(each.budget) + " refused" * each.refused,
                 _cell(each.bound), _cell(each.measured), _cell(ratio), f"{each.converted:.0%}",
                 _cell(each.speedup)]
        lines.append("| " + " | ".join(cells) + " |")
    lines.append("")
    if ratios:
        lines.append(f"Median bound over measured error: {statistics.median(ratios):.3g}")
    if speedups := [each.speedup for each in verdicts if each.speedup]:
        lines.append(f"Geometric mean speedup: {statistics.geometric_mean(speedups):.3g}")
    return "\n".join([*lines, "A ! marks an error over its bound, or a bound over its budget."])
