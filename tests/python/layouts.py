"""Holds the structs and constants that the extension declares against a real header's."""

import subprocess
from pathlib import Path

SOURCES = Path(__file__).parents[2] / "python"


def same_members(ours, theirs, members):
    """Claims about two structs. A member is written `ours:theirs` where the names differ."""
    for member in members.split():
        a, b = member.split(":")[0], member.split(":")[-1]
        yield f"offsetof({ours}, {a}) == offsetof({theirs}, {b})"
        yield f"sizeof({ours}{{}}.{a}) == sizeof({theirs}{{}}.{b})"


def check_claims(claims, our_header, their_header, their_folder):
    """As C++, since the header in jaxlib is not quite C."""
    source = f'#include "{our_header}"\n#include <{their_header}>\n'
    source += "".join(f'static_assert({claim}, "{claim}");\n' for claim in claims)
    command = ["c++", "-xc++", "-fsyntax-only", "-I", SOURCES, "-isystem", their_folder, "-"]
    compiled = subprocess.run(command, input=source, text=True, capture_output=True)
    assert compiled.returncode == 0, compiled.stderr
