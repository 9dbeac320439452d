"""Builds and runs one batch of kernels, and judges each of them."""
import json
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from programs import ROWS, Kernel, program
from taffo_tools import referee, toolchain
from taffo_tools.bounds import largest_error
from taffo_tools.metrics import Rows, check_shape, parse_rows
from taffo_tools.process import Command, Failure, run
from variations import Variation

# A batch ends within a second on the host, so one that takes this long hangs.
NATIVE_LIMIT_S = 10


@dataclass
class Tally:
    rows: int = 0
    judged_rows: int = 0
    variables: int = 0
    converted: int = 0
    targets: int = 0
    bounded: int = 0
    # What is wrong, by seed.
    faults: list[tuple[int, str]] = field(default_factory=list)

    def add(self, other: "Tally") -> None:
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)


@dataclass(frozen=True)
class Reference:
    """What plain Clang makes of one kernel."""
    source: Rows
    up: Rows
    down: Rows
    exact: Rows
    fragile: list[bool]

    def firm(self, rows: Rows) -> Rows:
        """A decision that flips is no error, and must not pass for a rounding error either."""
        return [own if fragile else row
                for row, own, fragile in zip(rows, self.source, self.fragile)]


def judge(kernel: Kernel, reference: Reference, tuned: Rows) -> referee.Verdict:
    source, firm = reference.source, reference.firm
    own = referee.own_errors(source, [firm(reference.up), firm(reference.down)],
                             firm(reference.exact))
    share = referee.DOUBLE_SHARE if kernel.types == "D" else referee.FLOAT_SHARE
    return referee.judge(source, referee.allowances(source, own, share), firm(tuned))


def broken_bounds(kernel: Kernel, exact: Rows, tuned: Rows, bounds: dict[str, float]) -> list[str]:
    """A proven bound also covers the rows in which a decision flips."""
    broken = []
    for index in range(len(kernel.outputs)):
        name = f"out{index}_{kernel.seed}"
        measured = largest_error(*([[row[index]] for row in rows] for rows in (exact, tuned)))
        if measured > bounds.get(name, measured):
            broken.append(f"bound: {name} is off by {measured:.3g}, over {bounds[name]:.3g}")
    return broken


def _read_bounds(report: Path) -> dict[str, float]:
    return {target["name"]: target["errorBound"]
            for target in json.loads(report.read_text())["targets"]
            if target["errorBound"] is not None}


def _tables(rows: Rows) -> list[Rows]:
    return [rows[start:start + ROWS] for start in range(0, len(rows), ROWS)]


def _references(source: Path) -> list[Reference]:
    def plain(variant: str, *options: str) -> list[Rows]:
        built = source.with_name(variant.lower())
        toolchain.build_with_clang(
            ["-w", f"-D{variant}", f"-I{Path(__file__).parent}", *options, source, "-lm"], built)
        return _tables(parse_rows(run(f"{built.name} run", [built], NATIVE_LIMIT_S).stdout))

    tables = plain("SOURCE", "-frounding-math")
    return [Reference(nearest, up, down, exact, [bool(row[0]) for row in flags])
            for nearest, up, down, flags, exact
            in zip(tables[0::4], tables[1::4], tables[2::4], tables[3::4], plain("EXACT"))]


def _tune(source: Path, variation: Variation, tools: toolchain.Toolchain,
          budget: float | None) -> tuple[Path, Path]:
    """Gives the program and its report."""
    built, report = source.with_name("tuned"), source.with_name("report.json")
    inputs: Command = ["-O2", "-w", source, "-lm"]
    if variation.profiled:
        inputs = tools.learn_ranges(inputs, source.parent, ["-DTRAINING"])
    tools = tools.with_settings(*variation.settings)
    tools.build([*inputs, "--report", report], built)
    if budget:
        limits = {name: budget * bound for name, bound in _read_bounds(report).items() if bound}
        tools.with_settings(f"maxError={json.dumps(limits)}").build(
            [*inputs, "--report", report], built)
    return built, report


def check(kernels: list[Kernel], variation: Variation, tools: toolchain.Toolchain,
          budget: float | None) -> Tally:
    """A build or a run that stops or hangs raises, since no one kernel can be blamed."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "random.c")
        source.write_text(variation.apply(program(kernels)))
        references = _references(source)
        built, report = _tune(source, variation, tools, budget)
        finished = run("tuned run", [tools.bin / "taffo-run", built], tools.time_limit_s) \
            if tools.simulated else run("tuned run", [built], NATIVE_LIMIT_S)
        bounds, variables = _read_bounds(report), toolchain.reported_variables(report)
    if variation.is_as_annotated and finished.stderr:
        raise Failure(f"a true annotation is blamed: {finished.stderr.splitlines()[0]}")
    rows = parse_rows(finished.stdout)
    check_shape([row for reference in references for row in reference.source], rows)

    tally = Tally(len(rows), 0, len(variables), sum(v["converted"] for v in variables))
    for kernel, reference, tuned in zip(kernels, references, _tables(rows)):
        faults = []
        if not budget and not (verdict := judge(kernel, reference, tuned)).holds:
            faults.append(f"wrong: {verdict}")
        tally.judged_rows += ROWS if budget else reference.fragile.count(False)
        if variation.is_as_annotated:
            faults += broken_bounds(kernel, reference.exact, tuned, bounds)
        if faults:
            tally.faults.append((kernel.seed, "; ".join(faults)))
    if variation.is_as_annotated:
        tally.targets, tally.bounded = sum(len(kernel.outputs) for kernel in kernels), len(bounds)
    return tally
