"""Rewrites every figure, table and chart of the README and docs/performance.md from bench/results/.

It reads gpu.json, cpu.json and cpu-avx2.json there. In a page it replaces what lies between the
markers below, where NAME is a section of sections.py:

    <!-- figures: NAME -->
    <!-- /figures -->
"""

import argparse
import re
import sys
from pathlib import Path

import results
from results import Result
from sections import Sections

PAGES = ("README.md", "docs/performance.md")
CHARTS = "docs/speed*.svg"
_SECTION = re.compile(r"(<!-- figures: (\w+) -->\n).*?(<!-- /figures -->)", re.DOTALL)


def _load(path: Path) -> list[Result]:
    loaded = results.load(path)
    if failed := [name for name, result in loaded.items() if result.own_failures]:
        raise ValueError(f"in {path.name}, lanesort failed on {', '.join(failed)}")
    return list(loaded.values())


def render(root: Path) -> dict[Path, str]:
    """What each page and chart should hold."""
    sections = Sections(
        *(_load(root / f"bench/results/{name}.json") for name in ("gpu", "cpu", "cpu-avx2"))
    )

    def fill(found: re.Match[str]) -> str:
        opening, name, closing = found.groups()
        return (
            opening
            + "".join(f"\n{block}\n" for block in getattr(sections, name)())
            + "\n"
            + closing
        )

    pages = {root / page: _SECTION.sub(fill, (root / page).read_text("utf-8")) for page in PAGES}
    return pages | {root / "docs" / name: svg for name, svg in sections.charts.items()}


def publish(root: Path) -> None:
    files = render(root)
    for stale in set(root.glob(CHARTS)) - set(files):
        stale.unlink()
    for path, text in files.items():
        path.write_text(text, "utf-8")


def main() -> None:
    argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    ).parse_args()
    try:
        publish(Path(__file__).parents[1])
    except (OSError, ValueError) as error:
        sys.exit(f"publish.py: {error}")


if __name__ == "__main__":
    main()
