"""Spark with two worker processes, against one process."""

import datetime
import decimal
import json
import os
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xai_rs
import xgboost
from pandas.testing import assert_frame_equal
from pyspark import TaskContext, cloudpickle
from pyspark.errors import PythonException
from pyspark.sql import SparkSession
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

pytestmark = pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")
# Workers cannot import this file, so its models travel as a notebook's do.
cloudpickle.register_pickle_by_value(sys.modules[__name__])

METHODS = [xai_rs.Shap, xai_rs.Lime, xai_rs.Anchors, xai_rs.Counterfactuals]
ROWS = 24
ROWS_IN_A_BATCH = 5
LARGE = 2**60
SCHEMA = (
    "id long, `net.income` double, `a``ge` int, children long, housing string, city string, "
    "branch long, insured boolean"
)


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.delenv("RAYON_NUM_THREADS", raising=False)
        settings = {
            # Two tasks at a time, each in a Python process of its own and with two attempts.
            "spark.master": "local[2,2]",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.session.timeZone": "Europe/Prague",
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
            "spark.sql.execution.arrow.maxRecordsPerBatch": ROWS_IN_A_BATCH,
            "spark.sql.execution.arrow.pyspark.enabled": "false",
        }
        session = SparkSession.builder.config(map=settings).getOrCreate()
        yield session
        session.stop()


@pytest.fixture(scope="module")
def people():
    """Reference data, and rows with nulls and new levels in only some of their batches."""
    rng, count = np.random.default_rng(0), 80 + ROWS
    frame = pd.DataFrame(
        {
            "net.income": rng.normal(50, 15, count),
            "a`ge": rng.integers(18, 80, count),
            "children": pd.array(rng.integers(0, 4, count), dtype="Int64"),
            "housing": pd.Categorical(rng.choice(["rent", "own"], count), ["rent", "own"]),
            "city": pd.Series(rng.choice(["Brno", "Oslo"], count), dtype=object),
            "branch": pd.array(LARGE + rng.integers(0, 3, count), dtype="Int64"),
            "insured": pd.array(rng.random(count) < 0.5, dtype="boolean"),
        }
    )
    frame.loc[::13, ["net.income", "children", "housing", "branch", "insured"]] = None
    frame.loc[85:89, "city"] = np.nan
    frame.loc[92, ["city", "branch"]] = ["Lima", LARGE + 7]
    return frame[:80], frame[80:].set_axis(LARGE + np.arange(ROWS))


def approval(rows):
    """Probabilities that depend on every column, and to the bit on nothing else in the batch."""
    score = (
        rows["net.income"].fillna(30) * (1 + (rows["housing"] == "own"))
        + rows["a`ge"] / 4
        - 5 * rows["children"].fillna(9).astype(int)
        + 9 * (rows["city"] == "Lima")
        - 7 * rows["city"].isna()
        + (rows["branch"].fillna(LARGE - 2) - LARGE).astype(int) * 3
        + 8 * rows["insured"].fillna(False).astype(int)
    ).to_numpy(dtype=float)
    approved = np.clip(score / 160, 0, 1)
    return np.column_stack([1 - approved, approved])


class Watched:
    """`approval`, which logs its calls on workers, and can make one task's first attempt fail."""

    def __init__(self, directory, failure=None):
        self.directory, self.failure, self.fatal_age = directory, failure, None

    def __call__(self, rows):
        if task := TaskContext.get():
            self.log(task, rows)
            self.await_second_worker()
            first_try = task.attemptNumber() == 0
            if first_try and self.failure and (rows["a`ge"] == self.fatal_age).any():
                if self.failure == "crash":
                    os._exit(1)
                raise RuntimeError("the model is down")
        return approval(rows)

    def log(self, task, rows):
        call = {
            "process": os.getpid(),
            "partition": task.partitionId(),
            "attempt": task.attemptNumber(),
            "rows": len(rows),
            "threads": os.environ.get("RAYON_NUM_THREADS"),
        }
        with open(self.directory / f"{os.getpid()}.jsonl", "a") as log:
            print(json.dumps(call), file=log)

    def await_second_worker(self):
        deadline = time.monotonic() + 120
        while len(list(self.directory.glob("*.jsonl"))) < 2:
            assert time.monotonic() < deadline, "no second worker came"
            time.sleep(0.01)

    def calls(self):
        logs = map(Path.read_text, self.directory.glob("*.jsonl"))
        return pd.DataFrame(json.loads(line) for log in logs for line in log.splitlines())


