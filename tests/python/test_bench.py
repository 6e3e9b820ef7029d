"""The benchmark without a GPU: its checks, its peers' inputs, its runner, and the pages it writes.

The GPU's workloads are shrunk and run on the CPU, and its peers are replaced by NumPy.
"""

import ctypes
import importlib
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock
from xml.etree import ElementTree

import numpy as np
import pytest

import lanesort

pytestmark = pytest.mark.torch

ROOT = Path(__file__).parents[2]
SHRUNK = {
    "flat-sweep-14-u64-reversed": {},
    "flat-u32-pairs": {"shape": (500,)},
    "flat-wide-values": {"shape": (500,)},
    "rows-4096-padded": {"shape": (3, 100)},
    "axis-middle": {"shape": (3, 50, 4)},
    "seg-powerlaw": {"shape": (500,)},
    "segments-sweep-2": {"shape": (500,)},
    "topk-router": {"shape": (3, 256)},
    "kth-axis-first": {"shape": (11, 9)},
    "topk-offsets-tiny": {"shape": (500,)},
    "counted-splats-128k": {"shape": (500,), "window": 50},
    "counted-u32-128k": {"shape": (500,), "window": 50},
    "merge-f32": {"shape": (300,), "second": (200,)},
    "merge-rows-100": {"shape": (3, 100), "second": (3, 100)},
    "search-16-few": {},
    "search-sorter-rows": {"shape": (3, 50), "second": (3, 70)},
}


class Modules:
    def __getattr__(self, name):
        return importlib.import_module(name)


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "bench")
    return Modules()


def named(bench, name, **changes):
    return replace(bench.workloads.select([name])[0], **changes)


