"""Frames of every library and dtype: if the model takes it, we take it, and it arrives unchanged."""

import datetime
import pickle
import subprocess
import sys
from decimal import Decimal

import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xai_rs
import xgboost
from numpy.testing import assert_allclose, assert_array_equal
from shipped_cases import applicants, preparation
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

X, SCORE = applicants(200)
CONVERT = {"pandas": lambda frame: frame, "polars": pl.from_pandas, "arrow": pa.Table.from_pandas}


def as_pandas(frame):
    return frame if isinstance(frame, pd.DataFrame) else frame.to_pandas()


def risk(rows):
    rows = as_pandas(rows)
    score = rows.debt / rows.income.fillna(9) + (rows.purpose == "car") * rows.owner - rows.age / 99
    second = 1 / (1 + np.exp(-score.to_numpy(dtype=float)))
    return np.column_stack([1 - second, second])


@pytest.mark.parametrize("method", [xai_rs.Shap, xai_rs.Lime, xai_rs.Anchors])
@pytest.mark.parametrize("library", ["polars", "arrow"])
def test_every_library_gets_the_same_explanations_in_its_own_frame(library, method):
    table, seen = CONVERT[library](X), set()

    def model(rows):
        seen.add(type(rows) is type(table) and rows.schema == table.schema)
        return risk(rows)

    expected = method(risk, X).explain(X[:3])
    result = pickle.loads(pickle.dumps(method(model, table).explain(table[:3])))
    assert seen == {True} and result.to_records() == expected.to_records()
    assert type(result.to_frame()) is type(result[1:].data) is type(table)
    pd.testing.assert_frame_equal(
        result.to_frame().to_pandas().fillna(np.nan),
        expected.to_frame().reset_index(drop=True).fillna(np.nan),
        check_dtype=False,
    )
    # Rows of one library can be compared with the reference data of another.
    assert method(risk, X).explain(table[:3]).to_records() == expected.to_records()


def test_real_models_of_polars_frames_are_read():
    table = pl.from_pandas(X).with_columns(pl.col("purpose").fill_null("none"))
    coded = table.with_columns(pl.col("purpose").cast(pl.Enum(sorted(set(table["purpose"])))))
    pipeline = make_pipeline(preparation(), LogisticRegression()).fit(table, SCORE > 0)
    booster = xgboost.XGBClassifier(n_estimators=5, enable_categorical=True).fit(coded, SCORE > 0)
    for model, frame, margins in [
        (pipeline, table, pipeline.decision_function(table)),
        (booster, coded, booster.predict(coded, output_margin=True)),
    ]:
        result = xai_rs.Shap(model, frame, output="margin").explain(frame)
        assert result.methods[0] != "shap"
        assert_allclose(result.values[:, :, 1].sum(axis=1), margins - margins.mean(), atol=1e-5)


def test_pandas_is_not_needed():
    program = """
import sys
class Absent:
    def find_spec(self, name, *_):
        if name.partition(".")[0] == "pandas":
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent())
import datetime, polars, pyarrow, xai_rs
columns = {"a": [1, None, 5], "b": ["x", "y", None], "day": [datetime.date(2024, 1, d) for d in (1, 2, 3)]}
for frame in (polars.DataFrame(columns), pyarrow.table(columns)):
    model = lambda rows: polars.DataFrame(rows)["a"].fill_null(0).to_numpy() * 1.0
    for method in (xai_rs.Shap, xai_rs.Lime):
        assert type(method(model, frame).explain(frame, id="b").to_frame()) is type(frame)
    assert xai_rs.Shap(model, frame).explain(frame).values[:, 0, 0].round(9).tolist() == [-1, -2, 3]
"""
    subprocess.run([sys.executable, "-c", program], check=True)


