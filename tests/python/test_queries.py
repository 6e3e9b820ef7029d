"""searchsorted compares by value, whatever the dtypes, and positions are integers of any kind."""

import datetime as dt
import functools
import itertools
import math
import tracemalloc
import types
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import frameworks
import lanesort
import oracle
from cases import edge_keys, random_bits
from frameworks import KEY_DTYPES

ORDERS = [
    {"side": side, "descending": descending, "nan": nan}
    for nan in ("largest", "last", "total")
    for descending in (False, True)
    for side in ("left", "right")
]
MARKS = {
    "numpy": "",
    "standard": "",
    "cpu": "torch",
    "cuda": "torch cuda",
    "jax": "jax",
    "cupy": "cupy",
}
KINDS = [
    pytest.param(name, marks=[getattr(pytest.mark, mark) for mark in marks.split()])
    for name, marks in MARKS.items()
]


@pytest.fixture(params=KINDS)
def kind(request):
    """Makes arrays of one framework, and lists of them. It lists its key types."""
    name = request.param
    dtypes = [each for each in KEY_DTYPES if each.isbuiltin == 1]
    made = functools.partial(types.SimpleNamespace, name=name, get=lambda x: x.tolist())
    if name == "standard":
        put = pytest.importorskip("array_api_strict").asarray
        dtypes.remove(np.float16)
        yield made(put=put, dtypes=dtypes, get=lambda x: np.from_dlpack(x).tolist())
    elif name == "cupy":
        yield made(put=pytest.importorskip("cupy").asarray, dtypes=dtypes)
    elif name == "jax":
        support = pytest.importorskip("jax_support")
        with support.x64():
            yield made(put=support.put, dtypes=KEY_DTYPES)
    else:
        framework = frameworks.NumPy() if name == "numpy" else frameworks.Torch(name)
        yield made(put=framework.put, dtypes=KEY_DTYPES)


def numbers(x):
    with np.errstate(invalid="ignore"):
        return (x.astype(np.float64) if oracle.is_float(x.dtype) else x).tolist()


def rank(number, order, has_signed_zeros=True):
    """Sorts as the contract says, by Python's exact comparisons."""
    direction, total = -1 if order["descending"] else 1, order["nan"] == "total"
    if number != number:
        sign = math.copysign(1, number) if total else 1
        return (1 if order["nan"] == "last" else sign * direction), 0, 0
    zero = math.copysign(1, number) if total and has_signed_zeros and number == 0 else 1
    return 0, number if direction > 0 else -number, zero * direction


def places(keys, queries, order):
    signed = any(isinstance(key, float) for key in keys)
    ranks = [rank(key, order) for key in keys]
    wanted = [rank(query, order, signed) for query in queries]
    right = order["side"] == "right"
    return [sum(key < query or (right and key == query) for key in ranks) for query in wanted]


@functools.cache
def landmarks(dtype):
    """The values of a dtype that lie at and beside the ends of all the others."""
    if dtype == np.bool_:
        return np.array([False, True])
    powers = [2.0**i for i in (-149, -133, -126, -24, -16, -9, -1, 0, 7, 8, 11, 15, 16, 24, 31, 32)]
    sizes = np.array([*powers, 448, 2.0**53, 2.0**63, 2.0**64, 2.0**128])
    with np.errstate(all="ignore"):
        middles = oracle.bits(np.concatenate([sizes, -sizes]).astype(dtype))
        some = oracle.bits(random_bits(np.random.default_rng(0), (6,), dtype))
        words = np.concatenate(
            [middles - 1, middles, middles + 1, oracle.bits(edge_keys(dtype)), some]
        )
        x = np.unique(words).view(dtype)
        if not oracle.is_float(dtype):
            return x
        return np.concatenate([x[~np.isnan(x)], np.array([np.nan, -np.nan]).astype(dtype)])


def table_of(dtype, order):
    keys = landmarks(dtype)
    return keys[oracle.argsort(keys, -1, order["descending"], order["nan"])]


@pytest.mark.filterwarnings("ignore:overflow encountered in cast")
@pytest.mark.parametrize("table_dtype", KEY_DTYPES, ids=str)
def test_every_dtype_of_queries_in_every_dtype_of_table(kind, table_dtype):
    if table_dtype not in kind.dtypes:
        pytest.skip("the framework lacks this dtype")
    # JAX compiles each pair and order, and CuPy each pair, so they take a share of them.
    row, is_compiled = KEY_DTYPES.index(table_dtype), kind.name in ("jax", "cupy")
    for column, dtype in enumerate(kind.dtypes):
        if is_compiled and (row + column) % 3 and {dtype.kind, table_dtype.kind} & set("biu"):
            continue
        queries, turn = landmarks(dtype), 5 * row + 7 * column
        for order in [ORDERS[(turn + 5 * i) % 12] for i in range(1 if is_compiled else 4)]:
            table = table_of(table_dtype, order)
            found = lanesort.searchsorted(kind.put(table), kind.put(queries), **order)
            expected = places(numbers(table), numbers(queries), order)
            assert kind.get(found) == expected, (dtype, order)


