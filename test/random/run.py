#!/usr/bin/env python3
"""Tunes random annotated programs, with every proven range verified, and checks their results."""
import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from checks import Tally, check  # noqa: E402
from programs import Kernel, program  # noqa: E402
from taffo_tools import toolchain  # noqa: E402
from taffo_tools.process import Failure  # noqa: E402
from variations import KINDS, groups, variation_of  # noqa: E402

TIME_LIMIT_S = 300


def check_batch(seeds: range, tools: toolchain.Toolchain, args: argparse.Namespace) -> Tally:
    """Narrows a failure down to the kernels that fail alone, or else keeps the whole batch."""
    kernels = [Kernel(seed, args.outputs) for seed in seeds]
    variation = variation_of(seeds[0], args.variation)
    try:
        tally = check(kernels, variation, tools, args.budget)
    except Failure as failure:
        tally, faults, details = Tally(), [str(failure)], failure.details
        if len(seeds) > 1:
            for half in seeds[:len(seeds) // 2], seeds[len(seeds) // 2:]:
                tally.add(check_batch(half, tools, args))
    else:
        suspects, tally.faults, details = tally.faults, [], ""
        faults = [f"kernel {seed}: {fault}" for seed, fault in suspects]
        if len(seeds) > 1:
            for seed, _ in suspects:
                tally.faults += check_batch(range(seed, seed + 1), tools, args).faults
    if faults and not tally.faults:
        kept = args.keep / f"seed{seeds[0]}x{len(seeds)}.c"
        options = (f"--seed {seeds[0]} --count {len(seeds)} --outputs {args.outputs} "
                   f"--variation {variation.kind}")
        toolchain.write_whole(kept, variation.apply(program(kernels)))
        toolchain.write_whole(kept.with_suffix(".log"),
                              "\n".join([options, str(variation), *faults, details]))
        tally.faults.append((seeds[0], f"{options}: {faults[0]} ({kept})"))
    return tally


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    toolchain.add_toolchain_options(parser, board="host-soft")
    parser.add_argument("--seed", type=toolchain.positive, default=1, help="the first kernel's")
    parser.add_argument("--count", type=toolchain.positive, default=127, help="kernels in all")
    parser.add_argument("--outputs", type=toolchain.positive, default=1,
                        help="results of a kernel; its size and its time grow with them")
    parser.add_argument("--variation", choices=KINDS, help="use this one for every seed")
    parser.add_argument("--keep", type=Path, default=toolchain.ROOT / ".cache" / "random",
                        metavar="FOLDER", help="where the sources that fail go")
    parser.add_argument("--min-converted", type=float, default=0, metavar="SHARE",
                        help="fail if less of the variables is converted")
    parser.add_argument("--budget", type=float, metavar="FACTOR",
                        help="set maxError to this many times each usual bound")
    args = parser.parse_args()
    if args.budget:
        if args.variation not in (None, "plain", "widened"):
            parser.error("a budget is checked only in the variations plain and widened")
        args.variation = args.variation or "plain"
    return args


def main() -> int:
    args = parse_arguments()
    tools = toolchain.toolchain_from(args, TIME_LIMIT_S).with_settings("verifyRanges=true")
    if tools.offloads:
        raise Failure("random programs offload nothing; choose a board without an accelerator")

    batches = groups(range(args.seed, args.seed + args.count))
    total = Tally()
    with ThreadPoolExecutor(args.jobs) as pool:
        for batch, tally in zip(batches, pool.map(lambda b: check_batch(b, tools, args), batches)):
            total.add(tally)
            for _, fault in tally.faults:
                print(f"FAIL {fault}", flush=True)
            print(f"[{batch.stop - args.seed}/{args.count}]", file=sys.stderr)
    converted = total.converted / max(1, total.variables)
    print(f"{args.count} kernels, {len(total.faults)} failures; judged {total.judged_rows} of "
          f"{total.rows} rows; converted {converted:.0%} of {total.variables} variables; "
          f"bounded {total.bounded} of {total.targets} targets")
    return int(bool(total.faults) or not total.judged_rows or 2 * total.bounded < total.targets
               or converted < args.min_converted)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError) as problem:
        sys.exit(f"{sys.argv[0]}: {problem}")
