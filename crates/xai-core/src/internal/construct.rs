//! Constructors for result types that only the explainers make.

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::{
    AdditiveSurrogate, Anchor, Attribution, Basis, Change, ChangeSet, ChangeStatus, Condition,
    CounterExample, Counterfactual, Curve, CurveStep, FeatureEffect, Fidelity, Fingerprint,
    HeldOut, LinearSurrogate, ListedRule, MeasuredOn, Outputs, PathStep, Result, Rule, RuleSet,
    Run, Scale, Schema, Status, Surrogate, SurrogateModel, SurrogateNode, SurrogateSplit, Table,
    Target, Term, TreeSurrogate, Value,
    explanation::{row_hashes, weighted_hashes},
    internal::weights,
};

/// An attribution of `row` whose numbers are all 0, to be filled in.
pub fn attribution(
    schema: &Schema,
    row: &[f64],
    output: Arc<str>,
    scale: Scale,
    run: Run,
) -> Attribution {
    Attribution::zeroed(schema, row, output, scale, run)
}

/// The attribution, unless the arithmetic overflowed.
pub fn finite(attribution: Attribution) -> Result<Attribution> {
    attribution.check_finite().map(|()| attribution)
}

/// A target's index among the outputs, or `None` where it is each row's predicted class.
pub fn target_index(target: &Target, outputs: &Outputs) -> Result<Option<usize>> {
    target.resolve(outputs)
}

/// `run` with the fingerprint of a model that is these `parameters`, and of its `reference` rows.
/// It also says whether those have weights.
pub fn stamp(
    run: Run,
    parameters: impl IntoIterator<Item = f64>,
    reference: Option<&Table>,
) -> Run {
    let parameters = Array1::from_iter(parameters).insert_axis(Axis(1));
    let hashes = reference.map(|rows| weighted_hashes(rows, row_hashes(rows)));
    let fingerprint = Fingerprint::new(Some(parameters.view()), hashes.as_deref());
    let run = weights::state(run, reference.and_then(weights::describe));
    Run { fingerprint: Some(fingerprint.into()), ..run }
}

/// `run` with its model's fingerprint, but that of other `reference` rows.
pub fn restamp(run: Run, reference: &Table) -> Run {
    let hashes = weighted_hashes(reference, row_hashes(reference));
    let fingerprint = run.fingerprint.as_ref().map(|own| own.against(&hashes).into());
    Run { fingerprint, ..run }
}

/// The outputs of the margins that a link turns into `outputs`.
pub fn margin_outputs(outputs: &Outputs) -> Outputs {
    outputs.before_link()
}

/// A model's `answer` for these `inputs`, checked, with one column per output.
pub fn scores(
    outputs: &Outputs,
    answer: Array2<f64>,
    inputs: ArrayView2<'_, f64>,
) -> Result<Array2<f64>> {
    outputs.to_scores(answer, inputs, None)
}

/// Fails if there are too few outputs, or two of one name.
pub fn check_outputs(outputs: &Outputs) -> Result<()> {
    outputs.check()
}

/// A [`Surrogate`] whose value at the row is the sum of its attribution.
pub fn surrogate(attribution: Attribution, fidelity: Fidelity, model: SurrogateModel) -> Surrogate {
    let local_prediction = attribution.base + attribution.values().iter().sum::<f64>();
    Surrogate { attribution, local_prediction, fidelity, model }
}

/// A linear [`SurrogateModel`].
pub fn linear(intercept: f64, terms: Vec<Term>) -> SurrogateModel {
    SurrogateModel::Linear(LinearSurrogate { intercept, terms })
}

/// A [`Term`].
pub fn term(feature: Arc<str>, basis: Basis, weight: f64, std_error: f64) -> Term {
    Term { feature, basis, weight, std_error }
}

/// An additive [`SurrogateModel`].
pub fn additive(intercept: f64, curves: Vec<Curve>) -> SurrogateModel {
    SurrogateModel::Additive(AdditiveSurrogate { intercept, curves })
}

/// A [`Curve`].
pub fn curve(
    feature: Arc<str>,
    at_row: CurveStep,
    steps: Vec<CurveStep>,
    step_of_row: Option<usize>,
) -> Curve {
    Curve { feature, at_row, steps, step_of_row }
}

/// A [`CurveStep`].
pub fn curve_step(rule: Rule, value: f64, std_error: Option<f64>) -> CurveStep {
    CurveStep { rule, value, std_error }
}

/// A tree [`SurrogateModel`].
pub fn tree(
    nodes: Vec<SurrogateNode>,
    path: Vec<PathStep>,
    importances: Vec<(Arc<str>, f64)>,
) -> SurrogateModel {
    SurrogateModel::Tree(TreeSurrogate { nodes, path, importances })
}

/// A [`SurrogateNode`]; a split is its condition and its yes and no children.
pub fn node(value: f64, weight: f64, split: Option<(Condition, usize, usize)>) -> SurrogateNode {
    let split = split.map(|(condition, yes, no)| SurrogateSplit { condition, yes, no });
    SurrogateNode { value, weight, split }
}