NUMBERS = [0, True, 2.5, -0.5, 300, 2049, 0.7, 1e-60, -1e-60, 2**24 + 1, 2**53 + 1, 2**63, 2.0**64]
NUMBERS += [-(2**63) - 1, 10**400, -(10**400), math.inf, -math.inf, math.nan, -math.nan, -0.0]
EXACT = [Fraction(5, 2), Fraction(2**64 - 3, 2), Decimal("0.5"), Decimal("1e-400"), np.float32(0.7)]
EXACT += [np.uint64(2**64 - 1), np.float64(2049.5), np.True_]


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i8", "u8", "f4", "f8"])
def test_python_numbers_are_compared_exactly(kind, dtype):
    rounds = dtype[0] == "f" and kind.name in ("cpu", "cuda", "jax")
    given = EXACT if rounds else NUMBERS + EXACT
    values = [each.item() if isinstance(each, np.generic) else each for each in given]
    for order in ORDERS[:: 11 if kind.name == "jax" else 1]:
        table = table_of(np.dtype(dtype), order)
        expected = places(numbers(table), values, order)
        search = functools.partial(lanesort.searchsorted, kind.put(table), **order)
        assert [kind.get(search(each)) for each in given] == expected, order
        assert kind.get(search([given, tuple(given)])) == [expected, expected], order
    assert kind.get(search([])) == []


def test_one_number_in_tables_of_any_layout():
    table = np.arange(0, 40, 2)
    frozen, misaligned = table.copy(), np.frombuffer(b"\0" + table.tobytes(), table.dtype, offset=1)
    frozen.flags.writeable = False
    packed = np.rec.fromarrays([table, table], formats="i8,i4")["f0"]
    for x in (frozen, misaligned, packed, table.astype(">i8"), table.repeat(3)[::3], table[:0]):
        for number in (-1, 6, 6.5, np.int64(6), np.array(7)):
            found = lanesort.searchsorted(x, number, side="right", index_dtype="int32")
            assert type(found) is np.int32
            assert found == np.searchsorted(x, number, side="right")
    assert lanesort.searchsorted(table[::-1], 6.5, descending=True) == 16
    with pytest.raises(ValueError, match="side"):
        lanesort.searchsorted(table, 6, side="middle")


@pytest.mark.parametrize(
    ("dtype", "number"),
    [("f2", 2049), ("f2", 1e6), ("f4", 0.7), ("f4", 1e-60), ("f8", 2**53 + 1)],
)
def test_a_float_tensor_rounds_a_number_as_pytorch_does(torch, device, dtype, number):
    with np.errstate(over="ignore"):
        table = torch.tensor(np.array([number]).astype(dtype), device=device)
    for side in ("left", "right"):
        expected = torch.searchsorted(table, number, side=side)
        assert lanesort.searchsorted(table, number, side=side) == expected
        assert lanesort.searchsorted(table, [number], side=side) == expected


@pytest.mark.parametrize("dynamic", [False, True])
def test_queries_of_another_dtype_compile(torch, device, dynamic):
    def search(table, number):
        near = torch.tensor([2.0**-30, 2 + 2.0**-20], device=device)
        return lanesort.searchsorted(table, number), lanesort.searchsorted(table, near)

    torch.compiler.reset()
    compiled = torch.compile(search, backend="aot_eager", fullgraph=True, dynamic=dynamic)
    for dtype, number, place in [(torch.half, 2.5, 3), (torch.uint8, 300, 5), (torch.int, 1.5, 2)]:
        found = compiled(torch.arange(5, device=device).to(dtype), number)
        assert [each.tolist() for each in found] == [place, [1, 3]]


@pytest.mark.jax
def test_jax_rounds_a_python_number_alike_eagerly_and_under_jit():
    jax = pytest.importorskip("jax_support").jax
    table, integers = jax.numpy.array([1, 2, 3], "bfloat16"), jax.numpy.array([1, 2, 3], "int8")
    for search in (lanesort.searchsorted, jax.jit(lanesort.searchsorted)):
        assert [search(table, number) for number in (2.5, 2.001, 2)] == [2, 1, 1]
        assert search(table, jax.numpy.float32(2.001)) == 2
        assert [search(integers, number) for number in (2.001, 300, -300)] == [2, 3, 0]
    assert lanesort.searchsorted(jax.numpy.int32([2**24, 2**24 + 1]), 2**24 + 0.5) == 1
    rows = jax.vmap(lanesort.searchsorted, (None, 0))(integers, jax.numpy.float32([1.5, 1e9]))
    assert rows.tolist() == [1, 3]
    assert jax.grad(lambda x: x * lanesort.searchsorted(integers, x))(2.5) == 2


