"""Compares taffo-run with the cycles in results.csv, which come from RTL.

The RTL of CV32E40P and RI5CY ran under Verilator 5.006 with zero-wait memory.
The counts hold for the code that GCC 12.2 and picolibc 1.8 give.
"""
import csv
import json
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
TOLERANCE = 0.03


def run(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def error(row: dict[str, str], timing: str, work: Path) -> float:
    isa, _, fused = row["isa"].partition(" ")
    hard = isa == "rv32imafc"
    run("riscv64-unknown-elf-gcc", f"-march={isa}", "-O2", "--specs=picolibc.specs",
        "-mabi=ilp32f" if hard else "-mabi=ilp32",
        "-ffp-contract=fast" if fused else "-ffp-contract=off",
        "-c", HERE / f"{row['program']}.c", "-o", work / "kernel.o")
    run("taffo", "--board", "cv32e40p", "--set", f"main.timing={timing}",
        "--set", "fpu=hard" if hard else "fpu=soft", work / "kernel.o", "-o", work / "kernel")
    printed = run("taffo-run", "--measure", "kernel", "--stats", work / "stats.json",
                  work / "kernel")
    assert printed.split() == ["exit", row["checksum"]], printed
    stats = json.loads((work / "stats.json").read_text())
    # The test bench also counted the call and its two marks.
    assert abs(stats["instructions"] - int(row["retired"])) <= 5, stats
    return int(stats["cycles"]) / int(row[f"{timing}_cycles"]) - 1


def main() -> int:
    work = Path(sys.argv[1])
    work.mkdir(exist_ok=True)
    errors = []
    for row in csv.DictReader((HERE / "results.csv").read_text().splitlines()):
        for timing in ("cv32e40p", "ri5cy"):
            if row[f"{timing}_cycles"]:
                errors.append(error(row, timing, work))
                print(f"{row['program']:14}{row['isa']:15}{timing:10}{errors[-1]:+.2%}")
    return int(max(map(abs, errors)) > TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