/// A [`PathStep`].
pub fn step(condition: Condition, holds: bool, value: f64) -> PathStep {
    PathStep { condition, holds, value }
}

/// An anchor about which nothing is known yet, to be filled in.
pub fn anchor(label: Arc<str>, status: Status, rule: Rule, run: Run) -> Anchor {
    Anchor {
        label,
        status,
        rule,
        measured_on: MeasuredOn::Samples,
        precision: 0.0,
        precision_lower: 0.0,
        precision_upper: 1.0,
        precision_samples: 0,
        independent_precision: None,
        coverage: 0.0,
        covered_rows: 0,
        reference_precision: None,
        base_rate: 0.0,
        effects: Vec::new(),
        counter_examples: Vec::new(),
        run,
    }
}

/// A [`RuleSet`] with the class, status, bounds and run of `joint`, which stands for all its `rules`.
pub fn rule_set(joint: Anchor, rules: Vec<ListedRule>) -> RuleSet {
    let Anchor { label, status, measured_on, precision_lower, precision_upper, run, .. } = joint;
    let held_out = rules.last().map_or_else(HeldOut::default, |last| last.so_far);
    RuleSet { label, status, rules, held_out, measured_on, precision_lower, precision_upper, run }
}

/// A [`ListedRule`] that has no proxy, and whose precision on samples is not known yet.
pub fn listed_rule(rule: Rule, alone: HeldOut, so_far: HeldOut) -> ListedRule {
    ListedRule { rule, alone, so_far, independent_precision: None, proxies: Vec::new() }
}

/// A [`FeatureEffect`].
pub fn effect(feature: Arc<str>, precision_without: Option<f64>) -> FeatureEffect {
    FeatureEffect { feature, precision_without, is_proxy: false, spans: Vec::new() }
}

/// A [`CounterExample`] of these cells.
pub fn counter_example(
    schema: &Schema,
    cells: &[f64],
    reference_row: Option<usize>,
    label: Arc<str>,
) -> CounterExample {
    let values = schema.columns().iter().zip(cells).map(|(c, &x)| (c.name().into(), c.value(x)));
    CounterExample { reference_row, label, values: values.collect() }
}

/// A feature's value in a `row`, as people read it.
pub fn feature_value(schema: &Schema, feature: &crate::Feature, row: &[f64]) -> crate::Value {
    schema.feature_value(feature, row)
}

/// For each column, the index of the feature that it belongs to.
pub fn feature_of_columns(schema: &Schema) -> Vec<usize> {
    schema.feature_of_columns()
}

/// A counterfactual that has no answer yet, to be filled in.
pub fn counterfactual(
    schema: &Schema,
    row: &[f64],
    output: Arc<str>,
    scale: Scale,
    prediction: f64,
    run: Run,
) -> Counterfactual {
    Counterfactual {
        output,
        scale,
        target_range: None,
        label: None,
        prediction,
        features: schema
            .features()
            .iter()
            .map(|own| (own.name.clone(), schema.feature_value(own, row)))
            .collect(),
        status: ChangeStatus::NotFound,
        lower_bound: None,
        answers: Vec::new(),
        run,
    }
}

/// The set of `changes` that turn the cells of one row into those of another.
pub fn change_set(
    schema: &Schema,
    [from, to]: [&[f64]; 2],
    mut changes: Vec<Change>,
    prediction: f64,
) -> ChangeSet {
    changes.sort_by(|a, b| b.cost.total_cmp(&a.cost));
    let cells = schema.columns().iter().zip(from.iter().zip(to));
    let changed = cells.filter(|(_, (from, to))| from.to_bits() != to.to_bits());
    let values = changed.map(|(column, (_, &to))| (column.name().into(), column.value(to)));
    let cost = changes.iter().map(|change| change.cost).sum();
    ChangeSet { changes, cost, prediction, decision: None, unusual: None, values: values.collect() }
}

/// A [`Change`].
pub fn change(feature: &str, group: Option<&str>, [from, to]: [Value; 2], cost: f64) -> Change {
    Change { feature: feature.into(), group: group.map(Into::into), from, to, cost }
}

/// The value that a change starts from, as it is printed.
pub fn shown_start(change: &Change) -> String {
    change.shown_start()
}

/// The decision between two `classes` for a `probability` of the second.
pub fn decision(classes: &[Arc<str>], probability: f64, cutoff: f64) -> crate::Decision {
    let class = classes[usize::from(super::cutoff::reaches(probability, cutoff))].clone();
    crate::Decision { class, second_class: classes[1].clone(), probability, cutoff }
}

/// The value of each feature in a row's `cells`.
pub fn feature_values(schema: &Schema, cells: &[f64]) -> impl Iterator<Item = crate::Value> {
    schema.features().iter().map(|feature| schema.feature_value(feature, cells))
}
