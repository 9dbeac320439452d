"""The ways in which one program's numbers can differ from another's."""
import math
import statistics
from collections import defaultdict
from collections.abc import Callable

from .process import Failure

Rows = list[list[float]]
# Each value of the reference beside its counterpart, column by column.
Columns = list[list[tuple[float, float]]]


def parse_rows(text: str, origin: str = "the output") -> Rows:
    try:
        rows = [[float(word) for word in line.split()] for line in text.splitlines()]
    except ValueError as problem:
        raise Failure(f"{origin} is not rows of numbers: {str(problem)[:80]}") from None
    if not any(rows):
        raise Failure(f"{origin} is empty")
    return [row for row in rows if row]


def _pairs(columns: Columns) -> list[tuple[float, float]]:
    return [pair for column in columns for pair in column]


def _ratio(difference: float, size: float) -> float:
    if difference == 0:
        return 0
    return difference / size if size else math.inf


def _summed_relative(columns: Columns) -> float:
    pairs = _pairs(columns)
    return _ratio(sum(abs(a - b) for a, b in pairs), sum(abs(a) for a, _ in pairs))


def _mean_relative(columns: Columns) -> float:
    """As in AxBench, no one value counts for more than 100%."""
    return statistics.fmean(min(1, _ratio(abs(a - b), abs(a))) for a, b in _pairs(columns))


def _root_mean_square(columns: Columns) -> float:
    return math.sqrt(statistics.fmean((a - b) * (a - b) for a, b in _pairs(columns)))


def _miss_rate(columns: Columns) -> float:
    return statistics.fmean(a != b for a, b in _pairs(columns))


def _worst_column(columns: Columns) -> float:
    """A column of rounding noise is judged on the scale of the whole output."""
    least_scale = 1e-4 * max(abs(a) for a, _ in _pairs(columns))
    return max(max(abs(a - b) for a, b in column)
               / (max(least_scale, *(abs(a) for a, _ in column)) or 1) for column in columns)


METRICS: dict[str, Callable[[Columns], float]] = {
    "summed-relative": _summed_relative,
    "mean-relative": _mean_relative,
    "rms": _root_mean_square,
    "miss-rate": _miss_rate,
    "worst-column": _worst_column,
}


def check_shape(reference: Rows, actual: Rows) -> None:
    if [len(row) for row in reference] != [len(row) for row in actual]:
        raise Failure(f"the outputs differ in shape ({len(reference)} and {len(actual)} rows)")


def error(metric: str, reference: Rows, actual: Rows) -> float:
    """Infinities and NaNs must match exactly. Rows of one length share their columns."""
    check_shape(reference, actual)
    columns: dict[tuple[int, int], list[tuple[float, float]]] = defaultdict(list)
    for wanted, got in zip(reference, actual):
        for index, (a, b) in enumerate(zip(wanted, got)):
            if math.isfinite(a) and math.isfinite(b):
                columns[len(wanted), index].append((a, b))
            elif str(a) != str(b):
                return math.inf
    return METRICS[metric](list(columns.values())) if columns else 0
