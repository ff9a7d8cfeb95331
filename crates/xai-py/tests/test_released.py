"""What earlier releases pickled still opens whole. The files in `released` are never rewritten."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import xai_rs

METHODS = ["tree-shap", "shap", "lime", "anchors"]


def load(method):
    """An explainer, a result of it, and that result's JSON."""
    return pickle.loads((Path(__file__).parent / "released/v1" / f"{method}.pickle").read_bytes())


@pytest.mark.parametrize("method", METHODS)
def test_a_result_keeps_every_field(method):
    _, result, lines = load(method)
    assert set(result.methods) == {method}
    for record, line in zip(result.to_records(), lines.splitlines(), strict=True):
        then = json.loads(line)
        del then["format_version"]
        assert {name: record[name] for name in then} == then
    assert len(result.to_frame()) >= len(result.data)


@pytest.mark.parametrize("method", METHODS)
def test_an_explainer_explains_its_model_again(method):
    explainer, then, _ = load(method)
    now = explainer.explain(then.data)
    assert list(now.methods) == list(then.methods)
    # A sampler may improve between releases, so only exact values must stay as they were.
    if method == "anchors":
        assert list(now.labels) == list(then.labels)
    else:
        np.testing.assert_allclose(now.predictions, then.predictions, rtol=1e-12)
    if method.endswith("shap"):
        np.testing.assert_allclose(now.values, then.values, atol=1e-12)


@pytest.mark.parametrize("part", [0, 1])
def test_a_later_version_is_refused_by_name(part, monkeypatch):
    stored = load("lime")[part]
    with monkeypatch.context() as patch:
        patch.setattr("xai_rs._pickling.FORMAT_VERSION", 99)
        later = pickle.dumps(stored)
    with pytest.raises(xai_rs.FormatError, match="format version 99"):
        pickle.loads(later)
