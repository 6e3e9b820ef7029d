"""Makes a workload's keys and offsets, seeded, on the device that will sort them.

PyTorch has few operations on wide unsigned integers, so those are made as signed ones and viewed.
The peers disagree on NaN and -0, so only `nan`, which no peer is given, holds either.
"""

import torch
from torch import Tensor

import lanesort
from workload import Workload

DTYPES = {
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
    "i32": torch.int32,
    "i64": torch.int64,
    "u32": torch.uint32,
    "u64": torch.uint64,
}
_SIGNED = {torch.uint32: torch.int32, torch.uint64: torch.int64}


def bits(keys: Tensor) -> Tensor:
    """A view as signed integers, on which PyTorch has every operation."""
    return keys.view(getattr(torch, f"int{8 * keys.itemsize}"))


def comparable(keys: Tensor) -> Tensor:
    """Keys that PyTorch can sort, in the same order: unsigned ones with their top bit flipped."""
    if keys.dtype not in _SIGNED:
        return keys
    signed = _SIGNED[keys.dtype]
    return keys.view(signed) ^ torch.iinfo(signed).min


def _random(shape: tuple[int, ...], dtype: torch.dtype, device: str) -> Tensor:
    """Standard normal floats, or random bits in a signed integer."""
    if dtype.is_floating_point:
        drawn = torch.float64 if dtype == torch.float64 else torch.float32
        return torch.randn(shape, dtype=drawn, device=device).to(dtype) + 0.0  # -0 + 0 is +0
    signed = _SIGNED.get(dtype, dtype)
    return torch.empty(shape, dtype=signed, device=device).random_(torch.iinfo(signed).min, None)


def _ascending(workload: Workload, device: str) -> Tensor:
    """By lanesort, as PyTorch's sort of the longest rows needs most of a GPU's memory."""
    dtype = DTYPES[workload.dtype]
    keys = _random(workload.shape, dtype, device).view(dtype)
    return bits(lanesort.sort(keys, axis=workload.axis, out=keys))


def _draw(workload: Workload, device: str) -> Tensor:
    shape, axis, dtype = workload.shape, workload.axis, DTYPES[workload.dtype]

    def random() -> Tensor:
        return _random(shape, dtype, device)

    def uniform(precision: torch.dtype = torch.float32) -> Tensor:
        return torch.rand(shape, dtype=precision, device=device)

    match workload.data:
        case "normal" | "uniform":
            return random()
        case "softmax":
            return (3 * random()).softmax(axis)
        case "few":
            return _random((16,), dtype, device)[torch.randint(16, shape, device=device)]
        case "equal":
            return _random((1,), dtype, device).expand(shape).contiguous()
        case "nan":
            return torch.full(shape, torch.nan, dtype=dtype, device=device)
        case "close":
            return (1 + 0.001 * uniform()).to(dtype)
        case "masked":
            return random().masked_fill_(uniform() < 0.9998, -torch.inf)
        case "sorted":
            return _ascending(workload, device)
        case "reversed":
            return _ascending(workload, device).flip(axis)
        case "organ-pipe":
            rising = _ascending(workload, device)
            return torch.cat([rising[..., ::2], rising[..., 1::2].flip(-1)], -1)
        case "and3":
            return random() & random() & random()
        case "half-zeros":
            return random().masked_fill_(uniform() < 0.5, 0)
        case "outlier":  # small keys, and one far off
            keys = (2**16 * uniform()).to(_SIGNED.get(dtype, dtype))
            keys[..., 0] = 2 ** (8 * dtype.itemsize - 2)
            return keys
        case "sentinels":  # a few thousand copies of one key among random ones
            return random().masked_fill_(uniform() < min(4000 / shape[-1], 0.1), 0)
        case "clusters":  # about 400 keys share each upper half
            half = 4 * dtype.itemsize
            uppers = bits(_random((shape[-1] // 400 + 1,), dtype, device)) >> half << half
            keys = uppers[torch.randint(len(uppers), shape, device=device)]
            return keys.bitwise_or_(bits(random()) & 2**half - 1).view(_SIGNED.get(dtype, dtype))
        case "repeated":  # about 20 copies of each
            distinct = _random((shape[-1] // 20 + 1,), dtype, device)
            return distinct[torch.randint(len(distinct), shape, device=device)]
        case "zipf":  # embedding ids
            return (10 ** (7 * uniform(torch.float64))).to(_SIGNED.get(dtype, dtype))
        case "padded":  # ids, and the greatest key as padding
            ids = torch.randint(10**6, shape, dtype=dtype, device=device)
            return ids.masked_fill_(uniform() < 0.05, torch.iinfo(dtype).max)
        case "scores":  # cosine similarities, some masked
            return (0.85 + random() / 100).masked_fill_(uniform() < 0.1, -torch.inf)
        case "stamps":  # a day of times in nanoseconds, some missing
            times = 17 * 10**17 + torch.randint(86_400 * 10**9, shape, device=device)
            return times.masked_fill_(uniform() < 0.001, 0)
        case "prices":
            return (3 + random()).exp_().mul_(100).round_().div_(100)
        case "logits":
            return 3 * random()
        case "experts":
            return torch.randint(256, shape, dtype=dtype, device=device)
        case "splats":  # a tile's id above the bits of a depth
            depths = (0.2 + 99.8 * uniform()).view(torch.int32)
            return torch.randint(8160, shape, device=device) << 32 | depths.long()
    raise ValueError(f"{workload.id} has the unknown distribution {workload.data}")


def make_keys(workload: Workload, device: str, seed: int = 0) -> Tensor:
    torch.manual_seed(seed)
    return _draw(workload, device).view(DTYPES[workload.dtype])


def make_offsets(workload: Workload, device: str) -> Tensor:
    """int32 offsets of segments that cover the keys. The last is cut to fit."""
    torch.manual_seed(1)
    count = workload.count
    if workload.segments == "powerlaw":
        uniform = 1 - torch.rand(count // 4, dtype=torch.float64, device=device)
        lengths = (4 * uniform ** (-1 / 1.1)).clamp(max=2**22).long()
    else:
        mean = int(workload.segments)
        lengths = torch.randint(2 * mean + 1, (2 * count // mean + 32,), device=device)
    ends = lengths.cumsum(0)
    return torch.cat([ends.new_zeros(1), ends[ends < count], ends.new_full((1,), count)]).int()
