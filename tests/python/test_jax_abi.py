"""Holds python/xla/ against the installed jaxlib's header, and the first release's calls."""

import numpy as np
import pytest

import lanesort
from jax_support import jax
from layouts import check_claims, same_members

pytestmark = pytest.mark.jax

# Our struct, theirs, and the members that the handler uses, as `ours:theirs` where they differ.
REQUEST = "size:struct_size extension:extension_start"
STRUCTS = [
    ("version", "Api_Version", f"{REQUEST} major:major_version minor:minor_version"),
    ("metadata", "Metadata", "version:api_version traits"),
    ("extension", "Metadata_Extension", "kind:extension_base.type metadata"),
    ("error_request", "Error_Create_Args", f"{REQUEST} message code:errc"),
    ("stream_request", "Stream_Get_Args", f"{REQUEST} context:ctx stream"),
    ("device_request", "DeviceOrdinal_Get_Args", f"{REQUEST} context:ctx ordinal:device_ordinal"),
    (
        "allocate_request",
        "DeviceMemory_Allocate_Args",
        f"{REQUEST} context:ctx bytes:size alignment memory:data",
    ),
    ("release_request", "DeviceMemory_Free_Args", f"{REQUEST} context:ctx bytes:size memory:data"),
    (
        "runtime",
        "Api",
        "version:api_version make_error:XLA_FFI_Error_Create get_stream:XLA_FFI_Stream_Get "
        "allocate:XLA_FFI_DeviceMemory_Allocate release:XLA_FFI_DeviceMemory_Free "
        "get_device:XLA_FFI_DeviceOrdinal_Get",
    ),
    ("buffer", "Buffer", "data rank shape:dims"),
    ("buffers", "Args", "count:size items:args"),
    ("buffers", "Rets", "count:size items:rets"),
    ("array", "Array", "type:dtype count:size data"),
    ("attributes", "Attrs", "count:size kinds:types items:attrs"),
    (
        "frame",
        "CallFrame",
        "extension:extension_start runtime:api context:ctx arguments:args results:rets "
        "attributes:attrs",
    ),
]
CONSTANTS = {
    "MAJOR_VERSION": "API_MAJOR",
    "METADATA_EXTENSION": "Extension_Metadata",
    "ARRAY_ATTRIBUTE": "AttrType_ARRAY",
    "S64": "DataType_S64",
    "INVALID_ARGUMENT": "Error_Code_INVALID_ARGUMENT",
    "RESOURCE_EXHAUSTED": "Error_Code_RESOURCE_EXHAUSTED",
    "INTERNAL": "Error_Code_INTERNAL",
}


def claims():
    for ours, theirs in CONSTANTS.items():
        yield f"int(LS_XLA_{ours}) == int(XLA_FFI_{theirs})"
    for short, foreign, members in STRUCTS:
        ours, theirs = f"ls_xla_{short}", f"XLA_FFI_{foreign}"
        if REQUEST in members:  # the handler makes these, so they must be whole
            yield f"sizeof({ours}) == sizeof({theirs})"
        yield from same_members(ours, theirs, members)


def test_the_declared_abi_is_that_of_jaxlib():
    check_claims(claims(), "xla/abi.h", "xla/ffi/api/c_api.h", jax.ffi.include_dir())


def test_calls_in_the_first_release_s_form_still_run():
    """The words are those that b7e9844 wrote for `top_k(x, 2, lengths=n)`."""
    x, lengths = np.array([[3, 1, 4], [5, 9, 2]], np.float32), np.array([3, 1], np.int32)
    expected = lanesort.top_k(jax.numpy.asarray(x), 2, lengths=jax.numpy.asarray(lengths))
    absent = [-1, 0, 0]
    words = [0, 1, -1, 2, 1, *[0] * 9, 0, 12, 4, *absent * 4, 1, 6, 4, *absent * 2]
    words += [2, 12, 4, *absent, 3, 6, 4, *absent]
    results = [jax.ShapeDtypeStruct((2, 2), dtype) for dtype in (np.float32, np.int32)]
    with jax.default_device(jax.devices("cpu")[0]):
        found = jax.ffi.ffi_call("lanesort", results)(x, lengths, call=np.array(words, np.int64))
    assert [each.tolist() for each in found] == [each.tolist() for each in expected]
