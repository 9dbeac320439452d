"""A program of the corpus, and what its comments ask for."""
import re
from pathlib import Path

_NUMBER = r"\s*([-+]?[\d.]+(?:[eE][-+]?\d+)?)\s*"


class Program:
    def __init__(self, source: Path, home: Path | None = None) -> None:
        """`home` is where a copy finds the original's headers."""
        self.source = source
        self._home = home or source.parent
        self.text = source.read_text()
        # Comments are reflowed, so a phrase may lie on two lines.
        self._prose = " ".join(self.text.replace("//", " ").replace("*", " ").split()) + " "

    def says(self, words: str) -> bool:
        return words in self._prose

    def arguments(self, phrase: str) -> list[list[str]]:
        """One list for each time that the phrase appears, or else a single empty one."""
        found = re.findall(rf"\b{phrase}: (.+?)\. ", self._prose)
        return [words.split() for words in found] or [[]]

    @property
    def has_float(self) -> bool:
        code = re.sub(r"//[^\n]*|/\*.*?\*/", " ", self.text, flags=re.DOTALL)
        return "float" in re.findall(r"\w+", code)

    @property
    def inputs(self) -> list[str | Path]:
        return ["-O2", f"-iquote{self._home}", self.source, "-lm",
                *["-fopenmp"] * self.says("#pragma omp")]

    def widened(self, factor: float, folder: Path) -> "Program":
        """A copy in which both ends of each range have moved outward, so that it is still true.

        A range with a forced type stays, since the type could not hold more.
        """
        def outward(ends: re.Match[str]) -> str:
            lo, hi = map(float, ends.groups())
            return (f"range({lo * factor if lo < 0 else lo / factor!r}, "
                    f"{hi * factor if hi > 0 else hi / factor!r})")

        copy = folder / self.source.name
        copy.write_text(re.sub(rf"range\({_NUMBER},{_NUMBER}\)(?! type)", outward, self.text))
        return Program(copy, self._home)
