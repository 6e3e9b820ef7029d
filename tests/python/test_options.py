"""Every option of every function is checked by its type, on every route to the library."""

import enum
import inspect

import numpy as np
import pytest

import lanesort

ARRAYS = {"sort": 1, "argsort": 1, "sort_with_indices": 1, "sort_by_key": 2, "top_k": 1, "kth": 1}
ARRAYS |= {"merge": 2, "merge_by_key": 4, "searchsorted": 2}
NO_FLAGS = [[False], (True, False), "False", "0"]
NO_INTEGERS = [True, np.True_, 1.0, "1", [1], np.array(True)]
NO_WORDS = [None, 0, ["last"], b"last", "", np.array(["left", "left"])]
WRONG = dict.fromkeys(["descending", "sorted", "relative_indices"], NO_FLAGS)
WRONG |= {"stable": [], "axis": NO_INTEGERS, "threads": NO_INTEGERS, "k": NO_INTEGERS}
WRONG |= dict.fromkeys(["nan", "side", "mode", "algorithm", "index_dtype"], NO_WORDS)
WRONG["bits"] = [True, "08", (0,), (0, 8.0), (False, 8), {0, 8}]


def call(name, x, k=1, **options):
    arguments = [x] * ARRAYS[name] + [k] * (name in ("top_k", "kth"))
    return getattr(lanesort, name)(*arguments, **options)


def check_refusals(name, x, run=call):
    parameters = inspect.signature(getattr(lanesort, name)).parameters
    arrays = {"offsets", "starts", "lengths", "sorter", "status", "out"}
    keywords = {n for n, p in parameters.items() if p.kind == p.KEYWORD_ONLY or n == "k"} - arrays
    for option in keywords:
        is_word = WRONG[option] is NO_WORDS and option != "index_dtype"
        takes_lists = (name, option) == ("kth", "k")
        for value in (x for x in WRONG[option] if not (takes_lists and type(x) is list)):
            with pytest.raises(ValueError if is_word else TypeError, match=f"^{option}"):
                run(name, x, **{option: value})


@pytest.mark.parametrize("name", ARRAYS)
def test_an_option_of_the_wrong_type_is_refused(framework, name):
    check_refusals(name, framework.put(np.int32([1, 2, 3])))


@pytest.mark.torch
@pytest.mark.parametrize("name", ARRAYS)
def test_a_traced_call_refuses_them_too(torch, name):
    def mapped(name, x, **options):
        return torch.vmap(lambda row: call(name, row, **options))(x)

    check_refusals(name, torch.tensor([[1, 2, 3]]), mapped)


@pytest.mark.jax
@pytest.mark.parametrize("name", ARRAYS)
def test_jax_refuses_them_too(name):
    check_refusals(name, pytest.importorskip("jax_support").put(np.int32([1, 2, 3])))


def test_flags_of_other_libraries_and_zero_and_one_are_taken(framework):
    x = framework.put(np.int32([1, 3, 2]))
    for true in (np.True_, 1, np.int8(1), x[1] > 2):
        assert lanesort.sort(x, descending=true, stable=None).tolist() == [3, 2, 1]
    for false in (np.False_, 0, x[0] > 2):
        assert lanesort.sort(x, descending=false, stable=false).tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    "flag", [None, [], [True], "", "yes", 0.0, 2, np.array([False]), np.float32(1), object()]
)
def test_any_other_flag_counts_by_its_truth(framework, flag):
    x = framework.put(np.int32([1, 3, 2]))
    assert lanesort.sort(x, descending=flag, stable=flag).tolist()[0] == (3 if flag else 1)
    found = lanesort.top_k(x, 1, offsets=[1, 3], sorted=flag, relative_indices=flag)
    assert found.indices.tolist() == [[0 if flag else 1]]


@pytest.mark.torch
def test_a_tensor_of_one_bool_is_an_integer_as_in_pytorch(torch):
    for k in (torch.tensor(True), torch.tensor([True])):
        assert lanesort.top_k(torch.tensor([1, 3, 2]), k).values.tolist() == [3]


def test_any_kind_of_integer_is_taken(framework):
    x, two = framework.put(np.int32([[1, 3, 2]])), enum.IntEnum("Count", "ONE TWO").TWO
    for k in (np.uint8(2), np.uint64(2), np.array(2), two, x[0, 2]):
        assert lanesort.top_k(x, k, axis=k - 1, threads=k).indices.tolist() == [[1, 2]]
        assert lanesort.argsort(x, bits=[k - 1, k]).tolist() == [[0, 1, 2]]
    with pytest.raises(TypeError, match="k must be an integer"):
        lanesort.top_k(x, np.True_)
    with pytest.raises(ValueError, match="threads is 2147483648, which is out of range"):
        lanesort.sort(x, threads=2**31)
