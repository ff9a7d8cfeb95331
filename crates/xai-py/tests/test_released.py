"""What earlier releases pickled still opens whole. The files in `released` are never rewritten.

With `XAI_RECORD` set, each sample that `released/v2` lacks is first written.
"""

import dataclasses
import io
import json
import os
import pickle
import runpy
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
import xai_rs
from agreement import assert_agrees

RELEASED = Path(__file__).parent / "released"
SCORES = "v1-extra/scores"
OTHERS = {SCORES, "v2/interactions", "v2/read-records", "v2/reasons", "v2/review", "v2/rule-set"}

if "XAI_RECORD" in os.environ:
    runpy.run_path(str(RELEASED / "v2/make.py"))["write_missing"]()
# Each of these holds an explainer, a result of it, and that result's JSON.
SAMPLES = sorted({f"{p.parent.name}/{p.stem}" for p in RELEASED.glob("*/*.pickle")} - OTHERS)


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


def best_cost(record):
    return 0 if record["status"] == "no_change_needed" else record["answers"][0]["cost"]


def assert_whole(now, then, place):
    """Later releases may add fields, but must keep each old one with its value."""
    if isinstance(then, dict):
        for name in set(then) - {"format_version"}:
            assert_whole(now[name], then[name], f"{place}.{name}")
    elif isinstance(then, list):
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_whole(*pair, f"{place}[{index}]")
    else:
        assert now == then, place


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_result_keeps_every_field(sample):
    _, result, lines = load(sample)
    stored = parsed(lines)
    assert set(result.methods) == {record["method"] for record in stored}
    for record, then in zip(result.to_records(), stored, strict=True):
        del then["format_version"]
        assert {name: record[name] for name in then} == then
    assert len(result.to_frame()) >= len(result)
    assert set().union(*result.warnings) == {w["message"] for r in stored for w in r["warnings"]}
    if isinstance(result, xai_rs.AnchorsResult):
        assert list(result.precision) == [record["precision"] for record in stored]
    elif isinstance(result, xai_rs.CounterfactualsResult):
        assert list(result.status) == [record["status"] for record in stored]
        assert list(result.cost) == [best_cost(record) for record in stored]
    elif scipy.sparse.issparse(result.data):
        # The records of a wide row list only some of its features.
        totals = [record["prediction"] - record["base"] for record in stored]
        np.testing.assert_allclose(result.values.sum(axis=1).flat, totals, atol=1e-12)
    else:
        shares = [feature["attribution"] for record in stored for feature in record["features"]]
        assert list(result.values.transpose(0, 2, 1).flat) == shares


@pytest.mark.parametrize("sample", SAMPLES)
def test_an_explainer_gives_the_same_explanations_again(sample):
    explainer, result, lines = load(sample)
    is_text_or_image = len(result.data.shape) == 1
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


def test_a_review_and_its_findings():
    review, findings, lines, whole = load("v2/review")
    for finding, line in zip(findings, lines, strict=True):
        read = xai_rs.Finding.from_json(line)
        assert type(read) is type(finding)
        for opened in (finding, read):
            assert_whole(opened.to_dict(), json.loads(line), type(finding).__name__)
    assert_whole(xai_rs.Finding.from_json(whole).to_dict(), json.loads(whole), "the review")
    assert_agrees(json.loads(review.to_json()), json.loads(whole), "the review")


def test_a_rule_set():
    rule_set, fields, rules = load("v2/rule-set")
    assert_whole(rule_set.to_dict(), fields, "the rule set")
    assert rule_set.rules == rules


def test_reason_codes_and_their_reasons():
    codes, result, reasons, lines = load("v2/reasons")
    for opened in (reasons, codes.reasons(result)):
        assert_whole(opened.to_records(), parsed(lines), "the reasons")


def test_interactions():
    interactions, values, lines = load("v2/interactions")
    assert interactions.values.tolist() == values
    assert_whole(interactions.shapley.to_records(), parsed(lines), "the interactions")


def test_results_that_were_read_from_records():
    for result, lines in load("v2/read-records"):
        for opened in (result, xai_rs.read_records(lines.splitlines())):
            assert_whole(opened.to_records(), parsed(lines), type(result).__name__)


def test_a_result_keeps_its_ids_and_its_skipped_rows():
    _, result, _ = load("v2/skipped")
    assert result.ids == ["A-0", "A-2"]
    assert [(skipped.row, skipped.id) for skipped in result.skipped] == [(1, "A-1")]


@pytest.mark.parametrize("part", [0, 1])
def test_a_later_version_is_refused_by_name(part, monkeypatch):
    stored = load("v1/lime")[part]
    with monkeypatch.context() as patch:
        patch.setattr("xai_rs._pickling.FORMAT_VERSION", 99)
        later = pickle.dumps(stored)
    with pytest.raises(xai_rs.FormatError, match="format version 99"):
        pickle.loads(later)
