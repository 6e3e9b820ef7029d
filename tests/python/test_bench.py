"""The benchmark's checks, tables and chart. The GPU's workloads are shrunk, and run on the CPU."""

import importlib
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

import lanesort

pytestmark = pytest.mark.torch

SHRUNK = {
    "flat-sweep-14-u64-reversed": {},
    "flat-u32-pairs": {"shape": (500,)},
    "rows-4096-padded": {"shape": (3, 100)},
    "rows-1024-scores": {"shape": (3, 100)},
    "flat-stamps": {"shape": (500,)},
    "flat-prices": {"shape": (500,)},
    "axis-middle": {"shape": (3, 50, 4)},
    "seg-powerlaw": {"shape": (500,)},
    "segments-sweep-2": {"shape": (500,)},
    "topk-offsets-tiny": {"shape": (500,)},
    "counted-splats-128k": {"shape": (500,), "window": 50},
    "counted-u32-128k": {"shape": (500,), "window": 50},
    "merge-f32": {"shape": (300,), "second": (200,)},
    "merge-rows-100": {"shape": (3, 100), "second": (3, 100)},
    "search-16-few": {},
    "search-sorter-rows": {"shape": (3, 50), "second": (3, 70)},
}


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "bench")
    names = ("chart", "checks", "measure", "results", "table", "timers", "workloads")
    return SimpleNamespace(**{name: importlib.import_module(name) for name in names})


def is_right(bench, workload):
    contender = bench.measure.make_job(workload, "cpu").ours()
    return bench.timers.time_on_cpu([contender], 1)[0].right


@pytest.mark.parametrize("name", SHRUNK)
def test_a_job_accepts_the_answer_and_sees_one_wrong_bit(bench, monkeypatch, name):
    workload = replace(bench.workloads.select([name])[0], **SHRUNK[name])
    assert is_right(bench, workload)

    def spoiled(call):
        def run(*arguments, out, **options):
            result = call(*arguments, out=out, **options)
            outputs = [x for x in out if x is not None] if isinstance(out, tuple) else [out]
            bench.checks.bits(outputs[which]).view(-1)[7] ^= 1
            return result

        return run

    calls = ("sort_with_indices", "sort_by_key", "top_k", "merge", "merge_by_key", "searchsorted")
    for call in (*calls, *(["sort"] if workload.window else [])):  # it also makes sorted inputs
        monkeypatch.setattr(lanesort, call, spoiled(getattr(lanesort, call)))
    for which in (0, -1):
        assert not is_right(bench, workload), which


def test_the_checks_see_disorder_between_pieces_and_among_ties(bench, monkeypatch):
    import torch

    monkeypatch.setitem(bench.checks._PIECE, "cpu", 2)
    assert bench.checks.ascends(torch.tensor([1, 2, 2, 4, 5]))
    assert not bench.checks.ascends(torch.tensor([1, 3, 2, 4, 5]))
    for order in ([1, 0, 2], [1, 2, 0], [1, 0, 0], [1, 0, 3]):
        right = bench.checks.is_order(torch.tensor([5, 4, 5]), torch.tensor(order), None)
        assert right == (order == [1, 0, 2])


def invented_results(bench, names):
    """Half the time of each rival."""
    results = []
    for workload in bench.workloads.select(names):
        us = 2 * (workload.floor_us or 5)
        rivals = dict.fromkeys(workload.baselines() or ["CUB"], 2 * us)
        results.append(bench.results.Result(workload, "a card", us, rivals, []))
    return results


def test_a_table_is_made_of_every_group(bench, tmp_path):
    results, path = invented_results(bench, ["*"]), tmp_path / "results.json"
    bench.results.save(results, path)
    assert bench.results.load_latest([path]) == results
    page = bench.table.fill("<!-- bench: * -->\n<!-- /bench -->", results)
    assert page.count("Measured on a card") == len({result.workload.group for result in results})
    assert "| 1310720 | u32 | keys | 131072 | 10.0 | 0.50 | 1.30 | yes |" in page

    bench.results.save([replace(results[0], wrong=["lanesort"])], path)
    with pytest.raises(ValueError, match="wrong output: rows-8"):
        bench.results.load_latest([path])


def test_the_chart_has_a_row_for_each_of_its_workloads(bench):
    results = invented_results(bench, list(bench.chart.LABELS))
    texts = [element.text for element in ElementTree.fromstring(bench.chart.draw(results))]
    assert set(bench.chart.LABELS.values()) <= set(texts) and "2.00" in texts
    with pytest.raises(ValueError, match="lack rows-32"):
        bench.chart.draw(results[1:])
