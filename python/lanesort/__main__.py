"""`python -m lanesort` says which back ends work here and, for one that does not, why."""

import argparse
import re
import sys

from . import __version__, device_name
from ._install import get_include


def _report(device: str) -> str:
    try:
        return f"works ({device_name(device)})"
    except RuntimeError as error:
        return f"does not work: {error}"


def _print_back_ends() -> None:
    print(f"lanesort {__version__}")
    print(f"headers: {get_include()}")
    print(f"cpu: {_report('cpu')}")
    # The refusal of a device that cannot exist either counts the cards or blames the driver.
    refusal = _report("cuda:999999")
    cards = re.search(r"driver sees (\d+)", refusal)
    if not cards:
        print(f"cuda: {refusal}")
        return
    for index in range(max(1, int(cards[1]))):
        print(f"cuda:{index}: {_report(f'cuda:{index}')}")


def _check_and_time(index: int) -> None:
    from ._card_report import open_card, print_report

    try:
        name = device_name(f"cuda:{index}")
        card = open_card(index)
    except (RuntimeError, ValueError) as error:
        sys.exit(f"No report: {error}")
    print(f"\n{name}, ", end="")
    sys.exit(not print_report(card))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m lanesort", description=__doc__)
    purpose = "also check and time some workloads on this GPU (default 0), through CuPy or PyTorch"
    parser.add_argument("--report", nargs="?", const=0, type=int, metavar="GPU", help=purpose)
    index = parser.parse_args().report
    _print_back_ends()
    if index is not None:
        _check_and_time(index)


if __name__ == "__main__":
    main()
