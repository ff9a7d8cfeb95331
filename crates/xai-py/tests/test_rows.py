"""Rows' IDs, and rows that cannot be explained."""

import json
import pickle
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xai_rs
from numpy.testing import assert_array_equal
from sklearn.linear_model import LinearRegression

X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["a", "b"])
NAMES = [f"<A-{row}>" for row in range(40)]
MODEL = LinearRegression().fit(X, X.a + X.b)


def test_an_index_reaches_every_view():
    result = xai_rs.Shap(MODEL, X).explain(X.set_axis(NAMES))
    one = pickle.loads(pickle.dumps(result)).by_id("<A-7>")
    assert_array_equal(one.values, result.values[7:8])
    assert (one.ids, list(one.to_frame().index)) == (["<A-7>"], ["<A-7>"] * 2)
    assert json.loads(one.to_json())["id"] == "<A-7>" and "row 7 (id <A-7>)" in repr(one)
    assert "(id &#60;A-7&#62;)" in result[5:9].to_html()
    with pytest.raises(KeyError, match="no row has the ID '7'"):
        result.by_id(7)
    # An index that only counts the rows says nothing more than `row` does.
    plain = xai_rs.Shap(MODEL, X).explain(X)
    assert "id" not in plain[3:].to_records()[0] and plain.by_id(7).ids == ["7"]


@pytest.mark.parametrize("method", [xai_rs.Shap, xai_rs.Lime, xai_rs.Anchors])
def test_ids_of_several_values(method):
    frame = X.assign(branch=["Oslo, West", "Rome"] * 20, number=2**60 + np.arange(40) // 2)[:4]
    explainer = method(lambda rows: (rows.a > 0).to_numpy(), X)
    results = [
        explainer.explain(frame.set_index(["branch", "number"])),
        explainer.explain(frame, id=["branch", "number"]),
        explainer.explain(pl.from_pandas(frame), id=["branch", "number"]),
    ]
    for result in results:
        assert result.ids[:2] == [f'"Oslo, West",{2**60}', f"Rome,{2**60}"]
        assert result.by_id(("Rome", 2**60 + 1)).to_records()[0]["row"] == 3
    for result in results[1:]:
        lines = result[::-1].to_frame()
        assert list(lines.columns[:3]) == ["branch", "number", "row"]
        assert next(iter(lines["number"])) == 2**60 + 1


def failing(rows):
    if (rows.a == 88).any():
        raise ZeroDivisionError("no such income")
    return np.where(rows.a == 99, np.nan, rows.a + rows.b)


def with_bad_rows():
    rows = X.set_axis(NAMES).astype({"b": object})
    rows.iloc[11, 0], rows.iloc[23, 0], rows.iloc[39, 1] = 99, 88, "unknown"
    return rows


def test_an_error_names_its_row():
    explainer, rows = xai_rs.Shap(failing, X), with_bad_rows()
    with pytest.raises(xai_rs.DataError, match=r"^row 39 \(id <A-39>\), column 'b': 'unknown'"):
        explainer.explain(rows)
    with pytest.raises(xai_rs.ModelOutputError, match=r"^row 11 \(id <A-11>\): .*NaN.*a = 99, b ="):
        explainer.explain(rows[:20])
    with pytest.raises(ZeroDivisionError) as raised:
        explainer.explain(rows[20:30])
    assert sys.version_info < (3, 11) or "row 3 (id <A-23>)" in raised.value.__notes__[0]


@pytest.mark.parametrize("method", [xai_rs.Shap, xai_rs.Lime])
def test_skipping_explains_the_rest_as_if_alone(method):
    explainer, rows = method(failing, X), with_bad_rows()
    with pytest.warns(xai_rs.XaiWarning, match="3 of the 40 rows were skipped"):
        result = explainer.explain(rows, on_error="skip")
    good = sorted(set(range(40)) - {11, 23, 39})
    assert_array_equal(result.values, explainer.explain(X.iloc[good]).values)
    assert sorted(set(result.to_frame().row)) == good and result.ids == [NAMES[r] for r in good]
    assert [(own.row, own.id) for own in result.skipped] == [(r, NAMES[r]) for r in (11, 23, 39)]
    assert result.skipped[1].reason == "the model raised ZeroDivisionError: no such income"
    with pytest.raises(KeyError, match="it was skipped"):
        result.by_id("<A-23>")
    with pytest.raises(xai_rs.ModelOutputError, match="row 0"):
        explainer.explain(rows[11:12], on_error="skip")


def test_a_row_that_fails_only_in_a_mixture_and_one_that_a_line_refuses():
    # No reference row has both of these, and neither has the explained one.
    model = lambda rows: np.where((rows.a > 5) & (rows.b > 1), np.nan, rows.a)
    rows = X[:9].assign(b=0.0, a=[0, 0, 0, 0, 6, 0, 0, 0, 0.0])
    with pytest.raises(xai_rs.ModelOutputError, match=r"^row 4: .*the input was a = 6, b = 1\."):
        xai_rs.Shap(model, X).explain(rows)
    with pytest.warns(xai_rs.XaiWarning, match="row 4: the model raised ValueError: .*NaN"):
        result = xai_rs.Shap(MODEL, X).explain(rows.replace(6, np.nan), on_error="skip")
    assert_array_equal(result.values, xai_rs.Shap(MODEL, X).explain(rows.drop(4)).values)


def test_what_is_no_rows_fault_is_never_skipped():
    weight = [1.0]
    explainer = xai_rs.Shap(lambda rows: weight[0] * rows.a, X)

    def stop(progress):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        explainer.explain(X, on_error="skip", progress=stop)
    weight[0] = 2.0
    with pytest.raises(xai_rs.ModelOutputError, match="^the model's answers have changed"):
        explainer.explain(X, on_error="skip")
