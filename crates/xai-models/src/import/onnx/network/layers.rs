//! Turning the stages on the way to a graph's scores into a network's layers and link.

use ndarray::{Array1, Array2, Axis};
use xai_core::{Activation, Layer, Outputs, Result, Scale, TreeLink};

use super::{
    flow::{Flow, Stage, Stages, Step, Term},
    no_network,
};

/// The layers and the link that compute `scores` from a table of `columns` columns.
pub(super) fn leading_to(
    scores: Flow,
    columns: usize,
    outputs: &Outputs,
    stages: &mut Stages,
) -> Result<(Vec<Layer>, TreeLink)> {
    let (sums, link) = split_off_link(scores, outputs, stages);
    let mut stack = Stack { layers: Vec::new(), units: columns, product: None };
    for Stage { input, step } in take_way_to(&sums, stages) {
        match step {
            Step::Product(weights) => stack.multiply(&input.terms, &weights, stages)?,
            Step::Activation(activation) => stack.close(&input.terms, activation, stages)?,
            Step::Link(_, name) => {
                return Err(no_network(format!("its operator {name} is not its last step")));
            }
        }
    }
    if stack.product.is_some() || stack.layers.is_empty() || !are_plain(&sums.terms, stack.units) {
        stack.close(&sums.terms, Activation::Identity, stages)?;
    }
    Ok((stack.layers, link))
}

/// The raw sums behind `scores`, and the link between the two.
fn split_off_link(scores: Flow, outputs: &Outputs, stages: &Stages) -> (Flow, TreeLink) {
    let Some(last) = scores.stage.map(|stage| &stages.all[stage]) else {
        return (scores, TreeLink::Identity);
    };
    let is_plain = are_plain(&scores.terms, last.units());
    let both_classes = [Term { unit: 0, scale: -1.0, shift: 1.0 }, Term::plain(0)];
    let is_one_probability = last.units() == 1 && (is_plain || scores.terms == both_classes);
    let link = match (&last.step, outputs.scale()) {
        (Step::Link(link, _), _) if is_plain => *link,
        (Step::Activation(Activation::Sigmoid), Scale::Value) if is_plain => SIGMOID,
        (Step::Activation(Activation::Sigmoid), Scale::Probability) if is_one_probability => {
            SIGMOID
        }
        _ => return (scores, TreeLink::Identity),
    };
    (last.input.clone(), link)
}

const SIGMOID: TreeLink = TreeLink::Sigmoid { scale: 1.0 };

/// Whether the terms are all of a stage's `units`, unchanged and in order.
fn are_plain(terms: &[Term], units: usize) -> bool {
    terms.iter().copied().eq((0..units).map(Term::plain))
}

/// The stages that lead to `flow`, from the first.
fn take_way_to(flow: &Flow, stages: &mut Stages) -> Vec<Stage> {
    let (mut way, mut next) = (Vec::new(), flow.stage);
    while let Some(position) = next {
        stages.all.truncate(position + 1);
        let stage = stages.all.remove(position);
        next = stage.input.stage;
        way.push(stage);
    }
    way.reverse();
    way
}

struct Stack {
    layers: Vec<Layer>,
    /// How many units the last of the layers has, or else how many columns the table has.
    units: usize,
    /// The weights and biases of a matrix product that has not met its activation yet.
    product: Option<(Array2<f64>, Array1<f64>)>,
}

impl Stack {
    /// Starts a layer that multiplies `terms` by `weights`.
    fn multiply(
        &mut self,
        terms: &[Term],
        weights: &Array2<f64>,
        stages: &mut Stages,
    ) -> Result<()> {
        if let Some((earlier, _)) = &self.product {
            let plain = Vec::from_iter((0..earlier.ncols()).map(Term::plain));
            self.close(&plain, Activation::Identity, stages)?;
        }
        stages.reserve(self.units, weights.ncols())?;
        let mut folded = Array2::zeros((self.units, weights.ncols()));
        let mut biases = Array1::zeros(weights.ncols());
        for (term, row) in terms.iter().zip(weights.rows()) {
            folded.row_mut(term.unit).scaled_add(term.scale, &row);
            biases.scaled_add(term.shift, &row);
        }
        self.product = Some((folded, biases));
        Ok(())
    }

    /// Ends a layer whose units are `activation` of `terms`.
    fn close(&mut self, terms: &[Term], activation: Activation, stages: &mut Stages) -> Result<()> {
        stages.reserve(self.units, terms.len())?;
        let mut weights = Array2::zeros((self.units, terms.len()));
        let mut biases = Vec::from_iter(terms.iter().map(|term| term.shift));
        for ((term, mut column), bias) in
            terms.iter().zip(weights.axis_iter_mut(Axis(1))).zip(&mut biases)
        {
            match &self.product {
                Some((own_weights, own_biases)) => {
                    column.scaled_add(term.scale, &own_weights.column(term.unit));
                    *bias += term.scale * own_biases[term.unit];
                }
                None => column[term.unit] = term.scale,
            }
        }
        self.layers.push(Layer::new(weights, biases, activation)?);
        (self.units, self.product) = (terms.len(), None);
        Ok(())
    }
}
