"""LIME against the lime package."""

import numpy as np
import pytest
import xai_rs
from lime.lime_tabular import LimeTabularExplainer

RUNS, SAMPLES = 20, 20_000


def bent(rows):
    return np.tanh(rows[:, 0]) + 0.5 * rows[:, 1] * rows[:, 2] - 0.3 * rows[:, 3] ** 2


@pytest.mark.parametrize("sampling", ["gaussian", "categories"])
def test_weights_agree_within_sampling_error(sampling, numbers, record_property):
    """Both packages draw from one distribution when no number is binned."""
    x = numbers[0] * [1, 2, 0.5, 1] + [0, 1, 1, 0]
    categorical = [0, 1, 2, 3] if sampling == "categories" else [3]
    x[:, categorical] = np.digitize(x[:, categorical], [0, 1])

    def theirs(seed):
        explainer = LimeTabularExplainer(
            x,
            "regression",
            categorical_features=categorical,
            discretize_continuous=False,
            random_state=seed,
        )
        weights = explainer.explain_instance(x[0], bent, num_samples=SAMPLES).local_exp[1]
        return [weight for _, weight in sorted(weights)]

    def ours(seed):
        explainer = xai_rs.Lime(
            bent, x, seed=seed, samples=SAMPLES, sampling="gaussian", categorical=categorical
        )
        return explainer.explain(x[0]).weights[0, :, 0]

    a, b = (np.array([weights(seed) for seed in range(RUNS)]) for weights in (ours, theirs))
    error = np.sqrt((a.var(axis=0, ddof=1) + b.var(axis=0, ddof=1)) / RUNS)
    gap = abs(a.mean(axis=0) - b.mean(axis=0))
    record_property("gap", (gap.max(), (gap / error).max(), abs(b.mean(axis=0)).max()))
    assert (gap < 4 * error).all()
    # The comparison is sharp enough to mean something.
    assert 4 * error.max() < 0.05 * abs(b.mean(axis=0)).max()


def test_a_poor_fit_is_reported(numbers):
    x, _ = numbers
    result = xai_rs.Lime(lambda rows: np.sin(40 * rows[:, 0]), x).explain(x[0])
    assert result.held_out_r2[0, 0] < 0.2
    assert result.warnings[0]
    assert result.to_frame()["warnings"].iloc[0] == "; ".join(result.warnings[0])
    assert (*result.has_warning("poor_fit"), *result.has_warning("clipped")) == (True, False)
    with pytest.raises(xai_rs.SettingError, match="poor_fit"):
        result.has_warning("poor fit")


def test_a_frames_line_has_the_warnings_of_its_own_output(numbers):
    x, _ = numbers

    def model(rows):
        return np.column_stack([np.sin(40 * rows[:, 0]), rows[:, 1]])

    lines = xai_rs.Lime(model, x, sampling="gaussian").explain(x[0]).to_frame()
    assert list(lines["warnings"] != "") == [True] * 4 + [False] * 4


def test_bin_edges_and_a_tree_surrogate_follow_a_step(numbers):
    x, _ = numbers

    def step(rows):
        return (rows[:, 0] > 1) * 1.0

    row = [2.0, 0, 0, 0]
    binned = xai_rs.Lime(step, x, sampling={"x0": np.array([1.0])}, ridge=0).explain(row)
    assert binned.weights[0, :, 0] == pytest.approx([1, 0, 0, 0], abs=1e-9)
    grown = xai_rs.Lime(step, x, surrogate="tree").explain(row)
    assert grown.local_predictions[0, 0] == pytest.approx(1)
    with pytest.raises(xai_rs.UnsupportedError):
        _ = grown.weights
