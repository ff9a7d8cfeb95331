"""Realistic sampling, limits on rules, a user's own rule, and sets of rules."""

import pickle

import numpy as np
import pandas as pd
import pytest
import xai_rs
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

OUTPUTS = {"output": "probability", "classes": ["no", "yes"], "budget": 30_000}


def applicants(count, seed):
    random = np.random.default_rng(seed)
    age = random.integers(20, 70, count)
    return pd.DataFrame(
        {
            "age": age,
            "born": pd.Timestamp("2020-01-01") - pd.to_timedelta(365 * age, unit="D"),
            "job": random.choice(["<b>", "clerk", "cook", "nurse", "pilot"], count),
            "debt": np.where(random.random(count) < 0.1, np.nan, random.random(count)),
        }
    )


def model(rows):
    return (((rows.age > 40) & rows.job.isin(["<b>", "cook"])) | rows.debt.isna()).astype(float)


@pytest.fixture(scope="module")
def anchors():
    return xai_rs.Anchors(model, applicants(4000, 0), sampling="realistic", **OUTPUTS)


def test_rules_hold_on_later_rows(anchors):
    later = applicants(5000, 1)
    result = anchors.explain(later[:30])
    assert set(result.status) == {"certified"} and set(result.measured_on) == {"real_rows"}
    for row, rule in enumerate(result.conditions):
        covered = anchors.covers(rule, later)
        assert covered[row] and (model(later)[covered] == model(later)[row]).mean() >= 0.95
    assert "Certified on real rows" in result.to_html() and "<b>" not in result.to_html()


def test_a_date_that_stands_in_for_an_excluded_age_is_marked():
    data = applicants(4000, 0)
    row = data[(data.age > 55) & (data.job == "cook") & data.debt.notna()][:1]
    result = xai_rs.Anchors(model, data, sampling="realistic", exclude=["age"], **OUTPUTS).explain(
        row
    )
    assert result.proxies == [["born"]] and result.has_warning("proxy")[0]
    assert result.precision[0] > 0.95 and result.independent_precision[0] < 0.9
    assert "(a proxy)" in repr(result)


@pytest.mark.parametrize("sampling", ["independent", "realistic"])
def test_a_users_rule_is_scored_and_applied(sampling):
    data, later = applicants(4000, 0), applicants(50, 1).replace("pilot", "new job")
    anchors = xai_rs.Anchors(model, data, sampling=sampling, **OUTPUTS)
    rule = [("age", ">=", 41), ("job", "in", ["cook", "<b>"])]
    good, poor = anchors.score(rule, "yes"), anchors.score(rule[:1], "yes")
    assert (good.status[0], good.precision[0]) == ("certified", 1)
    assert good.to_frame().rule[0] == "age >= 41 and job in {cook, <b>}"
    # Two jobs in five, or else one gap in ten.
    assert poor.status[0] == "not_reached"
    assert poor.precision_lower[0] - 0.01 < 0.4 + 0.6 * 0.1 < poor.precision_upper[0] + 0.01
    day = pd.Timestamp("1980-01-01")
    rule = [("job", "not in", ["cook"]), ("debt", "not missing"), ("born", "<", day)]
    expected = (later.job != "cook") & later.debt.notna() & (later.born < day)
    assert list(anchors.covers(rule, later)) == list(expected)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("age > 40", "a list of conditions"),
        ([("age", "~", 1)], "op is '~'"),
        ([("age", ">")], "needs a value"),
        ([("height", ">", 1)], "height"),
        ([("age", "in", ["old"])], "which its column cannot hold"),
        ([("job", "in", ["cok"])], "no level"),
    ],
)
def test_a_bad_rule_is_refused(anchors, rule, cause):
    with pytest.raises(xai_rs.XaiError, match=cause):
        anchors.score(rule, "yes")


