import math
import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

from taffo_tools.suites import SAMPLES
from taffo_tools.toolchain import Toolchain


class Sobel(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.work = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        sources = sorted((SAMPLES / "sobel").glob("*.c"))
        tools = Toolchain(Path(os.environ["TAFFO_BIN"]), "hero")
        tools.build(["-O2", *sources, "-lm"], cls.work / "sobel")

    def edges(self, picture):
        (self.work / "in.pgm").write_bytes(picture)
        output = self.work / "out.pgm"
        output.unlink(missing_ok=True)
        finished = subprocess.run([self.work / "sobel", "out.pgm", "in.pgm"], cwd=self.work,
                                  capture_output=True, text=True, timeout=300)
        self.assertEqual(output.exists(), finished.returncode == 0, finished.stderr)
        return output.read_bytes() if output.exists() else finished.stderr

    def test_matches_the_definition_across_tiles(self):
        width, height, rng = 67, 65, random.Random(1)
        pixels = bytes(rng.randrange(100, 160) for _ in range(width * height))

        def at(x, y):
            return pixels[min(max(y, 0), height - 1) * width + min(max(x, 0), width - 1)]

        header = b"P5\n%d %d\n255\n" % (width, height)
        result = self.edges(header + pixels).removeprefix(header)
        self.assertEqual(len(result), len(pixels))
        for index, got in enumerate(result):
            y, x = divmod(index, width)
            across = sum((2 - d * d) * (at(x + 1, y + d) - at(x - 1, y + d)) for d in (-1, 0, 1))
            down = sum((2 - d * d) * (at(x + d, y + 1) - at(x + d, y - 1)) for d in (-1, 0, 1))
            self.assertAlmostEqual(got, min(255, math.hypot(across, down)), delta=0.52)

    def test_reads_every_form(self):
        for picture in (b"P2 # a note\r\n2 1\r\n15\r\n0 3", b"P5 2#x\n1 255\n\x00\x33",
                        b"P5 2 1 1000\n\x00\x00\x00\xc8"):
            self.assertEqual(self.edges(picture), b"P5\n2 1\n255\n\xcc\xcc")

    def test_refuses_bad_pictures(self):
        for picture, complaint in {
                b"": "not a PGM", b"P6 1 1 255 abc": "not a PGM", b"P5 -1 1 255 a": "header",
                b"P5 0 1 255 ": "empty", b"P5 99999999999 1 255 a": "too large",
                b"P5 1 1 0 a": "from 1 to 65535", b"P5 2 2 255 abc": "ends before",
                b"P2 1 1 9 10": "brighter", b"P2 2 1 9 1.5 2": "whole number"}.items():
            self.assertRegex(self.edges(picture), f"^sobel: in.pgm: .*{complaint}")
