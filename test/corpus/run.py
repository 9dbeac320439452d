#!/usr/bin/env python3
"""Tunes annotated programs, runs them and compares their numbers with plain Clang's.

A program is a C or C++ file that prints rows of numbers and keeps its work in a function
named `kernel`. Its comments may give its arguments and say how it is judged;
see docs/differential-tests.md.
"""
import argparse
import json
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

from program import Program  # noqa: E402
from reference import Reference, promised_share  # noqa: E402
from taffo_tools import toolchain  # noqa: E402
from taffo_tools.metrics import parse_rows  # noqa: E402
from taffo_tools.process import Command, Failure, run  # noqa: E402

TIME_LIMIT_S = 300
# Every program ends within a second on the host, so one that takes this long hangs.
NATIVE_LIMIT_S = 20


@dataclass
class Result:
    # The most that any number uses of its allowance.
    used: float = 0
    converted: bool = False
    speedup: float | None = None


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


def execute(built: Path, words: list[str], tools: toolchain.Toolchain) -> tuple[str, int]:
    """Gives the output and, on a simulated board, the kernel's cycles."""
    if not tools.simulated:
        return run(f"{built.name} run", [built, *words], NATIVE_LIMIT_S).stdout, 0
    stats = built.with_suffix(".stats.json")
    scope = [] if tools.offloads else ["--measure", "kernel"]
    finished = run(f"{built.name} run",
                   [tools.bin / "taffo-run", *scope, "--stats", stats, built, *words], TIME_LIMIT_S)
    cycles = json.loads(stats.read_text())["cycles"]
    if cycles <= 0:
        raise Failure(f"{built.name} run counted no cycles")
    return finished.stdout, cycles


def profiled(program: Program, tools: toolchain.Toolchain, work: Path) -> Command:
    """Inputs that build without the annotations, from a profile of the training runs."""
    stripped = [*program.inputs, "-Dannotate(text)="]
    learner = tools if tools.offloads else toolchain.Toolchain(tools.bin, "host")
    learner.build([*stripped, "--profile-generate"], work / "profiling")
    for words in program.arguments("Train"):
        run("profiling run", [work / "profiling", *words], TIME_LIMIT_S,
            {"TAFFO_PROFILE": str(work / "profile"), "OMP_TARGET_OFFLOAD": "disabled"})
    return [*stripped, "--profile-use", work / "profile"]


def check(program: Program, tools: toolchain.Toolchain, args: argparse.Namespace,
          work: Path) -> Result:
    """Of several runs, the least accurate and the slowest count."""
    reference, report = Reference(program, work), work / "report.json"
    if args.widen:
        program = program.widened(args.widen, work)
    inputs = profiled(program, tools, work) if args.profile else program.inputs
    tools.build([*inputs, "--report", report], work / "tuned")
    result = Result(converted=any(v["converted"] for v in toolchain.reported_variables(report)))

    is_unguarded = tools.profile["underflow"] == "unchecked"
    must_convert = tools.profile["fpu"] == "soft" and (
        program.says("Must convert.") or (is_unguarded and program.says("Must convert unguarded.")))
    least = max(args.min_each, 2 if must_convert else 0)
    timed = tools.simulated and (least or args.min_geomean)
    if timed:
        tools.build_float(program.inputs, work / "float")
    share, speedups = promised_share(program, tools.profile.get("precision")), []
    for words in program.arguments("Run"):
        output, cycles = execute(work / "tuned", words, tools)
        verdict = reference.judge(words, parse_rows(output), share)
        if not verdict.holds:
            raise Failure(f"{' '.join(['wrong', *words])}: {verdict}")
        result.used = max(result.used, verdict.used)
        if timed:
            speedups.append(execute(work / "float", words, tools)[1] / cycles)
    if must_convert:
        check_converted(program.source, report)
    result.speedup = min(speedups, default=None)
    if result.speedup and result.speedup < least:
        raise Failure(f"slow: {result.speedup:.2f}x, under {least:g}x")
    return result


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="programs, or folders of them")
    toolchain.add_toolchain_options(parser, board="host")
    parser.add_argument("--profile", action="store_true", help="take the ranges from a run")
    parser.add_argument("--widen", type=float, metavar="FACTOR",
                        help="move the ends of each annotated range outward")
    parser.add_argument("--min-converted", type=float, default=0, metavar="SHARE",
                        help="fail if less of the programs has a converted variable")
    parser.add_argument("--min-each", type=float, default=0, help="each program's least speedup")
    parser.add_argument("--min-geomean", type=float, default=0)
    return parser.parse_args()


def check_all(args: argparse.Namespace) -> bool:
    tools = toolchain.toolchain_from(args, TIME_LIMIT_S)
    programs = [Program(source) for path in args.paths
                for source in (sorted(path.glob("*.c*")) if path.is_dir() else [path])]
    if tools.simulated:
        programs = [p for p in programs if p.source.suffix == ".c" and not p.says("Host only.")]
    elif args.min_each or args.min_geomean:
        raise Failure("speed is judged only on simulated boards, whose cycles are repeatable")
    if not programs:
        raise Failure("no program to run on this board")

    def attempt(program: Program) -> Result | Failure:
        with tempfile.TemporaryDirectory() as work:
            try:
                return check(program, tools, args, Path(work))
            except Failure as failure:
                return failure

    held = []
    with ThreadPoolExecutor(args.jobs) as pool:
        for program, outcome in zip(programs, pool.map(attempt, programs)):
            name = program.source.stem
            if isinstance(outcome, Failure):
                print(f"{name:24} FAIL {outcome}\n{outcome.details}".strip(), flush=True)
                continue
            held.append(outcome)
            print(f"{name:24} ok   {outcome.used:4.0%} of the tolerance"
                  + (f"  {outcome.speedup:.2f}x" if outcome.speedup else "")
                  + ("" if outcome.converted else "  nothing converted"), flush=True)
    speedups = [result.speedup for result in held if result.speedup]
    geomean = statistics.geometric_mean(speedups) if speedups else 0
    converted = sum(result.converted for result in held)
    print(f"{len(held)} of {len(programs)} hold, {converted} of them converted"
          + (f", geomean {geomean:.2f}x" if speedups else ""))
    if geomean < args.min_geomean:
        raise Failure(f"the geometric mean is under {args.min_geomean:g}x")
    if converted < args.min_converted * len(held):
        raise Failure(f"under {args.min_converted:.0%} of the programs are converted")
    return len(held) == len(programs)


if __name__ == "__main__":
    try:
        sys.exit(0 if check_all(parse_arguments()) else 1)
    except (Failure, OSError) as problem:
        sys.exit(f"{sys.argv[0]}: {problem}")
