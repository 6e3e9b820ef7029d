"""Sends arrays that are misaligned, byte-swapped or lazily negated through a copy.

The library reads and writes all others where they are.
"""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, Any

from .direct import DirectAdapter

if TYPE_CHECKING:
    from collections.abc import Sequence

    from .call import Call


class StagingAdapter(DirectAdapter):
    @abstractmethod
    def is_plain(self, x: Any, /) -> bool:
        """Whether the array's memory holds its elements as the library reads them."""

    @abstractmethod
    def element_strides(self, x: Any, /) -> Sequence[float]: ...

    @abstractmethod
    def shares_memory(self, a: Any, b: Any, /) -> bool:
        """True if they do, and maybe if they lie in one allocation."""

    def run(self, call: Call, targets: dict[str, Any], /) -> dict[str, Any]:
        inputs = dict(call.inputs)
        for name, x in call.inputs.items():
            if not self.is_plain(x):
                inputs[name] = self.empty(x, None, None)
                self.math.assign(inputs[name], x)
        plain = {name: x for name, x in targets.items() if self.is_plain(x)}
        if len(plain) < len(targets):
            self.check_targets(call, targets)
        made = super().run(call.with_operands(inputs, call.outputs), plain)
        for name, target in targets.items():
            if name not in plain:
                self.math.assign(target, made[name])
        return made | targets

    def check_targets(self, call: Call, targets: dict[str, Any]) -> None:
        """The library's checks of the caller's arrays, for when it does not write them itself."""
        for name, x in targets.items():
            call.check_shape(name, x)
        self.check_apart(targets)

    def copy_out(self, pairs: dict[str, tuple[Any, Any]], /) -> None:
        self.check_apart({name: target for name, (target, _) in pairs.items()})
        super().copy_out(pairs)

    def check_apart(self, targets: dict[str, Any]) -> None:
        earlier: list[Any] = []
        for name, x in targets.items():
            if 0 in x.shape:
                continue
            strides = map(abs, self.element_strides(x))
            reach = 1.0
            for stride, extent in sorted(zip(strides, x.shape, strict=True)):
                if extent > 1 and stride < reach:
                    raise ValueError(f"{name} may overlap itself: its strides are too small")
                reach += stride * (extent - 1)
            if any(self.shares_memory(x, other) for other in earlier):
                raise ValueError(f"{name} may overlap another output")
            earlier.append(x)
