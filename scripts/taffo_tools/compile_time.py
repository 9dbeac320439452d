"""How the time and the memory of a build grow with the number of annotated functions."""
import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .metrics import error, parse_rows
from .present import markdown
from .process import Command, run
from .toolchain import Toolchain, build_with_clang, reported_variables

_GROUP = 20
_BODIES = (
    """  float acc ANN("scalar()") = 0;
  for (int i = 0; i < {n}; i++)
    acc += samples[i] * {a}f + x * {b}f;
  return acc * {a}f;""",
    """  float t ANN("scalar()") = x * {a}f + samples[{n}];
  return (({b}f * t + {a}f) * t - {b}f) * t + x;""",
    """  float state ANN("scalar(range(-16, 16) final)") = x;
  for (int i = 0; i < {n}; i++)
    state = {a}f * state + {b}f * samples[i];
  return state;""",
    """  float gap ANN("scalar()") = x - samples[{n}];
  if (gap < 0)
    return gap * gap * {a}f;
  return gap / (2 + samples[0] * {b}f);""",
)


def program_with(functions: int) -> str:
    """Functions with their own constants, called in groups as a module's would be."""
    rng = random.Random(functions)
    parts = ["#include <stdio.h>\n#define ANN(text) __attribute__((annotate(text)))\n"
             "static volatile float input = 0.37f;\n"
             'static float samples[64] ANN("scalar(range(-1, 1))");']
    for index in range(functions):
        a, b = (round(rng.uniform(0.1, 0.9), 4) for _ in range(2))
        body = rng.choice(_BODIES).format(n=rng.randrange(8, 64), a=a, b=b)
        parts.append(f"__attribute__((noinline)) float f{index}(float x) {{\n{body}\n}}")
    starts = range(0, functions, _GROUP)
    for start in starts:
        calls = "".join(f"  sum += f{i}(x);\n" for i in range(start, functions)[:_GROUP])
        parts.append(f"__attribute__((noinline)) void group{start}(float x) {{\n"
                     f'  float sum = 0;\n{calls}  printf("%.9g\\n", sum);\n}}')
    parts.append("int main(void) {\n  for (int i = 0; i < 64; i++)\n"
                 "    samples[i] = input * (i * 37 % 64 - 32) / 16;\n"
                 '  float x ANN("scalar(range(-1, 1))") = input;\n'
                 + "".join(f"  group{start}(x);\n" for start in starts) + "}\n")
    return "\n".join(parts)


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class CompileTime:
    functions: int
    converted_share: float
    # Nothing where the program can't run on this machine.
    error: float | None
    costs: dict[str, Cost]


def measure_compile_time(functions: int, tools: Toolchain, peer: list[str]) -> CompileTime:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        source, report = work / "functions.c", work / "report.json"
        source.write_text(program_with(functions))
        inputs: Command = ["-O2", source]
        builds = {"clang": build_with_clang(inputs, work / "clang"),
                  "taffo": tools.build(inputs, work / "taffo")}
        # A report proves error bounds too, which a plain build does not.
        tools.build([*inputs, "--report", report], work / "reported")
        if peer:
            builds["peer"] = run("peer build", [*peer, *inputs, "-o", work / "peer"])
        converted = [variable["converted"] for variable in reported_variables(report)]
        difference = None if tools.simulated else error("summed-relative", *(
            parse_rows(tools.run_native(work / name).stdout) for name in ("clang", "taffo")))
    return CompileTime(functions, sum(converted) / max(1, len(converted)), difference, {
        name: Cost(build.cpu_seconds, build.peak_bytes) for name, build in builds.items()})


def compile_time_table(results: list[CompileTime]) -> str:
    rows = [["Functions", *(f"{name} {unit}" for name in results[0].costs for unit in ("s", "MiB")),
             "taffo / clang", "Converted", "Error"]]
    for result in results:
        costs = result.costs
        rows.append([f"{result.functions:,}",
                     *(cell for cost in costs.values()
                       for cell in (f"{cost.seconds:.2f}", f"{cost.peak_bytes >> 20}")),
                     f"{costs['taffo'].seconds / costs['clang'].seconds:.2f}",
                     f"{result.converted_share:.0%}",
                     "-" if result.error is None else f"{result.error:.1e}"])
    return markdown(rows)
