"""A library that lanesort has never heard of: NumPy or CuPy, hidden behind the standards."""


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
