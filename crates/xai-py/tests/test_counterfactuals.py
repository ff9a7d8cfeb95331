"""Counterfactuals of real models, judged by those models and by brute force."""

import itertools
import os
import pickle
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xai_rs
import xgboost
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    GradientBoostingRegressor,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    VotingClassifier,
)
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    KBinsDiscretizer,
    OneHotEncoder,
    QuantileTransformer,
    SplineTransformer,
    StandardScaler,
)
from sklearn.svm import SVC, LinearSVC

JOBS = ["clerk", "nurse", "pilot"]
SCALES = {"income": 4.0, "debt": 3.0, "age": 10.0}


@pytest.fixture(scope="module")
def loans():
    """Only even incomes occur, so an answer may need a value that no step has seen."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "income": 2 * random.integers(0, 16, 400),
            "job": random.choice(JOBS, 400),
            "debt": random.integers(0, 12, 400),
            "age": random.integers(20, 30, 400),
        },
        index=pd.Index([f"A-{row}" for row in range(400)], name="applicant"),
    )
    score = frame.income / 5 - frame.debt / 3 + (frame.job == "pilot") + (frame.age - 25) / 5
    return frame, score + random.normal(size=400)


def behind(last, numbers=None):
    steps = (OneHotEncoder(sparse_output=False), ["job"])
    return make_pipeline(
        make_column_transformer(steps, remainder=numbers or StandardScaler()), last
    )


def booster(**settings):
    return xgboost.XGBClassifier(n_estimators=15, max_depth=3, n_jobs=1, **settings)


def least_costs(decide, frame, rows, wanted):
    """Each row's least cost with age fixed and debt only falling, by trying every row."""
    for (_, row), want in zip(rows.iterrows(), wanted, strict=True):
        cells = itertools.product(range(31), JOBS, range(row.debt + 1), [row.age])
        every = pd.DataFrame(cells, columns=frame.columns).astype(frame.dtypes)
        costs = (
            abs(every.income - row.income) / 4
            + (row.debt - every.debt) / 3
            + (every.job != row.job)
        )
        yield costs[want(decide(every))].min()


def explain(model, frame, rows, **settings):
    limits = {"fixed": ["age"], "decrease_only": ["debt"], "scales": SCALES}
    return xai_rs.Counterfactuals(model, frame, **limits, **settings).explain(rows)


PROVED = {
    "booster": lambda: behind(booster()),
    "curved steps": lambda: behind(booster(), QuantileTransformer(n_quantiles=20)),
    "bins": lambda: behind(
        booster(), KBinsDiscretizer(4, encode="onehot-dense", strategy="uniform")
    ),
    "LightGBM": lambda: behind(LGBMClassifier(n_estimators=15, verbose=-1, n_jobs=1)),
    "histograms": lambda: behind(HistGradientBoostingClassifier(max_iter=15)),
    "forest": lambda: behind(RandomForestClassifier(8, max_depth=5, random_state=0)),
    "scorecard": lambda: behind(LogisticRegression()),
    "splines": lambda: behind(LogisticRegression(), SplineTransformer()),
    "sigmoid folds": lambda: CalibratedClassifierCV(behind(booster()), cv=3),
    "isotonic folds": lambda: CalibratedClassifierCV(behind(LinearSVC()), method="isotonic", cv=2),
    "vote": lambda: behind(
        VotingClassifier([("a", booster()), ("b", LogisticRegression())], voting="soft")
    ),
}


@pytest.mark.parametrize("cutoff", [None, 0.7])
@pytest.mark.parametrize("name", PROVED)
def test_proofs_agree_with_brute_force(name, cutoff, loans):
    frame, score = loans
    model, rows = PROVED[name]().fit(frame, (score > 1.5).astype(int)), frame[:10]

    def decide(rows):
        return model.predict(rows) if cutoff is None else model.predict_proba(rows)[:, 1] >= cutoff

    result = explain(model, frame, rows, cutoff=cutoff)
    wanted = [lambda classes, own=own: classes != own for own in decide(rows)]
    least = np.array(list(least_costs(decide, frame, rows, wanted)))
    assert list(result.status) == ["impossible" if np.isnan(own) else "optimal" for own in least]
    np.testing.assert_allclose(result.cost, least, rtol=1e-9)
    assert (decide(result.changed_rows) != decide(rows)).tolist() == (~np.isnan(least)).tolist()
    # So few model rows show that the proofs came from the structure.
    assert result.model_rows.max() < 30


