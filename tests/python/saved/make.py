"""Saves PyTorch programs that call every operator, for test_saved_programs.py to open.

Run it with a release of lanesort and the oldest PyTorch that this supports. It adds files named for
that release. Those of earlier releases are never written again.
"""

import io
import zipfile
from pathlib import Path

import torch

import lanesort

OPERATORS = ("sort", "top_k", "kth", "merge", "searchsorted")


class Model(torch.nn.Module):
    def forward(self, x, n):
        keys, indices = lanesort.sort_with_indices(x.t(), descending=True, nan="last")
        row = lanesort.sort(x[0], threads=1)
        return (
            keys.reshape(-1),  # an exporter makes this a view if the strides allow
            indices,
            *lanesort.sort_by_key(n, x[:, 0], bits=(0, 1)),
            *lanesort.top_k(x, 2, lengths=n, mode="smallest", index_dtype="int32"),
            *lanesort.kth(x, 1, axis=None, offsets=n.cumsum(0), relative_indices=True),
            *lanesort.merge_by_key(row, x[1], row, x[0]),
            lanesort.searchsorted(row, x, side="right"),
        )


def without_source_paths(file):
    result = io.BytesIO()
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(result, "w") as new:
        for name in old.namelist():
            if not name.endswith(".debug_pkl"):
                new.writestr(name, old.read(name))
    return result.getvalue()


if __name__ == "__main__":
    stem = f"{Path(__file__).parent / lanesort.__version__}"
    example, traced, exported = (torch.rand(2, 3), torch.tensor([1, 2])), io.BytesIO(), io.BytesIO()
    torch.jit.save(torch.jit.trace(Model(), example), traced)
    program = torch.export.export(Model(), example).run_decompositions({})
    for node in program.graph.nodes:
        node.meta = {name: node.meta[name] for name in node.meta.keys() & {"val"}}
    torch.export.save(program, exported)
    schemas = [str(getattr(torch.ops.lanesort, name).default._schema) for name in OPERATORS]
    contents = {
        "pt": without_source_paths(traced),
        "pt2": exported.getvalue(),
        "schemas": "".join(f"{schema}\n" for schema in schemas).encode(),
    }
    for suffix, content in contents.items():
        with open(f"{stem}.{suffix}", "xb") as file:
            file.write(content)
