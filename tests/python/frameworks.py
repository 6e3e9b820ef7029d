"""Moves NumPy data into and out of each kind of array, bit for bit, so one test serves them all."""

import numpy as np

try:
    import ml_dtypes
except ImportError:
    ml_dtypes = None

KEY_DTYPES = [
    np.dtype(code)
    for code in ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
]
if ml_dtypes:
    KEY_DTYPES += map(np.dtype, ["bfloat16", "float8_e4m3fn", "float8_e5m2"])


class NumPy:
    device = "cpu"

    def put(self, x):
        return x.copy()

    def get(self, x):
        assert type(x) is np.ndarray or isinstance(x, np.generic)
        return np.asarray(x)

    def permute(self, x, axes):
        return x.transpose(axes)

    def broadcast(self, x, shape):
        return np.broadcast_to(x, shape)


class Torch:
    def __init__(self, device):
        import torch

        self.torch = torch
        self.device = device

    def put(self, x):
        dtype = getattr(self.torch, x.dtype.name)
        if not x.size:
            return self.torch.empty(x.shape, dtype=dtype, device=self.device)
        raw = self.torch.tensor(x.flatten().view(np.uint8), device=self.device)
        return raw.view(dtype).reshape(x.shape)

    def get(self, x):
        assert x.device.type == self.device
        dtype = np.dtype(str(x.dtype).removeprefix("torch."))
        if x.is_complex():
            return x.detach().cpu().numpy()
        signed = getattr(self.torch, f"int{8 * x.element_size()}")
        return x.detach().view(signed).cpu().numpy().view(dtype)

    def permute(self, x, axes):
        return x.permute(*axes)

    def broadcast(self, x, shape):
        return x.expand(shape)


class CuPy:
    device = "cuda"

    def __init__(self):
        import cupy

        self.cupy = cupy

    def put(self, x):
        return self.cupy.asarray(x)

    def get(self, x):
        assert type(x) is self.cupy.ndarray
        return x.get()