def build(method, model, data):
    # The budget is too small to enumerate, so SHAP samples too.
    return method(model, data, seed=3, budget=2000, categorical=["branch"])


def in_spark(spark, rows, partitions):
    """The rows, in exactly these partitions of their positions."""
    cells = rows.reset_index().astype(object)
    records = cells.where(cells.notna(), None).to_numpy().tolist()
    parts = [[records[position] for position in part] for part in partitions]
    return spark.createDataFrame(
        spark.sparkContext.parallelize(parts, len(parts)).flatMap(iter), SCHEMA
    )


def in_order(lines):
    order = [name for name in ("id", "output", "feature") if name in lines]
    lines = lines.sort_values(order, ignore_index=True).astype(object)
    return lines.where(lines.notna(), None)


def collected(explainer, frame):
    explained = xai_rs.explain_spark(explainer, frame, keep=["id"])
    lines = pd.DataFrame(explained.collect(), columns=explained.columns, dtype=object)
    if "level" in lines:
        assert not (lines["value"].notna() & lines["level"].notna()).any()
    else:
        lines["conditions"] = lines["conditions"].map(json.loads)
    return in_order(lines)


def in_one_process(explainer, rows):
    result = explainer.explain(rows)
    lines = result.to_frame()
    lines.insert(0, "id", rows.index[lines.pop("row")])
    if isinstance(result, xai_rs.AnchorsResult):
        lines["conditions"] = result.conditions
    return in_order(lines)


def assert_same(found, expected):
    assert list(found) == list(expected)
    assert found.to_numpy().tolist() == expected.to_numpy().tolist()