def test_queries_of_another_dtype_with_rows_a_sorter_and_out(kind):
    table, sorter = kind.put(np.int8([[3, 1, 2], [-9, 0, -3]])), [[1, 2, 0], [0, 2, 1]]
    out = None if kind.name == "jax" else kind.put(np.zeros((2, 2), np.int32))
    for queries in (kind.put(np.float32([[1.5, 2], [-200, 200]])), [[1.5, 2], [-200, 200]]):
        found = lanesort.searchsorted(table, queries, sorter=sorter, out=out)
        assert kind.get(found) == [[1, 1], [0, 3]] and (out is None or found is out)
    for query in ([1j], kind.put(np.complex64([1j]))):
        with pytest.raises(TypeError, match="takes only real numbers"):
            lanesort.searchsorted(table, query)


def test_numpys_rarer_real_dtypes():
    wide = np.longdouble(2**60) + np.longdouble([0, 1, 2**70])
    expected = places([2**60, 2**60 + 1], [int(each) for each in wide], ORDERS[0])
    assert lanesort.searchsorted(np.int64([2**60, 2**60 + 1]), wide).tolist() == expected
    assert lanesort.searchsorted(np.float32([2**60]), wide[1]) == int(wide[1] > 2**60)
    assert lanesort.searchsorted(np.int8([1, 2]), np.array([1.5, 300], ">f4")).tolist() == [1, 2]
    assert lanesort.searchsorted(np.int8([1, 2]), np.array([1.5, 2**70], object)).tolist() == [1, 2]


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "u4", "u8", list])
def test_positions_are_integers_of_any_kind(kind, dtype):
    def positions(data):
        return data if dtype is list else kind.put(np.array(data, dtype))

    x, most = kind.put(np.float32([3, 1, 2])), 2**63 - 1 if dtype is list else np.iinfo(dtype).max
    assert kind.get(lanesort.searchsorted(x, 2, sorter=positions([1, 2, 0]))) == 1
    assert kind.get(lanesort.argsort(x, offsets=positions([0, 2, 3]))) == [1, 0, 2]
    rows = kind.put(np.float32([[3, 1, 2], [0, 5, 4]]))
    window = {"starts": positions([1, 0]), "lengths": positions([most, 1])}
    assert kind.get(lanesort.top_k(rows, 2, **window).indices) == [[2, 1], [0, -1]]


def test_positions_may_be_numpys(kind):
    x = kind.put(np.float32([3, 1, 2]))
    assert kind.get(lanesort.argsort(x, offsets=np.uint16([3, 2, 0])[::-1])) == [1, 0, 2]
    assert kind.get(lanesort.argsort(x, starts=1, lengths=np.int64(2))) == [0, 1, 2]


def test_positions_that_are_no_integers_are_refused(kind):
    x = kind.put(np.float32([[3, 1, 2]]))
    for lengths in ([1.0], [True], kind.put(np.array([True]))):
        with pytest.raises(TypeError, match=r"lengths has dtype .* must hold integers"):
            lanesort.sort(x, lengths=lengths)
    assert lanesort.sort(kind.put(np.zeros((0, 3))), lengths=[]).shape == (0, 3)


# ---- Times ----

SECONDS = {"W": 604800, "D": 86400, "h": 3600, "7m": 420, "s": 1, "10ms": Fraction(1, 100)}
SECONDS |= {"ns": Fraction(1, 10**9), "as": Fraction(1, 10**18)}
TICKS = [1 - 2**63, -(10**15), -86401, -86400, -1, 0, 1, 7, 420, 10**9, 10**9 + 1, 2**63 - 1]


@pytest.mark.parametrize("letter", "Mm")
def test_times_of_any_two_units_are_compared_exactly(letter):
    def seconds(times, unit):
        return [math.nan if t == -(2**63) else t * SECONDS[unit] for t in times.view("i8").tolist()]

    ticks, orders = np.int64([*TICKS, -(2**63)]), itertools.cycle(ORDERS[:-1])
    for unit, other in itertools.product(SECONDS, repeat=2):
        for order, count in zip(orders, (slice(None), slice(2, 9), slice(None)), strict=False):
            table, queries = (
                ticks.view(f"{letter}8[{unit}]"),
                ticks[count].view(f"{letter}8[{other}]"),
            )
            table = lanesort.sort(table, descending=order["descending"], nan=order["nan"])
            expected = places(seconds(table, unit), seconds(queries, other), order)
            assert lanesort.searchsorted(table, queries, **order).tolist() == expected


