"""Measures tuned programs against their float builds. docs/benchmarks.md has examples."""
import argparse
import itertools
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from fnmatch import fnmatch
from pathlib import Path

from .autotune import break_even_table, holds, measure_autotuning
from .bounds import Budgets, judge, verdict_table
from .compile_time import compile_time_table, measure_compile_time
from .estimates import estimate, estimate_table
from .measure import Method, Result, measure
from .present import Series, chart, sweep_tables, table, to_json
from .process import Failure
from .suites import SUITES, Benchmark
from .toolchain import ROOT, Toolchain, add_toolchain_options, positive, toolchain_from, write_whole


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("suite", choices=[*SUITES, "autotune", "compile-time"])
    add("kernels", nargs="*", metavar="KERNEL", help="names or patterns; all if none is given")
    add_toolchain_options(parser, board=None)
    add("--size", choices=["mini", "medium"], default="mini", type=str.lower)
    add("--double", action="store_true", help="compute in double instead of float")
    add("--profile", action="store_true", help="take ranges from a run, not from the annotations")
    add("--noise", type=int, choices=range(101), metavar="PERCENT",
        help="change each input by up to this much, except in the profiled run")
    add("--sweep", action="append", default=[], metavar="KEY=A,B",
        help="measure with each value; several sweeps give every combination")
    add("--paper", action="store_true", help="the sweeps of the sethet or luthet paper")
    add("--baseline", action="append", default=[], metavar="KEY=VALUE",
        help="a setting for the float build alone, such as dma=off")
    add("--peer", metavar="PATH", help="another Clang-like driver to measure too")
    add("--peer-option", action="append", default=[], metavar="OPTION")
    add("--kernel-only", action="store_true", help="skip the run that counts the whole program")
    add("--repeats", type=positive, default=7, help="native runs, of which the fastest counts")
    add("--no-cache", action="store_true", help="simulate float builds that were seen before, too")
    add("--functions", type=positive, action="append", metavar="N",
        help="a size for compile-time (default: 100 and 1000)")
    bounds = parser.add_mutually_exclusive_group().add_argument
    bounds("--bounds", action="store_true", help="hold the proven bounds against long double")
    bounds("--budget", type=float, metavar="SHARE",
           help="the same, with maxError at this share of the largest result")
    bounds("--published", type=float, metavar="SHARE",
           help="the same, with maxError at this share of Daisy's bound")
    bounds("--estimates", action="store_true", help="hold predicted cycles against counted ones")
    add("--json", type=Path, metavar="FILE")
    add("--chart", type=Path, metavar="FILE.svg")
    add("--check", action="store_true", help="fail if an error is over its suite's limit")
    args = parser.parse_intermixed_args()

    suite = SUITES.get(args.suite)
    args.board = args.board or (suite.board if suite else "host-soft")
    args.peer = [args.peer, *args.peer_option] if args.peer else []
    if args.paper:
        if not suite or not suite.paper_sweeps:
            parser.error("--paper applies to sethet and luthet")
        args.sweep += suite.paper_sweeps
    args.bounds |= bool(args.budget or args.published)
    if (args.bounds or args.estimates) and (not suite or args.sweep or args.chart or args.peer
                                            or args.profile):
        parser.error("bounds and estimates are measured on a suite of kernels, without --sweep, "
                     "--chart, --peer or --profile")
    if any("=" not in sweep for sweep in args.sweep):
        parser.error("--sweep takes a key and its values, such as maxBits=16,32")
    if not suite and (args.sweep or args.chart):
        parser.error(f"{args.suite} takes no --sweep or --chart")
    if args.suite == "compile-time" and args.kernels:
        parser.error("compile-time takes no kernels")
    return args


def _select(suite: str, patterns: list[str]) -> list[Benchmark]:
    benchmarks = SUITES[suite].benchmarks
    names = [benchmark.name for benchmark in benchmarks]
    for pattern in patterns:
        if not any(fnmatch(name, pattern) for name in names):
            raise Failure(f"{suite} has no kernel '{pattern}'; it has {', '.join(names)}")
    return [benchmark for benchmark in benchmarks
            if any(fnmatch(benchmark.name, pattern) for pattern in patterns or ["*"])]


def _combinations(sweeps: list[str]) -> list[tuple[str, ...]]:
    axes = (sweep.partition("=") for sweep in sweeps)
    return list(itertools.product(*([f"{key}={value}" for value in values.split(",")]
                                    for key, _, values in axes)))


def _measure_all(benchmarks: list[Benchmark], tools: Toolchain, method: Method,
                 jobs: int) -> list[Result]:
    results: list[Result] = []
    # Wall times of programs that run side by side would disturb each other.
    with ThreadPoolExecutor(jobs if tools.simulated else 1) as pool:
        for result in pool.map(lambda benchmark: measure(benchmark, tools, method), benchmarks):
            results.append(result)
            tuned = result.builds["tuned"]
            outcome = (result.builds["float"].failure or tuned.failure
                       or f"{tuned.speedup:.2f}x, error {tuned.error:.1e}")
            print(f"[{len(results)}/{len(benchmarks)}] {result.name}: {outcome}", file=sys.stderr)
    return results


