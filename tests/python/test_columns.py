"""Objects whose meaning is not all in their numbers give the exact result, or a TypeError."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lanesort
from cases import random_keys
from oracle import assert_same

pd, pa = pytest.importorskip("pandas"), pytest.importorskip("pyarrow")

NUMBERS = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
TIMES = [f"{kind}8[{unit}]" for kind in "Mm" for unit in ("s", "ms", "us", "ns")] + ["M8[D]"]
BIG = [2**53 + 1, None, 2**53]


def polars():
    return pytest.importorskip("polars")


def zoned(x):
    is_timestamp = pa.types.is_timestamp(x.type)
    return x.cast(pa.timestamp(x.type.unit, "Asia/Tokyo")) if is_timestamp else x


def nullable(x):
    if pa.types.is_temporal(x.type) or x.type == pa.float16():
        return pd.arrays.ArrowExtensionArray(x)
    name = {"b": "BooleanArray", "f": "FloatingArray"}.get(np.dtype(x.type.to_pandas_dtype()).kind)
    filled = np.asarray(x.fill_null(pa.scalar(False).cast(x.type)))
    return pd.Series(getattr(pd.arrays, name or "IntegerArray")(filled, np.asarray(x.is_null())))


# Each makes a column of some library from an Arrow array.
COLUMNS = {
    "arrow": lambda x: x,
    "arrow sliced": lambda x: pa.concat_arrays([pa.nulls(1, x.type), x])[1:],
    "arrow chunked": lambda x: pa.chunked_array([x[:2], x[:0], x[2:]]),
    "arrow dictionary": lambda x: pa.DictionaryArray.from_arrays(np.arange(len(x)), x),
    "arrow runs": lambda x: pa.RunEndEncodedArray.from_arrays(
        pa.array(range(1, len(x) + 1), "i8"), x
    ),
    "arrow zoned": zoned,
    "pandas nullable": nullable,
    "pandas arrow": lambda x: pd.Series(pd.arrays.ArrowExtensionArray(x)),
    "pandas index": lambda x: pd.Index(pd.arrays.ArrowExtensionArray(zoned(x))),
    "polars": lambda x: polars().Series(x),
    "polars zoned": lambda x: polars().Series(zoned(x)),
}


@pytest.mark.parametrize("make", COLUMNS.values(), ids=COLUMNS)
@settings(max_examples=60)
@given(st.sampled_from(NUMBERS + TIMES), st.integers(1, 9), st.booleans(), st.integers(0, 99))
def test_a_column_gives_the_exact_result_or_a_type_error(make, dtype, length, has_nulls, seed):
    rng, is_time = np.random.default_rng(seed), dtype in TIMES
    if is_time:
        most = 2**20 if "D" in dtype else 2**40 if "[s]" in dtype else 2**62
        keys = rng.integers(-most, most, length).view(dtype)
    else:
        keys = random_keys(rng, (length,), np.dtype(dtype), 0.3)
    nulls = (rng.random(length) < 0.4) & has_nulls
    column = make(pa.array(keys, mask=nulls))
    calls = [
        lambda x: lanesort.argsort(x, descending=True),
        lambda x: lanesort.sort_by_key(x, x).values,
        lambda x: lanesort.top_k(x, 1).values,
        lambda x: lanesort.searchsorted(x, x, sorter=lanesort.argsort(x)),
        lambda x: lanesort.searchsorted(np.sort(keys), x),
    ]
    for call in calls:
        if nulls.any() and not is_time:
            with pytest.raises(TypeError, match="has nulls"):
                call(column)
            continue
        found, expected = (
            call(column),
            call(np.where(nulls, keys.dtype.type("NaT"), keys) if is_time else keys),
        )
        assert found.dtype.kind == expected.dtype.kind
        assert is_time or found.dtype == expected.dtype
        np.testing.assert_array_equal(found, expected)


class Metres(np.ndarray):
    units = "m"


class Kilometres(np.ndarray):
    unit = "km"


class Nullable:
    null_count = 1

    def __array__(self, dtype=None, copy=None):
        return np.float64([2**53, np.nan, 2**53])


def ordered(values, categories):
    return pd.Categorical(values, categories, ordered=True)


REFUSED = {
    "nulls": [
        lambda: pd.array(BIG, "Int64"),
        lambda: pd.Series([1.5, None, 0], dtype="Float64"),
        lambda: pd.Series(pd.Categorical(BIG[:1] * 3, BIG[::2])).where([True, False, True]),
        lambda: pa.array(BIG),
        lambda: pa.array(BIG).dictionary_encode(),
        lambda: polars().Series(BIG),
        lambda: polars().Series([BIG], dtype=polars().Array(polars().Int64, 3)),
        lambda: pd.DataFrame({"a": pd.array(BIG, "Int64")}),
        lambda: pa.table({"a": BIG}),
        lambda: polars().DataFrame({"a": BIG}),
        lambda: [pa.array(BIG)],
        Nullable,
    ],
    "masked array": [
        lambda: np.ma.masked_less([3, 1, 2], 2),
        lambda: [np.ma.masked_less([3, 1, 2], 2)],
        lambda: [3.0, np.ma.masked, 2.0],
    ],
    "holds them exactly": [
        lambda: pd.DataFrame({"a": BIG[::2], "b": [0.5, 1]}),
        lambda: pd.DataFrame({"a": np.int64([2**63 - 1]), "b": np.uint64([1])}),
        lambda: pa.table({"a": BIG[::2], "b": [0.5, 1]}),
        lambda: pa.record_batch({"a": [1], "b": [dt.timedelta(1)]}),
        lambda: polars().DataFrame({"a": BIG[::2], "b": [0.5, 1]}),
        lambda: polars().DataFrame({"a": BIG[::2], "b": [0.5, 1]}).to_struct(),
        lambda: polars().DataFrame({"a": [1], "b": [dt.date.max]}),
    ],
    "holds exactly": [
        lambda: pa.array([Decimal("0.1")]),
        lambda: pa.array([dt.time(1)]),
        lambda: pa.array(pd.period_range("2020", periods=2, freq="M")),
        lambda: polars().Series([Decimal("0.1")]),
        lambda: polars().Series([2**100 + 1, 2**100], dtype=polars().Int128),
    ],
    "object|references|holds all the numbers": [
        lambda: [Decimal("0.1"), 1],
        lambda: [np.int64(2**53 + 1), np.float32(1)],
        lambda: [np.int64(BIG[::2]), [0.5, 1]],
        lambda: [np.datetime64("3000"), np.datetime64(1, "ns")],
        lambda: [np.timedelta64(1, "s"), 1],
        lambda: pd.period_range("2020", periods=2, freq="M"),
    ],
    "NaT": [lambda: pa.array([-(2**63)], pa.timestamp("ns"))],
    "unit": [lambda: np.ones(2).view(Metres), lambda: [np.ones(2).view(Kilometres)]],
}


@pytest.mark.parametrize(
    ("cause", "make"), [(cause, make) for cause, makers in REFUSED.items() for make in makers]
)
def test_what_would_change_is_refused_as_keys_and_as_values(cause, make):
    x = make()
    with pytest.raises(TypeError, match=cause):
        lanesort.sort(x)
    with pytest.raises(TypeError, match=cause):
        lanesort.sort_by_key([0], x)


@pytest.mark.parametrize("name", ["offsets", "lengths", "sorter", "queries"])
def test_nulls_and_masks_are_refused_in_every_argument(name):
    for x, cause in [(pa.array([0, None]), "nulls"), (np.ma.masked_less([0, 1], 1), "masked")]:
        with pytest.raises(TypeError, match=f"{name} .*{cause}"):
            if name in ("sorter", "queries"):
                lanesort.searchsorted(
                    [1, 2], x if name == "queries" else 1, sorter=x if name == "sorter" else None
                )
            else:
                lanesort.sort([2, 1], **{name: x})


def test_categories_with_an_order_of_their_own_are_refused_as_keys():
    column = ordered([1, 3, 2], [3, 2, 1])
    for x in (column, pd.Series(column), pd.Index(column), pa.array(column), pd.DataFrame(column)):
        with pytest.raises(TypeError, match="ordered categories"):
            lanesort.argsort(x)
    assert lanesort.argsort(column.codes).tolist() == [1, 2, 0]
    assert lanesort.sort_by_key([2, 1, 0], column).values.tolist() == [2, 3, 1]
    for x in (ordered([1, 3, 2], [1, 2, 3]), column.as_unordered()):
        assert lanesort.argsort(x).tolist() == lanesort.argsort(pa.array(x)).tolist() == [0, 2, 1]


def test_what_converts_exactly_is_sorted():
    big = np.int64(BIG[::2])
    for x in (pd.Series(big), pd.Categorical(big), pd.arrays.SparseArray(big), list(big)):
        assert_same(lanesort.sort(x), big[::-1])
    for x in (pd.Series([np.nan, 1]).array, pa.Tensor.from_numpy(np.array([np.nan, 1]))):
        assert lanesort.argsort(x).tolist() == [1, 0]
    mixed = {"a": [3, 2**53], "b": [0.5, np.nan]}
    for x in (pd.DataFrame(mixed), pa.table(mixed), [np.int64([3, 0]), (2**53, np.nan)]):
        assert lanesort.argsort(x).tolist() == [[1, 0], [0, 1]]
    frame = pd.DataFrame({"a": big, "b": big[::-1]})
    for x in (frame, frame.astype("Int64"), frame.astype("int64[pyarrow]")):
        assert lanesort.sort(x).tolist() == [BIG[::-2]] * 2


def test_units_may_stay_where_the_result_does_not_depend_on_them():
    metres, kilometres = (np.float64([1, 3]).view(kind) for kind in (Metres, Kilometres))
    assert lanesort.argsort(metres[::-1]).tolist() == [1, 0]
    assert lanesort.searchsorted(metres, metres).tolist() == [0, 1]
    for a, b in [(metres, kilometres), (metres, 2), (np.ones(2), metres)]:
        for call in (lanesort.searchsorted, lanesort.merge):
            with pytest.raises(TypeError, match="has the unit"):
                call(a, b)
    with pytest.raises(TypeError, match="out must be"):
        lanesort.sort(np.ones(2), out=metres)


def test_times_with_a_zone_are_compared_as_instants():
    naive = pd.to_datetime(["2020-01-03", "2020-01-01", None]).as_unit("ns")
    utc = naive.tz_localize("UTC")
    for x in (utc, pd.Series(utc.tz_convert("Asia/Tokyo")), utc.array, pd.Categorical(utc)):
        assert lanesort.argsort(x).tolist() == [1, 0, 2]
        assert_same(lanesort.sort(x), np.sort(naive.to_numpy()))
    table, east = utc.sort_values(), dt.timezone(dt.timedelta(hours=9))
    queries = [dt.datetime(2020, 1, 3, 8, tzinfo=east), pd.Timestamp("2020-01-03 09:00:01+09:00")]
    for x in (table, pa.array(table), pd.Series(table)):
        assert [lanesort.searchsorted(x, each) for each in queries] == [1, 2]
        assert lanesort.searchsorted(x, [*queries, pd.NaT]).tolist() == [1, 2, 2]
        assert lanesort.searchsorted(x, utc.tz_convert(east).as_unit("s")).tolist() == [1, 0, 2]
        for query in (dt.datetime(2020, 1, 2), pd.Timestamp("2020-01-02"), naive):
            with pytest.raises(TypeError, match="time zone"):
                lanesort.searchsorted(x, query)
    with pytest.raises(TypeError, match="time zone"):
        lanesort.merge(table, naive)
    with pytest.raises(TypeError, match="time zone"):
        lanesort.sort(pd.DataFrame({"a": utc, "b": naive}))
    with pytest.raises(TypeError, match="time zone"):
        lanesort.searchsorted(naive.to_numpy(), utc[0])
    table = naive.sort_values().to_numpy()
    assert lanesort.searchsorted(table, pd.Timestamp("2020-01-01 00:00:00.000000001")) == 1
    assert lanesort.searchsorted(table - table[0], pd.Timedelta(1)) == 1


@pytest.mark.parametrize("descending", [False, True])
def test_a_table_with_the_least_time_is_refused(descending):
    numbers = sorted([-(2**63), 0, 5], reverse=descending)
    times = [(pa.timestamp("ns"), np.datetime64), (pa.duration("ns"), np.timedelta64)]
    for kind, scalar in times:
        with pytest.raises(TypeError, match="NaT"):
            lanesort.searchsorted(pa.array(numbers, kind), scalar(-5, "ns"), descending=descending)


def test_zones_are_seen_inside_frames_objects_and_rows():
    naive = pd.Series(pd.to_datetime(["2020-01-01", "2020-01-03"]))
    utc = naive.dt.tz_localize("UTC")
    pairs = [(utc, naive.to_frame()), (utc, naive.astype(object)), (naive, utc.astype(object))]
    for table, queries in pairs:
        with pytest.raises(TypeError, match="time zone"):
            lanesort.searchsorted(table, queries)
    with pytest.raises(TypeError, match="time zone"):
        lanesort.merge(naive.to_frame(), utc.to_frame(), axis=0)
    with pytest.raises(TypeError, match="time zone"):
        lanesort.searchsorted(naive, polars().from_pandas(utc).reshape((2, 1)))


def test_a_wrapped_column_keeps_its_meaning():
    narwhals = pytest.importorskip("narwhals")
    ordered = pd.Series(pd.Categorical([1, 3, 2], categories=[3, 2, 1], ordered=True))
    with pytest.raises(TypeError, match="ordered categories"):
        lanesort.argsort(narwhals.from_native(ordered, series_only=True))
    frame = narwhals.from_native(pd.DataFrame({"a": [3, 1]}))
    assert lanesort.sort(frame, axis=0).tolist() == [[1], [3]]


def test_every_true_of_arrows_byte_bools_is_the_same_key():
    flags = pa.ExtensionArray.from_storage(pa.bool8(), pa.array([1, -1, 0], pa.int8()))
    assert lanesort.argsort(flags).tolist() == [2, 0, 1]
    assert_same(lanesort.sort(flags), np.array([False, True, True]))
