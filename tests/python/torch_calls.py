"""Calls of every function, for the tests of PyTorch's tracers, transforms and modes."""

import lanesort


def by_key(x, n):
    keys, values = lanesort.sort_by_key((9 * x).int(), x, bits=(1, 3), lengths=n)
    return values, keys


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


def ranks(x, n):
    several = lanesort.kth(x, n[:2] - 2)
    kept = lanesort.keep_top(x, k=n, p=0.75, fill=-2)
    middle = lanesort.quantile(x, [0.25, 0.5], lengths=n) + lanesort.median(x, method="lower")
    return several.values + middle.T + kept[:, :2], several.indices, kept


def tables(x, n):
    keys, (rows, counts) = lanesort.sort_by_key(n, (x, n))
    values, *places = lanesort.unique_all(x, size=x.shape[1])
    order = lanesort.order_by(n, x[:, 0], descending=[False, True])
    return rows + values, keys, counts, *places, order, *lanesort.group(n, 4)


# Each takes keys of shape (3, length) and three counts, and returns a tuple with floats first.
CALLS = {
    "sort": lambda x, n: (lanesort.sort(x.T, axis=0, descending=True), lanesort.sort(x[0, 0])),
    "by_key": by_key,
    "top_k": lambda x, n: lanesort.top_k(
        x, x.shape[1] // 2, starts=n, lengths=n, index_dtype="int32"
    ),
    "kth": lambda x, n: lanesort.kth(x, 1, axis=0),
    "segments": segments,
    "merge": merged,
    "searchsorted": searched,
    "ranks": ranks,
    "tables": tables,
}


def assert_same(torch, actual, expected, x):
    """The same results, and the same gradient of the first."""
    torch.testing.assert_close(tuple(actual), tuple(expected), rtol=0, atol=0)
    weights = torch.randint_like(expected[0], 1, 100)
    gradients = [torch.autograd.grad(each[0], x, weights)[0] for each in (actual, expected)]
    assert torch.equal(*gradients) and gradients[0].any()
