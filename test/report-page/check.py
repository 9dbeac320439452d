"""Opens an HTML report in headless Chromium, and checks the page that the browser makes of it."""
import os
import subprocess
import sys
import tempfile
from html.parser import HTMLParser
from pathlib import Path

MARKUP = '</td></table><script>document.title = "run"</script><img src=x> &amp; <b>'
SOURCE = f"""#include <math.h>
#include <stdio.h>
#define ANN(text) __attribute__((annotate(text)))
// {MARKUP}
int main(int count, char **words) {{
  float x ANN("scalar(range(0, 4))") = count * 0.37f;
  float y ANN("target('<i>y') scalar()") = x < 1 ? sinf(x) : x * x;
  float loose ANN("scalar()") = tgammaf(x) * y;
  printf("%g %g\\n", y, loose);
}}
"""


class Page(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.values: dict[str, set[str]] = {"id": set(), "href": set(), "class": set()}
        self.text = ""
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.add(tag)
        for name, value in attrs:
            self.values.setdefault(name, set()).add(value or "")

    def handle_data(self, data: str) -> None:
        self.text += data


def main(taffo: str, chromium: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        source, report = Path(folder, "page.c"), Path(folder, "page.html")
        source.write_text(SOURCE)
        subprocess.run([taffo, "--board", "cortex-m3", "-O2", "-w", source, "-lm", "-o",
                        Path(folder, "page"), "--report", report], check=True)
        # Chromium refuses to start its sandbox as root.
        shown = subprocess.run(
            [chromium, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
             "--disable-background-networking", "--disable-component-update", "--disable-sync",
             f"--user-data-dir={folder}/profile", *["--no-sandbox"] * (os.geteuid() == 0),
             "--dump-dom", report.as_uri()], check=True, capture_output=True, text=True,
            timeout=120)
    page = Page(shown.stdout)
    for wanted in (MARKUP, "<i>y: absolute error at most", "What stayed float",
                   "Decisions that an error could change", "Predicted speedup"):
        assert wanted in page.text, wanted
    assert not page.tags & {"script", "img", "i", "link"}, page.tags
    assert page.values["class"] >= {"bar", "converted", "float"}
    assert page.values["href"] and page.values["href"] <= {"#" + each for each in page.values["id"]}


if __name__ == "__main__":
    main(*sys.argv[1:])
