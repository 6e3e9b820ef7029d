"""Where the installed package keeps its files."""

from pathlib import Path

from . import _core


def get_include() -> str:
    """The folder of the C headers, for building kernels that call the in-kernel sorts."""
    # Beside the extension, which in an editable install is not beside this file.
    return str(Path(_core.__file__).parent / "include")
