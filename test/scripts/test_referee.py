import math
import unittest

from taffo_tools import referee
from taffo_tools.metrics import Rows
from taffo_tools.process import Failure


def column(*values: float) -> Rows:
    return [[value] for value in values]


def holds(source: Rows, tuned: Rows, own: Rows | None = None, one_block: bool = False) -> bool:
    own = own or referee.own_errors(source, [], None)
    allowed = referee.allowances(source, own, referee.FLOAT_SHARE, one_block)
    return referee.judge(source, allowed, tuned).holds


class Referee(unittest.TestCase):
    def test_allows_the_share_and_no_more(self) -> None:
        self.assertTrue(holds(column(1), column(1 + 2 ** -16)))
        self.assertFalse(holds(column(1), column(1 + 2 ** -15)))

    def test_size_comes_from_eight_rows_or_the_block(self) -> None:
        source = column(1, *[1e-9] * 9)
        self.assertTrue(holds(source, [*source[:8], [1e-6], source[9]]))
        self.assertFalse(holds(source, [*source[:9], [1e-6]]))
        self.assertTrue(holds(source, [*source[:9], [1e-6]], one_block=True))

    def test_rows_of_another_length_lend_no_size(self) -> None:
        self.assertFalse(holds([[1e6, 1e6], [1]], [[1e6, 1e6], [1.01]]))

    def test_zeros_borrow_the_least_size(self) -> None:
        source = column(1e-3, *[0] * 20)
        self.assertTrue(holds(source, [*source[:20], [1e-8]]))
        self.assertFalse(holds(source, [*source[:20], [1e-7]]))

    def test_own_error_is_the_lesser_estimate(self) -> None:
        source, directed = column(8), [column(9), column(6)]
        self.assertEqual(referee.own_errors(source, directed, None), column(2))
        self.assertEqual(referee.own_errors(source, directed, column(8.5)), column(0.5))
        self.assertEqual(referee.own_errors(source, [None, column(1, 2)], column(9)), column(0))

    def test_allows_sixteen_own_errors(self) -> None:
        self.assertTrue(holds(column(1), column(17), own=column(1)))
        self.assertFalse(holds(column(1), column(18), own=column(1)))

    def test_infinities_and_nans_must_match(self) -> None:
        values = [math.inf, -math.inf, math.nan, 1.0]
        for wanted in values:
            for got in values:
                self.assertEqual(holds(column(wanted), column(got), column(1e300)), wanted is got)

    def test_a_missing_row_fails(self) -> None:
        self.assertRaises(Failure, holds, column(1, 2), column(1))
