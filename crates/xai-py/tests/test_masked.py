"""Texts and images."""

import pickle
import re

import numpy as np
import pytest
import xai_rs
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

HALVES = np.repeat([[9] * 6 + [5] * 6], 8, axis=0)


@pytest.fixture
def sentiment():
    texts = ["good film", "good plot", "bad film", "bad plot", "a café"]
    return make_pipeline(CountVectorizer(), LogisticRegression()).fit(
        texts * 20, list("++---") * 20
    )


def left_is_bright(images):
    return images[:, :, :6].reshape(len(images), -1).mean(axis=1) > 100


def test_all_methods_find_the_word_that_a_pipeline_relies_on(sentiment):
    text, words = "café plot good", ["café", "plot", "good"]
    exact = xai_rs.Shap(sentiment, xai_rs.Text(), output="margin").explain(text)
    columns = [sentiment[0].vocabulary_[word] for word in words]
    assert (exact.feature_names, exact.output_names) == (words, ["-"])
    assert_allclose(exact.values[0, :, 0], sentiment[1].coef_[0, columns])

    explainer = pickle.loads(pickle.dumps(xai_rs.Lime(sentiment, xai_rs.Text(), target="+")))
    assert explainer.explain(text).weights.argmax() == 2
    anchor = xai_rs.Anchors(sentiment, xai_rs.Text()).explain("film plot good")
    assert (*anchor.labels, *anchor.status) == ("+", "certified")
    assert [condition["feature"] for condition in anchor.conditions[0]] == ["good"]
    assert "<mark" in pickle.loads(pickle.dumps(anchor)).to_html()


def test_spans_count_characters_and_hidden_words_get_the_token():
    seen = set()

    def model(texts):
        seen.update(texts)
        return np.zeros(len(texts))

    def spans(text):
        return [(0, 0), *(match.span() for match in re.finditer("é.", text))]

    parts = xai_rs.Text(spans=spans, mask_token="_", by_position=True)
    xai_rs.Shap(model, parts).explain("👍éaéa")
    assert seen == {"👍éaéa", "👍_éa", "👍éa_", "👍__"}


@pytest.mark.parametrize("shape", [(8, 12), (8, 12, 1), (8, 12, 3), (8, 12, 4)])
def test_all_methods_find_the_segment_that_matters(shape):
    image = np.full(shape, 200, dtype=np.uint8)
    parts = xai_rs.Image(segments=HALVES, colour=(0, 0, 0))

    def model(images):
        assert (images.shape[1:], images.dtype) == (shape, np.uint8)
        return images.reshape(-1, 8, 12, image[0, 0].size)[:, 0, 0, 0] > 100

    for method in (xai_rs.Shap, xai_rs.Lime):
        result = method(model, parts).explain(image)
        assert_allclose(result.values[0, parts.feature_map(image), 0], HALVES == 9, atol=1e-9)
        assert "data:image/png" in result._repr_html_()
    conditions = xai_rs.Anchors(model, parts).explain(image).conditions[0]
    assert [condition["feature"] for condition in conditions] == ["segment 9"]


def test_superpixels_follow_an_edge_and_a_fill_that_hides_nothing_is_reported():
    image = np.where(HALVES == 9, 220, 20).astype(np.uint8)
    parts = xai_rs.Image(segments=2)
    assert_array_equal(parts.feature_map(image), HALVES == 5)
    assert "barely changes" in xai_rs.Shap(left_is_bright, parts).explain(image).warnings[0][0]
    blurred = xai_rs.Image(segments=lambda _: HALVES, blur=2)
    assert xai_rs.Shap(left_is_bright, blurred).explain(image).warnings == [[]]


@pytest.mark.parametrize("shape", [(8, 12), (8, 12, 1), (8, 12, 3), (8, 12, 4)])
@pytest.mark.parametrize(
    ("dtype", "colour"), [("u2", 60_000), (">i2", -1000), ("f4", -0.25), ("f8", (0.1, 0.1, 0.1))]
)
def test_a_model_sees_the_users_own_levels_but_for_hidden_segments(shape, dtype, colour):
    image = np.random.default_rng(0).uniform(1000, 3000, shape).astype(dtype)
    hidden = np.atleast_3d(image).copy()
    hidden[:, :, :3], hidden[:, :, 3:] = np.max(colour), hidden[:, :, 3:].max(initial=0)
    parts, seen = xai_rs.Image(segments=HALVES, colour=colour), set()

    def model(images):
        assert (images.shape[1:], images.dtype) == (shape, dtype)
        seen.update(one.tobytes() for one in images)
        return (images[:, :, :6] == image[:, :6]).reshape(len(images), -1).all(axis=1)

    for method in (xai_rs.Shap, xai_rs.Lime):
        result = method(model, parts).explain(image)
        assert_allclose(result.values[0, parts.feature_map(image), 0], HALVES == 9, atol=1e-9)
        assert (result.warnings, "data:image/png" in result.to_html()) == ([[]], True)
    assert xai_rs.Anchors(model, parts).explain(image).rules[0] == "segment 9 = present"
    masks = [np.isin(HALVES, shown)[..., np.newaxis] for shown in ([], [5], [9], [5, 9])]
    assert seen == {
        np.where(m, np.atleast_3d(image), hidden).astype(dtype).tobytes() for m in masks
    }


