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


def violations(top: Path, order: list[str]) -> list[str]:
    # The files beside the folders come last.
    rank = {name: place for place, name in enumerate(order)}
    found = []
    for file in sorted(top.glob("*/**/*")):
        if file.suffix not in (".cpp", ".h"):
            continue
        own = file.relative_to(top).parts[0]
        if own not in rank:
            found.append(f"{top.name}/CMakeLists.txt doesn't place {own}")
            continue
        for name in re.findall(r'#\s*include\s*"(.*)"', file.read_text()):
            header = next((base / name for base in (file.parent, top) if (base / name).exists()),
                          None)
            if header is None:
                continue
            header = header.resolve()
            other = header.relative_to(top).parts[0] if header.is_relative_to(top) else ""
            if rank.get(other, len(order)) > rank[own]:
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
