"""The pages under docs/ show what their Python code really prints."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from xgboost import XGBClassifier

DOCS = Path(__file__).parents[3] / "docs"
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a page's Python blocks as one script, in an empty folder, and returns its variables.

    Each block must print the `text` block that follows it, or nothing if none follows.
    """
    monkeypatch.chdir(tmp_path)

    def run(page, until=None, since=""):
        text = (DOCS / page).read_text(encoding="utf-8")
        blocks = BLOCK.findall(text[text.index(since) : text.index(until) if until else None])
        assert any(language == "python" for language, _ in blocks)
        variables = {}
        following = [*blocks[1:], ("", "")]
        for (language, code), (next_language, shown) in zip(blocks, following, strict=True):
            if language == "python":
                exec(compile(code, page, "exec"), variables)  # noqa: S102
                expected = shown if next_language == "text" else ""
                assert lines(capsys.readouterr().out) == lines(expected), code
        return variables

    return run


def lines(text):
    return [line.rstrip() for line in text.rstrip().splitlines()]


def test_the_guide_prints_what_it_shows_and_makes_the_example_files(run):
    guide = run("guide.md")

    # The other guides read docs/example, and say that this guide wrote it.
    kept = DOCS / "example"
    pd.testing.assert_frame_equal(pd.read_csv(kept / "past.csv"), pd.read_csv("past.csv"))
    pd.testing.assert_frame_equal(pd.read_csv(kept / "new.csv"), pd.read_csv("new.csv"))
    model = XGBClassifier(enable_categorical=True)
    model.load_model(kept / "model.json")
    rows = guide["new"]
    assert np.allclose(model.predict_proba(rows), guide["model"].predict_proba(rows), atol=1e-5)


def test_the_methods_page_prints_what_it_shows(run):
    run("methods.md")


def test_the_page_on_pipelines_prints_what_it_shows(run):
    run("pipelines.md")


def test_the_example_of_the_python_page_prints_what_it_shows(run):
    run("python.md", until="## Models")


def test_the_sparse_example_prints_what_it_shows(run):
    run("python.md", since="## Sparse matrices", until="### Wide matrices")


def test_the_page_on_counterfactuals_prints_what_it_shows(run):
    run("counterfactuals.md")


def test_the_page_on_rules_prints_what_it_shows(run):
    run("rules.md")


def test_the_example_of_reason_codes_prints_what_it_shows(run):
    run("reports.md", since="## Reason codes")


def test_the_page_on_interactions_prints_what_it_shows(run):
    run("interactions.md")


def test_the_page_on_reviews_prints_what_it_shows(run):
    run("review.md")
