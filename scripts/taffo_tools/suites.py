"""Which programs under samples/ form each suite, and how their errors are judged."""
from dataclasses import dataclass
from pathlib import Path

from .toolchain import ROOT

SAMPLES = ROOT / "samples"


@dataclass(frozen=True)
class Benchmark:
    source: Path
    metric: str = "summed-relative"
    error_limit: float = 1e-4
    # The absolute error that Daisy proves for it in 32-bit fixed point.
    published_bound: float | None = None

    @property
    def name(self) -> str:
        return self.source.stem


@dataclass(frozen=True)
class Suite:
    benchmarks: list[Benchmark]
    board: str = "cv32e40p"
    # What --paper sweeps over, as --sweep takes it.
    paper_sweeps: tuple[str, ...] = ()


_AXBENCH_ERRORS = {
    "blackscholes": ("mean-relative", 1e-3),
    "fft": ("mean-relative", 1e-3),
    "inversek2j": ("mean-relative", 1e-3),
    "jmeint": ("miss-rate", 1e-3),
    "kmeans": ("rms", 1e-2),
    "sobel": ("rms", 1e-3),
}
_DAISY_ONLY = ("rigidBody1", "rigidBody2", "kepler0", "kepler1", "kepler2")
_DAISY = {
    "doppler": 3.52e-6, "rigidBody1": 2.89e-6, "rigidBody2": 3.10e-4, "turbine1": 1.03e-6,
    "turbine2": 1.26e-6, "turbine3": 7.38e-7, "kepler0": 8.76e-7, "kepler1": 4.04e-6,
    "kepler2": 2.08e-5, "jetEngine": None,
}


def _plain(folder: str) -> list[Benchmark]:
    return [Benchmark(source) for source in sorted((SAMPLES / folder).glob("*.c"))]


def _axbench(folder: str) -> list[Benchmark]:
    return [Benchmark(each.source, *_AXBENCH_ERRORS[each.name]) for each in _plain(folder)]


SUITES = {
    "polybench": Suite(_plain("polybench")),
    "fpbench": Suite([each for each in _plain("fpbench") if each.name not in _DAISY_ONLY]),
    "daisy": Suite([Benchmark(each.source, published_bound=_DAISY[each.name])
                    for each in _plain("fpbench") if each.name in _DAISY]),
    "axbench": Suite(_axbench("axbench")),
    "sethet": Suite(_plain("sethet"), "hero",
                    ("fpu=soft,hard", "dma=async,off", "maxBits=16,32,64")),
    "luthet": Suite(_axbench("luthet"), "hero", ("lutEntries=512,1024,2048,4096",)),
}
