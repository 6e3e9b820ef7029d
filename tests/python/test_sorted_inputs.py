"""merge, merge_by_key and searchsorted, on every kind of array."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lanesort
import oracle
from cases import INDEX_DTYPES, cases, random_keys
from oracle import assert_same


def stably_sorted(keys, order):
    return np.take_along_axis(keys, oracle.argsort(keys, **order), order["axis"])


@settings(max_examples=50)
@given(case=cases(), share=st.floats(0, 1))
def test_a_merge_is_the_sort_of_both(framework, case, share):
    axis = case.order["axis"]
    parts = np.split(case.keys(), [int(share * case.shape[axis])], axis)
    parts = [stably_sorted(part, case.order) for part in parts]
    both = np.concatenate(parts, axis)
    labels = np.arange(both.size).reshape(both.shape).astype(np.complex128)
    a, b = (case.layouts[i].place(framework, parts[i]) for i in (0, 1))
    a_values, b_values = map(framework.put, np.split(labels, [a.shape[axis]], axis))

    order = oracle.argsort(both, **case.order)
    keys, values = lanesort.merge_by_key(a, a_values, b, b_values, **case.order)
    assert_same(framework.get(values), np.take_along_axis(labels, order, axis))
    for each in (keys, lanesort.merge(a, b, **case.order)):
        assert_same(framework.get(each), np.take_along_axis(both, order, axis))


@settings(max_examples=50)
@given(cases(), st.sampled_from(["left", "right"]), st.booleans(), INDEX_DTYPES)
def test_searchsorted(framework, case, side, with_sorter, index_dtype):
    order = case.order | {"axis": -1}
    table = np.moveaxis(case.keys(), case.order["axis"], -1)
    queries = random_keys(np.random.default_rng(1), (*table.shape[:-1], 3), case.dtype, 0.5)
    queries[..., 0] = table[..., 0]
    expected = np.empty(queries.shape, index_dtype)
    for i in range(3):  # where the stable sort puts a query that comes first, or last
        pair = [queries[..., i : i + 1], table][:: 1 if side == "left" else -1]
        positions = oracle.argsort(np.concatenate(pair, -1), **order)
        expected[..., i] = positions.argmin(-1) if side == "left" else positions.argmax(-1)

    options = {"side": side, "descending": order["descending"], "nan": order["nan"]}
    if with_sorter:
        options["sorter"] = framework.put(oracle.argsort(table, **order))
    x1 = framework.put(table if with_sorter else stably_sorted(table, order))
    result = lanesort.searchsorted(x1, framework.put(queries), index_dtype=index_dtype, **options)
    assert_same(framework.get(result), expected)


def test_one_table_serves_queries_of_any_shape(framework):
    table = framework.put(np.float32([1, 3, np.nan]))
    queries = np.float32([[0, 2, 4, np.inf, np.nan]] * 2)
    assert lanesort.searchsorted(table, framework.put(queries)).tolist() == [[0, 1, 2, 2, 2]] * 2
    assert (
        lanesort.searchsorted(table, framework.put(np.array(3, "f4")), side="right").tolist() == 2
    )


@pytest.mark.parametrize(
    ("dtype", "held", "unfit"),
    [
        ("uint8", [255, 2.0, True], [2.5, 300, -1, np.nan, np.inf, 2**70]),
        ("int64", [2**63 - 1, -(2**63), 2.0], [2**63, 2.0**63, 0.5]),
        ("bool", [True, 0, 1.0], [2, -1, 0.5, 10**400]),
        ("float32", [2, 0.5, np.inf], [10**400, -(10**400)]),
    ],
)
def test_a_table_takes_the_numbers_that_it_can_hold(framework, dtype, held, unfit):
    table = np.array([0, 2, 255]).astype(dtype)
    for query in held:
        assert lanesort.searchsorted(framework.put(table), query) == table.searchsorted(query)
    for query in unfit:
        with pytest.raises(TypeError, match=f"the table's dtype, {dtype}, cannot hold"):
            lanesort.searchsorted(framework.put(table), query)


def test_a_list_of_queries_is_not_rounded_on_its_way_to_the_tables_dtype():
    hashes = np.uint64([2**63, 2**63 + 1, 2**63 + 2])
    for large in (2**63 + 2, hashes[2]):
        assert lanesort.searchsorted(hashes, [[0, large], [True, 1.0]]).tolist() == [[0, 2], [0, 0]]
    assert lanesort.searchsorted(np.int64([1, 2**53, 2**53 + 1]), (2**53 + 1, 1.0)).tolist() == [
        2,
        0,
    ]
    for table in (hashes, np.float64([2**53, 2**53 + 2])):
        with pytest.raises(TypeError, match="cannot hold"):
            lanesort.searchsorted(table, [2**53 + 1, 0.5])


ROUNDED = [("f2", 2049), ("f2", 1e6), ("f4", 0.7), ("f4", 1e-60), ("f8", 2**53 + 1)]


@pytest.mark.parametrize(("dtype", "number"), [*ROUNDED, ("f8", 2**70 + 1), ("f4", 10**400)])
def test_a_numpy_table_refuses_to_round_a_query(dtype, number):
    table = np.array([-np.inf, 0.5, 2048, np.nan], dtype)
    for query in (number, [1, number], ((number,),)):
        with pytest.raises(TypeError, match=r"cannot hold: .* convert"):
            lanesort.searchsorted(table, query)
    for query in ([0.5, 2048, np.inf, np.nan], range(2), [], -0.0):
        assert_same(lanesort.searchsorted(table, query), table.searchsorted(query))


@pytest.mark.parametrize(("dtype", "number"), ROUNDED)
def test_a_tensor_rounds_a_query_as_pytorch_does(torch, device, dtype, number):
    with np.errstate(over="ignore"):
        table = torch.tensor(np.array([number]).astype(dtype), device=device)
    for side in ("left", "right"):
        expected = torch.searchsorted(table, number, side=side)
        assert torch.equal(lanesort.searchsorted(table, number, side=side), expected)


def test_out_and_flattening(framework):
    a, b = framework.put(np.int16([[1, 3], [5, 7]])), framework.put(np.int16([2, 6]))
    out, places = framework.put(np.zeros(6, np.int16)), framework.put(np.int32([9, 9]))
    assert lanesort.merge(a, b, axis=None, out=out) is out
    assert out.tolist() == [1, 2, 3, 5, 6, 7]
    assert lanesort.searchsorted(out, b, out=places) is places
    assert places.tolist() == [1, 4]
    assert lanesort.merge_by_key(a, -a, b, -b, axis=None, out=(None, out)).keys is None
    assert out.tolist() == [-1, -2, -3, -5, -6, -7]


def test_bad_arguments(framework):
    ints, floats = framework.put(np.int32([[1, 2]])), framework.put(np.float32([[1, 2]]))
    with pytest.raises(TypeError, match="b has dtype float32, and a has int32"):
        lanesort.merge(ints, floats)
    with pytest.raises(TypeError, match="b_values has dtype float32"):
        lanesort.merge_by_key(ints, ints, ints, floats)
    with pytest.raises(TypeError, match="queries has dtype float32"):
        lanesort.searchsorted(ints, floats)
    with pytest.raises(ValueError, match="b has rank 1"):
        lanesort.merge(ints, ints[0])
    with pytest.raises(ValueError, match="shape"):
        lanesort.merge(ints, ints.T)
    with pytest.raises(ValueError, match="side must be 'left' or 'right', not 'middle'"):
        lanesort.searchsorted(ints, ints, side="middle")
    with pytest.raises(TypeError, match="sorter has dtype"):
        lanesort.searchsorted(ints, ints, sorter=floats)


@pytest.mark.parametrize(("dtype", "number"), [("float16", 2.5), ("uint8", 2), ("int32", 2.0)])
def test_a_python_query_compiles(torch, device, dtype, number):
    table = torch.arange(5, device=device).to(getattr(torch, dtype))
    search = torch.compile(lanesort.searchsorted, backend="eager", fullgraph=True, dynamic=False)
    assert search(table, number) == torch.searchsorted(table, number)
