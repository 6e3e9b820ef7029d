"""A library that lanesort has never heard of: NumPy or CuPy, hidden behind the standards."""

import ctypes


class _Fields(ctypes.Structure):
    """DLPack's DLManagedTensorVersioned."""

    _fields_ = (
        *((name, ctypes.c_uint32) for name in ("major", "minor")),
        *((name, ctypes.c_void_p) for name in ("manager", "deleter")),
        ("flags", ctypes.c_uint64),
        ("data", ctypes.c_void_p),
        *((name, ctypes.c_int32) for name in ("device_kind", "device_index", "rank")),
        *((name, ctypes.c_uint8) for name in ("type_code", "type_bits")),
        ("type_lanes", ctypes.c_uint16),
        *((name, ctypes.c_void_p) for name in ("shape", "strides")),
        ("byte_offset", ctypes.c_uint64),
    )


def fields_of(capsule):
    """Those of a versioned capsule, which a test may change to pose as another producer."""
    signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    get_pointer = signature(("PyCapsule_GetPointer", ctypes.pythonapi))
    return _Fields.from_address(get_pointer(capsule, b"dltensor_versioned"))


class Exporter:
    """An array that offers nothing but DLPack."""

    def __init__(self, hidden):
        self.hidden = hidden

    def __dlpack__(self, **request):
        return self.hidden.__dlpack__(**request)

    def __dlpack_device__(self):
        return self.hidden.__dlpack_device__()


class Array(Exporter):
    def __init__(self, hidden, library):
        super().__init__(hidden)
        self.library, self.dtype, self.device = library, hidden.dtype, hidden.device

    def __array_namespace__(self):
        return self.library


class OldArray(Array):
    """Its capsules are those from before DLPack 1.0."""

    def __dlpack__(self, *, stream=None):
        return self.hidden.__dlpack__(stream=stream)


class Library:
    def __init__(self, hidden, kind=Array):
        self.hidden, self.kind = hidden, kind
        self.int64, self.int32, self.uint8 = hidden.int64, hidden.int32, hidden.uint8

    def asarray(self, data):
        return self.kind(self.hidden.asarray(data), self)

    def from_dlpack(self, x):
        return self.asarray(self.hidden.from_dlpack(x))

    def empty(self, shape, *, dtype, device):
        return self.asarray(self.hidden.empty(shape, dtype))

    def reshape(self, x, shape):
        return self.asarray(x.hidden.reshape(shape))
