"""What only a GPU has: a stream, a workspace from XLA, and offsets that cannot be reported."""

import numpy as np
import pytest

import lanesort
from jax_support import assert_same, counts, jax, jnp, put, selections, sorts, tied

pytestmark = pytest.mark.jax


@pytest.fixture(autouse=True)
def needs_gpu():
    if jax.default_backend() != "gpu":
        pytest.skip("JAX has no GPU")


def test_calls_keep_their_place_on_the_stream():
    """The host queues a sort long before its keys are made. On any other stream it would run at
    once, on what the buffer held before."""

    def late(keys, identity):
        product = identity
        for _ in range(8):
            product = product @ identity
        return sorts(keys * product.max(), keys)

    jitted = jax.jit(late, compiler_options={"xla_gpu_autotune_level": 0})
    identity = jnp.eye(4096)
    for seed in range(4):  # the first run may wait for kernels to load
        keys = tied((4, 50_000), seed)
        assert_same(jitted(put(keys), identity), sorts(keys, keys))


def test_the_workspace_is_borrowed_from_xla():
    keys = put(counts(0, 2**31, 2**22))
    stats = keys.device.memory_stats

    def growth(x, figure):
        lanesort.sort(x).block_until_ready()
        before = stats()[figure]
        for _ in range(10):
            lanesort.sort(x).block_until_ready()
        return stats()[figure] - before

    assert growth(keys, "num_allocs") == growth(keys[:100], "num_allocs") + 10
    assert growth(keys, "bytes_in_use") < 5 * keys.nbytes  # a result may be freed late


def test_long_rows_in_a_loop():
    keys = np.random.default_rng(0).standard_normal((3, 2, 300_000), np.float32)

    def step(rows):
        return sorts(rows, rows), selections(rows, 2000)

    assert_same(jax.lax.map(step, put(keys)), step(keys))


def test_bad_offsets_leave_every_segment_of_their_row_empty():
    keys, offsets = tied((2, 9)), np.int32([[0, 5, 3], [0, 5, 9]])
    expected = np.stack([np.arange(9), lanesort.argsort(keys[1], offsets=offsets[1])])

    def order(row, offsets):
        return lanesort.argsort(row, offsets=offsets)

    assert_same(order(*put((keys[0], offsets[0]))), expected[0])
    assert_same(jax.vmap(order)(*put((keys, offsets))), expected)


def test_a_call_runs_where_its_input_is():
    for device in (*jax.devices(), jax.devices("cpu")[0]):
        made = lanesort.sort(jax.device_put(tied(50), device))
        assert made.device == device
        assert_same(made, lanesort.sort(tied(50)))
