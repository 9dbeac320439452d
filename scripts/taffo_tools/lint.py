"""Finds every source file, and runs the checkers that apply to it.

clang-tidy takes a file's options from the build. For what the build doesn't list, they come from
the file's place, from a test's RUN lines, and from a comment `LINT: OPTION...` in the file.
"""
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

HEADERS = ["-Iruntime", "-Iruntime/include", "-Ihero-sysroot", "-Ihero-sysroot/include"]
BARE_METAL = ["--target=riscv32-unknown-elf", "-march=rv32imac", "-ffreestanding", "-nostdlibinc",
              "-isystem", "/usr/lib/picolibc/riscv64-unknown-elf/include",
              "-D_DEFAULT_SOURCE", "-D_POSIX_TIMERS", "-D_POSIX_MONOTONIC_CLOCK"]
BARE_METAL_FOLDERS = ("runtime/bare-metal", "runtime/freestanding", "hero-sysroot")


def list_files() -> list[Path]:
    """Every file, relative to the root, but for build folders and hidden ones."""
    folders = [entry for entry in Path().iterdir() if not entry.name.startswith((".", "build"))]
    return sorted(file for folder in folders for file in folder.rglob("*") if file.is_file())


def read(file: Path) -> str:
    return file.read_text(errors="replace")


def is_python(file: Path) -> bool:
    return file.suffix == ".py" or bool(not file.suffix and re.match(r"#!.*python", read(file)))


def test_parameters(text: str) -> list[str]:
    """The first value that RUN lines give each macro, but for those that switch code."""
    switches = set(re.findall(r"\w+", " ".join(re.findall(r"#\s*(?:if|elif).*", text))))
    values: dict[str, str] = {}
    for line in re.findall(r"RUN:.*", text):
        for name, value in re.findall(r"""\s-D(\w+)=((?:'[^']*'|"[^"]*"|[^\s'"])+)""", line):
            values.setdefault(name, "".join(shlex.split(value.rstrip("\\"))))
    return [f"-D{name}={value}" for name, value in values.items() if name not in switches]


def options_outside_build(file: Path) -> list[str]:
    text = read(file)
    options = [*HEADERS, f"-I{file.parent}"]
    if file.suffix == ".cpp" or (file.suffix == ".h" and "namespace " in text):
        options += ["-xc++", "-std=c++20"]
    elif file.suffix == ".h":
        options += ["-xc"]
    if any(file.is_relative_to(folder) for folder in BARE_METAL_FOLDERS):
        options += BARE_METAL
    elif not file.is_relative_to("runtime"):
        options += ["-Isamples/common", "-fopenmp"]
    if file.is_relative_to("test"):
        options += ["-Wno-everything", f"-I{file.parent}/Inputs", *test_parameters(text)]
    return options + shlex.split(" ".join(re.findall(r"\bLINT:(.*)", text)))


def tidy_commands(files: list[Path], build: Path) -> Iterator[list[str]]:
    built = {Path(entry["file"]).resolve()
             for entry in json.loads(read(build / "compile_commands.json"))}
    # A header is checked with the sources that include it, if any does.
    included = {Path(name).name for file in list_files() if file.suffix in (".c", ".cpp", ".h")
                for name in re.findall(r'#\s*include\s*["<](.*)[">]', read(file))}
    for file in files:
        command = ["clang-tidy-22", "--quiet", str(file)]
        if file.resolve() in built:
            yield [*command, "-p", str(build), "--extra-arg=-Wno-unknown-warning-option"]
        elif file.suffix != ".h" or file.name not in included:
            light = ["--config-file=test/inputs.clang-tidy"] if file.is_relative_to("test") else []
            yield [*command, *light, "--", *options_outside_build(file)]


def mypy_commands(files: list[Path], build: Path) -> Iterator[list[str]]:
    """One for each folder. Under test/, only a runner and what it imports are typed."""
    typed = [file for file in files if not file.is_relative_to("test") or file.name == "run.py"]
    for folder, members in groupby(sorted(typed, key=lambda file: file.parent),
                                   key=lambda file: file.parent):
        yield ["mypy", "--strict", "--scripts-are-modules", "--no-error-summary",
               "--cache-dir", str(build / "mypy" / folder), *map(str, members)]


def passes(command: list[str]) -> bool:
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                            errors="replace", env={**os.environ, "MYPYPATH": "scripts"})
    if result.returncode:
        print(f"$ {shlex.join(command)[:400]}\n{result.stdout}", flush=True)
    return not result.returncode


def main() -> int:
    build, *paths = (Path(word).resolve() for word in sys.argv[1:])
    os.chdir(ROOT)
    files = [file for file in list_files()
             if any(file.resolve().is_relative_to(path) for path in paths or [ROOT])]
    c_family = [file for file in files if file.suffix in (".c", ".cpp", ".h")]
    python = [file for file in files if is_python(file)]
    commands = [*mypy_commands(python, build), *tidy_commands(c_family, build)]
    if python:
        commands.insert(0, ["flake8", "--max-line-length", "100", *map(str, python)])
    if c_family:
        commands.insert(0, ["clang-format-22", "--dry-run", "--Werror", *map(str, c_family)])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failed = list(pool.map(passes, commands)).count(False)
    print(f"{len(c_family)} C and C++ files, {len(python)} Python files: {failed} checks failed")
    return 1 if failed or not commands else 0


if __name__ == "__main__":
    sys.exit(main())
