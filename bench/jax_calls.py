"""Times lanesort beside JAX's own functions on its default device, and prints docs/jax.md's table.

Each function is jitted and called many times with one wait at the end, so a figure is the larger of
the device's time and the host's. Results are compared first.
"""

import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

import lanesort

Function = Callable[[Any], Any]


def cases() -> Iterator[tuple[str, tuple[int, ...], Function, Function]]:
    for shape in ((8, 128), (16384, 256), (1024, 4096), (64, 131072), (2**24,)):
        yield "`sort`", shape, lanesort.sort, jnp.sort
    for shape in ((16384, 256), (64, 131072), (2**24,)):
        yield "`argsort`", shape, lanesort.argsort, jnp.argsort
    for shape, k in (((16384, 256), 8), ((64, 131072), 50), ((64, 131072), 2048)):

        def ours(x: Any, k: int = k) -> Any:
            return lanesort.top_k(x, k)

        def theirs(x: Any, k: int = k) -> Any:
            return jax.lax.top_k(x, k)

        yield f"`top_k`, k = {k}", shape, ours, theirs


def microseconds(function: Function, x: Any, calls: int = 20) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        for _ in range(calls):
            result = function(x)
        jax.block_until_ready(result)
        times.append((time.perf_counter() - start) / calls * 1e6)
    return statistics.median(times)


def main() -> None:
    print(f"{jax.devices()[0].device_kind}, JAX {jax.__version__}\n")
    print("| Call | Shape | lanesort, µs | JAX, µs |\n|---|---|---|---|")
    rng = np.random.default_rng(0)
    for name, shape, *functions in cases():
        x = jax.device_put(rng.standard_normal(shape, np.float32))
        ours, theirs = map(jax.jit, functions)
        np.testing.assert_array_equal(jax.tree.leaves(ours(x))[0], jax.tree.leaves(theirs(x))[0])
        figures = " | ".join(f"{microseconds(function, x):.0f}" for function in (ours, theirs))
        print(f"| {name} | {' x '.join(map(str, shape))} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
