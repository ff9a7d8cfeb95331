//! All methods' faithfulness on real data, where the right answer is unknown.

use anyhow::Result;
use xai_anchors::Anchors;
use xai_core::{Attribution, Explanation, Status, Table, Target};
use xai_eval::{Complexity, Curves, Faithfulness};

use super::{
    lab::{Lab, mean},
    methods::{Method, Request, agreements},
    subjects::Subject,
    worked_row::REAL_CONFIDENCE,
};
use crate::section::{Cell, Section};

/// The size of the divorce test set. The thesis's SHAP is too slow for many more.
pub const MOST_ROWS: usize = 57;
const TAU: f64 = 0.95;

pub fn table(lab: &Lab, subject: &Subject) -> Result<Section> {
    let (name, rows) =
        (subject.name(), lab.first_rows(subject.test(), if lab.quick { 4 } else { MOST_ROWS })?);
    let header = [
        "",
        "deletion",
        "insertion",
        "distance from Shapley",
        "accuracy",
        "coverage",
        "features",
        "model rows",
    ];
    let mut section =
        Section::new(&format!("faithfulness-{name}"), format!("Faithfulness on {name}"), header);
    let judge = Faithfulness::builder().seed(lab.seed).build(&subject.model, subject.train())?;
    let areas = |curves: Vec<Curves>| {
        [Curves::deletion_area, Curves::insertion_area]
            .map(|area| Cell::number(mean(curves.iter().map(area)), 3))
    };
    let request = Request { target: Target::Predicted, ..Request::default() };
    let mut promises = Vec::new();
    for method in [
        Method::ThesisShap,
        Method::Shap,
        Method::ThesisLime,
        Method::Lime,
        Method::TreeLime,
        Method::AdditiveLime,
        Method::ThesisAnchors,
        Method::Anchors,
        Method::RealisticAnchors,
    ] {
        let explanations = method.run(lab, subject, &rows, &request)?;
        let attributions: Vec<Attribution> =
            explanations.iter().filter_map(Explanation::attribution).cloned().collect();
        let mut cells = Vec::from(areas(judge.curves(&rows, &explanations)?));
        if attributions.is_empty() {
            cells.push(Cell::blank());
            promises.push(match method {
                Method::RealisticAnchors => certificates(&explanations),
                _ => kept_promises(lab, subject, method, &explanations)?,
            });
        } else {
            cells.push(distance(&judge, &rows, &attributions)?);
        }
        let scores = agreements(&subject.test_set, &explanations, REAL_CONFIDENCE)?;
        let figure =
            |figure| if scores.is_empty() { Cell::blank() } else { Cell::number(figure, 2) };
        cells.extend([
            figure(mean(scores.iter().map(|score| score.accuracy))),
            figure(mean(scores.iter().map(|score| score.coverage))),
            Cell::number(mean(explanations.iter().map(|e| Complexity::of(e).features as f64)), 1),
            Cell::number(mean(explanations.iter().map(|e| e.run().model_rows as f64)), 0),
        ]);
        section.push(method.name(), cells);
    }
    section.push("random order", areas(judge.random_curves(&rows)?));
    section.notes.push(format!(
        "Means over {} test rows, for the predicted class. Lower deletion and higher insertion areas are better.",
        rows.len()
    ));
    section.notes.extend(promises);
    Ok(section)
}

/// The audit's error over all rows, relative to the Shapley values' size, with its 95% interval.
fn distance(
    judge: &Faithfulness<impl xai_core::Model>,
    rows: &Table,
    attributions: &[Attribution],
) -> Result<Cell> {
    let audits = judge.audit(rows, attributions)?;
    let size: f64 = audits.iter().map(|audit| audit.squared_size).sum();
    let error: f64 = audits.iter().map(|audit| audit.squared_error).sum();
    // The rows are audited independently, so their margins add in squares.
    let margin = audits
        .iter()
        .map(|audit| (audit.interval.1 - audit.squared_error).powi(2))
        .sum::<f64>()
        .sqrt();
    let relative = |squared: f64| Some((squared.max(0.0) / size).sqrt());
    Ok(Cell::beside(relative(error), &[relative(error - margin), relative(error + margin)], 3))
}

/// A realistic rule claims nothing about independent samples. Its accuracy on test rows judges it.
fn certificates(explanations: &[Explanation]) -> String {
    let count = |status: Status| {
        let has_it = |own: &&Explanation| matches!(own, Explanation::Anchor(anchor) if anchor.status == status);
        explanations.iter().filter(has_it).count()
    };
    format!(
        "{}: {} rules are certified on real rows, and {} on generated rows.",
        Method::RealisticAnchors.name(),
        count(Status::Certified),
        count(Status::CertifiedOnGeneratedRows)
    )
}

/// How many of the rules that claim precision τ have it on 20,000 fresh samples.
fn kept_promises(
    lab: &Lab,
    subject: &Subject,
    method: Method,
    explanations: &[Explanation],
) -> Result<String> {
    let scorer = |offset| {
        Anchors::builder()
            .seed(lab.seed.wrapping_add(offset))
            .build(&subject.model, subject.train())
    };
    let (scorers, mut claimed, mut kept) = ([scorer(1)?, scorer(2)?], 0, 0);
    for explanation in explanations {
        let Explanation::Anchor(anchor) = explanation else { continue };
        if matches!(anchor.status, Status::Certified | Status::Accepted) {
            let halves = scorers
                .iter()
                .map(|scorer| Ok(scorer.score(&anchor.rule, &anchor.label)?.precision));
            claimed += 1;
            kept += usize::from(halves.sum::<Result<f64>>()? / 2.0 >= TAU);
        }
    }
    Ok(format!(
        "{}: {claimed} rules claim precision {TAU}, and {kept} have it on 20,000 fresh samples.",
        method.name()
    ))
}
