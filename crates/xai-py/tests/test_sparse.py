"""SciPy's sparse matrices, as reference data and as rows."""

import json
import pickle
import tracemalloc
from itertools import product
from math import factorial

import catboost
import lightgbm
import numpy as np
import pytest
import xai_rs
import xgboost
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler

pytestmark = pytest.mark.filterwarnings(
    "error::xai_rs.XaiWarning", "ignore:the model has no column names"
)

NARROW, WIDE = 4, 600
OTHERS = "(other features)"


def counts(width):
    """Rows that store 0, 1 or 2 in some of four columns, and labels that tell 0 from absent."""
    rng = np.random.default_rng(0)
    cells, is_stored = rng.integers(0, 3, (80, 4)) * 1.0, rng.random((80, 4)) < 0.6
    rows, columns = np.nonzero(is_stored)
    places = rows, columns * ((width - 1) // 3)
    labels = (is_stored[:, 0] & (cells[:, 1] * is_stored[:, 1] < 2)) | (cells * is_stored > 1)[:, 3]
    return sparse.csr_matrix((cells[is_stored], places), shape=(80, width)), labels * 1


def texts(rows=200, width=900, classes=2):
    """Rows of about 15 words, of which the first are the commonest and decide the label."""
    rng = np.random.default_rng(1)
    is_stored = rng.random((rows, width)) < 0.6 / (1 + np.arange(width) / 5)
    cells = is_stored * rng.uniform(0.5, 1, (rows, width))
    scores = cells[:, :40] @ rng.normal(size=(40, classes))
    return sparse.csr_matrix(cells), (scores - scores.mean(axis=0)).argmax(axis=1)


def enumerated(predict, data, row):
    """Shapley values from the model's own answers for every mixture of the row's entries."""
    used = np.unique(data.indices).tolist()
    own, *others = [dict(zip(r.indices.tolist(), r.data, strict=True)) for r in (row, *data)]
    payoffs = {}
    for mask in product((False, True), repeat=len(used)):
        entries = [
            (number, column, source[column])
            for number, other in enumerate(others)
            for column, is_own in zip(used, mask, strict=True)
            if column in (source := own if is_own else other)
        ]
        rows, columns, cells = zip(*entries, strict=True) if entries else ((), (), ())
        mixtures = sparse.csr_matrix((cells, (rows, columns)), shape=data.shape, dtype=float)
        payoffs[mask] = np.mean(predict(mixtures), dtype=float)
    values = np.zeros(data.shape[1])
    for (mask, payoff), (player, column) in product(payoffs.items(), enumerate(used)):
        if not mask[player]:
            weight = factorial(sum(mask)) * factorial(len(used) - sum(mask) - 1)
            gain = payoffs[(*mask[:player], True, *mask[player + 1 :])] - payoff
            values[column] += weight / factorial(len(used)) * gain
    return values


def fitted(name, data, labels, folder):
    """The model to explain, its settings, and its library's own score of the second class."""
    if name.startswith("xgboost"):
        model = xgboost.XGBClassifier(n_estimators=6, min_child_weight=0).fit(data, labels)
        model.save_model(folder / "model.json")
        given = {"": model, "booster": model.get_booster(), "file": folder / "model.json"}
        return given[name[8:]], {}, lambda rows: model.predict(rows, output_margin=True)
    if name.startswith("lightgbm"):
        model = lightgbm.LGBMClassifier(n_estimators=6, min_child_samples=3, verbose=-1)
        booster = model.fit(data, labels).booster_
        booster.save_model(folder / "model.txt")
        given = {"": model, "booster": booster, "file": folder / "model.txt"}
        return given[name[9:]], {}, lambda rows: booster.predict(rows, raw_score=True)
    if name.startswith("catboost"):
        model = catboost.CatBoostClassifier(6, depth=3, verbose=0, allow_writing_files=False)
        model.fit(data, labels).save_model(str(folder / "cat.json"), format="json")
        given = {"": model, "file": folder / "cat.json"}
        return given[name[9:]], {}, lambda rows: model.predict(rows, "RawFormulaVal")
    if name == "forest":
        model = RandomForestClassifier(5, random_state=0).fit(data, labels)
        return model, {}, lambda rows: model.predict_proba(rows)[:, 1]
    if name == "search":
        search = GridSearchCV(xgboost.XGBClassifier(n_estimators=4), {"max_depth": [3]}, cv=2)
        best = search.fit(data, labels).best_estimator_
        return search, {"output": "margin"}, lambda rows: best.predict(rows, output_margin=True)
    model = LogisticRegression().fit(data, labels)
    return model, {"output": "margin"}, model.decision_function


LIBRARIES = [
    f"{name}{kind}" for name in ("xgboost", "lightgbm") for kind in ("", " booster", " file")
]


@pytest.mark.parametrize("width", [NARROW, WIDE])
@pytest.mark.parametrize(
    "name", [*LIBRARIES, "catboost", "catboost file", "forest", "search", "line"]
)
def test_exact_values_are_those_of_the_librarys_own_answers(name, width, tmp_path):
    data, labels = counts(width)
    model, settings, predict = fitted(name, data, labels, tmp_path)
    result = xai_rs.Shap(model, data, **settings).explain(data[:3])
    assert set(result.methods) <= {"tree-shap", "linear-shap"}
    assert_allclose(result.predictions[:, 1], predict(data[:3]), atol=1e-5)
    assert_allclose(
        result.values[:, :, 1], [enumerated(predict, data, r) for r in data[:3]], atol=1e-5
    )
    assert_allclose(result.values.sum(axis=1) + result.base_values, result.predictions, atol=1e-5)


@pytest.mark.parametrize("width", [NARROW, WIDE])
@pytest.mark.parametrize("kind", ["function", "pipeline", "file"])
def test_xgboosts_probabilities_tell_a_stored_zero_from_an_absent_entry(kind, width, tmp_path):
    data, labels = counts(width)
    steps = make_pipeline(MaxAbsScaler(), xgboost.XGBClassifier(n_estimators=6, min_child_weight=0))
    model = (steps if kind == "pipeline" else steps[1]).fit(data, labels)
    steps[1].save_model(tmp_path / "model.json")

    def predict(rows):
        assert rows.format == "csr"
        return model.predict_proba(rows)

    assert abs(predict(data) - predict(sparse.csr_matrix(data.toarray()))).max() > 0.2
    given = {"function": predict, "pipeline": model, "file": tmp_path / "model.json"}[kind]
    result = xai_rs.Shap(given, data, output="probability", budget=10_000).explain(data[:2])
    expected = [enumerated(lambda rows: predict(rows)[:, 1], data, row) for row in data[:2]]
    errors = np.nan_to_num(result.std_errors[:, :, 1])
    assert errors.max() < 0.01
    assert (abs(result.values[:, :, 1] - expected) <= 4 * errors + 1e-6).all()


@pytest.mark.parametrize("method", [xai_rs.Shap, xai_rs.Lime, xai_rs.Anchors])
@pytest.mark.parametrize("dtype", [bool, np.int32, np.uint8, np.float32, float])
def test_a_narrow_matrix_gives_the_result_of_its_dense_table(method, dtype):
    data, labels = counts(NARROW)
    data = data.astype(dtype)
    model = RandomForestClassifier(3, random_state=0).fit(data, labels)
    expected = method(model, data.toarray()).explain(data[:2].toarray()).to_json()
    assert pickle.loads(pickle.dumps(method(model, data))).explain(data[:2]).to_json() == expected
    assert method(model, data.toarray()).explain(data[:2]).to_json() == expected
    assert method(model, data).explain(data[:2].toarray()).to_json() == expected


@pytest.mark.parametrize("width", [NARROW, WIDE])
@pytest.mark.parametrize(
    ("form", "dtype"),
    [(sparse.csc_matrix, np.int16), (sparse.coo_array, np.float32), (sparse.csr_array, bool)],
)
def test_a_function_gets_compressed_rows_of_the_users_kind(form, dtype, width):
    data = form(counts(width)[0].astype(dtype))
    weights = np.arange(1.0, width + 1)

    def model(rows):
        assert (rows.format, rows.dtype) == ("csr", dtype)
        assert isinstance(rows, sparse.sparray) == isinstance(data, sparse.sparray)
        return rows @ weights

    dense = data.toarray().astype(float)
    result = xai_rs.Shap(model, data).explain(form(data.tocsr()[:2]))
    assert_allclose(result.values[:, :, 0], (dense[:2] - dense.mean(0)) * weights, atol=1e-9)


@pytest.mark.parametrize("width", [NARROW, WIDE])
@pytest.mark.parametrize(
    "name", ["xgboost", "xgboost file", "lightgbm file", "catboost file", "forest", "line"]
)
def test_unsorted_and_repeated_columns_mean_what_they_mean_to_the_model(name, width, tmp_path):
    data, labels = counts(width)
    model, settings, predict = fitted(name, data, labels, tmp_path)
    last, columns = data.indices.max(), [data.indices.max(), 0, data.indices.max()]
    rows = sparse.csr_matrix(([2.0, 1.0, 1.0, 2.0], [*columns, last], [0, 3, 4]), (2, width))
    explainer = xai_rs.Shap(model, data, **settings)
    # CatBoost refuses repeated columns, so they keep the meaning that SciPy gives them.
    meant = rows.tocoo().tocsr() if name == "catboost file" else rows.copy()
    assert_allclose(explainer.explain(rows).predictions[:, 1], predict(meant), atol=1e-5)
    assert rows.indices.tolist() == [*columns, last]
    triples = rows.tocoo()
    assert_allclose(
        explainer.explain(triples).predictions[:, 1], predict(triples.tocsr()), atol=1e-5
    )


@pytest.mark.parametrize("width", [NARROW, WIDE])
def test_dense_and_sparse_rows_each_keep_their_meaning_to_xgboost(width, tmp_path):
    data, labels = counts(width)
    data.eliminate_zeros()
    model, _, predict = fitted("xgboost", data, 1 - labels, tmp_path)
    assert abs(predict(data) - predict(data.toarray())).max() > 0.5
    result = xai_rs.Shap(model, data.toarray()).explain(data)
    assert_allclose(result.predictions[:, 1], predict(data), atol=1e-5)
    with pytest.warns(xai_rs.XaiWarning, match="the rows are dense"):
        result = xai_rs.Shap(model, data).explain(data.toarray())
    assert_allclose(result.predictions[:, 1], predict(data.toarray()), atol=1e-5)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", ["line", "forest", "xgboost", "tree-path"])
def test_a_wide_result_has_the_dense_values_and_lists_the_largest(name, classes):
    data, labels = texts(classes=classes)
    model, settings = {
        "line": (LogisticRegression(), {"output": "margin"}),
        "forest": (RandomForestClassifier(8, random_state=0), {}),
        "xgboost": (xgboost.XGBClassifier(n_estimators=5), {}),
        "tree-path": (xgboost.XGBClassifier(n_estimators=5), {"method": "tree-path"}),
    }[name]
    model.fit(data, labels)
    dense = np.where(
        data.toarray() == 0, 0 if name in ("line", "forest") else np.nan, data.toarray()
    )
    expected = xai_rs.Shap(model, dense, **settings).explain(dense[:6])
    result = xai_rs.Shap(model, data, **settings).explain(data[:6])
    for field in ("values", "std_errors", "base_values", "predictions"):
        assert_allclose(getattr(result, field), getattr(expected, field), atol=1e-12)
    one = xai_rs.Shap(model, data, target=0, **settings).explain(data[:6])
    assert_allclose(one.values, expected.values[:, :, :1], atol=1e-12)

    for (row, output), lines in result[[4, 1]].to_frame().groupby(["row", "output"]):
        values, listed = expected.values[row, :, int(output)], lines[:-1]
        columns = [int(feature[1:]) for feature in listed.feature]
        assert lines.feature.iloc[-1] == OTHERS
        assert_allclose(listed.attribution, values[columns], atol=1e-12)
        assert_allclose(
            abs(listed.attribution), np.sort(abs(values))[::-1][: len(listed)], atol=1e-12
        )
        assert_array_equal(listed.value, dense[row, columns])
        assert_allclose(lines.attribution.sum() + lines.base, lines.prediction, atol=1e-9)


def test_trees_that_are_cut_into_pieces_give_the_same_values():
    data, labels = texts()
    model = RandomForestClassifier(20, random_state=0).fit(data, labels)
    # Against so many rows the trees are taken in several groups, and those rows in parts.
    expected = xai_rs.Shap(model, data, target=1).explain(data[:2])
    seen = []
    result = xai_rs.Shap(model, sparse.vstack([data] * 150), target=1).explain(
        data[:2], progress=seen.append
    )
    assert_allclose(result.values, expected.values, atol=1e-12)
    assert_allclose(result.base_values, expected.base_values, atol=1e-12)
    assert seen[-1].rows_explained == 2


def test_sampled_values_of_wide_rows_are_within_their_error_bars():
    data, labels = texts()
    model = RandomForestClassifier(8, max_depth=6, random_state=0).fit(data, labels)
    exact = xai_rs.Shap(model, data, target=1).explain(data[:20]).values[:, :, 0]
    explainer = xai_rs.Shap(lambda rows: model.predict_proba(rows), data, target=1, budget=10_000)
    result = explainer.explain(data[:20])
    assert (result.model_rows <= 10_000).all()
    assert_allclose(result.values.sum(axis=1) + result.base_values, result.predictions, atol=1e-12)
    assert_array_equal(explainer.explain(data[7]).values[0], result.values[7])
    covered = []
    for record, truth in zip(result.to_records(), exact, strict=True):
        *listed, rest = record["features"]
        values = [truth[int(feature["name"][1:])] for feature in listed]
        for feature, value in zip(
            [*listed, rest], [*values, truth.sum() - sum(values)], strict=True
        ):
            if abs(value) > 1e-3:
                covered.append(abs(feature["attribution"] - value) <= feature["margin_of_error"])
    assert len(covered) > 200
    assert np.mean(covered) > 0.9


def test_log_odds_a_cutoff_and_the_advice_to_explain_margins():
    data, labels = texts()
    model = LogisticRegression().fit(data, labels)
    exact = xai_rs.Shap(model, data, output="margin", cutoff=0.3).explain(data[:20])
    decided = [record["decision"]["class"] == "1" for record in exact.to_records()[::2]]
    assert_array_equal(decided, model.predict_proba(data[:20])[:, 1] >= 0.3)
    sampled = xai_rs.Shap(model, data, link="logit").explain(data[0])
    assert sampled.scale == "log_odds"
    assert_allclose(sampled.predictions, exact[0].predictions)
    assert_allclose(sampled.values, exact[0].values, atol=0.02)
    with pytest.warns(xai_rs.XaiWarning, match="output='margin' gives exact"):
        xai_rs.Shap(model, data, budget=2000).explain(data[:20])


def test_lime_and_anchors_hide_a_wide_rows_own_entries():
    data, _ = texts()
    rows = sparse.vstack([data[data[:, 3].nonzero()[0][:2]], sparse.csr_matrix((1, 900))]).tocsr()
    weights, asked = np.linspace(1, 2, 900), []

    def scores(batch):
        asked.append(batch.shape[0])
        return np.column_stack([batch @ weights, batch[:, 3].toarray()])

    explainer = xai_rs.Lime(scores, data, max_features=40, samples=500)
    asked.clear()
    result = explainer.explain(rows, check=False)
    assert sum(asked) < 1.1 * result.model_rows.sum()
    assert_allclose(result.weights[:, :, 0], rows.toarray() * weights, atol=1e-8)
    assert_allclose(result.weights[:, 3, 1], rows[:, 3].toarray()[:, 0], atol=1e-8)
    assert_allclose(result.to_frame().held_out_r2[[0, 1]], 1)
    assert "x3" in result.to_html(target=1)

    def has_word(batch):
        return batch[:, 3].toarray()[:, 0] > 0

    rules = xai_rs.Anchors(has_word, data).explain(rows)
    assert (rules.rules[0], rules.status[0]) == ("x3 = present", "certified")
    assert (rules.coverage[0], rules.reference_precision[0]) == (has_word(data).mean(), 1)
    # Hiding nothing changes nothing, but other rows do get another class.
    assert rules.has_warning("worse_on_real_rows").tolist() == [False, False, True]
    assert "x3" in rules.to_html()


def test_views_and_pickles_of_a_wide_result():
    data, labels = texts(classes=3)
    words = np.array([f"word{column}" for column in range(900)])
    explainer = xai_rs.Shap(
        LogisticRegression().fit(data, labels), data, output="margin", feature_names=words
    )
    result = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(explainer)).explain(data[:9])))
    assert result.to_json() == explainer.explain(sparse.csc_array(data[:9])).to_json()
    assert (result.feature_names, (result[2:4].data != data[2:4]).nnz) == (list(words), 0)
    for view in (repr(result[0]), result[0].to_svg(), result.to_html()):
        assert "890 other features" in view
        assert OTHERS not in view
        assert "Not attributed" not in view
    leading = words[abs(result.values[:, :, 1]).sum(axis=0).argmax()]
    assert f">{leading}<" in result.to_html(target=1).partition("Table of 50 features")[2]
    assert OTHERS not in xai_rs.submodular_pick(result, 2, top_features=60).importances
    record = json.loads(result.to_json().splitlines()[0])
    total = sum(feature["attribution"] for feature in record["features"])
    assert record["base"] + total == pytest.approx(record["prediction"])
    assert_array_equal(result.to_shap(0).data, data[:9].toarray())