def shrunk(workload, length=300):
    axis = workload.axis % len(workload.shape)
    shape = tuple(min(n, length if i == axis else 3) for i, n in enumerate(workload.shape))
    is_rank = workload.op in ("topk", "kth")
    k = str(min(int(workload.k), shape[axis] // 2)) if is_rank else workload.k
    return replace(workload, shape=shape, k=k)


def passes(contender):
    with contender.scope():
        contender.reset()
        result = contender.run()
    return contender.is_right(result)


@pytest.mark.parametrize("name", SHRUNK)
def test_a_job_accepts_the_answer_and_sees_one_wrong_bit(bench, monkeypatch, name):
    workload = named(bench, name, **SHRUNK[name])
    assert passes(bench.measure.make_job(workload, "cpu").ours())

    def spoiled(call):
        def run(*arguments, out, **options):
            result = call(*arguments, out=out, **options)
            outputs = [x for x in out if x is not None] if isinstance(out, tuple) else [out]
            output = outputs[which].real if outputs[which].is_complex() else outputs[which]
            bench.data.bits(output).view(-1)[7] ^= 1
            return result

        return run

    calls = (
        "sort_with_indices",
        "sort_by_key",
        "top_k",
        "kth",
        "merge",
        "merge_by_key",
        "searchsorted",
    )
    for call in (*calls, *(["sort"] if workload.window else [])):  # it also makes sorted inputs
        monkeypatch.setattr(lanesort, call, spoiled(getattr(lanesort, call)))
    for which in (0, -1):
        assert not passes(bench.measure.make_job(workload, "cpu").ours()), which


def test_the_checks_see_disorder_between_pieces_and_among_ties(bench, monkeypatch, torch):
    monkeypatch.setitem(bench.checks._PIECE, "cpu", 2)
    assert bench.checks.ascends(torch.tensor([1, 2, 2, 4, 5]))
    assert not bench.checks.ascends(torch.tensor([1, 3, 2, 4, 5]))
    for order in ([1, 0, 2], [1, 2, 0], [1, 0, 0], [1, 0, 3]):
        right = bench.checks.is_order(torch.tensor([5, 4, 5]), torch.tensor(order), None)
        assert right == (order == [1, 0, 2])


def test_an_unsorted_top_k_may_take_any_ties_but_no_item_twice(bench, torch):
    job = bench.measure.make_job(
        named(bench, "topk-ties", shape=(1, 8), k="2", data="equal"), "cpu"
    )
    for indices in ([7, 3], [3, 3], [3, 8], [-1, 3]):
        assert job.is_right_unsorted(torch.tensor([indices])) == (indices == [7, 3])


@pytest.mark.parametrize("name", ["keep-k-1024", "keep-p-64"])
@pytest.mark.parametrize("exact", [False, True])
def test_a_filter_may_keep_neither_more_nor_fewer(bench, name, exact):
    job = bench.measure.make_job(shrunk(named(bench, name)), "cpu")
    kept = job.pytorch().run().isfinite()
    assert job.keeps_right(kept, exact)
    order, count = job.logits[0].argsort(descending=True), int(kept[0].sum())
    for place in (0, count - 1, count):
        wrong = kept.clone()
        wrong[0, order[place]] ^= True
        assert not job.keeps_right(wrong, exact)


@pytest.mark.parametrize(
    "group",
    ["median-rows", "quantiles-flat", "tables", pytest.param("jobs", marks=pytest.mark.override)],
)
def test_a_composed_job_refuses_the_answer_to_another_input(bench, monkeypatch, torch, group):
    for workload in bench.workloads.select([group]):
        small = (
            replace(workload, shape=(3, 1600)) if workload.op == "neighbours" else shrunk(workload)
        )
        job = bench.measure.make_job(small, "cpu")
        with monkeypatch.context() as unseeded:
            unseeded.setattr(torch, "manual_seed", lambda _: None)
            other = bench.measure.make_job(small, "cpu")
        assert passes(job.pytorch()), workload.id
        assert not job.pytorch().is_right(other.pytorch().run()), workload.id
        if group == "jobs":
            assert all(map(passes, [*job.ours(), job.overridden()])), workload.id


def at(address, dtype, count):
    return np.frombuffer(
        (ctypes.c_char * (count * np.dtype(dtype).itemsize)).from_address(address), dtype
    )


def keys_of(job, field="keys", count=None):
    """The bits, and numbers in the order that a radix sort up to `end_bit` sees."""
    dtype = np.dtype(["f4", "u2", "u4", "u8", "i8", "f8", "i4"][job.key_type])
    raw = at(getattr(job, field), dtype, count or job.count)
    if dtype == "u2":
        return raw, (raw.astype("u4") << 16).view("f4")
    is_narrowed = dtype.kind != "f" and job.end_bit < 8 * dtype.itemsize
    return raw, raw & dtype.type(2**job.end_bit - 1) if is_narrowed else raw


def fake_sort(job, by_rows=True):
    raw, numbers = keys_of(job)
    given = job.offsets or job.host_offsets
    step = job.length if by_rows else job.count
    offsets = at(given, "i4", job.rows + 1) if given else np.arange(0, job.count + 1, step)
    order = np.lexsort([numbers, np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))])
    keys_of(job, "keys_out")[0][:] = raw[order]
    if job.indices_out:
        at(job.indices_out, "i8", job.count)[:] = order % job.length
    if job.values:
        dtype = f"V{job.value_bytes or 4}"
        at(job.values_out, dtype, job.count)[:] = at(job.values, dtype, job.count)[order]


def fake_top_k(job):
    order = keys_of(job)[1].reshape(job.rows, -1).argsort()[:, -job.k :]
    at(job.indices_out, "i4", job.rows * job.out_stride).reshape(job.rows, -1)[:, : job.k] = order


def fake_keep(job):
    rows, outs = (keys_of(job, name)[0].reshape(job.rows, -1) for name in ("keys", "keys_out"))
    for i, row in enumerate(rows):
        ranked = np.sort(row)[::-1]
        last = (
            at(job.per_row, "i4", job.rows)[i] - 1
            if job.per_row
            else ranked.cumsum().searchsorted(job.p)
        )
        outs[i] = np.where(row >= ranked[last], row, -np.inf if job.per_row else 0)