SHUFFLED = np.random.default_rng(0).permutation(ROWS).tolist()
PARTITIONINGS = {
    "whole": [range(ROWS)],
    "halves": [range(ROWS // 2), range(ROWS // 2, ROWS)],
    "uneven and shuffled": [[], SHUFFLED[:1], SHUFFLED[1:8], [], SHUFFLED[8:]],
}


@pytest.mark.parametrize("method", METHODS)
def test_any_partitioning_gives_the_bits_of_one_process(method, spark, people):
    data, rows = people
    explainer = build(method, lambda batch: approval(batch), data)
    expected = in_one_process(explainer, rows)
    if method is xai_rs.Shap:
        assert (expected["std_error"] > 0).any()
    if method is xai_rs.Lime:
        assert (expected["warnings"] != "").any()
    for partitions in PARTITIONINGS.values():
        assert_same(collected(explainer, in_spark(spark, rows, partitions)), expected)


def test_trees_are_read_on_the_workers(spark, people):
    data, rows = people
    used = ["net.income", "a`ge", "children", "housing"]
    model = xgboost.XGBClassifier(n_estimators=10, enable_categorical=True)
    model.fit(data[used], approval(data).argmax(axis=1))
    explainer = xai_rs.Shap(model, data[used])
    found = collected(explainer, in_spark(spark, rows, PARTITIONINGS["uneven and shuffled"]))
    assert set(found["method"]) == {"tree-shap"}
    expected = in_one_process(explainer, rows)
    assert_frame_equal(found.infer_objects(), expected.infer_objects(), rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("method", "failure"),
    [(xai_rs.Shap, "crash"), (xai_rs.Lime, "exception"), (xai_rs.Anchors, "exception")],
)
def test_a_task_that_fails_midway_is_retried_with_the_same_result(
    method, failure, spark, people, tmp_path
):
    data, rows = people
    model = Watched(tmp_path, failure)
    # No other row is this old, so the task fails in its last batch, after it has given lines.
    model.fatal_age = 101
    rows = rows.assign(**{"a`ge": [*rows["a`ge"][:-1], model.fatal_age]})
    explainer = build(method, model, data)
    found = collected(explainer, in_spark(spark, rows, PARTITIONINGS["halves"]))
    assert_same(found, in_one_process(explainer, rows))

    calls = model.calls()
    attempts = calls.groupby(["partition", "attempt"])["process"].first()
    assert list(attempts.index) == [(0, 0), (1, 0), (1, 1)]
    assert len({attempts[0, 0], attempts[1, 0], os.getpid()}) == 3


def test_a_worker_builds_the_explainer_once_and_uses_its_tasks_cores(spark, people, tmp_path):
    data, _ = people
    model = Watched(tmp_path)
    # A prime, so that no other batch has the size of the reference data.
    data = data[:79]
    explainer = build(xai_rs.Shap, model, data)
    # A task that made these rows in Python would drop the worker's broadcast.
    frame = in_spark(spark, data, np.array_split(range(48), 8)).localCheckpoint()
    assert collected(explainer, frame)["id"].nunique() == 48

    calls = model.calls()
    builds = calls[calls["rows"] == len(data)].groupby("process").size()
    assert calls["partition"].nunique() == 8 > calls["process"].nunique() >= 2
    assert builds.to_dict() == dict.fromkeys(calls["process"], 1)
    assert set(calls["threads"]) == {"1"}


def test_kept_columns_come_back_exactly(spark):
    # The clocks in Prague go back between these two, which both read 02:30 there.
    first = datetime.datetime(2024, 10, 27, 0, 30, 0, 123456, datetime.UTC)
    second = first + datetime.timedelta(hours=1)
    frame = spark.createDataFrame(
        [
            (LARGE + 1, first, decimal.Decimal("0.10"), float("nan"), b"\0\xff", [LARGE + 1, None]),
            (None, second, None, 0.1 + 0.2, None, []),
            (None, None, None, None, None, None),
        ],
        "`case.id` long, at timestamp, due decimal(9,2), ratio double, hash binary, ids array<long>",
    ).coalesce(1)
    explainer = xai_rs.Shap(lambda rows: rows["due"].fillna(0) * 2, pd.DataFrame({"due": [0.0]}))
    explained = xai_rs.explain_spark(explainer, frame, keep=frame.columns)
    assert explained.dtypes[:6] == frame.dtypes
    lines = explained.collect()
    assert [repr(line[:6]) for line in lines] == [repr(row[:]) for row in frame.collect()]
    instants = explained.selectExpr("unix_micros(at)").collect()
    assert instants == frame.selectExpr("unix_micros(at)").collect()
    assert [line.attribution for line in lines] == [0.2, 0, 0]


def test_a_cell_that_does_not_fit_is_named_by_its_kept_columns(spark, people):
    data, rows = people
    frame = in_spark(spark, rows[1:2].assign(housing="boat"), [[0]])
    with pytest.raises(PythonException, match=f"row ..id.:{LARGE + 1}., column 'housing': 'boat'"):
        collected(build(xai_rs.Shap, approval, data), frame)


def test_bad_rows_can_be_skipped(spark):
    data = pd.DataFrame({"children": np.arange(12)})
    explainer = xai_rs.Shap(lambda rows: 1.0 / (rows.children.fillna(3) - 20), data)
    # The second batch has no good row.
    counts = [1, 20, None, 4, 5, 20]
    frame = spark.createDataFrame(list(enumerate(counts)), "id long, children long").coalesce(1)
    lines = xai_rs.explain_spark(explainer, frame, keep=["id"], on_error="skip").collect()
    by_id = {line.id: line for line in lines}
    assert [by_id[row].prediction for row in (0, 1, 2, 5)] == [-1 / 19, None, -1 / 17, None]
    assert len(lines) == 6 and by_id[5].warnings.startswith("skipped: the model returned inf")


def test_new_timestamps_arrive_unchanged(spark):
    moments = pd.date_range("2024-03-30", periods=30, freq="7h1us", tz="Asia/Kolkata")
    data = pd.DataFrame({"at": moments, "local": moments.tz_localize(None), "day": moments.date})

    def model(rows):
        days = rows.day.map(lambda day: day.day)
        return (
            rows["at"].dt.hour + rows["at"].dt.microsecond + 100 * rows.local.dt.hour + 1e4 * days
        )

    later = [
        (row, *(own.to_pydatetime() for own in data.iloc[row, :2]), data.day[row])
        for row in range(20, 30)
    ]
    frame = spark.createDataFrame(later, "id long, at timestamp, local timestamp_ntz, day date")
    lines = xai_rs.explain_spark(xai_rs.Shap(model, data[:20]), frame, keep=["id"]).collect()
    assert {line.id: line.prediction for line in lines} == model(data[20:]).to_dict()


def test_what_cannot_work_is_refused_before_any_job_runs(spark, people):
    data, rows = people
    explainer, frame = build(xai_rs.Shap, approval, data), spark.createDataFrame([], SCHEMA)
    as_text = frame.withColumn("children", frame["children"].cast("string"))
    for given, keep, message in [
        (frame.drop("city"), ["id"], "no column named 'city'"),
        (as_text, ["id"], "'children' is string"),
        (frame, ["key"], "no column named 'key'"),
        (frame, "id", "must list"),
        (frame, [], "must list"),
        (frame, ["id", "id"], "distinct"),
        (frame.withColumnRenamed("id", "Prediction"), ["Prediction"], "rename"),
        (rows, ["id"], "expected a Spark DataFrame"),
    ]:
        with pytest.raises(xai_rs.XaiError, match=message):
            xai_rs.explain_spark(explainer, given, keep=keep)
    with pytest.raises(xai_rs.UnsupportedError, match="tables"):
        xai_rs.explain_spark(xai_rs.Shap(len, xai_rs.Text()), frame, keep=["id"])
    assert xai_rs.explain_spark(explainer, frame, keep=["id"]).collect() == []


@pytest.mark.parametrize("marker", [None, np.nan])
def test_a_null_becomes_the_marker_that_the_model_was_trained_on(marker, spark):
    trained = pd.DataFrame({"city": pd.Series(["Oslo", "Lima", marker] * 20, dtype=object)})
    encoder = OneHotEncoder(handle_unknown="ignore")
    model = make_pipeline(encoder, LinearRegression()).fit(trained, [0, 1, 8] * 20)
    explainer = xai_rs.Shap(model, trained.dropna())
    rows = spark.createDataFrame([(0, None)], "id long, city string").coalesce(1)
    (line,) = xai_rs.explain_spark(explainer, rows, keep=["id"]).collect()
    assert line.prediction == pytest.approx(8)


def test_a_null_is_refused_where_the_model_knows_both_markers(spark):
    def model(rows):
        return np.array([1.0 if city is None else 2.0 * pd.isna(city) for city in rows["city"]])

    explainer = xai_rs.Shap(
        model, pd.DataFrame({"city": pd.Series(["Oslo", "Lima"], dtype=object)})
    )
    rows = spark.createDataFrame([(0, None)], "id long, city string").coalesce(1)
    with pytest.raises(PythonException, match="differently for None and for NaN"):
        xai_rs.explain_spark(explainer, rows, keep=["id"]).collect()


def test_weights_reach_the_workers(spark):
    data = pd.DataFrame({"x": [0.0, 10.0], "w": [9, 1]})
    explainer = xai_rs.Shap(lambda rows: rows["x"].to_numpy(), data, weights="w")
    rows = spark.createDataFrame([(1, 4.0)], "id long, x double")
    [line] = xai_rs.explain_spark(explainer, rows, keep=["id"]).collect()
    assert (line["base"], line["attribution"]) == pytest.approx((1, 3))
