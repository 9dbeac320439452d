"""The harness must notice a wrong result, or its silence would mean nothing."""
import math
import unittest

from checks import Reference, broken_bounds, judge
from programs import ROWS, Kernel
from taffo_tools.metrics import Rows
from variations import GROUP, KINDS, Variation, groups, variation_of


def rows(value: float) -> Rows:
    return [[value] for _ in range(ROWS)]


def kernel_of(types: str) -> Kernel:
    return next(kernel for kernel in map(Kernel, range(1, 200)) if kernel.types == types)


class Checks(unittest.TestCase):
    firm = Reference(rows(1), rows(1), rows(1), rows(1), [False] * ROWS)

    def test_holds_each_type_to_its_share(self) -> None:
        for types, bits in ("F", 16), ("D", 40):
            kernel = kernel_of(types)
            self.assertTrue(judge(kernel, self.firm, rows(1 + 2 ** -bits)).holds)
            for wrong in 1 + 2 ** (1 - bits), math.nan:
                self.assertFalse(judge(kernel, self.firm, rows(wrong)).holds)

    def test_a_fragile_row_excuses_only_itself(self) -> None:
        flipped = [[-1.0], *rows(1)[1:]]
        reference = Reference(rows(1), flipped, flipped, flipped, [True, *[False] * (ROWS - 1)])
        self.assertTrue(judge(Kernel(1), reference, flipped).holds)
        self.assertFalse(judge(Kernel(1), reference, [[1], [1.01], *rows(1)[2:]]).holds)

    def test_notices_a_broken_bound(self) -> None:
        self.assertTrue(broken_bounds(Kernel(1), rows(1), rows(1.5), {"out0_1": 0.25}))
        self.assertFalse(broken_bounds(Kernel(1), rows(1), rows(1.5), {"out0_1": 0.5}))

    def test_a_seed_repeats_its_kernel_and_its_variation(self) -> None:
        self.assertEqual(Kernel(1).source, Kernel(1).source)
        self.assertNotEqual(Kernel(1).source, Kernel(2).source)
        batches = groups(range(5, GROUP * len(KINDS)))
        self.assertEqual({variation_of(batch[0]).kind for batch in batches}, set(KINDS))
        for batch in batches:
            self.assertEqual(len(set(map(variation_of, batch))), 1)

    def test_widening_keeps_a_range_true(self) -> None:
        for lo, hi in (-2, 3), (2, 3), (-3, -2), (0, 1):
            text = Variation("widened", 100).apply(f"range({lo}, {hi})")
            wide_lo, wide_hi = map(float, text.partition("range(")[2][:-1].split(","))
            self.assertTrue(wide_lo <= lo and hi <= wide_hi)