def fake_moe_align(job):
    at(job.indices_out, "i4", job.out_stride)[5 : 5 + job.count] = keys_of(job)[0].argsort()


def fake_merge(job):
    def joined(first, second, dtype):
        return np.concatenate([at(first, dtype, job.length), at(second, dtype, job.second_length)])

    keys = joined(job.keys, job.second_keys, "f4")
    order = keys.argsort(kind="stable")
    at(job.keys_out, "f4", len(keys))[:] = keys[order]
    at(job.values_out, "i4", len(keys))[:] = joined(job.values, job.second_values, "i4")[order]


FAKES = {
    "merge": fake_merge,
    "radix_sort": lambda job: fake_sort(job, by_rows=False),
    **dict.fromkeys(["segmented_sort", "block_radix_sort", "block_merge_sort"], fake_sort),
    **dict.fromkeys(["top_k", "batched_top_k"], fake_top_k),
    **dict.fromkeys(["keep_k", "keep_p"], fake_keep),
    "moe_align": fake_moe_align,
}


def test_every_contender_on_the_listed_workloads_is_given_a_job_that_checks(bench, monkeypatch):
    def load(library):
        def peer(work):
            def call(reference):
                job = reference._obj
                if job.workspace:
                    work(job)
                return -1 if job.setting else 0

            return call

        symbols = re.findall(r"PEER (\w+)", (ROOT / f"bench/peers/{library}.cu").read_text())
        return SimpleNamespace(**{symbol: peer(FAKES[symbol]) for symbol in symbols})

    libraries = bench.measure.Libraries(ROOT)
    monkeypatch.setattr(libraries, "load", load)
    monkeypatch.setattr(bench.measure.gpu, "_LONGEST_TILE", 100)
    ran = set()
    for listed in bench.workloads.select(["gpu", "merge-f32-pairs"]):
        workload = replace(shrunk(listed, 1024), second=listed.second and (200,))
        job = bench.measure.make_job(workload, "cpu")
        entries = bench.measure.peer_entries(workload, job, libraries)
        if hasattr(lanesort, bench.measure._JOBS[workload.op][1]):
            entries |= bench.measure.own_entries(workload, lambda _, job=job: job, "auto")
        entries.pop("JAX", None)
        for name, make in entries.items():
            assert [passes(contender) for contender in make()] == [True], (workload.id, name)
            ran.add(name)
    never_run = {workload.listed_peer for workload in bench.workloads.select(["gpu"])} - ran
    assert never_run == {"JAX", "SplitSort", "bb_segsort", "libcusort"}


@pytest.mark.parametrize(
    ("name", "timed"),
    [
        ("topk-router", ["lanesort", "sorted=False", "PyTorch unsorted"]),
        pytest.param("routing-128", ["lanesort", "override"], marks=pytest.mark.override),
    ],
)
def test_a_gpu_workload_times_what_is_right_and_not_yet_done(
    bench, monkeypatch, torch, name, timed
):
    measure, make_job, reporter = bench.measure, bench.measure.make_job, Mock()
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "a card")
    monkeypatch.setattr(torch, "set_num_threads", Mock())
    monkeypatch.setattr(measure, "make_job", lambda workload, _: make_job(workload, "cpu"))
    monkeypatch.setattr(measure, "time_on_gpu", bench.timers.time_on_cpu)
    wrong = bench.contender.Contender(Mock(), lambda _: False)
    monkeypatch.setattr(measure.gpu, "entries", lambda *_: {"a peer": lambda: [wrong]})
    measure.measure(shrunk(named(bench, name)), bench.worker.Settings(ROOT), ["PyTorch"], reporter)
    assert [call.args[0] for call in reporter.timed.mock_calls if call.args[1] > 0] == timed
    reporter.failed.assert_called_once_with("a peer", "wrong output")


@pytest.mark.jax
def test_jax_sorts_a_strided_axis(bench):
    assert passes(bench.measure.make_job(shrunk(named(bench, "long-axis-first")), "cpu").jax())


