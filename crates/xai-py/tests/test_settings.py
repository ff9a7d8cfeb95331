"""The signatures agree with the settings that Rust declares."""

import inspect
import json
import re
import typing

import numpy as np
import pytest
import xai_rs
from xai_rs import _native

METHODS = {
    "shap": xai_rs.Shap,
    "lime": xai_rs.Lime,
    "anchors": xai_rs.Anchors,
    "counterfactuals": xai_rs.Counterfactuals,
}


def choices_in(annotation):
    if typing.get_origin(annotation) is typing.Literal:
        return set(typing.get_args(annotation))
    return {choice for part in typing.get_args(annotation) for choice in choices_in(part)}


@pytest.mark.parametrize("method", METHODS)
def test_each_setting_has_the_default_and_the_choices_of_rust(method):
    declared = json.loads(_native.settings(method))
    parameters = dict(inspect.signature(METHODS[method]).parameters)
    if method == "shap":
        parameters["estimator"] = parameters["method"]
        declared["estimator"]["choices"].extend(["tree-path", "deep"])
    assert set(declared) - set(parameters) <= {"training_labels"}
    # None leaves a setting to Rust.
    for name in (n for n in declared if n in parameters and parameters[n].default is not None):
        assert parameters[name].default == declared[name]["default"], name
        assert choices_in(parameters[name].annotation) == set(declared[name]["choices"]), name


@pytest.mark.parametrize("explainer", METHODS.values())
def test_each_argument_is_documented(explainer):
    documented = re.findall(r"^ +(\w+): ", explainer.__doc__ + xai_rs.Shap.__doc__, re.MULTILINE)
    assert set(inspect.signature(explainer).parameters) <= set(documented)


def test_the_docstrings_number_of_samples_is_the_default():
    default = json.loads(_native.settings("lime"))["samples"]["default"]
    assert f"by default {default:,}" in xai_rs.Lime.__doc__


@pytest.mark.parametrize("explainer", METHODS.values())
def test_a_count_may_be_written_as_a_float(explainer, numbers):
    x, _ = numbers

    def explain(budget):
        return explainer(lambda rows: rows[:, 0] > 0, x, budget=budget).explain(x[0]).to_json()

    assert explain(1e4) == explain(10_000)
    with pytest.raises(xai_rs.SettingError, match="budget is 1000.5, but must be a whole number"):
        explain(1000.5)


def test_an_error_gives_no_advice_in_rust():
    x = np.random.default_rng(0).normal(size=(20, 25))
    with pytest.raises(xai_rs.UnsupportedError, match="error bars") as caught:
        xai_rs.Shap(lambda rows: rows[:, 0], x, method="exact").explain(x[0])
    assert "::" not in str(caught.value)
