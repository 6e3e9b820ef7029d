"""Which GPU libraries compete on a job, and what each is given.

They get the easier job where they lack ours, and what they need is made before the clock starts:
32-bit indices as values, offsets, composite keys, probabilities, and the number of bits in which
integer keys differ. None of them works along a strided axis.
"""

from collections.abc import Iterator
from functools import partial

import torch
from torch import Tensor

from contender import Contender, Entries, junk
from data import bits, comparable
from jobs.merge import MergeJob
from jobs.ragged import SegmentsJob
from jobs.ranks import KeepTopJob
from jobs.select import SelectJob
from jobs.sort import SortJob
from jobs.tables import GroupJob
from peers.library import Fields, Libraries

_MOST_CALLS = 256  # for a call on each segment
_LONGEST_TILE = 16_384  # of the block sorts
_ROWS_OF_MODELS = range(1024, 2**20 + 1)  # the lengths that the inference libraries are made for


def _end_bit(keys: Tensor) -> int:
    width = 8 * keys.itemsize
    if keys.is_floating_point():
        return width
    least, most = map(int, comparable(keys).aminmax())
    return max(1, ((least ^ most) % 2**width).bit_length())


def _sort(
    libraries: Libraries, job: SortJob, function: str, **inputs: Tensor | int
) -> Iterator[Contender]:
    """With 32-bit values in place of indices, unless the function is a block sort."""
    output = job.workload.output
    fields: Fields = {"keys": job.keys, "end_bit": _end_bit(job.keys)}
    types, is_right = {"keys_out": job.keys.dtype}, job.is_right
    if output == "keys":
        return libraries.contenders(
            function,
            fields | inputs,
            lambda: {"keys_out": job.output(job.keys.dtype)},
            lambda keys: job.is_right(keys, None),
        )
    if function.startswith("cub_block_sort"):
        types["indices_out"] = torch.int64
    else:
        values = job.wide_values() if output == "keys+c128" else job.positions()
        fields |= {"values": values, "value_bytes": values.itemsize}
        types["values_out"] = values.dtype
    return libraries.contenders(
        function,
        fields | inputs,
        lambda: {name: job.output(dtype) for name, dtype in types.items()},
        job.is_right_with_wide_values if output == "keys+c128" else is_right,
    )


def _by_composite_key(libraries: Libraries, job: SortJob, offsets: Tensor) -> Iterator[Contender]:
    """One radix sort of floats, each with its segment's number above it."""
    width, signed = 8 * job.keys.itemsize, bits(job.keys).view(-1).long()
    codes = torch.where(signed < 0, ~signed, signed + 2 ** (width - 1))
    places = torch.arange(len(codes), dtype=offsets.dtype, device=codes.device)
    keys = torch.searchsorted(offsets[1:], places, right=True) << width | codes
    end_bit = width + (len(offsets) - 2).bit_length()
    keys = keys.view(torch.uint64) if end_bit > 32 else keys.int().view(torch.uint32)
    return libraries.contenders(
        "cub_radix_sort.radix_sort",
        {"keys": keys, "values": job.positions(), "end_bit": end_bit},
        lambda: {"keys_out": job.output(keys.dtype), "values_out": job.output(torch.int32)},
        lambda _, indices: job.is_right(None, indices),
    )


def _segments(libraries: Libraries, job: SortJob, offsets: Tensor) -> Entries:
    sort, rows = partial(_sort, libraries, job), len(offsets) - 1
    entries: Entries = {
        "CUB DeviceSegmentedSort": partial(
            sort, "cub_segmented_sort.segmented_sort", offsets=offsets, rows=rows
        )
    }
    if job.workload.output == "keys":
        return entries
    is_dense_and_short = job.keys.shape[-1] <= _LONGEST_TILE and not job.workload.segments
    if job.workload.dtype in ("f32", "bf16") and not is_dense_and_short:
        entries["CUB radix on (segment, key)"] = partial(_by_composite_key, libraries, job, offsets)
    if rows <= _MOST_CALLS:
        function = "cub_radix_sort.radix_sort"
        entries["CUB radix per segment"] = partial(
            sort, function, host_offsets=offsets.cpu(), rows=rows
        )
    return entries


