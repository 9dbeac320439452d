"""Builds and runs programs with taffo and taffo-run, for one board."""
import argparse
import hashlib
import json
import tempfile
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from .process import TIME_LIMIT_S, Command, Failure, Finished, run

ROOT = Path(__file__).resolve().parents[2]

# Left out of float builds, so that a sweep over them shares one baseline.
_TUNING_KEYS = ("maxBits", "lutEntries", "maxError", "overflow", "verifyRanges", "headroom")


@dataclass(frozen=True)
class Outcome:
    stdout: str
    # What taffo-run counted; empty after a native run.
    stats: dict[str, Any]


@dataclass(frozen=True)
class Toolchain:
    bin: Path
    board: str
    settings: tuple[str, ...] = ()
    time_limit_s: float = TIME_LIMIT_S

    def with_settings(self, *settings: str) -> "Toolchain":
        """Each replaces any earlier setting of its key."""
        by_key = {setting.partition("=")[0]: setting for setting in self.settings + settings}
        return replace(self, settings=tuple(by_key.values()))

    @property
    def profile(self) -> dict[str, Any]:
        return _resolve_profile(tuple(self._taffo()))

    @property
    def offloads(self) -> bool:
        return bool(self.profile.get("accelerator"))

    @property
    def simulated(self) -> bool:
        return self.offloads or bool(self.profile["main"].get("toolchain"))

    def _taffo(self) -> list[str | Path]:
        return [self.bin / "taffo", "--board", self.board,
                *(word for setting in self.settings for word in ("--set", setting))]

    def build(self, inputs: Command, program: Path) -> Finished:
        return run("tuned build", [*self._taffo(), *inputs, "-o", program], self.time_limit_s)

    def build_float(self, inputs: Command, program: Path) -> Finished:
        hardware = tuple(s for s in self.settings if not s.startswith(_TUNING_KEYS))
        taffo = replace(self, settings=hardware)._taffo()
        return run("float build", [*taffo, "--no-tune", *inputs, "-o", program], self.time_limit_s)

    def learn_ranges(self, inputs: Command, work: Path, while_learning: Command = ()) -> Command:
        """Inputs that build with the ranges of one run, and without the annotations."""
        stripped = [*inputs, "-Dannotate(text)="]
        program, profile = work / "profiling", work / "ranges.profile"
        # The host records much faster, and has room for the tallies.
        learner = self if self.offloads else Toolchain(self.bin, "host", (), self.time_limit_s)
        learner.build([*stripped, *while_learning, "--profile-generate"], program)
        run("profiling run", [program], self.time_limit_s,
            {"TAFFO_PROFILE": str(profile), "OMP_TARGET_OFFLOAD": "disabled"})
        return [*stripped, "--profile-use", profile]

    def run_native(self, program: Path) -> Finished:
        return run(f"{program.name} run", [program], self.time_limit_s)

    def execute(self, program: Path, whole: bool = False) -> Outcome:
        if self.simulated:
            return self.simulate(program, whole)
        return Outcome(self.run_native(program).stdout, {})

    def simulate(self, program: Path, whole: bool = False,
                 cache_folder: Path | None = None) -> Outcome:
        """Counts the function `kernel` (or the offloads), unless `whole` is set."""
        simulator = self.bin / "taffo-run"
        scope = [] if whole or self.offloads else ["--measure", "kernel"]
        saved = cache_folder and cache_folder / _fingerprint([simulator, program], scope)
        if saved and saved.exists():
            return Outcome(**json.loads(saved.read_text()))

        stats = program.with_suffix(".stats.json")
        finished = run(f"{program.name} run", [simulator, *scope, "--stats", stats, program],
                       self.time_limit_s)
        outcome = Outcome(finished.stdout, json.loads(stats.read_text()))
        if outcome.stats["cycles"] <= 0:
            raise Failure(f"{program.name} run counted no cycles")
        if saved:
            write_whole(saved, json.dumps(asdict(outcome)))
        return outcome


@cache
def _resolve_profile(taffo: tuple[str | Path, ...]) -> dict[str, Any]:
    profile: dict[str, Any] = json.loads(run("taffo", [*taffo, "--print-board"]).stdout)
    return profile


def _fingerprint(files: list[Path], words: list[str]) -> str:
    digest = hashlib.sha256(repr(words).encode())
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest() + ".json"


def write_whole(path: Path, text: str) -> None:
    """No reader, and no interrupted run, leaves or finds half of the file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        partial = Path(folder, path.name)
        partial.write_text(text)
        partial.replace(path)


def build_with_clang(inputs: Command, program: Path) -> Finished:
    """For this machine, with no part of Taffo involved."""
    clang = "clang++-22" if any(str(word).endswith(".cpp") for word in inputs) else "clang-22"
    return run("Clang build", [clang, *inputs, "-o", program])


def reported_variables(report: Path) -> list[dict[str, Any]]:
    variables: list[dict[str, Any]] = json.loads(report.read_text())["variables"]
    return variables


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a positive whole number, found '{text}'")
    return int(text)


def add_toolchain_options(parser: argparse.ArgumentParser, board: str | None) -> None:
    parser.add_argument("--bin", type=Path, default=ROOT / "build" / "bin", metavar="FOLDER",
                        help="where taffo and taffo-run are (default: build/bin)")
    parser.add_argument("--board", default=board, help="a board's name or its profile")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE",
                        help="change a key of the board's profile")
    parser.add_argument("--jobs", "-j", type=positive, default=1, help="programs at a time")


def toolchain_from(args: argparse.Namespace, time_limit_s: float = TIME_LIMIT_S) -> Toolchain:
    return Toolchain(args.bin.resolve(), args.board, (), time_limit_s).with_settings(*args.set)
