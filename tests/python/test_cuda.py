"""What is special to CUDA tensors: the stream, graph capture, and PyTorch's allocator."""

import functools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gate
import lanesort
import oracle

pytestmark = [pytest.mark.torch, pytest.mark.cuda]

SHAPES = pytest.mark.parametrize("shape", [(64, 100), (2, 300_000)], ids=["on-chip", "workspace"])


def random_keys(torch, shape, seed):
    torch.manual_seed(seed)
    return torch.randint(-1000, 1000, shape, device="cuda").float()


def assert_sorts(torch, result, keys):
    expected = torch.sort(keys, stable=True)
    assert torch.equal(result.values, expected.values)
    assert torch.equal(result.indices, expected.indices)


def sort_into_out(torch, x):
    return lanesort.sort_with_indices(x, out=(torch.empty_like(x), torch.empty_like(x).long()))


def sort_overridden(torch, x):
    if torch.__version__ < "2.9":
        pytest.skip("the override needs PyTorch 2.9")
    with lanesort.torch.override():
        return torch.sort(x)


ROUTES = {
    "plain": lambda torch, x: lanesort.sort_with_indices(x),
    "out": sort_into_out,
    "operator": lambda torch, x: torch.vmap(lanesort.sort_with_indices)(x),
    "override": sort_overridden,
}


@pytest.fixture(params=ROUTES)
def sort(request, torch):
    """Each way from a tensor to the library."""
    return functools.partial(ROUTES[request.param], torch)


@SHAPES
def test_runs_on_the_current_stream_without_waiting(torch, shape, sort):
    keys = random_keys(torch, shape, 0)
    x = torch.zeros_like(keys)
    side = torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        sort(x)  # loads the kernels and fills the allocator, which may wait
        torch.cuda.synchronize()
        # The keys arrive late, so a sort on any other stream would see zeros.
        with gate.closed(side.cuda_stream):
            x.copy_(keys)
            result = sort(x)
            torch.cuda.default_stream().synchronize()
            assert not side.query()
    torch.cuda.synchronize()
    assert_sorts(torch, result, keys)


@SHAPES
def test_a_captured_graph_replays_on_new_data(torch, shape, sort):
    x = torch.zeros(shape, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = sort(x)
    for seed in range(3):
        x.copy_(random_keys(torch, shape, seed))
        graph.replay()
        assert_sorts(torch, result, x)


def test_a_captured_graph_replays_on_new_offsets(torch):
    x = torch.zeros(200_000, device="cuda")
    offsets = torch.zeros(502, dtype=torch.int32, device="cuda")
    status = torch.zeros(1, dtype=torch.int32, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = lanesort.argsort(x, offsets=offsets, status=status)
    for seed, (reach, is_good) in enumerate([(200_000, True), (400_000, False), (3000, True)]):
        x.copy_(random_keys(torch, x.shape, seed))
        offsets.copy_(offsets.random_(reach).sort().values)
        graph.replay()
        assert (status.item() == 0) == is_good
        expected = lanesort.argsort(x.cpu(), offsets=offsets.cpu() * is_good)
        assert torch.equal(result.cpu(), expected)


def test_compiled_into_cuda_graphs(torch):
    compiled = torch.compile(lanesort.sort_with_indices, mode="reduce-overhead", fullgraph=True)
    for seed in range(4):
        x = random_keys(torch, (2, 300_000), seed)
        assert_sorts(torch, compiled(x), x)


@pytest.mark.parametrize(
    ("shape", "k"), [((501, 200), 8), ((40, 20_000), 50), ((2, 300_000), 50), ((6, 50_000), 2048)]
)
def test_a_captured_selection_replays_on_new_lengths(torch, shape, k):
    rows, capacity = shape
    x = torch.zeros(shape, device="cuda")
    starts = torch.zeros(rows, dtype=torch.int64, device="cuda")
    lengths = torch.zeros(rows, dtype=torch.int32, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        top = lanesort.top_k(x, k, starts=starts, lengths=lengths)
        last = lanesort.kth(x, k - 1, descending=True, starts=starts, lengths=lengths)
    for seed, longest in enumerate([capacity, k, 0, capacity // 10, 2 * capacity]):
        x.copy_(random_keys(torch, shape, seed))
        starts.random_(capacity // 4)
        lengths.random_(longest + 1)
        graph.replay()
        keys, *window = (each.cpu().numpy() for each in (x, starts, lengths))
        expected = oracle.select(keys, range(k), -1, True, "largest", *window)
        for of_top, of_last, right in zip(top, last, expected, strict=True):
            np.testing.assert_array_equal(of_top.cpu().numpy(), right)
            np.testing.assert_array_equal(of_last.cpu().numpy(), right[:, -1])


def test_the_workspace_comes_from_pytorch_and_goes_back(torch):
    x = random_keys(torch, (1_000_000,), 0)
    out = torch.empty_like(x)
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    lanesort.sort(x, out=out, algorithm="merge_path")
    assert torch.cuda.max_memory_allocated() > before >= torch.cuda.memory_allocated()


def test_a_thread_that_has_not_used_cuda(torch):
    x = random_keys(torch, (64, 100), 0)
    out = torch.empty_like(x), torch.empty_like(x, dtype=torch.int64)
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(lanesort.sort_with_indices, x, out=out).result()
    assert_sorts(torch, result, x)


def test_devices_do_not_mix(torch):
    x = torch.zeros(4, device="cuda")
    with pytest.raises(ValueError, match=r"(?i)device|cpu"):
        lanesort.sort(x, out=torch.zeros(4))
    with pytest.raises(ValueError, match=r"(?i)device|cpu"):
        lanesort.sort_by_key(torch.zeros(4), x)
    with pytest.raises(ValueError, match="lengths is on device cpu"):
        lanesort.top_k(x, 1, lengths=torch.tensor(2))
    with pytest.raises(ValueError, match="status is not on the device"):
        lanesort.sort(x, offsets=x.int(), status=torch.zeros(1, dtype=torch.int32))


def test_a_graph_captures_queries_and_positions_of_other_dtypes(torch):
    def calls():
        found = lanesort.searchsorted(table, queries, nan="total")
        return found, lanesort.searchsorted(table, 2.5), lanesort.argsort(queries, lengths=length)

    table, queries = torch.arange(5, device="cuda"), torch.zeros(3, device="cuda")
    length, graph = torch.tensor(2, dtype=torch.uint8, device="cuda"), torch.cuda.CUDAGraph()
    calls()
    with torch.cuda.graph(graph):
        results = calls()
    queries.copy_(torch.tensor([1e30, 1.5, -1]))
    graph.replay()
    assert [each.tolist() for each in results] == [[5, 2, 0], 3, [1, 0, 2]]
