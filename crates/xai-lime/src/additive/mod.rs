//! The additive surrogate: a curve for each feature, fitted to samples that keep half of the row.

mod backfit;
mod centred;
mod draws;
mod steps;

use std::{borrow::Cow, cell::LazyCell};

use xai_core::{
    Attribution, Curve, Result, Scale, Schema, Surrogate, Warning, WarningKind,
    internal::{construct, evaluator::Scorer, random::StreamKey, text::printable},
};

use self::{
    backfit::{Design, Fit},
    centred::Centred,
    draws::Draws,
    steps::{OWN, Steps, same_as},
};
use crate::{
    LimeBuilder,
    fidelity::{Advice, Spreads, judge},
    kernel::Weights,
    neighbourhood::Neighbourhood,
    sampler::Sampler,
};

/// What the surrogates of all rows have in common.
#[derive(Debug, Clone)]
pub(crate) struct Additive {
    features: Vec<Steps>,
    shared: Option<Draws>,
}

/// One row's samples, with the model's scores.
pub(crate) struct NearRow<'a> {
    schema: &'a Schema,
    features: &'a [Steps],
    row: &'a [f64],
    design: Design,
    /// For each feature, the reference rows' share of each step.
    shares: Vec<Vec<f64>>,
    /// Samples × outputs.
    scores: Vec<f64>,
    settings: &'a LimeBuilder,
}

impl Additive {
    pub fn new(settings: &LimeBuilder, neighbourhood: &Neighbourhood) -> Result<Self> {
        let features = neighbourhood.data().schema().features();
        let bins = settings.usual_bins(features.len());
        let steps = |feature| Steps::new(neighbourhood, feature, bins, settings.samples / 2);
        let features = features.iter().map(steps).collect::<Result<Vec<_>>>()?;
        let stream = &mut StreamKey::new(settings.seed, "lime additive").stream();
        let shared = (!settings.fresh_samples)
            .then(|| Draws::new(neighbourhood, &features, settings.all_samples(), stream));
        Ok(Self { features, shared })
    }

    /// Has the model score the samples near `row`.
    pub async fn sample<'a>(
        &'a self,
        sampler: &'a Sampler,
        row: &'a [f64],
        scorer: &Scorer<'_>,
        warnings: &mut Vec<Warning>,
    ) -> Result<NearRow<'a>> {
        let (Sampler { settings, neighbourhood, .. }, features) = (sampler, &self.features[..]);
        let (schema, count) = (neighbourhood.data().schema(), settings.all_samples());
        let fresh = || {
            let key = StreamKey::new(settings.seed, "lime additive row").with_row(row);
            Cow::Owned(Draws::new(neighbourhood, features, count, &mut key.stream()))
        };
        let draws = self.shared.as_ref().map_or_else(fresh, Cow::Borrowed);
        let scores =
            scorer.score_each(count, |sample, cells| draws.write(sample, row, cells)).await?;

        let shares = Vec::from_iter(features.iter().map(|steps| steps.shares_beside(row)));
        let bins = schema.features().iter().zip(neighbourhood.encodings(row)).zip(&shares);
        for ((feature, bin), _) in bins.filter(|(_, shares)| shares[usize::from(OWN)] == 0.0) {
            warnings.extend(bin.predicates().and_then(|bin| neighbourhood.unseen(feature, bin)));
        }
        let sizes = shares.iter().map(Vec::len);
        let design = Design::new(draws.codes(features, row), sizes, settings.samples);
        Ok(NearRow { schema, features, row, design, shares, scores, settings })
    }
}

