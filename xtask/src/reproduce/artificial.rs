//! The artificial data: Table 2.1, and the default methods beside the thesis's.

use anyhow::{Context, Result};
use xai_core::{Explanation, Schema, Status, SurrogateModel, WarningKind};
use xai_eval::{false_positive_rate, mean_absolute_error, recall, top_features};

use super::{
    lab::{Lab, mean},
    methods::{Method, Request, agreements},
    published::{self, Figures},
    subjects::Subject,
};
use crate::section::{Cell, Section};

/// The thesis does not give its threshold t for a confident surrogate. This is the rerun's.
const THESIS_CONFIDENCE: f64 = 0.9;
const COMPARISON_CONFIDENCE: f64 = 0.8;
/// A Shapley value counts as including its feature above this.
const SHAP_INCLUDES_ABOVE: f64 = 0.05;

/// Means over the explained rows.
#[derive(Default)]
pub struct Scores {
    recall: Option<f64>,
    fdr: Option<f64>,
    mae: Option<f64>,
    accuracy: Option<f64>,
    coverage: Option<f64>,
    certified: Option<f64>,
    poor_fit: Option<f64>,
    model_rows: Option<f64>,
}

pub struct ThesisScores {
    lime: Scores,
    /// The same surrogates at the comparison's threshold.
    lime_for_comparison: Scores,
    anchors: Scores,
    shap: Scores,
}

type Metric = fn(&Scores) -> Option<f64>;

pub fn thesis_scores(lab: &Lab, subject: &Subject) -> Result<ThesisScores> {
    let rows = lab.first_rows(subject.test(), usize::MAX)?;
    let run = |method: Method, features| {
        method.run(lab, subject, &rows, &Request { features, ..Request::default() })
    };
    // Recall is taken with as many features as are important, and the rest with all of them.
    let width = rows.schema().features().len();
    let (short, whole) = (run(Method::ThesisLime, width / 2)?, run(Method::ThesisLime, width)?);
    let Scores { recall, fdr, .. } = score(subject, &short, THESIS_CONFIDENCE)?;
    let lime = |confidence| {
        Ok::<_, anyhow::Error>(Scores { recall, fdr, ..score(subject, &whole, confidence)? })
    };
    Ok(ThesisScores {
        lime: lime(THESIS_CONFIDENCE)?,
        lime_for_comparison: lime(COMPARISON_CONFIDENCE)?,
        anchors: score(subject, &run(Method::ThesisAnchors, width)?, THESIS_CONFIDENCE)?,
        shap: score(subject, &run(Method::ThesisShap, width)?, THESIS_CONFIDENCE)?,
    })
}

