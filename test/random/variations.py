"""The conditions under which a kernel is built and run. None of them may change a result."""
import random
import re
from dataclasses import dataclass

# Consecutive seeds share a variation, so that they can share a build.
GROUP = 16
KINDS = ("plain", "scaled", "forced", "widened", "scrambled", "profiled", "changing", "combined")


@dataclass(frozen=True)
class Variation:
    kind: str
    widen: float = 1
    # These are exponents of two: the inputs' scale, and their scale in the middle of the run.
    level: int = 0
    middle_level: int = 0
    profiled: bool = False
    settings: tuple[str, ...] = ()

    @property
    def is_as_annotated(self) -> bool:
        """The annotations are there and true, and nothing provokes a fallback."""
        return not (self.level or self.middle_level or self.profiled or self.settings)

    def apply(self, source: str) -> str:
        def outward(ends: re.Match[str]) -> str:
            # Ranges differ in how generous they are, but not with the batch that they are in.
            factor = self.widen ** random.Random(ends[0]).choice([0, 0.5, 1, 1])
            lo, hi = map(float, ends.groups())
            return (f"range({lo * factor if lo < 0 else lo / factor!r}, "
                    f"{hi * factor if hi > 0 else hi / factor!r})")

        if self.widen != 1:
            source = re.sub(r"range\(([^,]+), ([^)]+)\)", outward, source)
        return f"#define LEVEL {self.level}\n#define MIDDLE_LEVEL {self.middle_level}\n{source}"


def groups(seeds: range) -> list[range]:
    starts = range(seeds.start - seeds.start % GROUP, seeds.stop, GROUP)
    return [range(max(start, seeds.start), min(start + GROUP, seeds.stop)) for start in starts]


def variation_of(seed: int, kind: str | None = None) -> Variation:
    """The kinds take turns, so that a short run meets all of them."""
    rng = random.Random(f"variation {seed // GROUP}")
    kind = kind or KINDS[seed // GROUP % len(KINDS)]
    widen = 10 ** rng.uniform(1, 6)
    level = rng.choice([-1, 1]) * rng.randint(1, 20)
    maybe_level = rng.choice([0, level])
    forced = f"forceFallback={rng.choice([1, 2, 3, 7, 31, 257])}"
    scrambled = f"scrambleEstimates={rng.randint(1, 10 ** 6)}"
    return {
        "plain": Variation(kind),
        "scaled": Variation(kind, level=level, middle_level=level),
        "forced": Variation(kind, settings=(forced,)),
        "widened": Variation(kind, widen),
        "scrambled": Variation(kind, settings=(scrambled,)),
        "profiled": Variation(kind, level=maybe_level, middle_level=maybe_level, profiled=True),
        "changing": Variation(kind, middle_level=level),
        "combined": Variation(kind, widen, maybe_level, level, settings=(forced, scrambled)),
    }[kind]