def test_a_set_of_rules_says_what_later_rows_find(anchors):
    found, later = pickle.loads(pickle.dumps(anchors.rule_set("yes"))), applicants(5000, 1)
    covered, is_yes = anchors.covers(found, later), model(later).to_numpy() == 1
    assert found.status == "certified" and len(found) == len(found.rules) <= 5
    assert found.precision == pytest.approx(is_yes[covered].mean(), abs=0.03)
    assert found.class_coverage == pytest.approx(covered[is_yes].mean(), abs=0.03)
    assert found.coverage == pytest.approx(covered.mean(), abs=0.03)
    stored = xai_rs.RuleSet.from_json(found.to_json() + "\n")
    assert (anchors.covers(stored, later) == covered).all() and repr(stored) == repr(found)
    with pytest.raises(xai_rs.XaiError, match="missing field"):
        xai_rs.RuleSet.from_json("{}")
    with pytest.raises(xai_rs.SettingError, match="not this RuleSet$"):
        anchors.score(found, "yes")
    with pytest.raises(xai_rs.SettingError, match="a list of rules"):
        anchors.covers(found.conditions, later)
    assert found.class_coverage > 0.9 and "<b>" in repr(found) and "<b>" not in found.to_html()


def test_a_pipeline_with_a_cutoff_and_weights():
    data = applicants(3000, 0).drop(columns="born")
    steps = make_column_transformer((OneHotEncoder(), ["job"]), (SimpleImputer(), ["age", "debt"]))
    outcome = np.random.default_rng(0).random(len(data)) < np.where(data.age > 40, 0.4, 0.1)
    pipeline = make_pipeline(steps, DecisionTreeClassifier(max_depth=1)).fit(data, outcome)
    weights = np.where(data.age > 55, 2.0, 1.0)
    settings = {"cutoff": 0.25, "weights": weights, "budget": 30_000}
    result = xai_rs.Anchors(pipeline, data, sampling="realistic", **settings).explain(data[:10])
    decided = pipeline.predict_proba(data)[:, 1] >= 0.25
    assert list(result.labels) == list(map(str, decided[:10])) and set(result.status) == {
        "certified"
    }
    shares = [np.average(decided == own, weights=weights) for own in decided[:10]]
    assert result.coverage == pytest.approx(shares, abs=0.05)


def test_what_cannot_be_done_is_refused():
    with pytest.raises(xai_rs.SettingError, match="a list of names"):
        xai_rs.Anchors(model, applicants(50, 0), exclude="age", **OUTPUTS)
    with pytest.raises(xai_rs.SettingError, match="realistic for a set of rules"):
        xai_rs.Anchors(model, applicants(50, 0), **OUTPUTS).rule_set("yes")
    with pytest.raises(xai_rs.SettingError, match="independent for a text"):
        xai_rs.Anchors(
            lambda texts: [0.5] * len(texts), xai_rs.Text(), sampling="realistic", **OUTPUTS
        ).explain("a few words")


def test_a_condition_may_hold_a_duration_or_a_time_with_a_zone():
    hours = pd.to_timedelta(np.arange(-50, 50), unit="h")
    data = pd.DataFrame({"wait": hours, "at": pd.Timestamp("2024-05-01", tz="Asia/Tokyo") + hours})
    anchors = xai_rs.Anchors(lambda rows: np.zeros(len(rows)), data, **OUTPUTS)
    for name in data:
        for row in (20, 80):
            assert anchors.covers([(name, "<", data[name][row])], data).sum() == row


@pytest.mark.parametrize("sampling", ["independent", "realistic"])
def test_rules_on_32_bit_floats_mean_what_they_do_in_pandas(sampling):
    data = pd.DataFrame({"f": [0.1, 0.2, 0.3, 0.4] * 400}, dtype="float32")
    anchors = xai_rs.Anchors(lambda t: (t.f > 0.25) * 1.0, data, sampling=sampling, **OUTPUTS)
    result = anchors.explain(data[1:3])
    for rule, label in zip(result.rules, result.labels, strict=True):
        assert data.eval(rule).equals((data.f > 0.25) == (label == "yes"))
    for op in ("<=", "==", ">"):
        assert list(anchors.covers([("f", op, 0.3)], data)) == list(data.eval(f"f {op} 0.3"))


def test_a_time_is_not_compared_with_a_number():
    data = applicants(50, 0)
    with pytest.raises(xai_rs.SettingError, match="'born' holds times"):
        xai_rs.Anchors(lambda t: (t.age > 40) * 1.0, data, **OUTPUTS).covers(
            [("born", ">", 1990)], data
        )


def test_a_rule_about_a_new_level_says_that_it_is_untested():
    data = applicants(1500, 0)[["age", "job"]]
    anchors = xai_rs.Anchors(
        lambda t: t.job.isin(["cook", "nurse", "vet"]) * 1.0, data, sampling="realistic", **OUTPUTS
    )
    known, new = anchors.explain(pd.DataFrame({"age": 30, "job": ["cook", "vet"]})).warnings
    assert not known
    assert any("the rule is untested" in warning for warning in new)


