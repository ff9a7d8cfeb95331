//! What a wrapper does to a model's scores: a link, a calibration or a threshold.

use serde::Deserialize;
use xai_core::{
    Error, Model, ModelError, Outputs, Result, TreeLink,
    internal::{cutoff::reaches, form::Form},
    ndarray::{Array2, ArrayView2},
};

/// One change to a row of scores.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// Keeps the score at this position alone.
    Keep(usize),
    /// Multiplies each score by the first of its two numbers, and adds the second.
    Affine(Vec<[f64; 2]>),
    /// Applies a link, such as the sigmoid.
    Link(TreeLink),
    /// Takes each score's natural logarithm.
    Log,
    /// Takes the log-odds of each probability.
    Logit,
    /// Reads each score off straight lines between its points, which ascend. Past their ends the
    /// curve is level.
    Interpolate(Vec<Vec<[f64; 2]>>),
    /// Scales the scores to add up to 1. If all are 0, they become equal.
    Normalise,
    /// Gives 1 for a score at or above this, and otherwise 0.
    AtLeast(f64),
}

/// Steps as a model, whose input is another model's scores.
pub(super) struct Steps {
    steps: Vec<Step>,
    /// How many numbers are left of a row at the end.
    width: usize,
    outputs: Outputs,
}

impl Steps {
    pub fn new(steps: Vec<Step>, scores: usize, outputs: Outputs) -> Result<Self> {
        let width = steps.iter().try_fold(scores, |width, step| match step {
            Step::Keep(position) => (*position < width).then_some(1),
            Step::Affine(maps) => (maps.len() == width).then_some(width),
            Step::Interpolate(curves) => {
                let is_curve = |points: &Vec<[f64; 2]>| !points.is_empty();
                (curves.len() == width && curves.iter().all(is_curve)).then_some(width)
            }
            Step::Link(_) | Step::Log | Step::Logit | Step::Normalise | Step::AtLeast(_) => {
                Some(width)
            }
        });
        let unfit =
            || Error::Unsupported("a part of the model has other classes than the whole".into());
        Ok(Self { width: width.ok_or_else(unfit)?, steps, outputs })
    }

    /// Each score's scale and shift, if that is all that the steps do.
    pub fn as_affine(&self) -> Option<Vec<[f64; 2]>> {
        match &self.steps[..] {
            [] => Some(vec![[1.0, 0.0]; self.width]),
            [Step::Affine(maps)] => Some(maps.clone()),
            _ => None,
        }
    }

    /// The form of what the steps make of scores that have this `form`, if that has one.
    pub fn applied_to(&self, form: Form) -> Option<Form> {
        self.steps.iter().try_fold(form, |form, step| step.applied_to(form))?.giving(&self.outputs)
    }
}

impl Step {
    fn applied_to(&self, form: Form) -> Option<Form> {
        // A bound on a score may lie outside what the score can be, and must still get a number.
        let logit = |p: f64| (p.clamp(0.0, 1.0) / (1.0 - p.clamp(0.0, 1.0))).ln();
        match self {
            Self::Keep(position) => {
                let scores = vec![form.scores[*position].clone()];
                (!form.only_ranks).then_some(Form { scores, ..form })
            }
            Self::Affine(maps) => {
                form.map(|own, score| Some(score.affine(maps[own][0], maps[own][1])))
            }
            Self::Link(link) => form.linked(*link),
            Self::Log => form.map(|_, score| score.through(|score| score.max(0.0).ln())),
            Self::Logit => form.map(|_, score| score.through(logit)),
            Self::Interpolate(curves) => form.map(|own, score| {
                let points = curves[own].clone();
                let rises = points.is_sorted_by(|a, b| a[1] <= b[1]);
                score.through(move |score| interpolate(&points, score)).filter(|_| rises)
            }),
            Self::Normalise => Some(Form { only_ranks: true, ..form }),
            Self::AtLeast(_) => None,
        }
    }

    #[inline]
    fn apply(&self, scores: &mut Vec<f64>) {
        match self {
            Self::Keep(position) => {
                scores[0] = scores[*position];
                scores.truncate(1);
            }
            Self::Affine(maps) => {
                scores.iter_mut().zip(maps).for_each(|(x, [scale, shift])| *x = scale * *x + shift);
            }
            Self::Link(link) => link.apply(scores),
            Self::Log => scores.iter_mut().for_each(|score| *score = score.ln()),
            Self::Logit => scores.iter_mut().for_each(|p| *p = (*p / (1.0 - *p)).ln()),
            Self::Interpolate(curves) => {
                scores.iter_mut().zip(curves).for_each(|(x, points)| *x = interpolate(points, *x));
            }
            Self::Normalise => {
                let (total, equal) = (scores.iter().sum::<f64>(), 1.0 / scores.len() as f64);
                scores.iter_mut().for_each(|x| *x = if total == 0.0 { equal } else { *x / total });
            }
            Self::AtLeast(least) => scores.iter_mut().for_each(|x| *x = reaches(*x, *least).into()),
        }
    }
}

fn interpolate(points: &[[f64; 2]], x: f64) -> f64 {
    let after = points.partition_point(|point| point[0] <= x);
    match (after.checked_sub(1).map(|before| points[before]), points.get(after)) {
        (Some([x0, y0]), Some([x1, y1])) => y0 + (y1 - y0) * (x - x0) / (x1 - x0),
        (Some([_, last]), None) => last,
        (None, _) => points[0][1],
    }
}

impl Model for Steps {
    fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        let (mut all, mut scores) = (Vec::with_capacity(rows.nrows() * self.width), Vec::new());
        for row in rows.rows() {
            scores.clear();
            scores.extend(row);
            self.steps.iter().for_each(|step| step.apply(&mut scores));
            all.extend_from_slice(&scores);
        }
        Ok(Array2::from_shape_vec((rows.nrows(), self.width), all)?)
    }

    fn as_sync(&self) -> Option<&(dyn Model + Sync)> {
        Some(self)
    }
}
