"""Python and the command line give a row the same warnings."""

import json
import os
import pickle
import subprocess

import numpy as np
import pandas as pd
import pytest
import xai_rs
import xgboost

DATA = pd.DataFrame({"age": np.arange(18.0, 80.0), "debt": np.arange(62.0) % 7})
ROWS = pd.DataFrame({"age": [85, -999, np.nan], "debt": [1.0, 2.0, 3.0]})
MODEL = xgboost.XGBClassifier(n_estimators=3).fit(DATA, DATA["age"] > 40)


@pytest.mark.parametrize("explainer", [xai_rs.Shap, xai_rs.Lime, xai_rs.Anchors])
@pytest.mark.parametrize("model", [MODEL, lambda rows: MODEL.predict_proba(rows)])
def test_a_far_or_missing_value_is_a_warning_on_its_row_alone(explainer, model):
    result = explainer(model, DATA).explain(ROWS)
    for stored in (result, result[[0, 1, 2]], pickle.loads(pickle.dumps(result))):
        usual, far, missing = ("\n".join(warnings) for warnings in stored.warnings)
        assert "age is" not in usual
        assert "age is -999, far outside the data's range of 18 to 79" in far
        assert "age is missing, as it never is" in missing
    assert "far outside" in result.to_json()
    assert result.to_frame()["warnings"].str.contains("far outside").groupby(level=0).all()[1]


@pytest.mark.skipif("XAI_COMMAND" not in os.environ, reason="needs the xai program in XAI_COMMAND")
@pytest.mark.parametrize("reference", [DATA, DATA[::9]])
@pytest.mark.parametrize(
    ("method", "explainer", "settings"),
    [
        ("shap", xai_rs.Shap, {"target": 1}),
        ("tree-path", xai_rs.Shap, {"target": 1, "method": "tree-path"}),
        ("lime", xai_rs.Lime, {"target": 1, "output": "margin"}),
        ("anchors", xai_rs.Anchors, {}),
    ],
)
def test_the_command_line_gives_the_same(method, explainer, settings, reference, tmp_path):
    MODEL.save_model(tmp_path / "model.json")
    reference.to_csv(tmp_path / "data.csv", index=False)
    ROWS.to_csv(tmp_path / "rows.csv", index=False)
    flags = f"explain --model model.json --data data.csv --rows rows.csv --method {method}"
    command = [os.environ["XAI_COMMAND"], *flags.split(), "--format", "jsonl"]
    lines = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    records = explainer(tmp_path / "model.json", reference, **settings).explain(ROWS).to_records()
    assert [json.loads(line)["warnings"] for line in lines] == [r["warnings"] for r in records]
    assert records[1]["warnings"] or (method == "tree-path" and len(reference) < 10)