DAYS = pd.date_range("2024-01-01 09:00", periods=4, freq="37h")
PANDAS = {
    "int8": pd.Series([1, 2, 3, -4], dtype="int8"),
    "uint64": pd.Series([1, 2, 3, 4], dtype="uint64"),
    "float16": pd.Series([0.1, 2, np.nan, np.inf], dtype="float16"),
    "Int32": pd.Series([1, None, 3, 4], dtype="Int32"),
    "Float32": pd.Series([0.1, None, 3, 4], dtype="Float32"),
    "boolean": pd.Series([True, None, False, True], dtype="boolean"),
    "string": pd.Series(["a", None, "A", "a "], dtype="string"),
    "bytes": pd.Series([b"a", b"b", b"c", b"d"]),
    "complex": pd.Series([1j, 2, 3, 4j]),
    "ordered": pd.Series(pd.Categorical(list("cabc"), list("cba"), ordered=True)),
    "sparse": pd.Series([0, 1, 0, 5], dtype="Sparse[int]"),
    "sparse bool": pd.Series([False, True, False, False], dtype="Sparse[bool]"),
    "period": pd.Series(DAYS.to_period("D")),
    "interval": pd.Series(pd.interval_range(0, 4)),
    "decimal": pd.Series([Decimal("1.10"), None, Decimal("0.3"), Decimal(7)]),
    "seconds": pd.Series([*DAYS[:3], None], dtype="M8[s]"),
    "nanoseconds": pd.Series(DAYS.as_unit("ns") + pd.to_timedelta([1, 0, 999, 5], "ns")),
    "far": pd.Series(["9999-12-31 23:59:59.999999", "1066-10-14", None, "2024"], dtype="M8[us]"),
    "zone": pd.Series(DAYS.tz_localize("Asia/Kolkata")),
    "durations": pd.Series(DAYS - DAYS[2]),
    "dates": pd.Series([None, *DAYS.date[1:]]),
    "times": pd.Series(DAYS.time),
    "datetimes": pd.Series(DAYS.to_pydatetime(), dtype=object),
    "arrow int": pd.Series([1, None, 3, 4], dtype="int16[pyarrow]"),
    "arrow bool": pd.Series([True, None, False, True], dtype="bool[pyarrow]"),
    "arrow date": pd.Series([None, *DAYS.date[1:]], dtype="date32[pyarrow]"),
    "arrow zone": pd.Series(DAYS.tz_localize("Asia/Kolkata")).convert_dtypes(
        dtype_backend="pyarrow"
    ),
    "arrow time": pd.Series(DAYS.time, dtype="time64[us][pyarrow]"),
    "arrow decimal": pd.Series(map(Decimal, "1234"), dtype=pd.ArrowDtype(pa.decimal128(5, 2))),
    "arrow dictionary": pd.Series(
        list("abab"), dtype=pd.ArrowDtype(pa.dictionary(pa.int8(), pa.string()))
    ),
}


def cells_of(frame):
    """A text for each value of the one column. Equal Decimals may differ in their trailing zeros."""
    column = frame["x"]
    values = column.to_pylist() if isinstance(frame, pa.Table) else list(column)
    return [repr(v.normalize() if isinstance(v, Decimal) else v) for v in values]


def assert_arrives(reference, rows):
    """The model knows each value by its text, and fails on any other."""
    known = {text: float(place) for place, text in enumerate(cells_of(reference) + cells_of(rows))}
    model = lambda frame: np.array([known[text] for text in cells_of(frame)])
    result = xai_rs.Shap(model, reference).explain(rows)
    assert_array_equal(result.predictions[:, 0], model(rows))
    assert_allclose(result.values[:, 0, 0], model(rows) - model(reference).mean())


@pytest.mark.parametrize("name", PANDAS)
def test_every_pandas_dtype_arrives_unchanged(name):
    frame = pd.DataFrame({"x": PANDAS[name]})
    assert_arrives(frame, frame)
    assert_arrives(frame[2:], frame)


MOMENTS = list(DAYS.to_pydatetime())
POLARS = [
    pl.Series([1, 2, None, 4], dtype=pl.Int8),
    pl.Series([None, 2, 3, 4], dtype=pl.UInt32),
    pl.Series([np.nan, 0.1, 3, 4], dtype=pl.Float32),
    pl.Series([None, 0.1, 3, -np.inf]),
    pl.Series([None, True, False, True]),
    pl.Series([None, "b", "a", "A"]),
    pl.Series(["z", None, "b", "a"], dtype=pl.Categorical),
    pl.Series(["z", None, "b", "a"], dtype=pl.Enum(["z", "b", "a"])),
    pl.Series([None, Decimal("1.5"), Decimal("2.25"), Decimal(3)]),
    pl.Series([None, *DAYS.date[1:]]),
    pl.Series([None, *DAYS.time[1:]]),
    pl.Series(MOMENTS).cast(pl.Datetime("ms")),
    pl.Series([None, *MOMENTS[1:]]).dt.replace_time_zone("Europe/Oslo"),
    pl.Series([moment - MOMENTS[2] for moment in MOMENTS]),
]


