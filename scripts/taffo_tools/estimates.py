"""Holds the cycles that reports predict against those that the virtual board counts."""
import json
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .process import Command
from .suites import Benchmark
from .toolchain import Toolchain

# A side that loses by less than this is as good as the other.
TIE = 1.05
# With these costs the tuner converts whatever it can.
_DEAR_FLOAT = [f"main.hard.float.{operation}=500"
               for operation in ("add", "multiply", "divide", "sqrt", "compare", "math")]


@dataclass(frozen=True)
class Estimate:
    name: str
    float_cycles: float
    tuned_cycles: float
    # With everything converted, whether or not that pays.
    fixed_cycles: float
    predicted_float: float
    predicted_tuned: float

    @property
    def chose_well(self) -> bool:
        return self.tuned_cycles <= TIE * min(self.float_cycles, self.fixed_cycles)

    @property
    def errors(self) -> tuple[float, float, float]:
        """Of the float cycles, the tuned cycles and the speedup."""
        before = self.predicted_float / self.float_cycles
        after = self.predicted_tuned / self.tuned_cycles
        return before - 1, after - 1, before / after - 1


def estimate(benchmark: Benchmark, tools: Toolchain, flags: list[str],
             cache_folder: Path | None) -> Estimate:
    inputs: Command = ["-O3", "-DPRINT_LIMIT=1", *flags, benchmark.source, "-lm"]
    with tempfile.TemporaryDirectory() as folder:
        program, report = Path(folder, "program"), Path(folder, "report.json")

        def cycles() -> float:
            return float(tools.simulate(program, cache_folder=cache_folder).stats["cycles"])

        tools.build_float(inputs, program)
        before = cycles()
        tools.build([*inputs, "--report", report], program)
        after = fixed = cycles()
        if tools.profile["fpu"] == "hard":
            tools.with_settings(*_DEAR_FLOAT).build(inputs, program)
            fixed = cycles()
        kernel = next(each for each in json.loads(report.read_text())["functions"]
                      if each["name"] == "kernel")
    return Estimate(benchmark.name, before, after, fixed, kernel["floatCycles"],
                    kernel["tunedCycles"])


def estimate_table(estimates: list[Estimate]) -> str:
    lines = ["| Kernel | Float | Tuned | All fixed | Error: float | tuned | speedup |",
             "|---" * 7 + "|"]
    for each in estimates:
        cells = [each.name + " !" * (not each.chose_well),
                 *(f"{cycles:.3g}"
                   for cycles in (each.float_cycles, each.tuned_cycles, each.fixed_cycles)),
                 *(f"{error:+.0%}" for error in each.errors)]
        lines.append("| " + " | ".join(cells) + " |")
    medians = [statistics.median(abs(each.errors[column]) for each in estimates)
               for column in range(3)]
    return "\n".join([
        *lines, "", "Median errors: float {:.0%}, tuned {:.0%}, speedup {:.0%}".format(*medians),
        f"The faster side was chosen for {sum(each.chose_well for each in estimates)} of "
        f"{len(estimates)}; a ! marks the others."])
