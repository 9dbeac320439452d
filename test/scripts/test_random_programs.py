import unittest

from programs import Kernel
from run import judge
from taffo_tools.process import Failure


class Judge(unittest.TestCase):
    kernel = Kernel(1)

    def rows(self, share, fragile=0):
        return [[fragile, *(share * output.magnitude for output in self.kernel.outputs)]]

    def test_allows_the_promised_error_and_little_more(self):
        exact = self.rows(1)
        self.assertEqual(judge(self.kernel, exact, exact, self.rows(1 + 2 ** -16)), 1)
        for share in 1 + 2 ** -13, float("nan"):
            self.assertRaises(Failure, judge, self.kernel, exact, exact, self.rows(share))

    def test_allows_for_ill_conditioning(self):
        noisy = self.rows(1 + 2 ** -18)
        self.assertEqual(judge(self.kernel, self.rows(1), noisy, self.rows(1 + 2 ** -10)), 1)

    def test_skips_a_row_whose_branch_could_flip(self):
        exact = self.rows(1, fragile=1)
        self.assertEqual(judge(self.kernel, exact, exact, self.rows(-1)), 0)

    def test_kernel_depends_on_its_seed_alone(self):
        self.assertNotEqual(Kernel(2).source, self.kernel.source)
        self.assertEqual(Kernel(1).source, self.kernel.source)
