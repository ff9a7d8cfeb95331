"""Results that are read back from JSON Lines."""

import io
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xai_rs
from numpy.testing import assert_array_equal
from xai_rs import read_records

RELEASED = Path(__file__).parents[3] / "xtask" / "tests" / "released"


def classify(rows):
    scores = np.exp(np.column_stack([rows.age / 40, rows.insured * 1.5, rows.housing == "own"]))
    return scores / scores.sum(axis=1, keepdims=True)


def explained(kind, loans, **settings):
    rows = loans[0].assign(who=[f"A\u2028{number}" for number in range(300)])
    explainer = kind(classify, loans[0], output="probability", classes=list("abc"), **settings)
    return explainer.explain(rows[:12], id="who")


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (xai_rs.Shap, {}),
        (xai_rs.Lime, {"samples": 300}),
        (xai_rs.Lime, {"samples": 300, "surrogate": "additive"}),
        (xai_rs.Anchors, {}),
    ],
)
def test_a_result_comes_back_whole(loans, tmp_path, kind, settings):
    fresh = explained(kind, loans, **settings)[[0, 5, 5, 7]]
    text = fresh.to_json()
    (tmp_path / "stored.jsonl").write_text("\ufeff" + text + "\n", encoding="utf-8")
    for source in (text, tmp_path / "stored.jsonl", io.StringIO(text), io.BytesIO(text.encode())):
        stored = pickle.loads(pickle.dumps(read_records(source)))
        assert isinstance(stored, type(fresh))
        assert stored.to_records() == fresh.to_records()
    assert (repr(stored), stored.to_html()) == (repr(fresh), fresh.to_html())
    assert stored.by_id(fresh.ids[3]).to_svg() == fresh[3].to_svg()
    pd.testing.assert_frame_equal(
        stored.to_frame(), fresh.to_frame().rename(columns={"who": "id"}), check_index_type=False
    )
    if kind is not xai_rs.Anchors:
        assert_array_equal(stored.values, fresh.values)
        assert_array_equal(read_records(text, target="b").values, fresh.values[:, :, [1]])


def test_rows_of_different_classes_make_a_frame_but_no_array(loans):
    fresh = explained(xai_rs.Shap, loans)
    records = [
        record for record in fresh.to_records() if record["output"] == "abc"[record["row"] % 3]
    ]
    stored = read_records(map(json.dumps, records))
    assert list(stored.to_frame().output[::4]) == list("abc" * 4)
    assert_array_equal(stored[1::3].values, fresh.values[1::3, :, [1]])
    for name in ("values", "base_values", "output_names"):
        with pytest.raises(xai_rs.UnsupportedError, match="differ in their outputs"):
            getattr(stored, name)


def test_a_file_of_two_kinds_is_read_one_method_at_a_time(loans):
    text = explained(xai_rs.Shap, loans).to_json() + explained(xai_rs.Anchors, loans).to_json()
    with pytest.raises(xai_rs.UnsupportedError, match="choose a method among"):
        read_records(text)
    assert len(read_records(text, method="anchors").rules) == 12
    with pytest.raises(xai_rs.SettingError, match=r"the targets are \['a', 'b', 'c'\]"):
        read_records(text, target="d")


def test_a_damaged_line_is_named(loans):
    good, *_ = explained(xai_rs.Shap, loans).to_records()
    repeated = {**good, "features": good["features"] * 2}
    for line, cause in [
        ("{", "not a stored explanation"),
        (b"\xff", "utf-8"),
        (good, "a line of text is needed"),
        (json.dumps({**good, "format_version": 99}), "format version 99"),
        (json.dumps(repeated), "two features are named"),
    ]:
        with pytest.raises(xai_rs.FormatError, match=f"line 2: .*{cause}"):
            read_records([json.dumps(good), line])
    with pytest.raises(xai_rs.DataError, match="no record"):
        read_records([])


def test_every_released_record_can_be_shown_and_tabled():
    lines = [
        line
        for path in sorted(RELEASED.glob("*/*.jsonl"))
        for line in path.read_text(encoding="utf-8").splitlines()
        if "format_version" in json.loads(line) and path.name != "findings.jsonl"
    ]
    assert lines
    for line in lines:
        stored = read_records([line])
        assert len(stored.to_frame()) >= 1
        assert repr(stored).startswith("row ")