def test_a_very_wide_matrix_is_never_written_out():
    rng = np.random.default_rng(0)
    places = np.repeat(np.arange(2000), 20), rng.integers(0, 50_000, 40_000)
    data = sparse.csr_matrix((rng.random(40_000), places), shape=(2000, 50_000))
    model = LinearRegression()
    model.coef_, model.intercept_ = rng.normal(size=50_000), 1.0
    tracemalloc.start()
    result = xai_rs.Shap(model, data).explain(data)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 80e6
    totals = result.to_frame().groupby("row").attribution.sum()
    assert_allclose(totals + result.base_values[:, 0], model.predict(data))
    with pytest.raises(xai_rs.UnsupportedError, match=r"to_frame.*result\[:1000\]"):
        result.values  # noqa: B018
    means = np.asarray(data.mean(axis=0))
    assert_allclose(
        result[-2:].values[:, :, 0], (data[-2:].toarray() - means) * model.coef_, atol=1e-12
    )


def test_a_refitted_or_random_model_of_wide_rows_is_noticed():
    data, labels = texts()
    line, bayes = LogisticRegression().fit(data, labels), MultinomialNB().fit(data, labels)
    read, called = xai_rs.Shap(line, data, output="margin"), xai_rs.Shap(bayes, data)
    line.fit(data, 1 - labels)
    bayes.fit(data, 1 - labels)
    with pytest.warns(xai_rs.XaiWarning, match="refitted"):
        assert_allclose(read.explain(data[0]).predictions[:, 1], line.decision_function(data[0]))
    with pytest.raises(xai_rs.ModelOutputError, match="changed"):
        called.explain(data[0])
    rng = np.random.default_rng(0)
    noisy = xai_rs.Shap(lambda rows: rng.random(rows.shape[0]), data, budget=2000).explain(data[0])
    assert noisy.has_warning("random_model").all()
    assert np.isnan(noisy.std_errors).all()


