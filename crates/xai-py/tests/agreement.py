"""Whether a result of today agrees with the one that a release gave.

A later release may add fields, settings and warnings, and may improve a sampler. So exact figures
must stay to 1e-12, and sampled ones within the error that the release stated for them. These are
the rules of `xtask/tests/workspace/agreement.rs`, which gives the reason for each tolerance.
"""

from math import sqrt

STANDARD_ERRORS = 4 * sqrt(2)
# The fields of a finding that state no error, and that another sampler may change.
UNSTATED = {
    "format_version",
    "individual",
    "interval_over",
    "omissions",
    "rule_sets",
    "run",
    "unrealistic_shares",
}


def assert_agrees(now, then, place):
    """Compares any JSON, in which there may be records. `place` names it in a failure."""
    if isinstance(then, dict):
        assert set(then) <= set(now), f"{place} has lost {set(then) - set(now)}"
        if "format_version" in then and "scope" in then:
            _finding(now, then, place)
        elif "format_version" in then:
            _record(now, then, place)
        else:
            _same(now, then, place, *then)
    elif isinstance(then, list):
        assert len(now) == len(then), f"{place} has {len(now)} entries, and had {len(then)}"
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_agrees(*pair, f"{place}[{index}]")
    elif isinstance(then, float):
        _within(now, then, place, 0)
    else:
        assert now == then, f"{place} is {now!r}, and the release gave {then!r}"


def _same(now, then, place, *names):
    for name in names:
        assert_agrees(now[name], then[name], f"{place}.{name}")


def _same_if_stored(now, then, place, *names):
    _same(now, then, place, *(name for name in names if name in then))


def _within(now, then, place, error):
    tolerance = error + 1e-12 * max(1, abs(then))
    assert abs(now - then) <= tolerance, f"{place} is {now}, and was {then} ± {tolerance:g}"


def _record(now, then, place):
    _same(now, then, place, "row", "kind", "method", "seed", "settings")
    _same_if_stored(now, then, place, "id", "decision")
    if then["kind"] == "anchor":
        _anchor(now, then, place)
        return
    _same(now, then, place, "output", "scale", "prediction")
    if then["kind"] == "counterfactual":
        _counterfactual(now, then, place)
    elif then["stop"] == "exact":
        _same(now, then, place, "stop", "base", "features")
        lost = _fields(then["warnings"], "kind") - _fields(now["warnings"], "kind")
        assert not lost, f"{place} has lost the warnings {lost}"
    elif then["kind"] == "surrogate":
        _surrogate(now, then, place)
    else:
        _same(now, then, place, "base")
        _sampled_features(now, then, place)


def _sampled_features(now, then, place):
    """Returns the sum of the features' tolerances, which bounds the error of any sum of them."""
    total = 0
    for new, old in zip(now["features"], then["features"], strict=True):
        _same(new, old, place, "name", "value")
        error = STANDARD_ERRORS * (old["margin_of_error"] or 0) / 1.96
        _within(new["attribution"], old["attribution"], f"{place}.{old['name']}", error)
        total += error
    return total


def _surrogate(now, then, place):
    fit, held_out = then["fidelity"]["held_out_r2"], then["fidelity"]["effective_samples"] / 5
    error = STANDARD_ERRORS * 2 * (1 - fit) / sqrt(held_out)
    _within(now["fidelity"]["held_out_r2"], fit, f"{place}.held_out_r2", error)
    if "tree" in then["surrogate"]:
        leading = [side["surrogate"]["tree"]["importances"][0][0] for side in (now, then)]
        assert_agrees(*leading, f"the most important feature of {place}")
        return
    error = _sampled_features(now, then, place)
    for name in ("base", "local_prediction"):
        _within(now[name], then[name], f"{place}.{name}", error)
    if "additive" in then["surrogate"]:
        return

    terms = {term["feature"]: term for term in now["surrogate"]["linear"]["terms"]}
    features = {feature["name"]: feature for feature in then["features"]}
    for old in then["surrogate"]["linear"]["terms"]:
        new, feature = terms[old["feature"]], features[old["feature"]]
        _same(new, old, f"{place}.{old['feature']}", "basis")
        ratio = feature["std_error"] and feature["margin_of_error"] / feature["std_error"] / 1.96
        error = STANDARD_ERRORS * max(ratio, 1) * old["std_error"]
        _within(new["weight"], old["weight"], f"{place}.{old['feature']}.weight", error)


def _anchor(now, then, place):
    _same(now, then, place, "label", "status", "base_rate")
    _same_if_stored(now, then, place, "measured_on")
    rules = [_fields(side["conditions"], "feature", "op") for side in (now, then)]
    assert_agrees(*rules, f"the rule of {place}")
    rules = [_fields(side["conditions"], "feature", "op", "value") for side in (now, then)]
    if rules[0] == rules[1]:
        lower, upper = then["precision_lower"], then["precision_upper"]
        overlap = now["precision_lower"] <= upper and lower <= now["precision_upper"]
        assert overlap, f"the bounds of {place} have moved"
        _within(
            now["precision"], then["precision"], f"{place}.precision", sqrt(2) * (upper - lower)
        )
        _same(now, then, place, "coverage", "covered_rows", "reference_precision")
        return
    share = then["coverage"]
    std_error = share * sqrt((1 - share) / max(then["covered_rows"], 1))
    _within(now["coverage"], share, f"{place}.coverage", STANDARD_ERRORS * std_error)


def _counterfactual(now, then, place):
    _same(now, then, place, "features")
    _same_if_stored(now, then, place, "label", "target_range")
    if then["status"] not in ("found", "not_found"):
        _same(now, then, place, "status")
    if then["status"] == "optimal":
        _same(now["answers"][0], then["answers"][0], place, "cost")
    elif then["status"] == "found":
        cost, earlier_cost = (side["answers"][0]["cost"] for side in (now, then))
        assert cost <= earlier_cost + 1e-12, f"{place} costs {cost}, and cost {earlier_cost}"


def _finding(now, then, place):
    if isinstance(then, dict) and "interval" in then:
        lower, upper = then["interval"] or (0, 0)
        _within(now["value"], then["value"], place, STANDARD_ERRORS * (upper - lower) / 2 / 1.96)
    elif isinstance(then, dict):
        assert set(then) <= set(now), f"{place} has lost {set(then) - set(now)}"
        for name in set(then) - UNSTATED:
            _finding(now[name], then[name], f"{place}.{name}")
    elif isinstance(then, list):
        assert len(now) == len(then), f"{place} has {len(now)} entries, and had {len(then)}"
        pairs = zip(sorted(now, key=_subject_of), sorted(then, key=_subject_of), strict=True)
        for index, pair in enumerate(pairs):
            _finding(*pair, f"{place}[{index}]")
    else:
        assert_agrees(now, then, place)


def _subject_of(entry):
    """The features that an entry of a finding's list is about. Other entries keep their order."""
    if not isinstance(entry, dict):
        return []
    names = [entry["feature"]] if "feature" in entry else entry.get("features", [])
    return [name for name in names if isinstance(name, str)]


def _fields(objects, *names):
    def hashable(value):
        return tuple(value) if isinstance(value, list) else value

    return {tuple(hashable(each[name]) for name in names) for each in objects}
