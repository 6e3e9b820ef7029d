"""lanesort.distributed: launches of distributed_ranks.py, and the routes for many more ranks."""

from pathlib import Path

import numpy as np
import pytest

import programs

pytestmark = pytest.mark.torch

LAUNCHES = [
    *(("gloo", "cpu", ranks) for ranks in (1, 2, 4)),
    pytest.param("gloo", "cuda", 3, marks=pytest.mark.cuda),  # they share one GPU
    pytest.param("nccl", "cuda", 1, marks=pytest.mark.cuda),
]


@pytest.mark.parametrize(("backend", "device", "ranks"), LAUNCHES)
def test_the_ranks_match_one_process(backend, device, ranks, tmp_path):
    programs.run_together(
        Path(__file__).with_name("distributed_ranks.py"),
        [(backend, device, tmp_path, rank, ranks) for rank in range(ranks)],
        {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"},
    )
    assert len(list(tmp_path.glob("*.passed"))) == ranks


@pytest.mark.parametrize("ranks", [1, 2, 3, 7, 32])
def test_routes_give_exact_shares_with_a_bounded_surplus(ranks):
    from lanesort.distributed._routes import find_routes

    rng = np.random.default_rng(ranks)
    for _ in range(40):
        sizes = (rng.integers(300, size=ranks) * (rng.random(ranks) < 0.8)).tolist()
        stride = int(rng.choice([1, 2, 3, 10, 400]))
        keys = rng.integers(rng.choice([1, 3, 10**6]), size=sum(sizes))
        keys += np.arange(len(keys)) * rng.choice([0, 0, 1, -1])
        places = np.argsort(np.argsort(keys, kind="stable"))
        shards = [np.sort(shard) for shard in np.split(places, np.cumsum(sizes)[:-1])]
        samples = [shard[stride - 1 :: stride] for shard in shards]
        owners = np.repeat(range(ranks), list(map(len, samples)))
        owners = owners[np.argsort(np.concatenate(samples))]

        routes = [find_routes(owners, sizes, stride, me) for me in range(ranks)]
        shares = []
        for me, (_, received, kept) in enumerate(routes):
            assert received == [route.sent[me] for route in routes]
            came = np.concatenate([x[span] for x, span in zip(shards, received, strict=True)])
            assert len(came) <= sizes[me] + 2 * (ranks + 1) * stride
            shares.append(np.sort(came)[kept])
        assert list(map(len, shares)) == sizes
        np.testing.assert_array_equal(np.concatenate(shares), np.arange(len(keys)))
