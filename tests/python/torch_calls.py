"""Calls of every function, for the tests of PyTorch's tracers, transforms and modes."""

import lanesort


def merged(x, n):
    half = lanesort.sort(x[0])
    return *lanesort.merge_by_key(half, x[1], half[:2], x[2, :2]), lanesort.merge(half, half)


def searched(x, n):
    table, sorter = lanesort.sort_with_indices(x)
    places = lanesort.searchsorted(x, x.flip(0), sorter=sorter, side="right")
    return (
        table,
        places,
        lanesort.searchsorted(table[0], x),
        lanesort.searchsorted(table[0], x[0, 0]),
    )


def segments(x, n):
    options = {"axis": None, "offsets": n.cumsum(0), "relative_indices": True}
    return *lanesort.sort_with_indices(x, **options), *lanesort.top_k(x, 3, **options)


# Each takes keys of shape (3, length) and three counts, and returns a tuple with floats first.
CALLS = {
    "sort": lambda x, n: (lanesort.sort(x.T, axis=0, descending=True), lanesort.sort(x[0, 0])),
    "by_key": lambda x, n: lanesort.sort_by_key((9 * x).int(), x, bits=(1, 3), lengths=n)[::-1],
    "top_k": lambda x, n: lanesort.top_k(
        x, x.shape[1] // 2, starts=n, lengths=n, index_dtype="int32"
    ),
    "kth": lambda x, n: lanesort.kth(x, 1, axis=0),
    "segments": segments,
    "merge": merged,
    "searchsorted": searched,
}


def assert_same(torch, actual, expected, x):
    """The same results, and the same gradient of the first."""
    torch.testing.assert_close(tuple(actual), tuple(expected), rtol=0, atol=0)
    weights = torch.randint_like(expected[0], 1, 100)
    gradients = [torch.autograd.grad(each[0], x, weights)[0] for each in (actual, expected)]
    assert torch.equal(*gradients) and gradients[0].any()
