"""Callbacks, interruption, progress and the interpreter lock."""

import multiprocessing
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
import xai_rs
from sklearn.ensemble import RandomForestRegressor


def first_is_positive(rows):
    return rows[:, 0] > 0


@pytest.mark.parametrize("method", [xai_rs.Shap, xai_rs.Lime, xai_rs.Anchors])
@pytest.mark.parametrize(
    "raised", [KeyError("mine"), KeyboardInterrupt(), xai_rs.DataError("mine")]
)
def test_a_models_exception_comes_back_as_it_is(method, raised, numbers):
    x, _ = numbers
    failures = []

    def model(rows):
        if failures:
            raise failures.pop()
        return first_is_positive(rows)

    explainer = method(model, x)
    failures.append(raised)
    with pytest.raises(type(raised)) as caught:
        explainer.explain(x[:2])
    assert caught.value is raised
    assert caught.traceback[-1].name == "model"
    assert explainer.explain(x[:2]).to_json() == method(model, x).explain(x[:2]).to_json()


def test_a_model_gets_few_large_batches_on_the_callers_thread(numbers):
    x, _ = numbers
    calls, seen = [], []

    def model(rows):
        calls.append((threading.get_ident(), len(rows)))
        return rows.prod(axis=1)

    explainer = xai_rs.Shap(model, x[:50])
    calls.clear()
    explainer.explain(x[100:], progress=seen.append)
    threads, sizes = zip(*calls, strict=True)
    assert set(threads) == {threading.get_ident()}
    assert len(sizes) < 10
    assert seen[-1] == xai_rs.Progress(rows_explained=200, rows=200, model_rows=sum(sizes))


@pytest.mark.parametrize("method", ["auto", "sampling"])
def test_ctrl_c_stops_a_native_run_during_which_python_threads_run(method):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(100_000, 20))
    model = RandomForestRegressor(10, max_features=1, random_state=0).fit(
        x[:3000], x[:3000].sum(axis=1)
    )
    explainer = xai_rs.Shap(model, x[:3000], method=method)
    running, sent = threading.Event(), []

    def interrupt():
        running.wait()
        # Each sleep ends by taking the lock.
        for _ in range(100):
            time.sleep(0.001)
        sent.append(time.monotonic())
        signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            explainer.explain(x, progress=lambda _: running.set())
    finally:
        signal.signal(signal.SIGINT, previous)
    # The whole run takes minutes.
    assert time.monotonic() - sent[0] < 10


def test_only_a_long_run_shows_progress(numbers, capsys, monkeypatch):
    x, _ = numbers
    explainer = xai_rs.Lime(first_is_positive, x)
    monkeypatch.setattr("xai_rs._progress.QUIET_SECONDS", 1e6)
    explainer.explain(x[:3])
    monkeypatch.setattr("xai_rs._progress.QUIET_SECONDS", 0)
    explainer.explain(x[:3], progress=False)
    assert capsys.readouterr().err == ""
    explainer.explain(x[:3])
    assert "explained 3 of 3" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_can_explain(numbers):
    x, _ = numbers
    explainer = xai_rs.Lime(first_is_positive, x)
    here = explainer.explain(x[:3])
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(explainer.explain, [x[:3]]).get(60).to_json() == here.to_json()


def test_numpy_is_the_only_package_that_arrays_need():
    script = """
import sys, numpy
before = set(sys.modules)
import xai_rs
result = xai_rs.Shap(lambda x: x[:, 0], [[0.0], [2.0]]).explain([5.0])
result.to_html()
added = {name.partition(".")[0] for name in set(sys.modules) - before}
print(result.values.item(), sorted(added - sys.stdlib_module_names - {"numpy"}))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "4.0 ['xai_rs']\n"
