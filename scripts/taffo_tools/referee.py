"""Decides whether a tuned program's numbers are as close to the source's as Taffo promises.

A number may be off by a share of its size, or by a multiple of the error that the source's own
roundings put into it, whichever is more. Both are taken from the surrounding rows as well, since
a signal crosses zero and an error can vanish by luck. Infinities and NaNs get no allowance.
"""
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from .metrics import Rows, check_shape

FLOAT_SHARE = 2.0 ** -16
DOUBLE_SHARE = 2.0 ** -40
OWN_ERROR_GAIN = 16
# This many rows on either side count as a number's neighbours.
REACH = 8


@dataclass(frozen=True)
class Verdict:
    """Describes the number that uses the most of its allowance."""
    row: int = 0
    column: int = 0
    wanted: float = 0
    got: float = 0
    allowed: float = 0
    used: float = 0

    @property
    def holds(self) -> bool:
        return self.used <= 1

    def __str__(self) -> str:
        return (f"row {self.row}, column {self.column} is {self.got:.15g}, not {self.wanted:.15g} "
                f"within {self.allowed:.2g} ({self.used:.3g} times that)")


def _spread(table: Rows, reach: int) -> Rows:
    """Gives each place the largest finite magnitude within `reach` rows in its column.

    Rows of different lengths hold different quantities, so they aren't each other's neighbours.
    """
    by_length: dict[int, list[int]] = defaultdict(list)
    for index, row in enumerate(table):
        by_length[len(row)].append(index)
    spread: Rows = [[] for _ in table]
    for indices in by_length.values():
        for column in zip(*(table[index] for index in indices)):
            sizes = [abs(value) if math.isfinite(value) else 0.0 for value in column]
            whole = max(sizes) if reach >= len(sizes) else None
            for place, index in enumerate(indices):
                spread[index].append(max(sizes[max(0, place - reach):place + reach + 1])
                                     if whole is None else whole)
    return spread


def _shifts(source: Rows, variant: Rows | None) -> Rows | None:
    if variant is None or list(map(len, variant)) != list(map(len, source)):
        return None
    return _spread([[a - b for a, b in zip(*rows)] for rows in zip(source, variant)], REACH)


def own_errors(source: Rows, directed: Sequence[Rows | None], wider: Rows | None) -> Rows:
    """Estimates the source's rounding error from runs that round up or down, and in a wider type.

    The lesser estimate counts: directed errors pile up where nearest ones cancel, and a wider
    type also changes the inputs. A run that is missing or of another shape says nothing.
    """
    rounded = [shifts for run in directed if (shifts := _shifts(source, run))]
    widened = _shifts(source, wider)
    return [[min(max((shifts[row][column] for shifts in rounded), default=0.0),
                 widened[row][column] if widened else math.inf)
             for column in range(len(values))] for row, values in enumerate(source)]


def allowances(source: Rows, own: Rows, share: float, one_block: bool = False) -> Rows:
    """With `one_block`, a number's size is that of its whole column."""
    sizes = _spread(source, len(source) if one_block else REACH)
    # A stretch of zeros has no size, so it borrows the least that its column has elsewhere.
    least: dict[tuple[int, int], float] = {}
    for row in sizes:
        for column, size in enumerate(row):
            if size:
                least[len(row), column] = min(size, least.get((len(row), column), size))
    return [[max(share * (size or least.get((len(row), column), 1.0)), OWN_ERROR_GAIN * error)
             for column, (size, error) in enumerate(zip(row, errors))]
            for row, errors in zip(sizes, own)]


def _used(wanted: float, got: float, allowed: float) -> float:
    if wanted == got or (math.isnan(wanted) and math.isnan(got)):
        return 0
    if math.isfinite(wanted) and math.isfinite(got) and allowed:
        return abs(got - wanted) / allowed
    return math.inf


def judge(source: Rows, allowed: Rows, tuned: Rows) -> Verdict:
    check_shape(source, tuned)
    worst = Verdict()
    for row, numbers in enumerate(zip(source, tuned, allowed)):
        for column, (wanted, got, allowance) in enumerate(zip(*numbers)):
            if (used := _used(wanted, got, allowance)) > worst.used:
                worst = Verdict(row, column, wanted, got, allowance, used)
    return worst
