"""Plain Clang's builds of a program, which say what is right and how far off a result may be."""
import contextlib
import re
from pathlib import Path

from program import Program
from taffo_tools import referee
from taffo_tools.metrics import Rows, parse_rows
from taffo_tools.process import Failure, run
from taffo_tools.toolchain import build_with_clang

# Other roundings can keep a loop from ending, and such a run is given up.
VARIANT_LIMIT_S = 5
# Nine printed digits can differ by one in the last place, however small the error is.
NINE_DIGITS = 1.01e-8


def promised_share(program: Program, precision: object) -> float:
    if str(precision).isdecimal():
        return 2.0 ** -int(str(precision))
    if "%.17g" in program.text:
        return referee.DOUBLE_SHARE
    return referee.FLOAT_SHARE if program.has_float else NINE_DIGITS


class Reference:
    def __init__(self, program: Program, work: Path) -> None:
        self._program, self._work = program, work
        self._has_variants = False
        build_with_clang(program.inputs, work / "reference")

    def judge(self, words: list[str], tuned: Rows, share: float) -> referee.Verdict:
        source = parse_rows(run("reference run", [self._work / "reference", *words]).stdout)

        def given(own: Rows) -> referee.Verdict:
            allowed = referee.allowances(source, own, share, self._program.says("One block."))
            return referee.judge(source, allowed, tuned)

        # The source's own error only adds to the allowance, so most programs needn't measure it.
        verdict = given(referee.own_errors(source, [], None))
        return verdict if verdict.holds else given(self._own_errors(source, words))

    def _own_errors(self, source: Rows, words: list[str]) -> Rows:
        if not self._has_variants:
            self._build_variants()
        directed = [self._attempt("directed", words, {"ROUND_UP": "1"}),
                    self._attempt("directed", words, {})]
        return referee.own_errors(source, directed, self._attempt("wider", words, {}))

    def _build_variants(self) -> None:
        self._has_variants = True
        inputs = self._program.inputs
        build_with_clang([*inputs, "-frounding-math", "-Wl,--wrap=printf", "-xc",
                          Path(__file__).with_name("directed-rounding.c")], self._work / "directed")
        if not self._program.has_float:
            return
        # The system's headers come first, since they must still declare the real float.
        texts = [self._program.text]
        texts += [header.read_text() for name in re.findall(r'#include "(.*)"', texts[0])
                  if (header := self._program.source.parent / name).exists()]
        headers = re.findall(r"^#include <(?!hero).*>", "\n".join(texts), re.MULTILINE)
        prefix = self._work / "wider.h"
        prefix.write_text("\n".join([*headers, "#define float double\n"]))
        # A program that depends on the size of a float may not compile.
        with contextlib.suppress(Failure):
            build_with_clang([*inputs, "-include", prefix], self._work / "wider")

    def _attempt(self, name: str, words: list[str], environment: dict[str, str]) -> Rows | None:
        try:
            return parse_rows(
                run(name, [self._work / name, *words], VARIANT_LIMIT_S, environment).stdout)
        except Failure:
            return None