def test_the_struct_of_the_peers_matches_its_header(bench):
    body = re.search(r"struct Job \{(.*?)\};", (ROOT / "bench/peers/job.h").read_text(), re.S)[1]
    types = {"float": ctypes.c_float, "size_t": ctypes.c_size_t}
    declared = [
        (name, ctypes.c_void_p if star else types.get(kind, ctypes.c_int32))
        for kind, names in re.findall(r"^ +(?:const )?(\w+) ([^;/]+);", body, re.M)
        for star, name in re.findall(r"(\*?)(\w+)", names)
    ]
    assert declared == list(importlib.import_module("peers.library").Job._fields_)


STAND_IN = """
import os, time
spoilt = False

def check_device():
    if spoilt:
        raise RuntimeError

def measure(workload, settings, done, reporter):
    global spoilt
    if workload.id == "rows-32":
        raise MemoryError("no room for the keys")
    for name in ("lanesort", "raises", "spoils", "aborts", "hangs" if workload.k else "", "works"):
        if name and name not in done:
            reporter.starting(name)
            spoilt |= name == "spoils"
            if spoilt or name == "raises":
                raise RuntimeError("an illegal address")
            if name == "aborts":
                os._exit(1)
            time.sleep(1000 if name == "hangs" else 0)
            reporter.timed(name, 5.0)
"""


def test_a_peer_that_fails_costs_only_its_own_figure(bench, monkeypatch, tmp_path):
    (tmp_path / "stand_in.py").write_text(STAND_IN)
    monkeypatch.syspath_prepend(tmp_path)
    worker = bench.worker.Worker(bench.worker.Settings(tmp_path), "stand_in")
    try:
        found = [worker.measure(named(bench, "rows-8")) for _ in range(3)]
        with pytest.raises(bench.worker.SetupError, match="no room"):
            worker.measure(named(bench, "rows-32"))
        receive = worker._receive  # a child's silence is not waited out

        def impatient(patience_s):
            message = receive(0 if impatient.hangs else patience_s)
            impatient.hangs = message == ("starting", "hangs")
            return message

        impatient.hangs = False
        monkeypatch.setattr(worker, "_receive", impatient)
        found.append(worker.measure(named(bench, "rows-8", k="1")))
    finally:
        worker.close()
    assert all(each.times_us == {"lanesort": 5, "works": 5} for each in found)
    assert found[0].failures == found[1].failures
    assert found[0].failures["aborts"] == "its process died" and "spoils" in found[0].failures
    assert found[2].failures == {"raises": "an illegal address"}  # the others are barred by now
    assert "no answer" in found[3].failures["hangs"]


def run_py(*arguments):
    command = [sys.executable, ROOT / "bench/run.py", "--quick", "--runs=1", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=600)


def test_a_run_is_saved_and_a_later_one_refreshes_lanesort_alone(bench, tmp_path):
    path = tmp_path / "results.json"
    names = ["cpu-*-f32-16", "cpu-topk-short", "cpu-topk-lengths-short-10", "cpu-*sort-rows"]
    first = run_py(*names, "distributed-*-2", "--json", path, "--peers", tmp_path, "--revision=a")
    assert first.returncode == 0, first.stdout + first.stderr
    before = bench.results.load(path)
    assert before["cpu-sort-f32-16"].failures == {"VQSort": "libvqsort.so was not built"}
    assert sum(bool(result.failures) for result in before.values()) == 1
    assert set(before["cpu-topk-short"].peers_us) == {"NumPy", "PyTorch"}
    assert set(before["distributed-sort-2"].own_us) == {"lanesort", "one thread", "as many threads"}

    assert run_py("cpu-topk-short", "--no-peers", "--json", path, "--revision=b").returncode == 0
    after = bench.results.load(path)
    old, new = before.pop("cpu-topk-short"), after.pop("cpu-topk-short")
    assert (new.peers_us, new.peers_run) == (old.peers_us, old.run) and new.run.lanesort.endswith(
        "b"
    )
    assert after == before
    assert not new.with_peers_of(
        replace(old, workload=replace(old.workload, k="9"), peers_us={"x": 1})
    ).peers_us.get("x")


