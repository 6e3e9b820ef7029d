"""Checks and times a workload of each GPU method on a card, for `python -m lanesort --report`."""

import importlib.util
import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from . import argsort, kth, merge, searchsorted, sort, sort_with_indices, top_k

KEYS = 1 << 25  # in each workload: enough that the host's share of a call is small
_TIMED_SECONDS = 0.02


class Card(NamedTuple):
    """A GPU as a framework reaches it."""

    description: str
    upload: Callable[[Any], Any]
    download: Callable[[Any], Any]
    wait: Callable[[], object]


class Workload(NamedTuple):
    name: str
    call: Callable[..., Any]
    inputs: tuple[Any, ...]


def _through_torch(index: int) -> Card:
    import torch

    facts = torch.cuda.get_device_properties(index)
    return Card(
        f"sm_{facts.major}{facts.minor}, {facts.multi_processor_count} SMs, "
        f"through PyTorch {torch.__version__}",
        lambda x: torch.from_numpy(x).cuda(index),
        lambda x: x.cpu().numpy(),
        partial(torch.cuda.synchronize, index),
    )


def _through_cupy(index: int) -> Card:
    import cupy

    device = cupy.cuda.Device(index)
    device.use()
    return Card(
        f"sm_{device.compute_capability}, {device.attributes['MultiProcessorCount']} SMs, "
        f"through CuPy {cupy.__version__}",
        cupy.asarray,
        cupy.asnumpy,
        device.synchronize,
    )


def open_card(index: int) -> Card:
    """lanesort allocates no arrays of its own, so this needs a framework."""
    if importlib.util.find_spec("cupy"):
        return _through_cupy(index)
    if importlib.util.find_spec("torch") and importlib.import_module("torch").cuda.is_available():
        return _through_torch(index)
    raise RuntimeError("the report needs CuPy, or a PyTorch that sees the GPU")


def _workloads(count: int) -> Iterator[Workload]:
    random = np.random.default_rng(0)
    floats = random.standard_normal(count, "float32")
    longs = random.integers(1 << 62, size=count)

    def rows(
        name: str, call: Callable[..., Any], length: int = count, keys: Any = floats
    ) -> Workload:
        length = min(length, count)
        x = keys[: count - count % length].reshape(-1, length)
        return Workload(f"{name}, {x.dtype} {len(x)} x {length}", call, (x,))

    for length in (32, 1000, 8000, 130_000, count):
        yield rows("sort", sort, length)
        yield rows("sort with indices", sort_with_indices, length)
    yield rows("argsort", argsort, 1000, longs)
    yield rows("argsort", argsort, keys=longs)
    yield rows("argsort of few values", argsort, keys=floats.round())
    yield rows("sort", sort, keys=longs.astype("uint8"))
    yield rows("radix sort", partial(sort, algorithm="radix"))
    yield rows("radix argsort", partial(argsort, algorithm="radix"), keys=longs)
    yield rows("merge sort", partial(sort, algorithm="merge_path"))
    for k, length in ((8, 256), (50, 130_000), (2048, 130_000), (1000, count)):
        yield rows(f"top {k}", lambda x, k=k: top_k(x, k), length)
    yield rows("median", lambda x: kth(x, x.shape[1] // 2), 130_000)

    offsets = np.sort(np.append(random.integers(count, size=count // 500 - 1), [0, count]))
    name = f"argsort, float32 in {len(offsets) - 1} segments"
    yield Workload(name, lambda x, at: argsort(x, offsets=at), (floats, offsets))
    first, second = np.sort(floats.reshape(2, -1))
    yield Workload(f"merge, float32 2 x {len(first)}", merge, (first, second))
    name = f"searchsorted, float32 {count} in {len(first)}"
    yield Workload(name, searchsorted, (first, floats))


def _arrays(result: Any) -> tuple[Any, ...]:
    return result if isinstance(result, tuple) else (result,)


def _seconds_each(card: Card, call: Callable[[], object], calls: int) -> float:
    card.wait()
    start = time.perf_counter()
    for _ in range(calls):
        call()
    card.wait()
    return (time.perf_counter() - start) / calls


def _check_and_time(card: Card, workload: Workload) -> float:
    """The best seconds for a call, the host's share included."""
    call = partial(workload.call, *map(card.upload, workload.inputs))
    right = _arrays(workload.call(*workload.inputs))
    for found, expected in zip(_arrays(call()), right, strict=True):
        if card.download(found).tobytes() != expected.tobytes():
            raise RuntimeError("the result differs from the CPU's")
    calls = math.ceil(_TIMED_SECONDS / _seconds_each(card, call, 1))
    return min(_seconds_each(card, call, calls) for _ in range(3))


def print_report(card: Card, count: int = KEYS) -> bool:
    """Returns whether every workload gave the bytes that the CPU gives."""
    print(f"{card.description}\n\n{'workload':<48}{'us':>10}{'Gkeys/s':>10}")
    failures = 0
    for workload in _workloads(count):
        try:
            seconds = _check_and_time(card, workload)
            outcome = f"{seconds * 1e6:10.1f}{count / seconds / 1e9:10.2f}"
        except (RuntimeError, MemoryError) as error:
            outcome = f"FAILED: {error}"
            failures += 1
        print(f"{workload.name:<48}{outcome}", flush=True)
    print(f"\n{failures} FAILED" if failures else "\nEvery result matches the CPU's.")
    return not failures
