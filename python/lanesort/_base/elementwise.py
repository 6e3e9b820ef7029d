"""The few elementwise operations that shared code needs from a framework."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any


class Elementwise:
    """Written for a module with NumPy's functions. Dtypes are given by name. No operation may wait
    for a GPU, except `from_host`."""

    def __init__(self, module: Any) -> None:
        self.xp = module

    def on_device(self, like: Any) -> AbstractContextManager[Any]:
        """The other operations run inside this, for an array on their device."""
        return nullcontext()

    def from_host(self, data: Any, dtype: str | None, like: Any) -> Any:
        """Python numbers, maybe in nested lists, as an array on the device of `like`."""
        return self.xp.asarray(data, dtype)

    def scalar(self, number: float, dtype: str, like: Any) -> Any:
        """A number that the dtype holds exactly. A NaN keeps its sign."""
        return self.from_host(number, dtype, like)

    def cast(self, x: Any, dtype: str) -> Any:
        """Gives one of the two nearest values for an item that the dtype cannot hold."""
        return x.astype(dtype)

    def less(self, a: Any, b: Any) -> Any:
        return self.xp.less(a, b)

    def is_nan(self, x: Any) -> Any:
        return self.xp.isnan(x)

    def sign_bit(self, x: Any) -> Any:
        return self.xp.signbit(x)

    def where(self, condition: Any, a: Any, b: Any) -> Any:
        return self.xp.where(condition, a, b)

    def may_have_true(self, flags: Any) -> bool:
        return True

    def assign(self, target: Any, source: Any) -> None:
        target[...] = source

    def copy(self, x: Any) -> Any:
        return x.copy()

    def head(self, x: Any, count: int) -> Any:
        """The start of the first axis, in memory of at most twice its size."""
        return x[:count, ...] if 2 * count >= x.shape[0] else self.copy(x[:count, ...])

    def move_axis(self, x: Any, source: int, destination: int) -> Any:
        return self.xp.moveaxis(x, source, destination)

    def broadcast(self, x: Any, shape: Any) -> Any:
        return self.xp.broadcast_to(x, tuple(shape))


class BitwiseFloats(Elementwise):
    """For XLA and CuPy, whose arithmetic may take a subnormal float32 for 0. Floats are compared
    and selected as integers, and the casts that could meet a subnormal are worked out by hand."""

    def _bits(self, x: Any) -> Any:
        return x.view(f"int{8 * x.dtype.itemsize}")

    def _magnitude(self, x: Any) -> Any:
        return self._bits(x) & (2 ** (8 * x.dtype.itemsize - 1) - 1)

    def plain_cast(self, x: Any, dtype: str) -> Any:
        return x.astype(dtype)

    def cast(self, x: Any, dtype: str) -> Any:
        pair, grain, normal = (x.dtype.name, dtype), 2.0**-149, 2**23  # a subnormal is bits * grain
        if set(pair) == {"bfloat16", "float64"}:
            return self.cast(self.cast(x, "float32"), dtype)
        if pair == ("bfloat16", "float32"):
            return (self._bits(x).astype("int32") << 16).view(dtype)
        cast = self.plain_cast(x, dtype)
        if pair == ("float32", "bfloat16"):
            return self.where(
                self.is_nan(x), cast, (self._bits(x) >> 16).astype("int16").view(dtype)
            )
        if pair == ("float32", "float64"):
            size = self._magnitude(x).astype(dtype) * grain
            small = self.where(self.sign_bit(x), -size, size)
            return self.where(self._magnitude(x) < normal, small, cast)
        if pair == ("float64", "float32"):
            grains = abs(x) / grain
            small = grains.astype("int32") | (self.sign_bit(x).astype("int32") << 31)
            return self.where(grains < normal, small.view(dtype), cast)
        return cast

    def less(self, a: Any, b: Any) -> Any:
        if "float" not in a.dtype.name:
            return a < b
        left, right = (
            self.where(self.sign_bit(x), -self._magnitude(x), self._magnitude(x)) for x in (a, b)
        )
        return (left < right) & ~self.is_nan(a) & ~self.is_nan(b)

    def sign_bit(self, x: Any) -> Any:
        return self._bits(x) < 0

    def where(self, condition: Any, a: Any, b: Any) -> Any:
        if "float" not in a.dtype.name:
            return self.xp.where(condition, a, b)
        return self.xp.where(condition, self._bits(a), self._bits(b)).view(a.dtype)
