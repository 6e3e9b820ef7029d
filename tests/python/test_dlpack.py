"""DLPack's fine print: the layout of its structs, and capsules of kinds that NumPy never makes."""

import sys
from pathlib import Path

import numpy as np
import pytest

import foreign
import lanesort
from layouts import check_claims, same_members

STRUCTS = [
    (
        "tensor",
        "DLTensor",
        "data device_kind:device.device_type device_index:device.device_id rank:ndim "
        "type_code:dtype.code type_bits:dtype.bits type_lanes:dtype.lanes shape strides "
        "byte_offset",
    ),
    ("versioned", "DLManagedTensorVersioned", "major:version.major flags tensor:dl_tensor"),
]
CONSTANTS = {
    "CPU": "kDLCPU",
    "CUDA": "kDLCUDA",
    "PINNED": "kDLCUDAHost",
    "MANAGED": "kDLCUDAManaged",
    "INT": "kDLInt",
    "UINT": "kDLUInt",
    "FLOAT": "kDLFloat",
    "BFLOAT": "kDLBfloat",
    "COMPLEX": "kDLComplex",
    "BOOL": "kDLBool",
    "E4M3FN": "kDLFloat8_e4m3fn",
    "E5M2": "kDLFloat8_e5m2",
    "READ_ONLY": "DLPACK_FLAG_BITMASK_READ_ONLY",
    "COPIED": "DLPACK_FLAG_BITMASK_IS_COPIED",
}


@pytest.mark.torch
def test_the_declared_abi_is_that_of_the_header_in_pytorch(torch):
    if torch.__version__ < "2.11":
        pytest.skip("this PyTorch has an older DLPack")
    claims = [f"int(LS_DL_{ours}) == int({theirs})" for ours, theirs in CONSTANTS.items()]
    claims.append("offsetof(DLManagedTensor, dl_tensor) == 0")
    for ours, theirs, members in STRUCTS:
        claims += same_members(f"ls_dl_{ours}", theirs, members)
    check_claims(claims, "core/dlpack.h", "ATen/dlpack.h", Path(torch.__file__).parent / "include")


def library_that(edit):
    """One that passes each capsule's fields, and the request for it, to `edit`."""

    class Edited(foreign.Array):
        def __dlpack__(self, **request):
            capsule = super().__dlpack__(**request)
            edit(foreign.fields_of(capsule), request)
            return capsule

    return foreign.Library(np, Edited)


def test_a_byte_offset_counts_and_strides_may_be_null():
    def edit(fields, request):
        fields.data, fields.byte_offset, fields.strides = fields.data - 40, 40, None

    x = library_that(edit).asarray([[3, 1, 2], [0, 5, 1]])
    assert lanesort.sort(x, axis=0).hidden.tolist() == [[0, 1, 1], [3, 5, 2]]


def test_the_version_asked_for_has_float8():
    def edit(fields, request):
        if request["max_version"] < (1, 1):
            raise BufferError("float8 needs DLPack 1.1")
        fields.type_code = 12

    x = library_that(edit).asarray(np.uint8([0x3C, 0xBC, 0]))  # 1, -1 and 0 in e5m2
    assert lanesort.sort(x).hidden.tolist() == [0xBC, 0, 0x3C]


def test_a_copy_is_read_but_never_written():
    keys = np.int32([2, 1])
    x = library_that(lambda fields, request: setattr(fields, "flags", 2)).asarray(keys)
    out = foreign.Array(np.int32([0, 0]), x.library)
    assert lanesort.sort(x, out=out).hidden.tolist() == [1, 2]
    with pytest.raises(ValueError, match="exports only a copy"):
        lanesort.sort(out, out=x)
    assert keys.tolist() == [2, 1]


@pytest.mark.parametrize(
    ("field", "value", "error", "cause"),
    [
        ("major", 2, TypeError, "major version 2"),
        ("type_lanes", 4, TypeError, "4 lanes"),
        ("type_code", 3, TypeError, "code 3"),
        ("device_kind", 10, ValueError, "device type 10"),
        ("rank", 33, ValueError, "33 axes"),
    ],
)
def test_a_capsule_that_cannot_be_read_is_refused_and_released(field, value, error, cause):
    keys = np.int32([2, 1])
    x = library_that(lambda fields, request: setattr(fields, field, value)).asarray(keys)
    references = sys.getrefcount(keys)
    with pytest.raises(error, match=cause):
        lanesort.sort(x)
    assert sys.getrefcount(keys) == references
