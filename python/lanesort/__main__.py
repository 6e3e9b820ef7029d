"""`python -m lanesort` says which back ends work here and, for one that does not, why."""

import argparse
import re

from . import __version__, device_name
from ._install import get_include


def _report(device: str) -> str:
    try:
        return f"works ({device_name(device)})"
    except RuntimeError as error:
        return f"does not work: {error}"


def main() -> None:
    argparse.ArgumentParser(prog="python -m lanesort", description=__doc__).parse_args()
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


if __name__ == "__main__":
    main()
