"""Reason codes, against sums and medians that are worked out here."""

import io
import json
import os
import pickle
import subprocess

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xai_rs
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import GradientBoostingClassifier
from xai_rs import ReasonCodes

WORDS = {
    "wording": {"amount": "Amount", "income": "Money", "debt": "Money"},
    "high": {"amount": "Amount too high"},
    "low": {"amount": "Amount too low"},
}


@pytest.fixture(scope="module")
def credit():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(200, 4)), columns=["amount", "income", "debt", "age"])
    rows.index = [f"A-{number}" for number in range(200)]
    risk = rows.amount.abs() - rows.income + rows.debt - rows.age
    model = GradientBoostingClassifier(n_estimators=20, random_state=0)
    return model.fit(rows, np.where(risk > 1, "declined", "approved")), rows


@pytest.mark.parametrize("output", ["margin", "probability"])
def test_reasons_are_the_most_adverse_sums_in_the_form_that_fits(credit, output):
    model, rows = credit
    weights = np.where(rows.amount > 0, 3, 1)
    median = np.median(rows.amount.repeat(weights))
    result = xai_rs.Shap(model, rows, output=output, weights=weights).explain(rows[:60])
    codes = ReasonCodes("declined", adverse="higher", top=2, withhold=["age"], **WORDS)
    reasons = codes.reasons(result)
    for row, (amount, income, debt, age) in enumerate(result.values[:, :, 1]):
        side = "high" if rows.amount.iloc[row] > median else "low"
        shares = {f"Amount too {side}": amount, "Money": income + debt, "age": age}
        ranked = sorted((name for name in shares if shares[name] > 1e-9), key=shares.get)[::-1]
        assert reasons.wordings[row] == [name for name in ranked if name != "age"][:2]
        assert reasons.withheld[row] == [name for name in ranked[:2] if name == "age"]
    assert_array_equal(reasons.is_flagged, list(map(bool, reasons.withheld)))
    assert 0 < reasons.is_flagged.sum() < 60
    assert not reasons.is_settled[reasons.is_flagged].any()
    assert {"Amount too high", "Amount too low"} <= set(reasons.to_frame().reason)


def test_reasons_keep_the_ids_and_the_decisions_at_the_cutoff(credit):
    model, rows = credit
    result = xai_rs.Shap(model, rows, cutoff=0.3).explain(rows[:40])
    reasons = ReasonCodes("declined", adverse="higher").reasons(result)
    is_declined = model.predict_proba(rows[:40])[:, 1] >= 0.3
    assert_array_equal(reasons.decisions == "declined", is_declined)
    assert_array_equal(reasons.is_decided_favourably, ~is_declined)
    frame = reasons[is_declined].to_frame()
    assert list(frame.index.unique()) == list(rows.index[:40][is_declined])
    assert_array_equal(frame.row.unique(), np.flatnonzero(is_declined))
    assert set(frame.decision) == {"declined"}
    assert reasons[~is_declined].to_frame().warnings.str.contains("decided_favourably").all()
    one = pickle.loads(pickle.dumps(reasons)).by_id("A-7")
    assert one.wordings == [reasons.wordings[7]]
    assert "A-7" in repr(one)
    assert "the cut-off of 0.3" in repr(one)
    assert "Reasons that raise the margin of declined" in reasons.to_html()


def test_a_polars_frame_gives_a_polars_frame_with_its_id_column(credit):
    model, rows = credit
    named = pl.DataFrame({"who": list(rows.index), **{name: rows[name].values for name in rows}})
    result = xai_rs.Shap(model, named.drop("who")).explain(named[:30], id="who")
    reasons = ReasonCodes("approved", adverse="lower").reasons(result)
    counts = [max(1, len(own)) for own in reasons.wordings]
    assert reasons.to_frame()["who"].to_list() == list(rows.index[:30].repeat(counts))
    with pytest.raises(xai_rs.UnsupportedError, match="give the explainer a cutoff"):
        _ = reasons.is_decided_favourably


@pytest.mark.skipif("XAI_COMMAND" not in os.environ, reason="needs XAI_COMMAND")
def test_the_command_line_gives_the_same_table(credit, tmp_path):
    model, rows = credit
    result = xai_rs.Shap(model, rows, cutoff=0.3).explain(rows[:30])
    (tmp_path / "shap.jsonl").write_text(result.to_json())
    pd.DataFrame(WORDS).rename(columns={"wording": "reason"}).to_csv(
        tmp_path / "words.csv", index_label="feature"
    )
    flags = "--class declined --adverse higher --reasons 2 --wording words.csv --withhold age"
    command = [os.environ["XAI_COMMAND"], "report", "shap.jsonl", *flags.split(), "--out", "r.csv"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    codes = ReasonCodes("declined", adverse="higher", top=2, withhold=["age"], **WORDS)
    ours = codes.reasons(xai_rs.read_records(tmp_path / "shap.jsonl")).to_frame()
    theirs = pd.read_csv(tmp_path / "r.csv")
    ours = pd.read_csv(io.StringIO(ours.to_csv(index=False)))
    pd.testing.assert_frame_equal(ours, theirs, check_like=True, check_dtype=False)


def test_a_record_without_medians_gets_no_form_and_says_why(credit):
    model, rows = credit
    records = xai_rs.Shap(model, rows).explain(rows).to_records()
    for record in records:
        for feature in record["features"]:
            assert_allclose(feature.pop("reference_median"), rows[feature["name"]].median())
    stored = xai_rs.read_records(map(json.dumps, records))
    frame = ReasonCodes("declined", adverse="higher", **WORDS).reasons(stored).to_frame()
    amounts = frame[frame.features == "amount"]
    assert set(amounts.reason) == {"Amount"}
    assert amounts.doubts.str.contains("unknown_median").all()


def test_what_cannot_give_reasons_is_refused(credit):
    model, rows = credit
    result = xai_rs.Shap(model, rows).explain(rows[:2])
    for settings, cause in [
        ({"adverse": "up"}, "adverse is 'up'"),
        ({"top": 0}, "top"),
        ({"withhold": "age"}, "a list of features"),
        ({"withhold": ["sex"]}, '"sex" is withheld, but is not a feature'),
        ({"wording": {"age": None}}, "must be a wording"),
        ({"high": ["age"]}, "maps each feature"),
        ({"target": "refused"}, "must be one of"),
    ]:
        with pytest.raises(xai_rs.XaiError, match=cause):
            ReasonCodes(**{"target": "declined", "adverse": "higher", **settings}).reasons(result)
    for other in (xai_rs.Lime(model, rows, samples=200), xai_rs.Anchors(model, rows)):
        with pytest.raises(xai_rs.UnsupportedError, match="reasons need Shapley values"):
            ReasonCodes("declined", adverse="higher").reasons(other.explain(rows[:1]))
