"""A model gets its rows as the user would give them, or the user is told."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xai_rs
from numpy.testing import assert_allclose
from shipped_cases import assert_enumerated
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

RANDOM = np.random.default_rng(0)
NUMBERS = pd.DataFrame(RANDOM.normal(size=(120, 2)), columns=["a", "b"])
Y = NUMBERS.a + RANDOM.normal(size=120) > 0


def as_text(terms, dtype=None):
    """A table, and a model to which each way of writing a number is a category."""
    table = pd.DataFrame({"term": pd.Series(terms * 40, dtype=dtype), "use": ["car", "home"] * 60})
    encoder = OneHotEncoder(handle_unknown="ignore")
    model = make_pipeline(
        FunctionTransformer(lambda t: t.astype(str)), encoder, LogisticRegression()
    )
    return table, model.fit(table, table.term == terms[0])


@pytest.mark.parametrize("terms", [("36", "48", "60"), ("4.50", "5.00", "7.25")])
def test_decimals_keep_their_places(terms):
    table, model = as_text([Decimal(term) for term in terms])
    result = xai_rs.Shap(model, table).explain(table[:3])
    assert_allclose(result.predictions, model.predict_proba(table[:3]))


@pytest.mark.parametrize("terms", [[36, 60, 1.5], [Decimal("4.50"), Decimal(5), Decimal("7.5")]])
def test_numbers_whose_spelling_would_be_lost_must_be_categories(terms):
    table, model = as_text(terms, dtype=object)
    with pytest.raises(xai_rs.DataError, match=r"\['term'\] are written.*categorical="):
        xai_rs.Shap(model, table)
    result = xai_rs.Shap(model, table, categorical=["term"]).explain(table[:3])
    assert_allclose(result.predictions, model.predict_proba(table[:3]))


def test_a_gap_that_would_change_the_other_rows_is_refused():
    table, model = as_text([36, 48, 60])
    rows = pd.DataFrame({"term": [36, np.nan], "use": ["boat", "car"]})
    explainer = xai_rs.Shap(model, table, output="margin")
    with pytest.raises(xai_rs.DataError, match=r"row 1: a value in \['term'\] needs a wider dtype"):
        explainer.explain(rows)
    with pytest.warns(xai_rs.XaiWarning, match="skipped"):
        result = explainer.explain(rows, on_error="skip")
    assert_allclose(
        result.predictions[:, 1], model.decision_function(rows[:1].astype({"term": int}))
    )


def test_a_row_whose_spelling_is_lost_is_warned_of():
    table, model = as_text([Decimal("4.50"), Decimal("5.00"), Decimal("7.25")])
    rows = pd.DataFrame({"term": [Decimal("4.5"), Decimal("4.50")], "use": "car"})
    with pytest.warns(xai_rs.XaiWarning, match="answers otherwise for 1 of the rows"):
        xai_rs.Shap(model, table).explain(rows)


def test_steps_may_return_polars():
    model = make_pipeline(StandardScaler(), LogisticRegression()).set_output(transform="polars")
    model.fit(NUMBERS, Y)
    for table in (NUMBERS, pl.DataFrame(NUMBERS.to_dict("list"))):
        result = xai_rs.Shap(model, table[:20]).explain(table[:2])
        assert_enumerated(result, model.predict_proba, NUMBERS[:20], NUMBERS[:2])


def dropping(extra):
    table = NUMBERS.assign(extra=extra)
    steps = make_column_transformer((StandardScaler(), ["a", "b"]))
    search = GridSearchCV(make_pipeline(steps, LogisticRegression()), {}, cv=2)
    return table, search.fit(table, Y)


@pytest.mark.parametrize("extra", [np.arange(120) + 2**60, [[1, 2]] * 120])
def test_a_column_that_the_model_drops_can_be_left_out(extra):
    table, model = dropping(extra)
    with pytest.raises(xai_rs.DataError, match="the model drops it, so leave it out"):
        xai_rs.Shap(model, table)
    result = xai_rs.Shap(model, NUMBERS[:20]).explain(table[:2])
    assert_enumerated(result, model.predict_proba, NUMBERS[:20], NUMBERS[:2])


def test_a_dropped_id_is_warned_of_and_has_no_effect():
    table, model = dropping([f"A{row}" for row in range(120)])
    with pytest.warns(xai_rs.XaiWarning, match=r"drops \['extra'\]; it is far quicker"):
        explainer = xai_rs.Shap(model, table)
    assert_allclose(explainer.explain(table[:2]).values[:, 2], 0, atol=1e-12)
    with pytest.raises(xai_rs.DataError, match="no column named 'extra'; the model drops it"):
        explainer.explain(NUMBERS[:2])