@pytest.mark.parametrize("last", [booster(), LogisticRegression()])
def test_one_class_of_three(last, loans):
    frame, score = loans
    model = behind(last).fit(frame, np.digitize(score, [0.5, 2.5]))
    result = explain(model, frame, frame[:12], target=1)
    least = list(least_costs(model.predict, frame, frame[:12], [lambda classes: classes == 1] * 12))
    np.testing.assert_allclose(result.cost, least)
    assert set(result.status) == {"optimal", "no_change_needed"} and result.model_rows.max() < 30
    with pytest.raises(xai_rs.SettingError, match="target is not set, but must be one of"):
        xai_rs.Counterfactuals(model, frame)


@pytest.mark.parametrize("last", [GradientBoostingRegressor(n_estimators=20), PoissonRegressor()])
def test_a_regressions_range(last, loans):
    frame, score = loans
    model = behind(last).fit(frame, np.exp(score / 4))
    result = explain(model, frame, frame[:8], target_range=(1.5, 1.6))
    wanted = [lambda values: (values >= 1.5) & (values <= 1.6)] * 8
    np.testing.assert_allclose(
        result.cost, list(least_costs(model.predict, frame, frame[:8], wanted))
    )
    assert result.model_rows.max() < 30


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    "model",
    [
        behind(SVC(probability=True, class_weight={0: 1, 1: 4}, random_state=0)),
        behind(KNeighborsClassifier(4)),
        FixedThresholdClassifier(behind(booster()), threshold=0.8),
        FixedThresholdClassifier(behind(LinearSVC()), threshold=0.6),
        CatBoostClassifier(20, depth=3, cat_features=["job"], verbose=0, allow_writing_files=False),
    ],
    ids=[
        "predict is not the highest score",
        "neighbours",
        "cut-off",
        "threshold on margins",
        "CatBoost",
    ],
)
def test_an_answer_turns_the_models_own_predict(model, loans):
    frame, score = loans
    model, rows = model.fit(frame, (score > 1.5).astype(int)), frame[:8]
    result = explain(model, frame, rows)
    wanted = [lambda classes, own=own: classes != own for own in model.predict(rows)]
    np.testing.assert_allclose(result.cost, list(least_costs(model.predict, frame, rows, wanted)))
    assert (model.predict(result.changed_rows) != model.predict(rows))[~np.isnan(result.cost)].all()


@pytest.fixture(scope="module")
def lender(loans):
    frame, score = loans
    return behind(booster()).fit(frame, (score > 1.5).astype(int))


def test_changed_rows_are_a_table_like_the_rows(loans, lender):
    frame = loans[0]
    rows = frame.iloc[[7, 3, 5], ::-1]
    result = xai_rs.Counterfactuals(lender, frame, target=1).explain(rows)
    changed = result.changed_rows
    assert changed.index.equals(rows.index) and changed.dtypes.equals(frame.dtypes)
    for (_, row), (_, new), changes in zip(
        rows.iterrows(), changed.iterrows(), result.changes, strict=True
    ):
        assert {**row, **{own["feature"]: own["to"] for own in changes}} == dict(new)
    again = pickle.loads(pickle.dumps(result))
    pd.testing.assert_frame_equal(again.by_id("A-3").changed_rows, changed.loc[["A-3"]])
    in_polars = xai_rs.Counterfactuals(lender, frame, target=1).explain(pl.from_pandas(rows))
    assert in_polars.changed_rows.rows() == list(changed.itertuples(index=False, name=None))


def test_an_arrays_columns_may_be_given_by_position_and_32_bits_keep_their_side():
    x = np.random.default_rng(0).normal(size=(500, 3)).astype(np.float32)
    model = LGBMClassifier(n_estimators=20, verbose=-1).fit(x, x.sum(axis=1) > 0)
    result = xai_rs.Counterfactuals(model, x, fixed=[0], increase_only=[1]).explain(x[:20])
    changed, answered = result.changed_rows, ~np.isnan(result.cost)
    assert changed.dtype == np.float32 and answered.sum() > 10
    assert (changed[:, 0] == x[:20, 0]).all() and (changed[:, 1] >= x[:20, 1]).all()
    assert (model.predict(changed) != model.predict(x[:20]))[answered].all()
    assert all(own["to"] == round(own["to"], 3) for changes in result.changes for own in changes)