def _rows(libraries: Libraries, job: SortJob) -> Entries:
    count, length, sort = job.keys.numel(), job.keys.shape[-1], partial(_sort, libraries, job)
    if count == length:
        return {"CUB DeviceRadixSort": partial(sort, "cub_radix_sort.radix_sort")}
    offsets = torch.arange(0, count + 1, length, dtype=torch.int32, device=job.keys.device)
    return _segments(libraries, job, offsets) | {
        "CUB BlockRadixSort": partial(sort, "cub_block_sort.block_radix_sort"),
        "CUB BlockMergeSort": partial(sort, "cub_block_sort.block_merge_sort"),
    }


def _merge(libraries: Libraries, job: MergeJob) -> Iterator[Contender]:
    a, b = job.split(job.keys)
    inputs = {"keys": a, "second_keys": b}
    if job.workload.output != "keys":
        inputs["values"], inputs["second_values"] = job.split(job.positions())
    return _sort(libraries, job, "cub_merge.merge", second_length=len(b), **inputs)


def _top_k(
    libraries: Libraries, job: SelectJob, function: str, multiple: int = 1
) -> Iterator[Contender]:
    """Rows of the output are padded to a `multiple` of items."""
    keys, k = job.keys, int(job.workload.k)
    rows, length = keys.shape
    shape = rows, -(-k // multiple) * multiple
    lengths = torch.full((rows,), length, dtype=torch.int32, device=keys.device)
    return libraries.contenders(
        function,
        {"keys": keys, "k": k, "out_stride": shape[1], "per_row": lengths},
        lambda: {
            "keys_out": junk(shape, keys.dtype, keys.device),
            "indices_out": junk(shape, torch.int32, keys.device),
        },
        lambda _, indices: job.is_right_unsorted(indices[:, :k]),
    )


def _selections(libraries: Libraries, job: SelectJob) -> Entries:
    top_k = partial(_top_k, libraries, job)
    entries: Entries = {
        "CUB DeviceTopK": partial(top_k, "cub_top_k.top_k"),
        "CUB DeviceBatchedTopK": partial(top_k, "cub_top_k.batched_top_k"),
    }
    if job.keys.shape[1] not in _ROWS_OF_MODELS:
        return entries
    return entries | {
        "SGLang": partial(top_k, "sglang_top_k.top_k"),
        "DeepSelect": partial(top_k, "deep_select.top_k", 8),
        "FlashInfer": partial(top_k, "flashinfer.top_k"),
    }


def _keep_top(libraries: Libraries, job: KeepTopJob) -> Iterator[Contender]:
    logits = job.logits

    def outputs() -> dict[str, Tensor]:
        return {"keys_out": junk(logits.shape, logits.dtype, logits.device)}

    if job.k is not None:
        inputs: Fields = {"keys": logits, "per_row": job.k}
        return libraries.contenders("flashinfer.keep_k", inputs, outputs, job.is_right)
    inputs = {"keys": logits.softmax(-1), "p": float(job.workload.k)}
    return libraries.contenders(
        "flashinfer.keep_p", inputs, outputs, lambda out: job.keeps_right(out > 0, exact=False)
    )


def _moe_align(libraries: Libraries, job: GroupJob) -> Iterator[Contender]:
    ids = job.ids
    capacity = len(ids) + 64 * (job.count + 1)  # it pads each group to a multiple of 64

    def is_right(padded: Tensor) -> bool:
        order = padded[padded >= 0].long()
        is_whole = torch.equal(order.sort().values, torch.arange(len(ids), device=ids.device))
        return is_whole and bool((ids[order].diff() >= 0).all())

    return libraries.contenders(
        "sglang_moe_align.moe_align",
        {"keys": ids, "k": job.count, "out_stride": capacity},
        lambda: {"indices_out": junk([capacity], torch.int32, ids.device)},
        is_right,
    )


def entries(libraries: Libraries, job: object) -> Entries:
    match job:
        case SegmentsJob():
            return _segments(libraries, job, job.offsets)
        case MergeJob():
            return (
                {"CUB DeviceMerge": partial(_merge, libraries, job)} if job.keys.ndim == 1 else {}
            )
        case SortJob() if not job.workload.is_strided:
            return _rows(libraries, job)
        case SelectJob() if job.workload.op == "topk" and not job.workload.is_strided:
            return _selections(libraries, job)
        case KeepTopJob():
            return {"FlashInfer": partial(_keep_top, libraries, job)}
        case GroupJob():
            return {"SGLang": partial(_moe_align, libraries, job)}
    return {}
