"""What earlier releases pickled still opens whole. The files in `released` are never rewritten."""

import dataclasses
import io
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
import xai_rs
from agreement import assert_agrees

RELEASED = Path(__file__).parent / "released"
SCORES = "v1-extra/scores"
# Each of these holds an explainer, a result of it, and that result's JSON.
SAMPLES = sorted({f"{p.parent.name}/{p.stem}" for p in RELEASED.glob("*/*.pickle")} - {SCORES})


class Unpickler(pickle.Unpickler):
    def find_class(self, module, name):
        try:
            return super().find_class(module, name)
        except (ImportError, AttributeError):
            pytest.fail(f"users' pickles name {module}.{name}, so it must stay importable")


def load(sample):
    return Unpickler(io.BytesIO((RELEASED / f"{sample}.pickle").read_bytes())).load()


def parsed(lines):
    return [json.loads(line) for line in lines.splitlines()]


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_result_keeps_every_field(sample):
    _, result, lines = load(sample)
    stored = parsed(lines)
    assert set(result.methods) == {record["method"] for record in stored}
    for record, then in zip(result.to_records(), stored, strict=True):
        del then["format_version"]
        assert {name: record[name] for name in then} == then
    assert len(result.to_frame()) >= len(result.data)
    assert set().union(*result.warnings) == {w["message"] for r in stored for w in r["warnings"]}
    if isinstance(result, xai_rs.AnchorsResult):
        assert list(result.precision) == [record["precision"] for record in stored]
    else:
        shares = [feature["attribution"] for record in stored for feature in record["features"]]
        assert list(result.values.transpose(0, 2, 1).flat) == shares


@pytest.mark.parametrize("sample", SAMPLES)
def test_an_explainer_gives_the_same_explanations_again(sample):
    explainer, result, lines = load(sample)
    is_text_or_image = result.data.ndim == 1
    again = explainer.explain(result.data[0] if is_text_or_image else result.data)
    for now, then in zip(again.to_records(), parsed(lines), strict=True):
        # An indexed result keeps the numbers that its rows first had.
        assert_agrees(now | {"row": then["row"]}, then, f"{sample}, row {then['row']}")


def test_a_metric_gives_the_same_scores_again():
    metric, result, audit, curves, pick = load(SCORES)
    again = metric.audit(result), metric.curves(result)
    for now, then in zip(again, (audit, curves), strict=True):
        for name, figures in vars(then).items():
            np.testing.assert_allclose(getattr(now, name), figures, atol=1e-12, rtol=0)
    picked = xai_rs.submodular_pick(result, 2, top_features=1)
    assert_agrees(dataclasses.asdict(picked), dataclasses.asdict(pick), "the pick")


@pytest.mark.parametrize("part", [0, 1])
def test_a_later_version_is_refused_by_name(part, monkeypatch):
    stored = load("v1/lime")[part]
    with monkeypatch.context() as patch:
        patch.setattr("xai_rs._pickling.FORMAT_VERSION", 99)
        later = pickle.dumps(stored)
    with pytest.raises(xai_rs.FormatError, match="format version 99"):
        pickle.loads(later)
