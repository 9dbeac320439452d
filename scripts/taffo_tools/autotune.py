"""The samples of run-time autotuning, and after how many batches each version pays."""
import json
import math
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .present import markdown
from .process import Failure, run
from .suites import SAMPLES
from .toolchain import Toolchain

_LEAST_TUNED_SHARE = 0.9


@dataclass(frozen=True)
class Measured:
    """One class of batches, as samples/autotune/harness.h prints it."""
    sample: str
    ranges: str
    tag: int
    # Why float serves it, if it does.
    reason: str
    compile_s: float
    float_s: float
    tuner_s: float
    # The version's time over float's in the speed test; zero without one.
    trial: float
    tuned_share: float
    error: float
    static_error: float

    @property
    def break_even(self) -> int | None:
        gain = self.float_s - self.tuner_s
        return math.ceil(self.compile_s / gain) if gain > 0 and not self.reason else None


@dataclass(frozen=True)
class Autotuning:
    classes: list[Measured]
    # Nothing unless a version served the empty batches that it is measured on.
    dispatch_s: float | None


def measure_autotuning(names: list[str], tools: Toolchain, jobs: int) -> Autotuning:
    if tools.simulated:
        raise Failure("autotune needs a board that is this machine, such as host or host-soft")
    board = Path(tools.board).resolve() if tools.board.lower().endswith(".json") else tools.board
    with tempfile.TemporaryDirectory() as folder:
        run("cmake", ["cmake", "-S", SAMPLES / "autotune", "-B", folder, "-G", "Ninja",
                      "-DCMAKE_BUILD_TYPE=Release", f"-DCMAKE_PREFIX_PATH={tools.bin.parent}",
                      f"-DBOARD={board}", f"-DSETTINGS={';'.join(tools.settings)}"])
        run("build", ["cmake", "--build", folder, f"-j{jobs}", "--target", *names, "dispatch"])
        classes = [Measured(name, **json.loads(line)) for name in names
                   for line in tools.run_native(Path(folder, name)).stdout.splitlines()]
        dispatch = json.loads(tools.run_native(Path(folder, "dispatch")).stdout)
    return Autotuning(classes, dispatch["dispatch_s"] if dispatch["tuned"] else None)


def holds(result: Autotuning, tools: Toolchain, error_limits: dict[str, float]) -> bool:
    """Judges no wall time. Without an FPU there is no speed test, so versions must serve."""
    least_share = _LEAST_TUNED_SHARE if tools.profile["fpu"] == "soft" else 0
    return all(each.error <= error_limits[each.sample] and each.tuned_share >= least_share
               for each in result.classes)


def break_even_table(result: Autotuning) -> str:
    rows = [["Sample", "Class", "Make ms", "Float us", "Tuner us", "Trial", "Break-even", "Tuned",
             "Error", "Static error"]]
    for each in result.classes:
        rows.append([each.sample,
                     each.ranges.replace("options.", "") + f" #{each.tag}" * bool(each.tag),
                     f"{each.compile_s * 1e3:.0f}", f"{each.float_s * 1e6:.1f}",
                     f"{each.tuner_s * 1e6:.1f}", f"{each.trial:.2f}" if each.trial else "-",
                     f"{each.break_even:,}" if each.break_even else "-",
                     f"{each.tuned_share:.0%}", f"{each.error:.1e}", f"{each.static_error:.1e}"])
    notes = sorted({f"Float serves {each.sample} where {each.reason}."
                    for each in result.classes if each.reason})
    if result.dispatch_s is not None:
        notes.append(f"Dispatch takes {result.dispatch_s * 1e9:.0f} ns a batch.")
    return "\n".join([markdown(rows), "", *notes])
