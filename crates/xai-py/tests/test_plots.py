"""Plots that are exported alone, and what a notebook shows."""

import html
import io
import re
import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import xai_rs
import xgboost
from PIL import Image
from sklearn.linear_model import LinearRegression, LogisticRegression, SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(RNG.normal(size=(300, 3)), columns=["age", "debt", "income"])
LABELS = (FRAME.debt * 2 - FRAME.income + RNG.normal(size=300) > 0).astype(int)


def words(svg):
    return " ".join(t.text for t in ET.fromstring(svg).iter("{http://www.w3.org/2000/svg}text"))


@pytest.fixture(scope="module")
def result():
    return xai_rs.Shap(LinearRegression().fit(FRAME, FRAME.debt * 3 + FRAME.age), FRAME).explain(
        FRAME
    )


def test_each_plot_is_a_slide_unless_a_size_is_given(result, tmp_path):
    for figure, title in [
        (result[0].plot(), "Why the prediction is"),
        (result.plot(), "What moves the prediction"),
        (result.plot("beeswarm"), "Row by row: the prediction"),
        (result.plot("dependence"), "How debt moves"),
        (result.plot(feature="age", title="Age <b>"), "Age <b> How age moves"),
    ]:
        assert words(figure.to_svg()).startswith(title)
        assert 'width="1280" height="720"' in figure.to_svg()
    figure = result.plot(size=(400, 300), theme="dark")
    figure.save(tmp_path / "a.PNG")
    figure.save(str(tmp_path / "a.svg"))
    image = Image.open(tmp_path / "a.PNG")
    assert image.size == (400, 300) and image.getpixel((0, 0))[:3] == (0x17, 0x1B, 0x21)
    assert (tmp_path / "a.svg").read_text(encoding="utf-8") == figure._repr_svg_()
    assert Image.open(io.BytesIO(result.plot(size=None, top=1).to_png())).width == 920


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"kind": "pie"}, "one of .*beeswarm"),
        ({"kind": "waterfall"}, r"one row; use result\[row\]"),
        ({"feature": "height"}, "height"),
        ({"size": (16, 9)}, "from 200 to 8000"),
        ({"size": "slide"}, "a width and a height"),
        ({"theme": "blue"}, "auto, light or dark"),
    ],
)
def test_a_plot_that_cannot_be_drawn_says_why(result, arguments, cause):
    with pytest.raises(xai_rs.XaiError, match=cause):
        result.plot(**arguments)


def test_a_file_of_another_kind_is_refused_and_left_alone(result, tmp_path):
    (tmp_path / "a.pdf").write_text("kept")
    with pytest.raises(xai_rs.SettingError, match=r"\.svg or \.png"):
        result.plot().save(tmp_path / "a.pdf")
    assert (tmp_path / "a.pdf").read_text() == "kept"


def test_wide_sparse_rows_have_global_plots():
    rows = scipy.sparse.random(60, 30_000, density=0.002, format="csr", random_state=0)
    result = xai_rs.Shap(LinearRegression().fit(rows, np.arange(60)), rows).explain(rows)
    assert "covers the leading features of 30,000" in words(result.plot().to_svg())
    unused = result.feature_names[int(np.argmin(rows.getnnz(axis=0)))]
    assert f"How {unused} moves" in words(result.plot(feature=unused).to_svg())


@pytest.mark.parametrize(
    "model",
    [
        xgboost.XGBClassifier(n_estimators=5, max_depth=2),
        make_pipeline(StandardScaler(), LogisticRegression()),
    ],
)
def test_a_margin_is_shown_with_the_models_own_probability(model):
    model.fit(FRAME, LABELS)
    probability = model.predict_proba(FRAME[:1])[0, 1]
    shown = words(xai_rs.Shap(model, FRAME, output="margin").explain(FRAME[:1]).plot().to_svg())
    assert f"(probability {probability:.3f})" in shown
    assert "Default cut-off (probability 0.5) 0 " in shown
    cut = xai_rs.Shap(model, FRAME, output="margin", cutoff=0.2).explain(FRAME[:1])
    assert f"Cut-off (probability 0.2) {np.log(0.25):.3f}" in words(cut.plot().to_svg())
    assert "Cut-off (probability 0.8)" in words(cut.plot(target=0).to_svg())


def test_a_margin_with_another_link_is_not_passed_off_as_log_odds():
    model = SGDClassifier(loss="modified_huber", alpha=0.5, random_state=0).fit(FRAME, LABELS)
    assert "probability" not in repr(xai_rs.Shap(model, FRAME, output="margin").explain(FRAME[:1]))


def test_a_notebook_sums_up_a_fair_sample_in_little_space():
    frame = pd.DataFrame(RNG.normal(size=(20_000, 12))).add_prefix("x")
    # The first rows say nothing of x0, which is by far the most important feature.
    frame["x0"] = np.where(np.arange(len(frame)) < 5000, 0, RNG.choice([-9.0, 9.0], len(frame)))
    model = LinearRegression().fit(frame, frame.sum(axis=1))
    shown = xai_rs.Shap(model, frame).explain(frame)._repr_html_()
    assert len(shown) < 200_000
    page = html.unescape(shown)
    assert "a random 300 of the 20,000 rows" in page
    mean = float(re.search(r">x0</text>\n<text[^>]*>([\d.]+)<", page)[1])
    assert mean == pytest.approx(0.75 * 9, abs=4 * 9 * np.sqrt(0.75 * 0.25 / 300))


def test_every_view_names_the_outputs_that_it_leaves_out():
    model = LinearRegression().fit(FRAME, FRAME * 2)
    result = xai_rs.Shap(model, FRAME, classes=["a", "b", "c"]).explain(FRAME[:5])
    views = [result.to_html(), result._repr_html_(), repr(result), result.plot().to_svg()]
    for view in [*views, words(result[0].to_svg())]:
        assert "2 of the model's 3 outputs (b, c)" in html.unescape(html.unescape(view))
    assert "3 outputs (a, c)" in result.to_html(target="b")

    classifier = LogisticRegression().fit(FRAME, np.digitize(FRAME.age, [-0.5, 0.5]))
    result = xai_rs.Shap(classifier, FRAME, output="margin").explain(FRAME)
    assert "Not shown: 1 of" not in result.to_html()
    assert "3 classes (0, 1)" in result[FRAME.age > 1].to_html()
    with pytest.raises(xai_rs.UnsupportedError, match="choose one with target="):
        result.plot()