@pytest.mark.parametrize("fill", [{}, {"blur": 1.5}, {"colour": (0, 90, 255)}])
@pytest.mark.parametrize("shape", [(16, 20), (16, 20, 3)])
def test_floats_are_split_and_hidden_as_their_bytes_are(shape, fill):
    image = np.random.default_rng(0).integers(0, 60, shape, dtype=np.uint8)
    image[:, :9] += 150
    image[0, 0], image[-1, -1] = 255, 0
    parts, batches = xai_rs.Image(segments=4, **fill), {}

    def model(images):
        batches.setdefault(images.dtype.kind, []).append(images.copy())
        return np.zeros(len(images))

    results = [xai_rs.Shap(model, parts).explain(given) for given in (image, image * 1.0)]
    assert results[0].to_html() == results[1].to_html()
    assert_allclose(np.concatenate(batches["f"]), np.concatenate(batches["u"]), atol=0.501)
    assert_array_equal(parts.feature_map(image / 1e4 - 3), parts.feature_map(image))


def test_a_fill_that_hides_nothing_of_a_deep_image_is_reported():
    image = np.where(HALVES == 9, 3000, 1000).astype(np.uint16)
    for colour, unchanged in [(None, "2 of 2"), (1000, "1 of 2")]:
        result = xai_rs.Shap(left_is_bright, xai_rs.Image(segments=2, colour=colour)).explain(image)
        assert unchanged in result.warnings[0][0]


@pytest.mark.parametrize(
    ("parts", "given", "error", "message"),
    [
        (xai_rs.Text(), "!!!", xai_rs.UnsupportedError, "no words"),
        (xai_rs.Text(), ["a", "b"], xai_rs.DataError, "one string"),
        (xai_rs.Text(), "\ud800", xai_rs.DataError, "Unicode"),
        (xai_rs.Text(spans=lambda _: [(0, 9)]), "a", xai_rs.DataError, "span"),
        (xai_rs.Image(), np.zeros((8, 8, 3), complex), xai_rs.DataError, "integers or floats"),
        (xai_rs.Image(), np.array([[0, np.nan]]), xai_rs.DataError, "row 0, column 1 is nan"),
        (xai_rs.Image(), np.array([[0], [-np.inf]]), xai_rs.DataError, "row 1, column 0 is -inf"),
        (xai_rs.Image(colour=(0, 0, 256)), np.zeros((8, 8), "u1"), xai_rs.SettingError, "uint8"),
        (xai_rs.Image(colour=0.5), np.zeros((8, 8), "u2"), xai_rs.SettingError, "uint16"),
        (xai_rs.Image(), np.zeros((3, 8, 8), "u1"), xai_rs.DataError, "channels"),
        (xai_rs.Image(segments=HALVES.T), np.zeros((8, 12), "u1"), xai_rs.SettingError, "shape"),
    ],
)
def test_inputs_that_do_not_fit_are_refused(parts, given, error, message):
    with pytest.raises(error, match=message):
        xai_rs.Lime(lambda inputs: np.zeros(len(inputs)), parts).explain(given)


def test_undeclared_logits_are_not_taken_for_their_first_column():
    def logits(texts):
        return np.array([[0.0, 1.0, 3.0 * ("a" in text)] for text in texts])

    with pytest.raises(xai_rs.SettingError, match="margin"):
        xai_rs.Shap(logits, xai_rs.Text()).explain("a b")
    assert xai_rs.Shap(logits, xai_rs.Text(), output="margin").explain("a b").output_names == ["2"]


@pytest.mark.parametrize("method", [xai_rs.Lime, xai_rs.Anchors])
def test_a_model_is_asked_about_each_version_of_a_text_once(method):
    seen = []

    def model(texts):
        seen.extend(texts)
        return np.array(["good" in text for text in texts])

    explainer = method(model, xai_rs.Text(), output="label", classes=[False, True])
    result = explainer.explain("a good film", check=False)
    assert result.model_rows[0] > 8 >= len(seen) == len(set(seen))
    # The check asks for some texts again, until the model has been seen to repeat itself.
    seen.clear()
    assert explainer.explain("a good film").to_json() == result.to_json()
    assert 8 < len(seen) <= 8 + 12 * 65


def test_too_few_answers_for_texts_are_refused():
    explainer = xai_rs.Lime(lambda texts: np.zeros(1), xai_rs.Text())
    with pytest.raises(xai_rs.ModelOutputError, match="1 rows for"):
        explainer.explain("a good film")


def test_classes_that_share_a_name_are_told_apart_by_position():
    def model(texts):
        return np.array([[0.1, 0.1, 0.8] if "lifts" in text else [0.8, 0.1, 0.1] for text in texts])

    classes = ["crane", "heron", "crane"]
    result = xai_rs.Shap(model, xai_rs.Text(), classes=classes).explain("it lifts")
    assert result.output_names == ["crane [2]"]
    assert_allclose(result.values.ravel(), [0, 0.7], atol=1e-12)
    with pytest.raises(xai_rs.SettingError, match=r"target is 'crane'.*'crane \[0\]'"):
        xai_rs.Lime(model, xai_rs.Text(), classes=classes, target="crane").explain("it lifts")
