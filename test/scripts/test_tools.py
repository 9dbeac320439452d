import json
import math
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from taffo_tools.measure import Figures, Result
from taffo_tools.metrics import METRICS, error, parse_rows
from taffo_tools.present import Series, chart, table, to_json
from taffo_tools.process import Failure, run
from taffo_tools.suites import SUITES
from taffo_tools.toolchain import ROOT


class Metrics(unittest.TestCase):
    def test_values(self):
        reference, actual = [[1, 100], [-2, 0]], [[1.5, 100], [-2, 1]]
        expected = {"summed-relative": 1.5 / 103, "mean-relative": (0.5 + 1) / 4,
                    "rms": math.sqrt(1.25 / 4), "miss-rate": 0.5, "worst-column": 0.25}
        for name in METRICS:
            self.assertAlmostEqual(error(name, reference, actual), expected[name], msg=name)

    def test_nan_and_infinity_must_match(self):
        for name in METRICS:
            self.assertEqual(error(name, [[1]], [[math.nan]]), math.inf)
            self.assertEqual(error(name, [[math.inf]], [[-math.inf]]), math.inf)
            self.assertEqual(error(name, [[math.nan, 0]], [[math.nan, 0]]), 0)

    def test_missing_output_is_never_a_match(self):
        self.assertRaisesRegex(Failure, "shape", error, "rms", [[1], [2]], [[1]])
        self.assertRaisesRegex(Failure, "empty", parse_rows, "\n")
        self.assertRaisesRegex(Failure, "not rows of numbers", parse_rows, "1 oops")


class Process(unittest.TestCase):
    def test_failure_quotes_the_error(self):
        with self.assertRaisesRegex(Failure, "build exited 3: error: no"):
            run("build", ["sh", "-c", "echo warning: x >&2; echo error: no >&2; exit 3"])

    def test_time_limit(self):
        self.assertRaisesRegex(Failure, "took over", run, "nap", ["sleep", "100"], 0.05)


class Presentation(unittest.TestCase):
    def setUp(self):
        tuned = {"a<b": Figures(speedup=2, error=0), "wrong": Figures(speedup=8, error=math.inf),
                 "broken": Figures(failure="it crashed")}
        self.series = Series((), "", [Result(name, "rms", 1e-4, {"float": Figures(), "tuned": each})
                                      for name, each in tuned.items()])

    def test_table_hides_no_failure(self):
        text = table(self.series, "cycles")
        for part in "4.00 (2 of 3)", "! inf", "- broken: it crashed":
            self.assertIn(part, text)

    def test_json_is_strict(self):
        parsed = json.loads(to_json({}, [self.series]), parse_constant=self.fail)
        self.assertAlmostEqual(parsed["series"][0]["geomean"]["tuned"], 4)

    def test_chart_is_well_formed(self):
        words = list(ElementTree.fromstring(chart("x & y", [self.series])).itertext())
        self.assertLessEqual({"x & y", "a<b", "failed", "8x"}, set(words))


class Bench(unittest.TestCase):
    def bench(self, *words):
        return subprocess.run([sys.executable, ROOT / "scripts" / "bench", *words, "--no-cache",
                               "--bin", os.environ["TAFFO_BIN"]], capture_output=True, text=True)

    def test_suites_are_complete(self):
        self.assertEqual({name: len(suite.benchmarks) for name, suite in SUITES.items()},
                         {"polybench": 30, "fpbench": 17, "daisy": 10, "axbench": 6,
                          "sethet": 7, "luthet": 5})

    def test_tuning_beats_float_and_plain_clang_matches_it(self):
        with tempfile.TemporaryDirectory() as folder:
            saved = Path(folder, "results.json")
            finished = self.bench("polybench", "mvt", "--peer", "clang-22", "--json", saved)
            self.assertEqual(finished.returncode, 0, finished.stderr)
            builds = json.loads(saved.read_text())["series"][0]["results"][0]["builds"]
        self.assertAlmostEqual(builds["peer"]["speedup"], 1, delta=0.05)
        self.assertGreater(builds["tuned"]["program_time"], builds["tuned"]["kernel_time"])
        self.assertGreater(builds["tuned"]["speedup"], 2)

    def test_unknown_kernel_lists_the_known(self):
        finished = self.bench("polybench", "gem")
        self.assertEqual(finished.returncode, 1)
        self.assertRegex(finished.stderr, "no kernel 'gem'.* gemm")