@pytest.mark.parametrize("column", POLARS, ids=lambda column: str(column.dtype))
def test_every_polars_and_arrow_type_arrives_unchanged(column):
    table = column.alias("x").to_frame()
    for frame in (table, table.to_arrow()):
        assert_arrives(frame, frame)
        assert_arrives(frame[2:], frame)


def test_null_and_nan_in_one_column_are_refused():
    frame = pl.DataFrame({"x": [1.0, None, np.nan]})
    with pytest.raises(xai_rs.DataError, match="both null and NaN"):
        xai_rs.Shap(lambda rows: rows["x"].is_null() * 1.0, frame[:2]).explain(frame[2:])
    with pytest.raises(xai_rs.DataError, match="collect"):
        xai_rs.Shap(lambda rows: rows["x"], frame.lazy())


@pytest.mark.parametrize(
    "labels",
    [
        [10, 5],
        [0.5, True],
        list(pd.date_range("2024", periods=2)),
        pd.MultiIndex.from_tuples([("loan", "debt"), ("person", "age")]),
    ],
)
def test_any_kind_of_column_label(labels):
    frame = X[["debt", "age"]].set_axis(labels, axis=1)
    expected = xai_rs.Shap(lambda rows: rows.debt * rows.age, X[["debt", "age"]]).explain(X[:2])
    model = lambda rows: rows[labels[0]] * rows[labels[1]]
    assert_array_equal(
        xai_rs.Shap(model, frame).explain(frame.iloc[:2, ::-1]).values, expected.values
    )
    booster = xgboost.XGBRegressor(n_estimators=3).fit(frame, SCORE)
    result = xai_rs.Shap(booster, frame.iloc[:, ::-1]).explain(frame[:5])
    assert_allclose(result.predictions[:, 0], booster.predict(frame[:5]), atol=1e-6)


@pytest.mark.parametrize("library", CONVERT)
def test_a_gap_or_a_fraction_in_a_column_that_was_whole(library):
    frame = pd.DataFrame({"children": np.arange(60) % 6, "owner": np.arange(60) % 4 == 0})
    model = xgboost.XGBRegressor(n_estimators=5).fit(frame, frame.children + frame.owner)
    rows = pd.DataFrame({"children": [2, np.nan, 2.5, 300], "owner": True})
    explainer = xai_rs.Shap(model, CONVERT[library](frame.astype({"children": "int8"})))
    result = explainer.explain(CONVERT[library](rows))
    expected = model.predict(rows) - model.predict(frame).mean()
    assert_allclose(result.values.sum(axis=1)[:, 0], expected, atol=1e-5)
    assert list(result.has_warning("unseen_value")) == [False, True, False, True]


def test_a_gap_among_truth_values_and_a_new_category(loans):
    frame, approved = loans
    gap = frame[:2].assign(insured=[True, None])
    result = xai_rs.Shap(lambda rows: rows.insured.isna() * 1.0, frame).explain(gap)
    assert list(result.predictions[:, 0]) == [0, 1]
    model = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1).fit(frame, approved)
    rows = frame[:2].assign(housing=pd.Categorical(["boat", "own"]))
    result = xai_rs.Shap(model, frame).explain(rows)
    assert_allclose(result.predictions[:, 1], model.predict(rows, raw_score=True))


def test_infinities_reach_a_model_that_takes_them():
    rng = np.random.default_rng(0)
    ratio = np.where(
        rng.random(400) < 0.2, rng.choice([np.inf, -np.inf, np.nan], 400), rng.normal(size=400)
    )
    frame = pd.DataFrame({"ratio": ratio, "other": rng.normal(size=400)})
    y = np.nan_to_num(ratio, nan=-9, posinf=9, neginf=-4)
    rows = frame.iloc[[np.argmax(y), np.flatnonzero(y == -4)[0], np.argmin(y)]]
    for model in (lightgbm.LGBMRegressor(verbose=-1), HistGradientBoostingRegressor()):
        result = xai_rs.Shap(model.fit(frame, y), frame).explain(rows)
        assert result.methods[0] == "tree-shap" and not any(result.warnings)
        assert_allclose(result.predictions[:, 0], model.predict(rows))
    assert "ratio = inf" in repr(result)
    for settings in ({}, {"sampling": "gaussian"}, {"surrogate": "tree"}):
        fitted = xai_rs.Lime(model, frame, **settings).explain(rows)
        assert np.isfinite(fitted.values).all() and fitted.values[0, 0, 0] > 1
    rules = xai_rs.Anchors(lambda r: np.isinf(r.ratio), frame).explain(rows[:2])
    assert list(rules.status) == ["certified"] * 2 and (rules.reference_precision > 0.9).all()


