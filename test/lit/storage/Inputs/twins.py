"""Builds a program tuned and in float, runs both, and compares them.

twins.py STEM [--error E] [--ratio STATISTIC=MOST]... -- TAFFO-ARGUMENTS...

Prints the tuned build's report. A ratio is of tuned to float. In an argument,
.BUILD. stands for .tuned. or .float.
"""
import argparse
import json
import subprocess
import sys
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("stem")
parser.add_argument("--error", type=float, default=0, help="summed relative")
parser.add_argument("--ratio", action="append", default=[])
parser.add_argument("--measure")
parser.add_argument("build", nargs="+")
args = parser.parse_args()


def run(name, *options):
    program = f"{args.stem}.{name}"
    build = [word.replace(".BUILD.", f".{name}.") for word in args.build]
    subprocess.run(["taffo", *build, *options, "-o", program], check=True)
    command = [program]
    if not any(word.startswith("host") for word in args.build):
        measure = ["--measure", args.measure] if args.measure else []
        command = ["taffo-run", "--stats", f"{program}.json", *measure, program]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return [float(word) for word in output.split()]


expected = run("float", "--no-tune")
actual = run("tuned", "--report", f"{args.stem}.txt")
print(Path(f"{args.stem}.txt").read_text())
error = sum(abs(a - b) for a, b in zip(actual, expected)) / sum(map(abs, expected))
if len(actual) != len(expected) or not error <= args.error:
    sys.exit(f"error {error}:\nexpected {expected[:40]}\nactual   {actual[:40]}")
for limit in args.ratio:
    key, most = limit.split("=")
    before, after = (json.loads(Path(f"{args.stem}.{name}.json").read_text())[key]
                     for name in ("float", "tuned"))
    if after > float(most) * before:
        sys.exit(f"{key} went from {before} to {after}")