@pytest.mark.parametrize(
    ("method", "settings", "message"),
    [
        (xai_rs.Shap, {"method": "kernel"}, "must be 'auto'"),
        (xai_rs.Shap, {"method": "tree-path"}, "does not apply"),
        (xai_rs.Shap, {"method": "deep"}, "does not apply"),
        (xai_rs.Shap, {"target_error": 0.1}, "set budget"),
        (xai_rs.Shap, {"budget": 20}, "at least"),
        (xai_rs.Shap, {"budget": 10**9}, "at most"),
        (xai_rs.Shap, {"weights": "x0"}, "not a column"),
        (xai_rs.Shap, {"groups": {"both": [0, 1]}}, "groups"),
        (xai_rs.Shap, {"feature_names": ["a"]}, "900 columns for 1 names"),
        (xai_rs.Lime, {"sampling": "gaussian"}, "leave out sampling"),
    ],
)
def test_settings_that_do_not_apply_to_wide_rows_are_refused(method, settings, message):
    data, labels = texts()
    with pytest.raises(xai_rs.XaiError, match=message):
        method(MultinomialNB().fit(data, labels), data, **settings).explain(data[0])


@pytest.mark.parametrize("width", [NARROW, WIDE])
def test_rows_that_do_not_fit_are_refused(width):
    data, labels = counts(width)
    explainer = xai_rs.Shap(LogisticRegression().fit(data, labels), data, output="margin")
    damaged = data.copy()
    damaged.indices[0] = width
    for rows, message in [
        (data[:, 1:], f"expected {width} columns"),
        (data[:0], "no rows"),
        (data.astype(complex), "real numbers"),
        (damaged, "damaged"),
    ]:
        with pytest.raises(xai_rs.DataError, match=message):
            explainer.explain(rows)
    assert len(explainer.explain(sparse.csr_array(data)[0])) == 1