def test_ordered_levels_rise_in_their_own_order():
    order = ["school", "college", "degree"]
    frame = pd.DataFrame({"education": pd.Categorical(order * 10, order, ordered=True)})

    def model(rows):
        return np.where(rows.education == "college", 0.1, 0.9)

    for settings, expected in [
        ({"increase_only": ["education"]}, "degree"),
        ({"decrease_only": ["education"]}, "school"),
        (
            {"increase_only": ["education"], "allowed_levels": {"education": ["school", "degree"]}},
            "degree",
        ),
    ]:
        result = xai_rs.Counterfactuals(model, frame, output="probability", **settings).explain(
            frame[1:2]
        )
        assert result.changed_rows.education.tolist() == [expected]


@pytest.mark.parametrize("encoder", [OneHotEncoder(), OneHotEncoder(handle_unknown="ignore"), None])
def test_numbers_that_the_model_takes_as_codes_become_only_other_codes(encoder):
    frame = pd.DataFrame({"zip": [10115, 20095, 50667, 60311] * 60, "size": np.arange(240) % 7})
    if encoder is None:
        model = LGBMClassifier(verbose=-1, min_data_per_group=5)
        model.fit(frame, frame.zip == 50667, categorical_feature=["zip"])
    else:
        steps = make_column_transformer((encoder, ["zip"]), remainder="passthrough")
        model = CalibratedClassifierCV(make_pipeline(steps, LogisticRegression())).fit(
            frame, frame.zip == 50667
        )
    result = xai_rs.Counterfactuals(model, frame, increase_only=["zip"]).explain(frame[:4])
    assert result.changed_rows.zip.tolist() == [50667, 50667, 60311, 60311]
    assert list(result.status) == ["optimal", "optimal", "optimal", "impossible"]


def test_a_threshold_on_margins_is_followed_where_no_reference_row_shows_it():
    frame = pd.DataFrame({"x": np.arange(100)})
    model = FixedThresholdClassifier(
        LogisticRegression(C=0.001), threshold=-1.0, response_method="decision_function"
    )
    least = model.fit(frame, frame.x >= 50).predict(frame).argmax()
    explainer = xai_rs.Counterfactuals(model, frame[50:], ranges={"x": (0, 45)})
    assert explainer.explain(frame[:1]).changed_rows.x.tolist() == [least]
    with pytest.raises(xai_rs.SettingError, match="give cutoff too"):
        xai_rs.Counterfactuals(model, frame, safety_margin=0.1)


def test_a_decimal_gets_no_more_places_than_its_column_has():
    frame = pl.DataFrame({"rate": [Decimal(cents).scaleb(-2) for cents in range(100, 130)] * 5})
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(
        frame, np.arange(150) % 30 > 20
    )
    result = xai_rs.Counterfactuals(model, frame, cutoff=0.83).explain(frame[:1])
    least = frame["rate"][int((model.predict_proba(frame)[:, 1] >= 0.83).argmax())]
    assert (result.changed_rows["rate"][0], result.changes[0][0]["to"]) == (least, float(least))
    with pytest.raises(xai_rs.SettingError, match="multiple of 0.01"):
        xai_rs.Counterfactuals(model, frame, steps={"rate": 0.005})


def test_an_explainer_and_its_records_come_back(loans, lender):
    frame = loans[0]
    explainer = xai_rs.Counterfactuals(lender, frame, cutoff=0.7, fixed=["age"], answers=2)
    result = explainer.explain(frame[:5])
    assert pickle.loads(pickle.dumps(explainer)).explain(frame[:5]).to_json() == result.to_json()
    stored = xai_rs.read_records(result.to_json())
    assert (stored.ids, stored.answers) == (result.ids, result.answers)
    lines = result.to_frame()
    assert lines.groupby(["row", "answer"]).change_cost.sum().tolist() == pytest.approx(
        [answer["cost"] for answers in result.answers for answer in answers]
    )
    with pytest.raises(xai_rs.UnsupportedError, match="do not hold whole rows"):
        _ = stored.changed_rows


