#!/usr/bin/env python3
"""Tunes random annotated programs, with every proven range verified, and checks their results."""
import argparse
import json
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from programs import Kernel, program  # noqa: E402
from taffo_tools import toolchain  # noqa: E402
from taffo_tools.bounds import largest_error  # noqa: E402
from taffo_tools.metrics import Rows, check_shape, parse_rows  # noqa: E402
from taffo_tools.process import Failure  # noqa: E402

TIME_LIMIT_S = 300
# The promised 2^-16 is of a typical magnitude, and an estimate, so it gets two bits of room.
TOLERANCE = 2.0 ** -14
# Whatever magnifies the roundings of float, at 2^-24, magnifies those of 2^-16 alike.
NOISE_GAIN = 2.0 ** 9
# An output that cancels to nothing is judged on this share of its interval.
LEAST_SCALE = 2.0 ** -10


@dataclass
class Tally:
    rows: int = 0
    judged_rows: int = 0
    variables: int = 0
    converted: int = 0
    targets: int = 0
    bounded: int = 0
    failures: list[str] = field(default_factory=list)

    def add(self, other: "Tally") -> None:
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)


def judge(kernel: Kernel, exact: Rows, single: Rows, tuned: Rows) -> int:
    """Gives the number of rows that were firm enough to judge."""
    firm = [row for row in range(len(exact)) if not exact[row][0]]
    for column, output in enumerate(kernel.outputs, start=1):
        noise = max((abs(single[row][column] - exact[row][column]) for row in firm), default=0)
        scale = max([LEAST_SCALE * output.magnitude, *(abs(exact[row][column]) for row in firm)])
        allowed = TOLERANCE * scale + NOISE_GAIN * noise
        for row in firm:
            wanted, got = exact[row][column], tuned[row][column]
            if not abs(got - wanted) <= allowed:
                raise Failure(f"out{column - 1} in row {row} is {got:.9g}, not {wanted:.9g} "
                              f"within {allowed:.2g}")
    return len(firm)


def read_bounds(report: Path) -> dict[str, float]:
    return {target["name"]: target["errorBound"]
            for target in json.loads(report.read_text())["targets"]
            if target["errorBound"] is not None}


def judge_bounds(kernel: Kernel, exact: Rows, tuned: Rows, bounds: dict[str, float]) -> None:
    """A proven bound also covers the rows in which a decision flips."""
    for index in range(len(kernel.outputs)):
        name = f"out{index}_{kernel.seed}"
        measured = largest_error(*([[row[index + 1]] for row in rows] for rows in (exact, tuned)))
        if measured > bounds.get(name, measured):
            raise Failure(f"{name} is off by {measured:.3g}, over its bound {bounds[name]:.3g}")


def check(kernels: list[Kernel], tools: toolchain.Toolchain, budget: float | None) -> Tally:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        source, report, built = work / "random.c", work / "report.json", work / "tuned"
        source.write_text(program(kernels))

        def plain(variant: str) -> Rows:
            toolchain.build_with_clang(["-w", f"-D{variant}", source, "-lm"], work / variant)
            return parse_rows(tools.run_native(work / variant).stdout)

        exact, single = plain("EXACT"), plain("SINGLE")
        tools.build(["-O2", "-w", source, "-lm", "--report", report], built)
        if budget:
            limits = {name: budget * bound for name, bound in read_bounds(report).items() if bound}
            tools.with_settings(f"maxError={json.dumps(limits)}").build(
                ["-O2", "-w", source, "-lm", "--report", report], built)
        bounds = read_bounds(report)
        outcome = tools.execute(built, whole=True)
        variables = toolchain.reported_variables(report)
    tuned = parse_rows(outcome.stdout)
    check_shape(exact, tuned)
    each = len(exact) // len(kernels)
    judged = 0
    for i, kernel in enumerate(kernels):
        own = [rows[i * each:(i + 1) * each] for rows in (exact, single, tuned)]
        judge_bounds(kernel, own[0], own[2], bounds)
        judged += each if budget else judge(kernel, *own)
    return Tally(len(exact), judged, len(variables), sum(v["converted"] for v in variables),
                 sum(len(kernel.outputs) for kernel in kernels), len(bounds))


def check_batch(seeds: range, tools: toolchain.Toolchain, keep: Path,
                budget: float | None) -> Tally:
    """A batch that fails is halved until the kernels at fault stand alone."""
    kernels = [Kernel(seed) for seed in seeds]
    try:
        return check(kernels, tools, budget)
    except Failure as failure:
        tally = Tally()
        if len(seeds) > 1:
            for half in seeds[:len(seeds) // 2], seeds[len(seeds) // 2:]:
                tally.add(check_batch(half, tools, keep, budget))
        if not tally.failures:
            kept = keep / f"seed{seeds[0]}x{len(seeds)}.c"
            toolchain.write_whole(kept, program(kernels))
            toolchain.write_whole(kept.with_suffix(".log"), f"{failure}\n{failure.details}")
            tally.failures.append(f"--seed {seeds[0]} --count {len(seeds)}: {failure} ({kept})")
        return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    toolchain.add_toolchain_options(parser, board="host-soft")
    parser.add_argument("--seed", type=toolchain.positive, default=1, help="the first kernel's")
    parser.add_argument("--count", type=toolchain.positive, default=120, help="kernels in all")
    parser.add_argument("--batch", type=toolchain.positive, default=8, help="kernels a program")
    parser.add_argument("--keep", type=Path, default=toolchain.ROOT / ".cache" / "random",
                        metavar="FOLDER", help="where the sources that fail go")
    parser.add_argument("--min-converted", type=float, default=0, metavar="SHARE",
                        help="fail if less of the variables is converted")
    parser.add_argument("--budget", type=float, metavar="FACTOR",
                        help="set maxError to this many times each usual bound")
    args = parser.parse_args()
    tools = toolchain.toolchain_from(args, TIME_LIMIT_S).with_settings("verifyRanges=true")
    if tools.offloads:
        raise Failure("random programs offload nothing; choose a board without an accelerator")

    seeds = range(args.seed, args.seed + args.count)
    batches = [seeds[start:start + args.batch] for start in range(0, args.count, args.batch)]
    total = Tally()
    with ThreadPoolExecutor(args.jobs) as pool:
        for batch, tally in zip(batches, pool.map(
                lambda each: check_batch(each, tools, args.keep, args.budget), batches)):
            total.add(tally)
            for failure in tally.failures:
                print(f"FAIL {failure}", flush=True)
            print(f"[{batch.stop - args.seed}/{args.count}]", file=sys.stderr)
    converted = total.converted / max(1, total.variables)
    print(f"{args.count} kernels, {len(total.failures)} failures; judged {total.judged_rows} of "
          f"{total.rows} rows; converted {converted:.0%} of {total.variables} variables; "
          f"bounded {total.bounded} of {total.targets} targets")
    return int(bool(total.failures) or not total.judged_rows or 2 * total.bounded < total.targets
               or converted < args.min_converted)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError) as problem:
        sys.exit(f"{sys.argv[0]}: {problem}")