@pytest.mark.parametrize("method", [xai_rs.Shap, xai_rs.Lime])
@pytest.mark.parametrize("width", [NARROW, WIDE])
def test_a_bad_row_is_named_or_skipped(width, method):
    data, labels = counts(width)
    explainer = method(LogisticRegression().fit(data, labels), data, output="margin")
    rows = data[:5].tolil()
    rows[3, 0] = np.nan
    with pytest.warns(xai_rs.XaiWarning, match="row 3"):
        result = explainer.explain(rows, on_error="skip")
    assert result.to_frame().row.unique().tolist() == [0, 1, 2, 4]
    assert_allclose(result.values, explainer.explain(data[[0, 1, 2, 4]]).values)


def test_an_infinite_entry_of_a_wide_row_reaches_a_model_that_takes_it(tmp_path):
    data, labels = counts(WIDE)
    model, _, predict = fitted("lightgbm booster", data, labels, tmp_path)
    row = sparse.csr_matrix(([np.inf], [0], [0, 1]), (1, WIDE))
    result = xai_rs.Shap(model, data).explain(row)
    assert_allclose(result.values[0, :, 1], enumerated(predict, data, row), atol=1e-9)
    assert "x0 = inf" in repr(result)
    assert "inf" in result.to_frame().level.tolist()