def test_a_run_keeps_to_its_budget_and_refuses_bad_arguments(tmp_path):
    assert "1 left out: the time ran out" in run_py("rows-8", "--budget=-1").stdout
    assert "no workload or group is called row" in run_py("row").stderr
    (path := tmp_path / "notes.json").write_text("[1]")
    assert "not a file of results" in run_py("rows-8", "--json", path).stderr
    assert path.read_text() == "[1]"


def test_a_listed_peer_counts_where_it_beats_the_timed_ones(bench):
    result = bench.results.Result(named(bench, "rows-8"), None, {"lanesort": 1}, {"CUB": 100})
    for listed_us, best in ((99, ("CUB", 100, False)), (90, ("other", 90, True))):
        assert replace(result, listed_us={"other": listed_us}).best_peer() == bench.results.Rival(
            *best
        )


def test_the_pages_and_charts_match_the_results(bench):
    files = bench.publish.render(ROOT)
    stale = [
        path.name
        for path, text in files.items()
        if not path.exists() or path.read_text("utf-8") != text
    ]
    assert not stale, "run `make figures`"
    assert set(ROOT.glob(bench.publish.CHARTS)) <= set(files)
    assert not any("target" in text for text in files.values())


@pytest.fixture
def pages(bench, tmp_path):
    for folder in ("docs", "bench/results"):
        (tmp_path / folder).mkdir(parents=True)
    for page in bench.publish.PAGES:
        shutil.copy(ROOT / page, tmp_path / page)
    return tmp_path


def invented_results(bench, names):
    """Every rival takes twice lanesort's time, but on rows-8 half of it."""
    run = bench.results.Run("today", "a card", "1.0", ["CUB 9"])
    for workload in bench.workloads.select(names):
        others = [*workload.baselines(), "override", *["sorted=False"] * (workload.op == "topk")]
        peers = dict.fromkeys(["PyTorch", "CUB"], 5 if workload.id == "rows-8" else 20)
        yield bench.results.Result(workload, run, dict.fromkeys(["lanesort", *others], 10), peers)


def test_every_group_is_published_and_none_is_invented(bench, pages):
    everything = list(invented_results(bench, ["*"]))
    for name in ("gpu", "cpu"):
        some = [result for result in everything if result.workload.on_cpu == (name == "cpu")]
        bench.results.save(some, pages / f"bench/results/{name}.json")
    bench.publish.publish(pages)
    readme, page = ((pages / name).read_text("utf-8") for name in bench.publish.PAGES)
    times = bench.figures.TIMES
    assert f"| Sort flat arrays | 2.0 {times} (2.0 {times}) | PyTorch |" in readme
    assert "takes 20.0 µs in stock PyTorch" in readme and "a peer is faster on 1 of" in page
    assert re.search(rf"\| `rows-8` \|.*\| 0.50 {times} \|", page)
    assert all(f"# {title}" in page for title in ("Sweeps", "Whole jobs", "Threads", "Ranks"))
    for chart in re.findall(r"\]\((\S+\.svg)\)", page):
        assert f"2.0 {times}" in [
            e.text for e in ElementTree.parse(pages / "docs" / chart).getroot()
        ]

    for path in pages.glob("bench/results/*"):
        path.unlink()
    bench.publish.publish(pages)
    assert not list(pages.glob(bench.publish.CHARTS))
    assert not any(times in (pages / name).read_text("utf-8") for name in bench.publish.PAGES)


def test_a_wrong_output_of_lanesort_is_never_published(bench, pages):
    wrong = replace(
        next(invented_results(bench, ["rows-8"])), failures={"lanesort": "wrong output"}
    )
    bench.results.save([wrong], pages / "bench/results/gpu.json")
    with pytest.raises(ValueError, match="failed on rows-8"):
        bench.publish.publish(pages)