@pytest.mark.parametrize(
    "times, limit, rule",
    [
        (pd.date_range("2024-01-01", periods=200), pd.Timestamp("2024-05-01"), "2024-05-01"),
        (pd.date_range("2024-01-01", periods=200).date, datetime.date(2024, 5, 1), "2024-05-01"),
        (pd.to_timedelta(range(200), "h"), pd.Timedelta(days=5), "5 days"),
        (
            pd.date_range("2024-01-01", periods=200, freq="h", tz="CET"),
            pd.Timestamp("2024-01-06", tz="UTC"),
            "2024-01-06 00:00:00+00:00",
        ),
    ],
)
def test_times_are_ordered(times, limit, rule):
    frame = pd.DataFrame({"at": times, "price": np.random.default_rng(0).uniform(1, 9, 200)})
    is_late = lambda rows: (rows["at"] >= limit).to_numpy(dtype=bool)
    result = xai_rs.Anchors(is_late, frame, precision=0.995).explain(frame.iloc[[190, 3]])
    assert list(result.rules) == [f"at >= {rule}", f"at < {rule}"]
    assert_allclose(result.coverage, [is_late(frame).mean(), 1 - is_late(frame).mean()])
    # The first release knows no such condition, and must say so.
    assert result.to_records()[0]["format_version"] == 2
    fitted = xai_rs.Lime(is_late, frame, sampling="gaussian").explain(frame[190:191])
    assert "at >= " in repr(fitted) and fitted.to_frame().level.iloc[0] is not None


def test_a_new_timestamp_costs_no_model_rows():
    frame = pd.DataFrame({"at": pd.date_range("2024-01-01", periods=500, freq="17min")})
    spent = []
    lime = xai_rs.Lime(lambda rows: rows["at"].dt.hour * 1.0, frame[:-30])
    for rows in (frame[:30], frame[-30:]):
        lime.explain(rows, progress=lambda progress: spent.append(progress.model_rows))
    assert max(spent) < 200
    with pytest.raises(xai_rs.DataError, match="a time with a zone"):
        lime.explain(frame[:1].assign(at=frame["at"].dt.tz_localize("UTC")))
    with pytest.raises(xai_rs.DataError, match="'2024-01-01' is not a date"):
        lime.explain(frame[:1].assign(at="2024-01-01"))


@pytest.mark.parametrize(("reference", "given"), [("pandas", "polars"), ("polars", "pandas")])
def test_rows_of_another_library_are_refused_where_the_model_minds_their_gaps(reference, given):
    data = pd.DataFrame({"job": ["cook", "cook", "nurse", np.nan] * 10, "age": np.arange(40.0)})
    filled = make_pipeline(
        SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore")
    )
    steps = make_column_transformer((filled, ["job"]), remainder="passthrough")
    model = make_pipeline(steps, LogisticRegression()).fit(data, data.job == "nurse")
    explainer = xai_rs.Shap(model, CONVERT[reference](data))
    whole, with_gap = CONVERT[given](data[:3]), CONVERT[given](data[:4])
    assert_allclose(explainer.explain(whole).predictions, model.predict_proba(whole))
    with pytest.raises(xai_rs.DataError, match=f"row 3.*missing values in {given}"):
        explainer.explain(with_gap)


def test_an_id_may_be_named_in_the_index():
    data = pd.DataFrame({"who": ["a", "b"], "year": [2020, 2021], "x": [0.0, 1.0]})
    explainer = xai_rs.Shap(lambda rows: rows.x, data[["x"]])
    expected = explainer.explain(data, id=["who", "year"]).ids
    for index in ("who", ["who", "year"], ["year", "who"]):
        assert explainer.explain(data.set_index(index), id=["who", "year"]).ids == expected
    assert list(explainer.explain(data.set_index("who"), id="who").ids) == ["a", "b"]


def test_a_path_or_the_last_step_of_a_pipeline_gets_advice():
    steps = make_pipeline(preparation(), xgboost.XGBRegressor(n_estimators=2)).fit(X, SCORE)
    with pytest.raises(xai_rs.DataError, match="give the whole Pipeline"):
        xai_rs.Shap(steps[-1], X)
    with pytest.raises(xai_rs.DataError, match="read a file with pandas"):
        xai_rs.Shap(steps, "past.parquet")
