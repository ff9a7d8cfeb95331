//! Asking the user's own model about changed rows, within a budget.

use xai_core::{
    FnModel, Model, ModelError, Outputs, Result,
    internal::{construct, evaluator::Scorer, stats::argmax},
    ndarray::{Array2, ArrayView2, Axis},
};

use crate::{
    goal::Goal,
    space::{Point, Space},
};

/// A point that the model has been asked about.
#[derive(Debug, Clone)]
pub(crate) struct Trial {
    pub point: Point,
    pub cost: f64,
    /// As [`Goal::lead`].
    pub lead: f64,
    /// Whether it meets the goal.
    pub works: bool,
    /// The score of the wanted output.
    pub score: f64,
    /// The score of the last output, which of two classes is the one that a cut-off is about.
    pub last_score: f64,
}

/// What the evaluator returns for a row: the scores, and then the model's own label if it has one.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Answers {
    pub outputs: usize,
    pub has_label: bool,
}

impl Answers {
    pub fn split(self, answer: &[f64]) -> (&[f64], Option<usize>) {
        (&answer[..self.outputs], self.has_label.then(|| answer[self.outputs] as usize))
    }

    pub fn meets(self, goal: &Goal, answer: &[f64]) -> bool {
        match self.split(answer) {
            (scores, None) => goal.is_met(scores),
            (scores, Some(label)) => {
                label == goal.output && (goal.safety_margin == 0.0 || goal.is_met(scores))
            }
        }
    }
}

/// The model whose answers are those of `scores`, followed by those of `labels` if there are any.
pub(crate) fn with_labels<'a>(
    scores: &'a dyn Model,
    labels: Option<&'a (dyn Model + Send + Sync)>,
) -> Box<dyn Model + 'a> {
    let Some(labels) = labels else { return Box::new(scores) };
    let outputs = Outputs::values((0..=scores.outputs().names().len()).map(|n| n.to_string()));
    match scores.as_sync().zip(labels.as_sync()) {
        Some((scores, labels)) => {
            Box::new(FnModel::new(outputs, move |rows| both(scores, labels, rows)).parallel())
        }
        None => Box::new(FnModel::new(outputs, move |rows| both(scores, labels, rows))),
    }
}

fn both(
    scores: &dyn Model,
    labels: &dyn Model,
    rows: ArrayView2<'_, f64>,
) -> Result<Array2<f64>, ModelError> {
    let mut answer = construct::scores(scores.outputs(), scores.predict(rows)?, rows)?;
    let labels = construct::scores(labels.outputs(), labels.predict(rows)?, rows)?;
    answer
        .push_column(labels.map_axis(Axis(1), |row| argmax(row.iter().copied()) as f64).view())?;
    Ok(answer.as_standard_layout().into_owned())
}

pub(crate) struct Judge<'a> {
    pub space: Space<'a>,
    pub goal: &'a Goal,
    pub spent: u64,
    /// No more is asked once `spent` has reached this.
    pub allowed: u64,
    scorer: Scorer<'a>,
    answers: Answers,
}

impl<'a> Judge<'a> {
    pub fn new(space: Space<'a>, goal: &'a Goal, scorer: Scorer<'a>, answers: Answers) -> Self {
        // The row itself has been scored.
        Self { space, goal, spent: 1, allowed: 1, scorer, answers }
    }

    pub fn left(&self) -> usize {
        self.allowed.saturating_sub(self.spent) as usize
    }

    /// The trials of as many of the first `points` as the budget allows.
    pub async fn ask(&mut self, mut points: Vec<Point>) -> Result<Vec<Trial>> {
        points.truncate(self.left());
        self.spent += points.len() as u64;
        let write = |index: usize, cells: &mut Vec<f64>| self.space.write(&points[index], cells);
        let answers = self.scorer.score_each(points.len(), write).await?;
        let answers =
            answers.chunks_exact(self.answers.outputs + usize::from(self.answers.has_label));
        Ok(points
            .into_iter()
            .zip(answers)
            .map(|(point, answer)| self.trial(point, answer))
            .collect())
    }

    pub fn trial(&self, point: Point, answer: &[f64]) -> Trial {
        let (scores, _) = self.answers.split(answer);
        Trial {
            cost: self.space.cost(&point),
            lead: self.goal.lead(scores),
            works: self.answers.meets(self.goal, answer),
            score: scores[self.goal.output],
            last_score: scores[scores.len() - 1],
            point,
        }
    }
}

/// The cheapest of the trials that work. Of equally cheap ones, it is that with the greatest lead.
pub(crate) fn cheapest(trials: impl IntoIterator<Item = Trial>) -> Option<Trial> {
    let working = trials.into_iter().filter(|trial| trial.works);
    working.min_by(|a, b| a.cost.total_cmp(&b.cost).then(b.lead.total_cmp(&a.lead)))
}