def test_the_page_for_one_person_takes_only_their_own_reasons(loans, lender):
    frame = loans[0]
    declined = frame[lender.predict_proba(frame)[:, 1] < 0.7][:4]
    changes = xai_rs.Counterfactuals(lender, frame, cutoff=0.7, fixed=["age", "debt"]).explain(
        declined
    )
    shap = xai_rs.Shap(lender, frame, output="margin", cutoff=0.7)
    codes = xai_rs.ReasonCodes(
        1, adverse="lower", wording={"income": "<b>Income</b>"}, withhold=["debt"]
    )
    reasons, one = codes.reasons(shap.explain(declined)), changes[0]
    page = one.decision_page(reasons)
    assert all(text in page for text in (one.ids[0], "below the cut-off of 0.7", "no promise"))
    assert "<b>" not in page and ("not complete" in page) == reasons.is_flagged[0]
    assert "debt" not in page
    for model, settings in [
        (lender, {"cutoff": 0.6}),
        (behind(LogisticRegression()).fit(frame, (loans[1] > 1.5).astype(int)), {}),
    ]:
        other = xai_rs.Shap(model, frame, output="margin", **settings)
        with pytest.raises(xai_rs.UnsupportedError, match="another cut-off|their model gives"):
            one.decision_page(codes.reasons(other.explain(declined)))
    with pytest.raises(xai_rs.UnsupportedError, match="give the explainer a target"):
        one.decision_page()
    by_debt = xai_rs.Counterfactuals(
        lender, frame, cutoff=0.7, fixed=["age", "income", "job"]
    ).explain(declined)
    with pytest.raises(xai_rs.UnsupportedError, match="which is withheld"):
        by_debt[by_debt.status == "optimal"][0].decision_page(reasons)
    renamed = declined[::-1].set_axis(declined.index)
    with pytest.raises(xai_rs.UnsupportedError, match="do not go with this counterfactual"):
        one.decision_page(codes.reasons(shap.explain(renamed)))
    with pytest.raises(xai_rs.UnsupportedError, match="bad outcome"):
        one.decision_page(xai_rs.ReasonCodes(1, adverse="higher").reasons(shap.explain(declined)))
    with pytest.raises(xai_rs.UnsupportedError, match="one row, not 4"):
        changes.decision_page(reasons)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"fixed": "age"}, "must be a list"),
        ({"fixed": ["Age"]}, 'such as "age"'),
        ({"fixed": ["age"], "increase_only": ["age"]}, "not in fixed too"),
        ({"ranges": {"debt": (9, 2)}}, '9 to 2 for "debt"'),
        ({"ranges": {"debt": (0, np.inf)}}, "None leaves an end out"),
        ({"ranges": {"debt": (0, 1e30)}}, "beyond what its dtype"),
        ({"ranges": [("debt", 0, 1)]}, "must map columns"),
        ({"steps": {"debt": "two"}}, "steps is"),
        ({"allowed_levels": {"job": ["cook"]}}, "among its levels"),
    ],
)
def test_a_bad_constraint_is_named(settings, message, loans, lender):
    with pytest.raises(xai_rs.SettingError, match=message):
        xai_rs.Counterfactuals(lender, loans[0], **settings)


@pytest.mark.skipif("XAI_DATA_DIR" not in os.environ, reason="needs German credit and adult")
@pytest.mark.parametrize("name", ["german", "adult"])
@pytest.mark.parametrize("is_called", [False, True])
def test_every_answer_on_real_data_is_valid_and_within_its_constraints(name, is_called):
    frame = pd.read_csv(Path(os.environ["XAI_DATA_DIR"], f"{name}.csv"), skipinitialspace=True)[
        :3000
    ]
    labels = pd.factorize(frame.pop(frame.columns[-1]))[0]
    words, numbers = (
        list(frame.select_dtypes(exclude="number")),
        list(frame.select_dtypes("number")),
    )
    steps = make_column_transformer(
        (OneHotEncoder(sparse_output=False), words), remainder=StandardScaler()
    )
    model = make_pipeline(steps, xgboost.XGBClassifier(n_estimators=40, n_jobs=1)).fit(
        frame, labels
    )
    fixed, rising, stepped = words[::2], numbers[:2], numbers[-1]
    explainer = xai_rs.Counterfactuals(
        (lambda rows: model.predict_proba(rows)) if is_called else model,
        frame,
        cutoff=0.3,
        fixed=fixed,
        increase_only=rising,
        steps={stepped: 2},
        max_changes=3,
        budget=4000,
    )
    rows = frame[: 10 if is_called else 100]
    result = explainer.explain(rows)
    answered = ~np.isnan(result.cost)
    rows, changed = rows[answered], result.changed_rows[answered]
    differs = changed != rows

    def decide(rows):
        return model.predict_proba(rows)[:, 1] >= 0.3

    assert answered.mean() >= 0.8 and (decide(changed) != decide(rows)).all()
    assert not differs[fixed].any().any() and differs.sum(axis=1).max() <= 3
    assert (changed[rising] >= rows[rising]).all().all()
    assert (changed[stepped][differs[stepped]] % 2 == 0).all()
    assert (
        ((changed[numbers] >= frame[numbers].min()) & (changed[numbers] <= frame[numbers].max()))
        .all()
        .all()
    )
    for column in frame:
        without = changed.assign(**{column: rows[column]})
        assert (decide(without) == decide(rows))[differs[column]].all(), column
