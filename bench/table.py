"""Writes saved results into a page of the docs, as a table for each group.

A table replaces the lines between two markers. The first names workloads as run.py does, and may
carry a label, which sets apart the same workloads on another machine:

    <!-- bench: rows long -->        <!-- bench avx512: cpu -->
    <!-- /bench -->                  <!-- /bench -->

Sections that the results do not touch are left as they are.
"""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import report
from results import Result, load_latest
from workloads import matches

_SECTION = re.compile(r"(<!-- bench ?([\w-]*): ([^>]*?) -->\n).*?(<!-- /bench -->)", re.DOTALL)
_PAGE = Path(__file__).parents[1] / "docs" / "performance.md"


def markdown(results: Sequence[Result]) -> str:
    """The table and summary of one group."""
    rows = [report.cells(result) for result in report.shown(results)]
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    rule = ["---" if heading in report.TEXT_COLUMNS else "--:" for heading in headings]
    table = [headings, rule, *([row.get(heading, "") for heading in headings] for row in rows)]
    machines = dict.fromkeys(f"Measured on {result.machine}." for result in results)
    lines = [f"| {' | '.join(texts)} |" for texts in table]
    notes = [f"- {sentence}" for sentence in [*report.summary(results), *machines]]
    return "\n".join([*lines, "", *notes, ""])


def fill(page: str, results: Sequence[Result], label: str = "") -> str:
    filled = False

    def replace(section: re.Match[str]) -> str:
        nonlocal filled
        opening, its_label, names, closing = section.groups()
        chosen = [r for r in results if any(matches(name, r.workload) for name in names.split())]
        if its_label != label or not chosen:
            return section[0]
        filled = True
        groups = dict.fromkeys(result.workload.group for result in chosen)
        tables = "\n".join(markdown([r for r in chosen if r.workload.group == g]) for g in groups)
        return f"{opening}\n{tables}\n{closing}"

    page = _SECTION.sub(replace, page)
    if not filled:
        raise ValueError("no section of the page names any of these results")
    return page


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("json", nargs="+", type=Path, help="from run.py --json; later files win")
    parser.add_argument("--page", type=Path, default=_PAGE, help="default: docs/performance.md")
    parser.add_argument("--label", default="", help="fill the sections that carry this label")
    arguments = parser.parse_args()
    try:
        page = fill(arguments.page.read_text(), load_latest(arguments.json), arguments.label)
        arguments.page.write_text(page)
    except (OSError, ValueError) as error:
        sys.exit(f"table.py: {error}")


if __name__ == "__main__":
    main()
