"""A program written against release 0.1.0. It leaves most settings at their defaults."""

import json
import pickle
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import xai_rs
import xgboost
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

HERE = Path(__file__).parent
STEPS = np.arange(200)
APPLICANTS = pd.DataFrame(
    {
        "income": STEPS * 37 % 200 / 2,
        "age": 18 + STEPS * 11 % 53,
        "job": np.array(["clerk", "nurse", "cook"])[STEPS % 3],
    },
    index=STEPS + 1000,
)
CLASSES = ["declined", "approved"]


def run():
    """Names, each with a result as JSON."""
    for part in (callables, estimators, boosters, text_and_images, views, scores, errors):
        yield from part()


def lender(rows):
    score = rows["income"] * (1 + rows["age"] / 200) / 30 + 0.6 * (rows["job"] == "nurse") - 2
    approved = 1 / (1 + np.exp(-score.to_numpy(dtype=float)))
    return np.column_stack([1 - approved, approved])


def rich_nurses(rows):
    return ((rows["income"] > 49.5) & (rows["job"] == "nurse")).to_numpy()


def described(result):
    """The shapes and names that defaults decide, and the record of the last output."""
    return {
        "scale": result.scale,
        "outputs": result.output_names,
        "features": result.feature_names,
        "shapes": [result.values.shape, result.base_values.shape, result.predictions.shape],
        "record": result.to_records()[-1],
    }


def callables():
    row = APPLICANTS.iloc[[4]]
    yield "shap", described(xai_rs.Shap(lender, APPLICANTS).explain(row))
    settings = {"link": "logit", "classes": CLASSES, "target": "declined"}
    grouped = xai_rs.Shap(lender, APPLICANTS, groups={"person": ["age", "job"]}, **settings)
    yield "grouped log-odds", described(grouped.explain(APPLICANTS.iloc[4]))
    sampled = xai_rs.Shap(lender, APPLICANTS, method="sampling", budget=1000, seed=2)
    yield "sampled", described(sampled.explain(row, progress=False))
    yield "lime", described(xai_rs.Lime(lender, APPLICANTS).explain(row))
    slopes = xai_rs.Lime(lender, APPLICANTS, sampling="gaussian", samples=2000, target=1)
    yield "slopes", described(slopes.explain(row))
    tree = xai_rs.Lime(lender, APPLICANTS, surrogate="tree", max_leaves=4)
    yield "lime tree", described(tree.explain(row))
    yield "anchor", xai_rs.Anchors(rich_nurses, APPLICANTS).explain(row).to_records()

    array = np.column_stack([STEPS % 7, STEPS % 3]).astype(float)
    product = xai_rs.Shap(lambda x: x[:, 0] * x[:, 1], array)
    yield "array", described(product.explain(array[5]))
    named = xai_rs.Shap(lambda x: x * 2, array, feature_names=["a", "b"], categorical=["b"])
    yield "two values", described(named.explain(array[:2]))


def estimators():
    data = APPLICANTS[["income", "age"]]
    row, approved = data.iloc[[4]], (data["income"] + data["age"] > 100).astype(int)
    tree = DecisionTreeClassifier(max_depth=2, random_state=0).fit(data, approved)
    boosted = GradientBoostingClassifier(n_estimators=3, random_state=0).fit(data, approved)
    pipeline = make_pipeline(StandardScaler(), GaussianNB()).fit(data, approved)
    regression = DecisionTreeRegressor(max_depth=2, random_state=0).fit(data, data.prod(axis=1))
    for name, model, settings in [
        ("tree", tree, {}),
        ("tree path", tree, {"method": "tree-path", "classes": CLASSES}),
        ("boosted", boosted, {}),
        ("boosted probability", boosted, {"output": "probability"}),
        ("predict_proba", boosted.predict_proba, {}),
        ("pipeline", pipeline, {}),
        ("boosted pipeline", make_pipeline(boosted), {}),
        ("regression", regression, {}),
    ]:
        yield name, described(xai_rs.Shap(model, data, **settings).explain(row))
    yield "boosted lime", described(xai_rs.Lime(boosted, data).explain(row))
    yield "tree's labels", list(xai_rs.Anchors(tree, data).explain(data[:3]).labels)
    loaded = pickle.loads(pickle.dumps(xai_rs.Shap(tree, data)))
    yield "unchecked", described(loaded.explain(row, check=False))


