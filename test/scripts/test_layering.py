"""A folder includes only those before it, in the order that its CMakeLists.txt states."""
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def stated_order(top: Path) -> list[str]:
    text = (top / "CMakeLists.txt").read_text()
    stated = re.search(r"includes only those listed before it:([^.]*)\.", text)
    assert stated, f"{top}/CMakeLists.txt states no order"
    return stated[1].replace("#", " ").split()


def layer(file: Path, top: Path) -> str:
    return "*" if file.parent == top else file.relative_to(top).parts[0]


def violations(top: Path, order: list[str]) -> list[str]:
    rank = {"*": len(order)} | {name: place for place, name in enumerate(order)}
    found = []
    for file in sorted(top.rglob("*")):
        if file.suffix not in (".cpp", ".h"):
            continue
        own = layer(file, top)
        if own not in rank:
            found.append(f"{top.name}/CMakeLists.txt doesn't place {own}")
            continue
        for name in re.findall(r'#\s*include\s*"(.*)"', file.read_text()):
            header = next(((base / name).resolve() for base in (file.parent, top)
                           if (base / name).exists()), None)
            # The runtime's headers define formats that both sides use, and lie below all.
            if header is None or header.is_relative_to(ROOT / "runtime"):
                continue
            if not header.is_relative_to(top) or rank.get(layer(header, top), -1) > rank[own]:
                found.append(f"{file.relative_to(ROOT)} includes {name}")
    return found


class LayeringTest(unittest.TestCase):
    def test_no_include_runs_against_the_order(self) -> None:
        for top in (ROOT / "passes", ROOT / "tools/taffo-run"):
            with self.subTest(top.name):
                self.assertEqual(violations(top, stated_order(top)), [])

    def test_a_wrong_order_is_noticed(self) -> None:
        top = ROOT / "passes"
        self.assertIn("passes/report/Report.h includes numeric/Format.h",
                      violations(top, stated_order(top)[::-1]))