fn score(subject: &Subject, explanations: &[Explanation], confidence: f64) -> Result<Scores> {
    let truth = subject.whole.true_importances().context("the set has no true importances")?;
    let (mut recalls, mut fdrs, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    for explanation in explanations {
        let importances = importances(explanation, subject.train().schema());
        let included = match (explanation, &importances) {
            (Explanation::Attribution(_), Some(all)) => {
                (0..all.len()).filter(|&feature| all[feature].abs() > SHAP_INCLUDES_ABOVE).collect()
            }
            (_, Some(all)) => largest(all, truth.len() / 2),
            (_, None) => top_features(explanation, subject.train().schema(), usize::MAX)?,
        };
        recalls.push(recall(&included, truth)?);
        fdrs.push(false_positive_rate(&included, truth)?);
        errors.push(importances.map(|all| mean_absolute_error(&all, truth)).transpose()?);
    }
    let agreements = agreements(&subject.test_set, explanations, confidence)?;
    let share =
        |test: &dyn Fn(&Explanation) -> bool| mean(explanations.iter().map(|e| f64::from(test(e))));
    Ok(Scores {
        recall: mean(recalls),
        fdr: mean(fdrs),
        mae: mean(errors),
        accuracy: mean(agreements.iter().map(|agreement| agreement.accuracy)),
        coverage: mean(agreements.iter().map(|agreement| agreement.coverage)),
        certified: share(
            &|e| matches!(e, Explanation::Anchor(anchor) if anchor.status == Status::Certified),
        ),
        poor_fit: share(&|e| e.run().has_warning(WarningKind::PoorFit)),
        model_rows: mean(explanations.iter().map(|e| e.run().model_rows as f64)),
    })
}

/// A score per feature: a line's weights, a tree's importances, or else the attributions.
fn importances(explanation: &Explanation, schema: &Schema) -> Option<Vec<f64>> {
    let Explanation::Surrogate(surrogate) = explanation else {
        return explanation.attribution().map(|attribution| attribution.values());
    };
    let named: Vec<_> = match &surrogate.model {
        SurrogateModel::Linear(line) => {
            line.terms.iter().map(|term| (term.feature.clone(), term.weight)).collect()
        }
        SurrogateModel::Additive(_) => return Some(surrogate.attribution.values()),
        other => other.as_tree()?.importances.clone(),
    };
    let of = |name: &str| {
        named.iter().find(|(feature, _)| &**feature == name).map_or(0.0, |found| found.1)
    };
    Some(schema.features().iter().map(|feature| of(feature.name())).collect())
}

fn largest(scores: &[f64], count: usize) -> Vec<usize> {
    let mut features: Vec<usize> =
        (0..scores.len()).filter(|&feature| scores[feature] != 0.0).collect();
    features.sort_by(|&a, &b| scores[b].abs().total_cmp(&scores[a].abs()));
    features.truncate(count);
    features
}

fn header(subjects: &[Subject]) -> Vec<String> {
    let sets =
        subjects.iter().map(|subject| format!("{}, {}", subject.name(), subject.model_description));
    [String::new()].into_iter().chain(sets).collect()
}

pub fn table_2_1(lab: &Lab, subjects: &[Subject], scores: &[ThesisScores]) -> Section {
    let title = "Table 2.1: faithfulness on the artificial data. Ours (thesis / Python rerun)";
    let mut section = Section::new("table-2.1", title.into(), header(subjects));
    let mut push = |label: &str, figures: Figures, ours: &dyn Fn(usize) -> Option<f64>| {
        let digits = if label.ends_with("MAE") { 3 } else { 2 };
        let tolerance =
            if label.ends_with("MAE") || label == "Anchors coverage" { 0.03 } else { 0.08 };
        section.push(
            label,
            (0..subjects.len()).map(|set| compared(ours(set), figures[set], tolerance, digits)),
        );
    };
    push("model accuracy", published::MODEL_ACCURACY, &|set| subjects[set].accuracy);
    push("LIME recall", published::LIME_RECALL, &|set| scores[set].lime.recall);
    push("LIME FDR", published::LIME_FDR, &|set| scores[set].lime.fdr);
    push("LIME MAE", published::LIME_MAE, &|set| scores[set].lime.mae);
    push("LIME accuracy", published::LIME_ACCURACY, &|set| scores[set].lime.accuracy);
    push("LIME coverage", published::LIME_COVERAGE, &|set| scores[set].lime.coverage);
    push("Anchors recall", published::ANCHORS_RECALL, &|set| scores[set].anchors.recall);
    push("Anchors FDR", published::ANCHORS_FDR, &|set| scores[set].anchors.fdr);
    push("Anchors accuracy", published::ANCHORS_ACCURACY, &|set| scores[set].anchors.accuracy);
    push("Anchors coverage", published::ANCHORS_COVERAGE, &|set| scores[set].anchors.coverage);
    push("SHAP recall", published::SHAP_RECALL, &|set| scores[set].shap.recall);
    push("SHAP FDR", published::SHAP_FDR, &|set| scores[set].shap.fdr);
    push("SHAP MAE", published::SHAP_MAE, &|set| scores[set].shap.mae);
    let rows = if lab.quick { "a few" } else { "all 1,000" };
    section.notes = vec![
        format!("Means over {rows} test rows of each set. LIME is confident at t = {THESIS_CONFIDENCE} for every model."),
        "† is outside the two published figures by more than 0.08 (0.03 for MAE and Anchors' coverage).".into(),
    ];
    section
}

fn compared(ours: Option<f64>, figures: [f64; 2], tolerance: f64, digits: usize) -> Cell {
    let [thesis, rerun] = figures;
    // `min` and `max` pass over a missing figure, and nothing lies between two missing ones.
    let range = thesis.min(rerun) - tolerance..=thesis.max(rerun) + tolerance;
    let in_range = ours.map_or(thesis.is_nan() || rerun.is_nan(), |ours| range.contains(&ours));
    let others = figures.iter().map(|&figure| (!figure.is_nan()).then_some(figure)).collect();
    Cell::Beside { value: ours, others, out_of_range: !in_range, digits }
}

pub fn defaults_table(lab: &Lab, subjects: &[Subject], thesis: &[ThesisScores]) -> Result<Section> {
    let title =
        "The default methods on the artificial data. Default (thesis's method, as we run it)";
    let mut section = Section::new("defaults", title.into(), header(subjects));
    let recall: (_, Metric, _) = ("recall", |s| s.recall, 2);
    let fdr: (_, Metric, _) = ("FDR", |s| s.fdr, 2);
    let mae: (_, Metric, _) = ("MAE", |s| s.mae, 3);
    let accuracy: (_, Metric, _) = ("accuracy", |s| s.accuracy, 3);
    let coverage: (_, Metric, _) = ("coverage", |s| s.coverage, 3);
    let poor_fit: (_, Metric, _) = ("warned of a poor fit", |s| s.poor_fit, 2);
    let certified: (_, Metric, _) = ("certified", |s| s.certified, 2);
    let cost: (_, Metric, _) = ("model rows", |s| s.model_rows, 0);
    let blocks = [
        (Method::Lime, vec![accuracy, coverage, poor_fit]),
        (Method::TreeLime, vec![recall, fdr, mae, accuracy, coverage, poor_fit]),
        (Method::AdditiveLime, vec![recall, fdr, accuracy, coverage, poor_fit]),
        (Method::Anchors, vec![recall, fdr, accuracy, coverage, certified, cost]),
        (Method::Shap, vec![recall, fdr, mae, cost]),
    ];
    for (method, metrics) in blocks {
        let run = |subject: &Subject| {
            let rows = lab.first_rows(subject.test(), usize::MAX)?;
            score(
                subject,
                &method.run(lab, subject, &rows, &Request::default())?,
                COMPARISON_CONFIDENCE,
            )
        };
        let ours = subjects.iter().map(run).collect::<Result<Vec<_>>>()?;
        let before = thesis.iter().map(|scores| match method {
            Method::Anchors => &scores.anchors,
            Method::Shap => &scores.shap,
            _ => &scores.lime_for_comparison,
        });
        for (name, metric, digits) in metrics {
            let cells = ours
                .iter()
                .zip(before.clone())
                .map(|(ours, before)| Cell::beside(metric(ours), &[metric(before)], digits));
            section.push(&format!("{} {name}", method.name()), cells);
        }
    }
    section.notes.push(format!("The same data, models and rows as Table 2.1. Surrogates are confident at t = {COMPARISON_CONFIDENCE}."));
    Ok(section)
}