def test_faithfulness_takes_only_a_narrow_matrix(tmp_path):
    data, labels = counts(NARROW)
    model, _, _ = fitted("xgboost", data, labels, tmp_path)
    audit = xai_rs.Faithfulness(model, data).audit(xai_rs.Shap(model, data).explain(data[:2]))
    assert (audit.relative_error < 1e-3).all()
    with pytest.raises(xai_rs.UnsupportedError, match="500 columns"):
        xai_rs.Faithfulness(model, counts(WIDE)[0])


@pytest.mark.parametrize("width", [NARROW, WIDE])
@pytest.mark.parametrize("name", ["xgboost", "line", "function"])
def test_weights_equal_repeated_rows(name, width, tmp_path):
    data, labels = counts(width)
    weights = np.arange(80) % 3 * (1 + 2 * labels)
    repeated = data[np.repeat(np.arange(80), weights)]
    model, settings, predict = fitted(name, data, labels, tmp_path)
    expected = xai_rs.Shap(model, repeated, **settings).explain(data[:3])
    given, settings = (predict, {}) if name == "function" else (model, settings)
    result = xai_rs.Shap(given, data, weights=weights / 7, **settings).explain(data[:3])
    assert_allclose(result.values[..., -1], expected.values[..., -1], atol=1e-9)
    assert_allclose(result.base_values[:, -1], expected.base_values[:, -1], atol=1e-9)


def test_weights_reach_a_wide_rules_figures_and_are_refused_where_they_would_do_nothing():
    data, labels = counts(WIDE)
    weights, model = np.arange(80) % 3, LogisticRegression().fit(data, labels)
    result = xai_rs.Anchors(model, data, weights=weights).explain(data[:4])
    expected = xai_rs.Anchors(model, data[np.repeat(np.arange(80), weights)]).explain(data[:4])
    for field in ("coverage", "reference_precision", "base_rate"):
        assert_allclose(getattr(result, field), getattr(expected, field))
    with pytest.raises(xai_rs.UnsupportedError, match="weights"):
        xai_rs.Lime(model, data, weights=weights)
