//! What must be true of an explanation before it is shown. Its fields are public, and it may have
//! come from a file.

use std::collections::HashSet;

use xai_core::{
    Anchor, Attribution, Basis, ChangeStatus, Counterfactual, Error, Explanation, Result,
    Surrogate, Value,
    internal::{
        kind::{Family, Kind},
        settings::require,
    },
};

/// Leaves room to add up any number of explanations without overflow.
const LARGEST: f64 = 1e250;

pub(crate) fn top(top: usize) -> Result<()> {
    require(top > 0, "top", top, "at least 1")
}

/// Fails if the explanation is malformed.
pub fn explanation(explanation: &Explanation) -> Result<()> {
    if let Some(decision) = &explanation.run().decision {
        within("the cut-off", [decision.cutoff], f64::MIN_POSITIVE, 1.0_f64.next_down())?;
        numbers("the decision's probability", [decision.probability])?;
    }
    match Kind::of(explanation) {
        Kind::Attribution(shares) => attribution(shares),
        Kind::Surrogate(fitted) => surrogate(fitted),
        Kind::Anchor(rule) => anchor(rule),
        Kind::Counterfactual(found) => counterfactual(found),
    }
}

pub(crate) fn attribution(attribution: &Attribution) -> Result<()> {
    numbers("the base or the prediction", [attribution.base, attribution.prediction])?;
    let mut names = HashSet::with_capacity(attribution.features.len());
    for feature in &attribution.features {
        let name = &feature.name;
        if !names.insert(name) {
            return Err(Error::Schema(format!("two features are named {name:?}")));
        }
        numbers(format_args!("the attribution of {name:?}"), [feature.attribution])?;
        let errors = [feature.std_error, feature.margin_of_error].into_iter().flatten();
        within(format_args!("the error of {name:?}"), errors, 0.0, LARGEST)?;
        within(
            format_args!("the median of {name:?}"),
            feature.reference_median,
            f64::MIN,
            f64::MAX,
        )?;
        if let Value::Number(value) = feature.value {
            within(format_args!("the value of {name:?}"), [value], f64::MIN, f64::MAX)?;
        }
    }
    Ok(())
}

fn surrogate(surrogate: &Surrogate) -> Result<()> {
    attribution(&surrogate.attribution)?;
    let fit = &surrogate.fidelity;
    numbers(
        "the surrogate's value or fit",
        [surrogate.local_prediction, fit.held_out_r2, fit.effective_samples],
    )?;
    match Family::of(surrogate) {
        Family::Linear(linear) => {
            numbers("the intercept", [linear.intercept])?;
            linear.terms.iter().try_for_each(|term| {
                let name = &term.feature;
                // A constant column has no spread, and so no weight per unit.
                let spread = !matches!(term.basis, Basis::Standardised { std_dev: 0.0, .. });
                let weights = [term.weight].into_iter().chain(spread.then(|| term.unit_weight()));
                numbers(format_args!("the weight of {name:?}"), weights)?;
                within(format_args!("the error of {name:?}"), [term.std_error], 0.0, LARGEST)
            })
        }
        Family::Additive(additive) => additive.curves.iter().try_for_each(|curve| {
            let (name, steps) = (&curve.feature, || curve.steps.iter().chain([&curve.at_row]));
            if curve.step_of_row.is_some_and(|step| step >= curve.steps.len()) {
                return Err(Error::Format(format!("the curve of {name:?} lacks the row's step")));
            }
            numbers(format_args!("a step of {name:?}"), steps().map(|step| step.value))?;
            let errors = steps().filter_map(|step| step.std_error);
            within(format_args!("the error of a step of {name:?}"), errors, 0.0, LARGEST)
        }),
        Family::Tree(tree) => {
            let root = tree.nodes.first();
            let root =
                root.ok_or_else(|| Error::Format("the surrogate tree has no nodes".into()))?;
            let values = tree.path.iter().map(|step| step.value).chain([root.value]);
            numbers("a value in the tree", values)?;
            numbers("an importance in the tree", tree.importances.iter().map(|(_, share)| *share))
        }
    }
}

fn anchor(anchor: &Anchor) -> Result<()> {
    let Anchor { precision, precision_lower, precision_upper, coverage, base_rate, .. } = *anchor;
    let without = anchor.effects.iter().filter_map(|effect| effect.precision_without);
    let shares = [precision, precision_upper, coverage, base_rate].into_iter().chain(without);
    within(
        "a precision or coverage",
        shares.chain(anchor.reference_precision).chain(anchor.independent_precision),
        0.0,
        1.0,
    )?;
    within("the lower bound on the precision", [precision_lower], 0.0, precision_upper)
}

fn counterfactual(found: &Counterfactual) -> Result<()> {
    let has_answer = matches!(found.status, ChangeStatus::Optimal | ChangeStatus::Found);
    if has_answer == found.answers.is_empty()
        || found.answers.iter().any(|own| own.changes.is_empty())
    {
        return Err(Error::Format(format!(
            "the answers do not fit the status \"{}\"",
            found.status
        )));
    }
    let ends = found.target_range.into_iter().flatten().flatten();
    numbers("the prediction or the wanted range", ends.chain([found.prediction]))?;
    within("the lower bound", found.lower_bound, 0.0, LARGEST)?;
    found.answers.iter().try_for_each(|answer| {
        let decided = answer.decision.iter().flat_map(|then| [then.probability, then.cutoff]);
        numbers("a changed row's prediction", decided.chain([answer.prediction]))?;
        within(
            "a cost",
            answer.changes.iter().map(|own| own.cost).chain([answer.cost]),
            0.0,
            LARGEST,
        )
    })
}

pub(crate) fn numbers(
    what: impl std::fmt::Display,
    values: impl IntoIterator<Item = f64>,
) -> Result<()> {
    within(what, values, -LARGEST, LARGEST)
}

pub(crate) fn within(
    what: impl std::fmt::Display,
    values: impl IntoIterator<Item = f64>,
    least: f64,
    most: f64,
) -> Result<()> {
    let Some(value) = values.into_iter().find(|value| !(least..=most).contains(value)) else {
        return Ok(());
    };
    Err(Error::Numeric(format!("{what} is {value:?}, but must be from {least:?} to {most:?}")))
}
