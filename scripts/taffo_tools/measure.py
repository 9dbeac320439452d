"""Measures one benchmark: its float build, its tuned build and their rivals."""
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .metrics import Rows, error, parse_rows
from .process import Command, Failure, Finished, run
from .suites import Benchmark
from .toolchain import Toolchain


@dataclass(frozen=True)
class Method:
    """How every benchmark of a run is measured."""
    flags: list[str]
    # The float build's own settings, where it should differ from the tuned one.
    baseline_settings: list[str]
    # A compiler and its options, or nothing.
    peer: list[str]
    profile_guided: bool
    kernel_only: bool
    repeats: int
    cache_folder: Path | None

    @property
    def is_noisy(self) -> bool:
        return any(flag.startswith("-DNOISE=") for flag in self.flags)


@dataclass
class Figures:
    """One build's. Times are cycles on a simulated board, and otherwise nanoseconds."""
    failure: str | None = None
    # The failure is a range check that noisy inputs had every right to fail.
    stopped: bool = False
    kernel_time: float | None = None
    program_time: float | None = None
    speedup: float | None = None
    error: float | None = None
    summed_relative_error: float | None = None
    code_bytes: int | None = None
    compile_seconds: float | None = None
    stats: dict[str, Any] = field(default_factory=dict)


@dataclass
class Result:
    name: str
    metric: str
    error_limit: float
    builds: dict[str, Figures]

    @property
    def failed(self) -> bool:
        return any(self.builds[build].failure and not self.builds[build].stopped
                   for build in ("float", "tuned"))

    def too_inaccurate(self, build: str) -> bool:
        return (self.builds[build].error or 0) > self.error_limit


def _build_with_peer(tools: Toolchain, peer: list[str], inputs: Command, program: Path) -> Finished:
    if not tools.simulated:
        return run("peer build", [*peer, *inputs, "-o", program])
    # The peer makes the code. Start-up and libraries are the board's, as in the other builds.
    core = tools.profile["main"]
    target = [f"--target={core['triple']}", *core[tools.profile["fpu"]]["flags"],
              "-isystem", f"/usr/lib/picolibc/{core['toolchain']}/include"]
    sources = [word for word in inputs if word != "-lm"]
    compiled = run("peer build", [*peer, *target, *sources, "-c", "-o", program.with_suffix(".o")])
    tools.build_float([program.with_suffix(".o"), "-lm"], program)
    return compiled


def _builders(tools: Toolchain, method: Method,
              inputs: Command) -> dict[str, Callable[[Path], Finished]]:
    def tuned(program: Path) -> Finished:
        if method.profile_guided:
            quiet = ["-UNOISE", "-DNOISE=0"] if method.is_noisy else []
            return tools.build(tools.learn_ranges(inputs, program.parent, quiet), program)
        return tools.build(inputs, program)

    baseline = tools.with_settings(*method.baseline_settings)
    builders: dict[str, Callable[[Path], Finished]] = {
        "float": lambda program: baseline.build_float(inputs, program),
        "tuned": tuned,
    }
    if not tools.simulated:
        builders["fast-math"] = lambda program: tools.build_float([*inputs, "-ffast-math"], program)
    if method.peer:
        builders["peer"] = lambda program: _build_with_peer(tools, method.peer, inputs, program)
    return builders


def _time_natively(tools: Toolchain, method: Method, program: Path, figures: Figures) -> str:
    """Other work on the machine only ever adds time, so the fastest run counts."""
    runs = [tools.run_native(program) for _ in range(method.repeats)]
    times = [int(time) for each in runs for time in re.findall(r"kernel-ns (\d+)", each.stderr)]
    if not times:
        raise Failure(f"{program.name} run didn't time its kernel")
    figures.kernel_time = max(1, min(times))
    figures.program_time = round(min(each.wall_seconds for each in runs) * 1e9)
    return runs[0].stdout


def _simulate(tools: Toolchain, method: Method, program: Path, figures: Figures) -> str:
    cache_folder = method.cache_folder if program.name == "float" else None
    kernel = tools.simulate(program, cache_folder=cache_folder)
    figures.stats = kernel.stats
    figures.kernel_time = kernel.stats["cycles"]
    # With an accelerator, the rest of the program runs on a host that isn't modelled.
    if not method.kernel_only and not tools.offloads:
        figures.program_time = tools.simulate(program, True, cache_folder).stats["cycles"]
    return kernel.stdout


def _code_bytes(program: Path) -> int:
    """Code and constants, tables included."""
    return int(run("llvm-size", ["llvm-size-22", program]).stdout.splitlines()[1].split()[0])


def measure(benchmark: Benchmark, tools: Toolchain, method: Method) -> Result:
    native = [] if tools.simulated else ["-march=native", "-DTIME_KERNEL"]
    inputs: Command = ["-O3", *native, *method.flags, benchmark.source, "-lm"]
    execute = _simulate if tools.simulated else _time_natively
    builds: dict[str, Figures] = {}
    outputs: dict[str, Rows] = {}
    with tempfile.TemporaryDirectory() as work:
        for name, build in _builders(tools, method, inputs).items():
            figures = builds[name] = Figures()
            program = Path(work, name)
            try:
                figures.compile_seconds = build(program).cpu_seconds
                figures.code_bytes = _code_bytes(program)
                outputs[name] = parse_rows(execute(tools, method, program, figures))
                if "float" in outputs:
                    pair = outputs["float"], outputs[name]
                    figures.error = error(benchmark.metric, *pair)
                    figures.summed_relative_error = error("summed-relative", *pair)
                    assert builds["float"].kernel_time and figures.kernel_time
                    figures.speedup = builds["float"].kernel_time / figures.kernel_time
            except Failure as failure:
                figures.failure = str(failure)
                figures.stopped = method.is_noisy and "is outside its range" in failure.details
    return Result(benchmark.name, benchmark.metric, benchmark.error_limit, builds)