def boosters():
    columns = {"age": STEPS % 11 / 3 - 1.5, "net income": STEPS % 7 * 5e3 - 15e3, "debt": STEPS % 3}
    data = pd.DataFrame(columns, dtype=float)[:40]
    for name, model in [
        ("xgboost file", HERE / "xgboost.json"),
        ("xgboost booster", xgboost.Booster(model_file=HERE / "xgboost.json")),
        ("lightgbm file", str(HERE / "lightgbm.txt")),
        ("lightgbm booster", lightgbm.Booster(model_file=HERE / "lightgbm.txt")),
    ]:
        yield name, described(xai_rs.Shap(model, data).explain(data[2:3]))
    yield "file's lime", described(xai_rs.Lime(HERE / "xgboost.json", data).explain(data[2:3]))


def text_and_images():
    def praise(texts):
        positive = np.array([0.3 + 0.6 * ("good" in t) - 0.2 * ("bad" in t) for t in texts])
        return np.column_stack([1 - positive, positive])

    result = xai_rs.Shap(praise, xai_rs.Text()).explain("a good film, a bad end")
    assert "film" in result.to_html()
    yield "text", described(result)
    parts = xai_rs.Text(by_position=True, mask_token="?")
    yield "text lime", described(xai_rs.Lime(praise, parts).explain("good, good, bad"))

    photo = (np.arange(48).reshape(4, 4, 3) * 5).astype(np.uint8)
    quarters = xai_rs.Image(segments=np.kron([[0, 1], [2, 3]], np.ones((2, 2), dtype=int)))
    brightest = xai_rs.Shap(lambda images: images.max(axis=(1, 2, 3)) / 255, quarters)
    result = brightest.explain(photo)
    yield "image", described(result)
    yield "heat map", result.values[0, quarters.feature_map(photo), 0].tolist()


def views():
    rows, seen = APPLICANTS[:3], []
    result = xai_rs.Shap(lender, APPLICANTS, classes=CLASSES).explain(rows, progress=seen.append)
    assert len(result) == len(list(result)) == seen[-1].rows_explained == seen[-1].rows == 3
    assert result.data.equals(rows) and "income" in repr(result)
    assert "Loans" in result.to_html(title="Loans") and "<svg" in result[0].to_svg(top=2)
    assert not result.has_warning("poor_fit").any() and not result.std_errors.any()
    assert [json.loads(line) for line in result.to_json().splitlines()] == result.to_records()
    yield "arrays", [result.values.tolist(), result.base_values.tolist(), list(result.methods)]
    yield "for shap", result.to_shap().values.tolist()
    lines = result[1:2].to_frame().drop(columns="warnings").reset_index()
    yield "frame", lines.astype(object).where(lines.notna(), None).to_dict("list")

    lime = xai_rs.Lime(lender, APPLICANTS).explain(rows)
    np.testing.assert_allclose(lime.weights.sum(axis=1) + lime.base_values, lime.local_predictions)
    assert lime.held_out_r2.shape == (3, 2) and "held_out_r2" in lime.to_frame()
    anchors = xai_rs.Anchors(rich_nurses, APPLICANTS).explain(APPLICANTS[4:5])
    assert "nurse" in anchors.rules[0] and len(anchors.conditions[0]) == 2
    assert anchors.precision_lower <= anchors.precision <= anchors.precision_upper
    yield "anchor's frame", anchors.to_frame()[["row", "label", "status"]].to_dict("list")


def scores():
    result = xai_rs.Shap(lender, APPLICANTS).explain(APPLICANTS[:3])
    metric = xai_rs.Faithfulness(lender, APPLICANTS)
    assert (metric.audit(result).relative_error < 1e-6).all()
    curves = metric.curves(result)
    assert metric.random_curves(result.data).deletion.shape == curves.deletion.shape
    yield "curves", [curves.deletion.tolist(), curves.insertion_area.tolist()]
    pick = xai_rs.submodular_pick(result, 2, top_features=1)
    yield "pick", [pick.rows, pick.coverage, pick.importances]


def errors():
    def raised(kind, call):
        try:
            call()
        except kind as error:
            return isinstance(error, xai_rs.XaiError) and isinstance(error, ValueError)
        return False

    def too_few(rows):
        return np.zeros(1)

    shap, data = xai_rs.Shap(lender, APPLICANTS), APPLICANTS
    assert raised(xai_rs.DataError, lambda: shap.explain(data[["age"]]))
    assert raised(xai_rs.SettingError, lambda: xai_rs.Anchors(lender, data, precision=2))
    assert raised(xai_rs.UnsupportedError, lambda: xai_rs.Shap(lender, data, method="tree-path"))
    assert raised(xai_rs.ModelOutputError, lambda: xai_rs.Shap(too_few, data).explain(data[:1]))
    assert raised(xai_rs.FormatError, lambda: xai_rs.Shap(__file__, data))
    return ()
