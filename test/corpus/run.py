#!/usr/bin/env python3
"""Tunes annotated programs, runs them and compares their numbers with plain Clang's.

A program is a C or C++ file that prints rows of numbers and keeps its work in a function
named `kernel`. Its comments may say "Host only." or "Must convert.";
see docs/differential-tests.md.
"""
import argparse
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from taffo_tools import toolchain  # noqa: E402
from taffo_tools.metrics import error, parse_rows  # noqa: E402
from taffo_tools.process import Command, Failure  # noqa: E402

TIME_LIMIT_S = 300
CACHE = toolchain.ROOT / ".cache" / "corpus"


def says(source: Path, words: str) -> bool:
    """Comments are reflowed, so the words may lie on two lines."""
    plain = source.read_text().replace("//", " ").replace("*", " ")
    return words in " ".join(plain.split())


def check_converted(source: Path, report: Path) -> None:
    """The kernel's own variables, or the program's if optimisation left the kernel none."""
    own = [variable for variable in toolchain.reported_variables(report)
           if Path(variable["file"]).name == source.name]
    in_kernel = [variable for variable in own if "kernel" in (variable["function"] or "")]
    judged = in_kernel or own
    left = [f"{variable['name']} ({variable['reason']})" for variable in judged
            if not variable["converted"]]
    if 2 * len(left) > len(judged) or not judged:
        raise Failure(f"not converted: {', '.join(left) or 'the report lists no variable'}")


def check(source: Path, tools: toolchain.Toolchain, args: argparse.Namespace,
          work: Path) -> tuple[float, float | None]:
    """Gives the program's error and, where speed is judged, its speedup."""
    inputs: Command = ["-O2", source, "-lm", *["-fopenmp"] * says(source, "#pragma omp")]
    reference, tuned, report = work / "reference", work / "tuned", work / "report.json"
    toolchain.build_with_clang(inputs, reference)
    ranged = tools.learn_ranges(inputs, work) if args.profile else inputs
    tools.build([*ranged, "--report", report], tuned)
    outcome = tools.execute(tuned)
    difference = error("worst-column", parse_rows(tools.run_native(reference).stdout),
                       parse_rows(outcome.stdout))
    if difference > args.tolerance:
        raise Failure(f"wrong: error {difference:.1e}")

    must_convert = says(source, "Must convert.") and tools.profile["fpu"] == "soft"
    if must_convert:
        check_converted(source, report)
    least = max(args.min_each, 2 if must_convert else 0)
    if not tools.simulated or not (least or args.min_geomean):
        return difference, None
    tools.build_float(inputs, work / "float")
    baseline = tools.simulate(work / "float", cache_folder=CACHE)
    speedup = baseline.stats["cycles"] / outcome.stats["cycles"]
    if speedup < least:
        raise Failure(f"slow: {speedup:.2f}x, under {least:g}x")
    return difference, speedup


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="programs, or folders of them")
    toolchain.add_toolchain_options(parser, board="host")
    parser.add_argument("--profile", action="store_true", help="take the ranges from a run")
    parser.add_argument("--tolerance", type=float, default=1e-3)
    parser.add_argument("--min-each", type=float, default=0, help="each program's least speedup")
    parser.add_argument("--min-geomean", type=float, default=0)
    return parser.parse_args()


def check_all(args: argparse.Namespace) -> bool:
    tools = toolchain.toolchain_from(args, TIME_LIMIT_S)
    sources = [source for path in args.paths
               for source in (sorted(path.glob("*.c*")) if path.is_dir() else [path])]
    if tools.simulated:
        sources = [s for s in sources if s.suffix == ".c" and not says(s, "Host only.")]
    elif args.min_each or args.min_geomean:
        raise Failure("speed is judged only on simulated boards, whose cycles are repeatable")
    if not sources:
        raise Failure("no program to run on this board")

    def attempt(source: Path) -> tuple[float, float | None] | Failure:
        with tempfile.TemporaryDirectory() as work:
            try:
                return check(source, tools, args, Path(work))
            except Failure as failure:
                return failure

    held, speedups = 0, []
    with ThreadPoolExecutor(args.jobs) as pool:
        for source, outcome in zip(sources, pool.map(attempt, sources)):
            if isinstance(outcome, Failure):
                print(f"{source.stem:24} FAIL {outcome}\n{outcome.details}".strip(), flush=True)
                continue
            difference, speedup = outcome
            held += 1
            speedups += [speedup] if speedup else []
            print(f"{source.stem:24} ok   error {difference:.1e}"
                  + (f"  {speedup:.2f}x" if speedup else ""), flush=True)
    geomean = statistics.geometric_mean(speedups) if speedups else 0
    print(f"{held} of {len(sources)} hold" + (f", geomean {geomean:.2f}x" if speedups else ""))
    if geomean < args.min_geomean:
        raise Failure(f"the geometric mean is under {args.min_geomean:g}x")
    return held == len(sources)


if __name__ == "__main__":
    try:
        sys.exit(0 if check_all(parse_arguments()) else 1)
    except (Failure, OSError) as problem:
        sys.exit(f"{sys.argv[0]}: {problem}")