impl NearRow<'_> {
    /// Fits each output, and completes its attribution, which has the model's prediction. The steps
    /// get errors only if the model `is_steady`, which means that it is not random.
    pub fn explain(
        &self,
        outputs: impl Iterator<Item = (usize, Attribution)>,
        is_steady: bool,
    ) -> Result<Vec<Surrogate>> {
        let fit = |output| self.design.fit(&self.scores_of(output)[..self.settings.samples]);
        // The first of two classes is what the second leaves over, so one fit serves both.
        let (total, second) = (self.total_of_two_classes(), LazyCell::new(|| fit(1)));
        let explain = |(output, blank)| match (total, output) {
            (Some(total), 0) => self.complete(&second.complement(total), 0, blank, is_steady),
            (Some(_), _) => self.complete(&second, 1, blank, is_steady),
            (None, _) => self.complete(&fit(output), output, blank, is_steady),
        };
        outputs.map(explain).collect()
    }

    fn scores_of(&self, output: usize) -> Vec<f64> {
        let outputs = self.scores.len() / self.settings.all_samples();
        self.scores.chunks_exact(outputs).map(|all| all[output]).collect()
    }

    /// What the outputs of every sample add up to, if they are two margins or two probabilities.
    fn total_of_two_classes(&self) -> Option<f64> {
        let are_two = self.scores.len() == 2 * self.settings.all_samples();
        let pairs = self.scores.as_chunks::<2>().0;
        let is_total = |total: &f64| pairs.iter().all(|&[first, second]| first == total - second);
        [0.0, 1.0].into_iter().find(|total| are_two && is_total(total))
    }

    fn complete(
        &self,
        fit: &Fit,
        output: usize,
        mut attribution: Attribution,
        is_steady: bool,
    ) -> Result<Surrogate> {
        let scores = self.scores_of(output);
        let (fitting, held_out) = scores.split_at(self.settings.samples);
        let variances = fit.variances.as_ref().filter(|_| is_steady);
        let centred = Vec::from_iter((0..self.features.len()).map(|at| {
            let variances = variances.filter(|_| !self.misses_a_step(at)).map(|all| &all[at][..]);
            Centred::new(&fit.heights[at], variances, &self.design.counts[at], &self.shares[at])
        }));

        attribution.base = fit.offset + centred.iter().map(|curve| curve.mean).sum::<f64>();
        for (feature, curve) in attribution.features.iter_mut().zip(&centred) {
            feature.attribution = curve.heights[usize::from(OWN)];
            feature.std_error = curve.std_errors[usize::from(OWN)];
            feature.margin_of_error = curve.margin_of_error;
        }
        let heights = centred.iter().map(|curve| &curve.heights[..]);
        let predicted = self.design.held_out(attribution.base, heights);
        let spreads = Spreads::new(held_out, &predicted, &vec![1.0; held_out.len()]);
        let error =
            attribution.base + attribution.values().iter().sum::<f64>() - attribution.prediction;
        let (weights, parameters) = (Weights::equal(fitting.len()), self.design.parameters());
        let (fidelity, warnings) =
            judge(&spreads, error, &weights, parameters, 0.0, advice(attribution.scale));
        attribution.run.warnings.extend(warnings);
        attribution.run.warnings.extend(self.missed_steps());

        let mut curves =
            Vec::from_iter(centred.iter().enumerate().map(|(at, curve)| self.curve(at, curve)));
        curves.sort_by(|a, b| b.at_row.value.abs().total_cmp(&a.at_row.value.abs()));
        let model = construct::additive(attribution.base, curves);
        Ok(construct::surrogate(construct::finite(attribution)?, fidelity, model))
    }

    /// Whether no sample has some of the feature's reference values, whose effect may be of any size.
    fn misses_a_step(&self, feature: usize) -> bool {
        let mut steps = self.shares[feature].iter().zip(&self.design.counts[feature]);
        // A share from which the row's own was taken may be left with a rounding error.
        steps.any(|(&share, &count)| share > 1e-12 && count == 0.0)
    }

    fn missed_steps(&self) -> Option<Warning> {
        let missed = (0..self.features.len()).filter(|&at| self.misses_a_step(at));
        let names = Vec::from_iter(missed.map(|at| printable(self.schema.features()[at].name())));
        (!names.is_empty()).then(|| {
            let message = format!(
                "no sample has the rarest values of {}, so their effect is left out; draw more, by raising the budget",
                names.join(", ")
            );
            Warning::new(WarningKind::FewSamples, message)
        })
    }

    fn curve(&self, feature: usize, centred: &Centred) -> Curve {
        let (steps, shares) = (&self.features[feature], &self.shares[feature]);
        let step = |rule, code: usize| {
            construct::curve_step(rule, centred.heights[code], centred.std_errors[code])
        };
        let step_of_row = steps.step_of(self.row);
        // If the row's value is the only one in its bin, or is a level, the two steps are the same.
        let is_own = |at: usize| step_of_row == Some(at) && shares[1 + at] == 0.0;
        let code = |at: usize| if is_own(at) { OWN.into() } else { 1 + at };
        construct::curve(
            self.schema.features()[feature].name().into(),
            step(same_as(self.schema, &steps.columns, self.row), OWN.into()),
            steps.rules.iter().enumerate().map(|(at, rule)| step(rule.clone(), code(at))).collect(),
            step_of_row,
        )
    }
}

/// Effects that add up on a model's margin no longer do so once they are squeezed into 0 to 1.
fn advice(scale: Scale) -> Advice {
    let on_poor_fit = if scale == Scale::Probability {
        r#"try output="margin" if the model has one, or surrogate="tree" (--method lime-tree)"#
    } else {
        r#"try surrogate="tree" (--method lime-tree)"#
    };
    Advice { on_poor_fit: Some(on_poor_fit), on_few_samples: "draw more, by raising the budget" }
}