def test_months_and_years():
    months, days = np.arange("1599-11", "2401-03", 7, "M8[M]"), np.arange(-140_000, 160_000, 97)
    for side, fine in itertools.product(("left", "right"), ("M8[D]", "M8[s]", "M8[Y]", "M8[3M]")):
        others = days.astype("M8[D]").astype(fine)
        for table, queries in ((months, others), (others, months)):
            expected = table.astype("M8[s]").searchsorted(queries.astype("M8[s]"), side)
            np.testing.assert_array_equal(
                lanesort.searchsorted(table, queries, side=side), expected
            )
    assert lanesort.searchsorted(np.int64([11, 12, 13]).view("m8[M]"), np.timedelta64(1, "Y")) == 1
    assert lanesort.searchsorted(np.int64([0]).view("M8[ns]"), np.datetime64(2**62, "Y")) == 1


def test_pythons_times():
    table = np.array(["2020-01-01", "2020-01-03", "NaT"], "M8[ns]")
    queries = [
        np.datetime64("2020-01-02"),
        dt.date(2020, 1, 2),
        dt.datetime(2020, 1, 3, 0, 0, 0, 1),
    ]
    queries += [dt.date.min, dt.datetime.max, np.datetime64("3000"), np.datetime64(1, "ns")]
    assert [lanesort.searchsorted(table, each) for each in queries] == [1, 1, 2, 0, 2, 2, 0]
    assert lanesort.searchsorted(table, queries).tolist() == [1, 1, 2, 0, 2, 2, 0]
    assert lanesort.searchsorted(table, queries[-2:]).tolist() == [2, 0]
    assert lanesort.searchsorted(table, np.datetime64("NaT"), side="right") == 3
    spans = [dt.timedelta.min, dt.timedelta(0, 1, 1), dt.timedelta.max]
    assert lanesort.searchsorted(np.int64([1, 2]).view("m8[s]"), spans).tolist() == [0, 1, 2]
    for query in (1, 1.5, "2020", dt.timedelta(1), np.timedelta64(1, "D"), np.int64([1])):
        with pytest.raises(TypeError, match="queries"):
            lanesort.searchsorted(table, query)
    with pytest.raises(TypeError, match="time zone"):
        lanesort.searchsorted(table, dt.datetime(2020, 1, 2, tzinfo=dt.UTC))
    with pytest.raises(TypeError, match="only real numbers"):
        lanesort.searchsorted([1, 2], table)
    with pytest.raises(TypeError, match="cannot be compared"):
        lanesort.searchsorted(np.int64([1]).view("m8[M]"), dt.timedelta(30))


# ---- Tables that are never copied ----


def misaligned(x):
    records = np.zeros(x.shape, [("gap", "u1"), ("item", x.dtype)])
    records["item"] = x
    return records["item"]


LAYOUTS = {
    "plain": lambda x: x,
    "strided": lambda x: np.repeat(x, 2, -1)[..., ::2],
    "swapped": lambda x: x.astype(x.dtype.newbyteorder()),
    "misaligned": misaligned,
}


@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("dtype", "query_dtype"), [("i4", "f8"), ("f8", "i8"), ("M8[s]", "M8[ms]")]
)
@pytest.mark.parametrize("rows", [(), (2,)])
def test_a_table_is_not_copied(layout, dtype, query_dtype, rows):
    rng, lay_out = np.random.default_rng(0), LAYOUTS[layout]
    keys = rng.integers(-50_000, 50_000, (*rows, 300_001)).astype(dtype)
    keys[..., :9] = {"i4": 7, "f8": np.nan}.get(dtype, "NaT")
    queries = np.concatenate([keys[..., 7:10], keys[..., 10:12] + 70_000], -1).astype(query_dtype)
    for order in ORDERS[::5]:
        direction = {"descending": order["descending"], "nan": order["nan"]}
        table, sorter = lanesort.sort_with_indices(keys, **direction)
        as_floats = [
            np.where(x != x, np.nan, x.astype(dtype).astype("f8")) for x in (table, queries)
        ]
        expected = lanesort.searchsorted(*as_floats, **order)
        for x, by in [(lay_out(table), None), (lay_out(keys), lay_out(sorter.astype("u4")))]:
            out = np.zeros(queries.shape, np.int32)
            tracemalloc.start()
            lanesort.searchsorted(x, queries, sorter=by, out=out, **order)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            assert out.tolist() == expected.tolist() and peak < x.nbytes / 8
    with pytest.raises(ValueError, match="shape"):
        lanesort.searchsorted(lay_out(keys), queries, sorter=sorter[..., 1:])