def _run_bounds(args: argparse.Namespace, tools: Toolchain, benchmarks: list[Benchmark],
                method: Method) -> bool:
    budgets = Budgets(args.budget, args.published)
    with ThreadPoolExecutor(args.jobs) as pool:
        verdicts = list(pool.map(
            lambda each: judge(each, tools, method.flags, budgets, method.cache_folder),
            benchmarks))
    print(verdict_table(verdicts))
    if args.json:
        write_whole(args.json, json.dumps([asdict(each) for each in verdicts], indent=2) + "\n")
    return any(each.bound for each in verdicts) and not any(
        each.is_wrong or (args.check and (each.refused or each.bound is None))
        for each in verdicts)


def _run_estimates(args: argparse.Namespace, tools: Toolchain, benchmarks: list[Benchmark],
                   method: Method) -> bool:
    if not tools.simulated or tools.offloads:
        raise Failure("--estimates needs a simulated board without an accelerator")
    with ThreadPoolExecutor(args.jobs) as pool:
        estimates = list(pool.map(
            lambda each: estimate(each, tools, method.flags, method.cache_folder), benchmarks))
    print(estimate_table(estimates))
    if args.json:
        write_whole(args.json, json.dumps([asdict(each) for each in estimates], indent=2) + "\n")
    return not args.check or all(each.chose_well for each in estimates)


def _run_suite(args: argparse.Namespace, tools: Toolchain) -> bool:
    benchmarks = _select(args.suite, args.kernels)
    if tools.offloads != (SUITES[args.suite].board == "hero"):
        raise Failure("sethet and luthet need a board with an accelerator, and the other suites "
                      "one without")
    if tools.offloads and args.peer:
        raise Failure("--peer needs a board without an accelerator")
    flags = ["-DMEDIUM"] * (args.size == "medium") + ["-DUSE_DOUBLE"] * args.double
    flags += [f"-DNOISE={args.noise}"] * (args.noise is not None)
    method = Method(flags, args.baseline, args.peer, args.profile, args.kernel_only, args.repeats,
                    None if args.no_cache else ROOT / ".cache" / "bench")
    if args.estimates:
        return _run_estimates(args, tools, benchmarks, method)
    if args.bounds:
        return _run_bounds(args, tools, benchmarks, method)
    unit = "cycles" if tools.simulated else "ns"
    title = " ".join([f"{args.suite} on {args.board}", *flags, *args.set])

    sweep = []
    for choice in _combinations(args.sweep):
        chosen = tools.with_settings(*choice)
        series = Series(chosen.settings, " ".join(choice),
                        _measure_all(benchmarks, chosen, method, args.jobs))
        sweep.append(series)
        print(f"\n{title} {series.label}\n\n{table(series, unit)}\n", flush=True)
    if len(sweep) > 1:
        print(sweep_tables(sweep) + "\n")
    print("Pairs are float / tuned. A ! marks an error over the suite's limit."
          + (" Cycles come from taffo-run's timing model." if tools.simulated else ""))

    if args.json:
        heading = {"suite": args.suite, "board": args.board, "flags": flags, "unit": unit,
                   "baseline": args.baseline, "profile_guided": args.profile}
        write_whole(args.json, to_json(heading, sweep))
    if args.chart:
        write_whole(args.chart, chart(f"Speedup over float: {title}", sweep))
    return not any(result.failed or (args.check and result.too_inaccurate("tuned"))
                   for series in sweep for result in series.results)


def _run_compile_time(args: argparse.Namespace, tools: Toolchain) -> bool:
    results = []
    for functions in args.functions or [100, 1000]:
        print(f"compiling {functions} functions", file=sys.stderr)
        results.append(measure_compile_time(functions, tools, args.peer))
    print(compile_time_table(results))
    if args.json:
        write_whole(args.json, json.dumps([asdict(result) for result in results], indent=2) + "\n")
    return not args.check or all((result.error or 0) <= Benchmark.error_limit for result in results)


def _run_autotune(args: argparse.Namespace, tools: Toolchain) -> bool:
    limits = {each.name: each.error_limit for each in _select("axbench", args.kernels)}
    result = measure_autotuning(list(limits), tools, args.jobs)
    print(break_even_table(result))
    if args.json:
        write_whole(args.json, json.dumps(asdict(result), indent=2) + "\n")
    return not args.check or holds(result, tools, limits)


def main() -> int:
    args = _parse_arguments()
    run_benchmarks = {"autotune": _run_autotune,
                      "compile-time": _run_compile_time}.get(args.suite, _run_suite)
    try:
        return 0 if run_benchmarks(args, toolchain_from(args)) else 1
    except (Failure, OSError) as failure:
        print(f"bench: {failure}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
