"""What each rank runs, for test_distributed.py: usage BACKEND DEVICE FOLDER RANK RANKS.

Every rank draws the same whole tensor, takes its shard, and compares its result with that of
lanesort on the whole. A failure ends the launch, since the other ranks would wait for this one.
"""

import datetime
import itertools
import os
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import torch
import torch.distributed as dist
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor import Replicate, Shard, distribute_tensor

import lanesort
import lanesort.distributed as sharded
from cases import random_bits, random_keys
from frameworks import KEY_DTYPES, Torch
from oracle import assert_same, is_float

BACKEND, DEVICE, FOLDER = sys.argv[1:4]
ME, RANKS = map(int, sys.argv[4:])
torch.set_num_threads(1)
dist.init_process_group(
    BACKEND, f"file://{FOLDER}/store", datetime.timedelta(seconds=120), RANKS, ME
)
on = Torch(DEVICE)
rng = np.random.default_rng(RANKS)


def draw_sizes(total, ranks=RANKS):
    """Even shards, uneven ones, or some that are empty."""
    weights = [np.ones(ranks), rng.random(ranks), rng.random(ranks) ** 30][rng.integers(3)]
    return rng.multinomial(total, weights / weights.sum()).tolist()


def shard(x, sizes, axis=0, me=ME):
    return x.narrow(axis, sum(sizes[:me]), sizes[me])


def compare(name, wholes, sizes, group=None, **options):
    me = dist.get_rank(group)
    found = getattr(sharded, name)(
        *(shard(x, sizes, me=me) for x in wholes), group=group, **options
    )
    wanted = getattr(lanesort, name)(*wholes, **options)
    assert type(found) is type(wanted)
    pairs = zip(found, wanted, strict=True) if isinstance(found, tuple) else [(found, wanted)]
    for ours, whole in pairs:
        assert_same(on.get(ours), on.get(shard(whole, sizes, me=me)))


def compare_top_k(whole, k, sizes, axis=-1, **options):
    trusting = {"shard_sizes": sizes} if rng.integers(2) else {}
    found = sharded.top_k(shard(whole, sizes, axis), k, axis=axis, **trusting, **options)
    for ours, wanted in zip(found, lanesort.top_k(whole, k, axis=axis, **options), strict=True):
        assert_same(on.get(ours), on.get(wanted))


def every_order():
    for dtype, descending in itertools.product(KEY_DTYPES, (False, True)):
        for nan in ("largest", "last", "total") if is_float(dtype) else ("largest",):
            keys = on.put(random_keys(rng, (3, 700), dtype, rng.choice([0.3, 1])))
            sizes = draw_sizes(700)
            compare("sort", [keys[0]], sizes, descending=descending, nan=nan)
            compare("sort_with_indices", [keys[1]], sizes, descending=descending, nan=nan)
            mode = "largest" if descending else "smallest"
            compare_top_k(keys, int(rng.integers(400)), sizes, mode=mode, nan=nan)


def every_payload():
    keys = on.put(rng.integers(9, size=1001).astype("i2"))
    for code in ("?", "f2", "u4", "c8", "c16"):
        values = on.put(random_bits(rng, (1001,), np.dtype(code)))
        compare("sort_by_key", [keys, values], draw_sizes(1001), descending=code == "f2")
    for index_dtype in ("int32", torch.int64):
        compare("argsort", [keys], draw_sizes(1001), index_dtype=index_dtype)
        compare_top_k(keys, 5, draw_sizes(1001), index_dtype=index_dtype)


def tiny_empty_and_strided_shards():
    for total in (0, 1, 2, 3, 5, 17):
        keys = on.put(rng.integers(3, size=(total, 3)).astype("f4"))
        for sizes in (draw_sizes(total), [0] * (RANKS - 1) + [total]):
            compare("sort_by_key", [keys[:, 1], keys[:, 2]], sizes)
            compare("sort", [keys[:, 1]], sizes)
            compare_top_k(keys, total, sizes, axis=0)
    for axis, shape in [(0, (40, 2, 3)), (1, (2, 40, 3)), (-2, (3, 40, 0))]:
        keys = on.put(random_keys(rng, shape, np.dtype("f2"), 0.5))
        for k in (0, 7, 40):
            compare_top_k(keys, k, draw_sizes(40), axis=axis)