def test_sets_and_scores_warn_of_a_reference_that_is_worth_few_rows():
    data = applicants(600, 0)[["age"]]
    weights = np.where(np.arange(600) < 4, 1e4, 1.0)
    anchors = xai_rs.Anchors(
        lambda t: (t.age > 40) * 1.0, data, sampling="realistic", weights=weights, **OUTPUTS
    )
    assert "such unequal weights" in " ".join(anchors.score([("age", ">", 40)], "yes").warnings[0])
    assert "such unequal weights" in " ".join(anchors.rule_set("yes").warnings)


def test_no_rule_of_a_set_lies_inside_another():
    def model(t):
        return (((t.x > 0.6) & t.c.isin(list("abc"))) | (t.y > 0.8)) * 1.0

    random = np.random.default_rng(0)
    # A greedy choice gives such a pair for about one table in ten.
    for seed in range(60):
        x, c = random.random(1500), random.choice(list("abcde"), 1500)
        data = pd.DataFrame({"x": x, "c": c, "y": random.random(1500)})
        settings = {**OUTPUTS, "budget": 8000, "sampling": "realistic", "seed": seed}
        anchors = xai_rs.Anchors(model, data, **settings)
        covered = [anchors.covers(rule, data) for rule in anchors.rule_set("yes").conditions]
        assert not any((a <= b).all() for a in covered for b in covered if a is not b)


@pytest.mark.parametrize("sampling", ["independent", "realistic"])
def test_a_list_of_numbers_is_scored_and_applied(sampling):
    data = pd.DataFrame({"term": [6, 12, 18, 24, 36, 360] * 500, "rate": [0.5, np.nan] * 1500})
    anchors = xai_rs.Anchors(
        lambda t: t.term.isin([12, 24, 360]) * 1.0, data, sampling=sampling, **OUTPUTS
    )
    for rule, rows in [
        ([("term", "in", [360, 12, 24, 48])], data.term.isin([12, 24, 360])),
        ([("term", "not in", [6, 18, 36])], data.term.isin([12, 24, 360])),
        ([("term", "in", [12, 36])], data.term.isin([12, 36])),
        ([("rate", "not in", [0.25])], data.rate.notna()),
    ]:
        scored = anchors.score(rule, "yes")
        truth = data.term[rows].isin([12, 24, 360]).mean()
        assert list(anchors.covers(scored.conditions[0], data)) == list(rows)
        assert (scored.coverage[0], scored.reference_precision[0]) == (rows.mean(), truth)
        if rule[0][0] == "term":
            assert scored.precision[0] == pytest.approx(truth, abs=0.05)
    assert anchors.score([("term", "in", [12, 36])], "yes").rules[0] == "term in {12, 36}"


@pytest.mark.parametrize("sampling", ["independent", "realistic"])
@pytest.mark.parametrize("levels", [list("abcdef"), list(range(6))])
def test_a_results_own_rule_about_a_new_level_can_be_scored(sampling, levels):
    data = pd.DataFrame({"job": levels[:5] * 300, "age": np.arange(1500)})
    good = [levels[0], levels[1], levels[5]]
    settings = {"sampling": sampling, "categorical": ["job"], **OUTPUTS}
    anchors = xai_rs.Anchors(lambda t: t.job.isin(good) * 1.0, data, **settings)
    result = anchors.explain(pd.DataFrame({"job": levels[5:], "age": 30}))
    assert str(levels[5]) in result.rules[0]
    scored = anchors.score(result.conditions[0], "yes")
    assert (scored.status[0], scored.precision[0]) == ("certified", 1)
    assert (scored.rules[0], scored.coverage[0]) == (result.rules[0], result.coverage[0])


def test_only_a_realistic_table_says_what_its_precision_was_measured_on(anchors):
    rows = applicants(3, 1)
    result = anchors.explain(rows)
    assert list(result.to_frame().measured_on) == list(result.measured_on)
    assert list(result.to_frame().independent_precision) == list(result.independent_precision)
    plain = xai_rs.Anchors(model, applicants(200, 0), **OUTPUTS).explain(rows)
    assert plain.to_frame().columns[-1] == "warnings"