def traffic_is_balanced_and_takes_few_rounds():
    size = 40_000
    rising = np.arange(size * RANKS)
    for keys in (rising * 0, rising % 2, rising, -rising, rng.zipf(1.2, len(rising))):
        with (
            mock.patch.object(dist, "all_gather", wraps=dist.all_gather) as gathers,
            mock.patch.object(dist, "all_to_all_single", wraps=dist.all_to_all_single) as exchanges,
        ):
            compare("sort_with_indices", [on.put(keys)], [size] * RANKS)
        assert (gathers.call_count, exchanges.call_count) == (2, 2)
        assert all(len(call.args[0]) < 1.03 * 8 * size for call in exchanges.call_args_list)
    for sizes, rounds in [(None, 2), ([9] * RANKS, 1)]:
        with mock.patch.object(dist, "all_gather", wraps=dist.all_gather) as gathers:
            sharded.top_k(torch.ones(9, device=DEVICE), 3, shard_sizes=sizes)
        assert gathers.call_count == rounds


def a_bad_argument_on_one_rank_raises_on_all():
    x = torch.ones(6, device=DEVICE)
    faults = [
        (TypeError, "torch.Tensor, not list", lambda: sharded.sort([1.0])),
        (TypeError, "complex64", lambda: sharded.sort(x.to(torch.complex64))),
        (ValueError, "one axis", lambda: sharded.sort(x.view(2, 3))),
        (ValueError, "meta", lambda: sharded.sort(x.to("meta"))),
        (ValueError, "requires grad", lambda: sharded.sort(x.clone().requires_grad_())),
        (ValueError, "nan", lambda: sharded.sort(x, nan="é" * 2000)),
        (ValueError, "values", lambda: sharded.sort_by_key(x, x[1:])),
        (TypeError, "values", lambda: sharded.sort_by_key(x, None)),
        (ValueError, "-1", lambda: sharded.top_k(x, -1)),
        (TypeError, "k must be an integer", lambda: sharded.top_k(x, 1.5)),
        (ValueError, "axis 1", lambda: sharded.top_k(x, 1, axis=1)),
    ]
    if BACKEND == "nccl":
        faults.append((ValueError, "cuda:nccl", lambda: sharded.sort(x.cpu())))
    for turn, (kind, cause, call) in enumerate(faults):
        culprit = turn % RANKS
        blame = "" if culprit == ME else f"on rank {culprit}: .*"
        with pytest.raises(kind, match=blame + cause):
            call() if culprit == ME else sharded.sort(x)
    with pytest.raises(ValueError, match=f"only {6 * RANKS} items"):
        sharded.top_k(x, 6 * RANKS + 1)
    for sizes in ([5] * RANKS, [6] * (RANKS + 1)):
        with pytest.raises(ValueError, match="shard_sizes"):
            sharded.top_k(x, 1, shard_sizes=sizes)
    with pytest.raises(ValueError, match=r"i(nt)?32"):
        sharded.top_k(x.new_empty(0, 2**31 // RANKS + 1), 1, index_dtype="int32")
    with torch.no_grad():
        compare("argsort", [x.repeat(RANKS).requires_grad_()], [6] * RANKS)


def ranks_that_disagree_all_raise():
    x, odd = torch.ones(6, device=DEVICE), ME == RANKS - 1
    calls = [
        lambda: sharded.sort(x.int() if odd else x),
        lambda: sharded.sort(x, descending=odd),
        lambda: sharded.sort(x, nan="last" if odd else "total"),
        lambda: sharded.sort(x) if odd else sharded.top_k(x, 1),
        lambda: sharded.argsort(x, index_dtype="int32" if odd else "int64"),
        lambda: sharded.sort_by_key(x, x.half() if odd else x),
        lambda: sharded.top_k(x, 1 + odd),
        lambda: sharded.top_k(x, 1, mode="smallest" if odd else "largest"),
        lambda: sharded.top_k(x.view(2 + odd, -1), 1),
        lambda: sharded.top_k(x[:4].view(2, 2), 1, axis=int(odd)),
    ]
    for call in calls:
        with pytest.raises(ValueError, match=f"rank 0 calls .*, but rank {RANKS - 1} calls"):
            call()
    compare("argsort", [x.repeat(RANKS)], [6] * RANKS)


def a_group_of_some_ranks():
    group = dist.new_group(list(range(1, RANKS)))
    keys, sizes = on.put(rng.integers(5, size=500)), draw_sizes(500, RANKS - 1)
    if ME:
        compare("sort_with_indices", [keys], sizes, group)
    else:
        with pytest.raises(ValueError, match="not a member"):
            sharded.sort(keys, group=group)


def a_graph_captures_top_k():
    logits = torch.randn(8, 5000, device=DEVICE)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        found = sharded.top_k(logits, 20, shard_sizes=[5000])
    logits.normal_()
    graph.replay()
    assert all(map(torch.equal, found, lanesort.top_k(logits, 20)))


def every_function_takes_dtensors():
    mesh = init_device_mesh(DEVICE, (2, 2) if RANKS == 4 else (RANKS,))
    torch.manual_seed(0)
    x = torch.randint(4, (3, 5, 2), device=DEVICE).float().requires_grad_()
    n = torch.randint(6, (3, 2), device=DEVICE)

    status = torch.ones((), dtype=torch.int32, device=DEVICE)

    def calls(x, n):
        table = lanesort.sort(x, descending=True)
        return (
            *lanesort.top_k(x, 2, axis=1, lengths=n),
            *lanesort.kth(x, 1, axis=1),
            *lanesort.sort_by_key(x, -x, axis=0),
            lanesort.merge(table, table, descending=True),
            lanesort.searchsorted(table, x.int(), descending=True),
            lanesort.searchsorted(torch.arange(3, device=DEVICE), x),
            lanesort.searchsorted(
                lanesort.sort(x.int(), axis=None, descending=True), [1.5, 2], descending=True
            ),
            lanesort.argsort(x, axis=None, offsets=[0, 7, 30], status=status),
        )

    expected = calls(x, n)
    for axis in range(3):
        shards = distribute_tensor(x, mesh, [Shard(axis), Shard(2)][: mesh.ndim])
        status.fill_(1)
        found = calls(shards, distribute_tensor(n, mesh, [Replicate(), Shard(0)][: mesh.ndim]))
        assert all(map(torch.equal, (each.full_tensor() for each in found), expected))
        assert status == 0 and found[2].placements[0] == [Shard(0), Replicate(), Shard(1)][axis]
        if mesh.ndim > 1 and torch.__version__ < "2.9":
            continue  # PyTorch 2.7 fails to redistribute this gradient
        (gradient,) = torch.autograd.grad(found[0].full_tensor().sum(), shards)
        (wanted,) = torch.autograd.grad(expected[0].sum(), x, retain_graph=True)
        assert torch.equal(gradient.full_tensor(), wanted)


every_order()
if (BACKEND, DEVICE) != ("gloo", "cuda"):
    every_function_takes_dtensors()
every_payload()
tiny_empty_and_strided_shards()
traffic_is_balanced_and_takes_few_rounds()
a_bad_argument_on_one_rank_raises_on_all()
if RANKS > 1:
    ranks_that_disagree_all_raise()
    a_group_of_some_ranks()
if BACKEND == "nccl":
    a_graph_captures_top_k()
dist.barrier()
Path(FOLDER, f"{ME}.passed").touch()
os._exit(0)  # PyTorch 2.7 can deadlock on the GIL in destroying a group
