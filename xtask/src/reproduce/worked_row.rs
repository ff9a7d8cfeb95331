//! Tables 2.2 to 2.5: one real row explained three ways, and agreement over all test rows.

use anyhow::{Context, Result};
use xai_anchors::{AnchorsBuilder, Sampling};
use xai_core::{Target, predict};
use xai_lime::LimeBuilder;
use xai_shap::ShapBuilder;

use super::{
    lab::{Lab, mean},
    methods::{Method, Request, agreements},
    published,
    subjects::{Subject, THESIS_ROW},
};
use crate::section::{Cell, Section};

const FEATURES_SHOWN: usize = 7;
/// The thesis does not give its threshold t for a confident surrogate. This is the rerun's.
pub const REAL_CONFIDENCE: f64 = 0.6;

pub fn tables(lab: &Lab, subject: &Subject) -> Result<Vec<Section>> {
    let position = match subject.is_divorce() {
        true => {
            let position = subject.split.test_rows.iter().position(|&row| row == THESIS_ROW);
            position.context("the thesis's row is not a test row")?
        }
        false => as_sure_as_the_thesis_row(subject)?,
    };
    let row = WorkedRow { lab, subject, position };
    Ok(vec![row.lime()?, row.anchor()?, row.shap()?, agreement(lab, subject)?])
}

/// The test row whose predicted class has a probability nearest to that of the thesis's row.
fn as_sure_as_the_thesis_row(subject: &Subject) -> Result<usize> {
    let predictions = predict(&subject.model, subject.test())?;
    let (scores, labels) = (predictions.scores(), predictions.labels());
    let gap =
        |&row: &usize| (scores[[row, labels[row]]] - published::SHAP_BASE_AND_PREDICTION[1]).abs();
    (0..labels.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))).context("there are no test rows")
}

struct WorkedRow<'a> {
    lab: &'a Lab,
    subject: &'a Subject,
    position: usize,
}

impl WorkedRow<'_> {
    fn cells(&self) -> &[f64] {
        self.subject.test().row(self.position).cells()
    }

    /// A section with the `thesis` columns too, if the thesis has this set.
    fn section(&self, number: &str, what: &str, header: &[&str], thesis: &[&str]) -> Section {
        let (name, row) = (self.subject.name(), self.subject.split.test_rows[self.position] + 1);
        let header = header.iter().chain(thesis.iter().filter(|_| self.subject.is_divorce()));
        let title = format!("Table {number}, {name}: {what} of data row {row}");
        Section::new(&format!("table-{number}-{name}"), title, header.copied())
    }

    fn if_divorce<const N: usize>(&self, cells: [Cell; N]) -> impl Iterator<Item = Cell> {
        cells.into_iter().filter(|_| self.subject.is_divorce())
    }

    fn described(&self, feature: &str) -> Result<String> {
        let column = self.subject.train().schema().index_of(feature)?;
        Ok(self
            .subject
            .whole
            .descriptions()
            .map_or(feature.into(), |all| format!("{feature}: {}", all[column])))
    }

    fn lime(&self) -> Result<Section> {
        let settings = LimeBuilder::thesis().max_features(FEATURES_SHOWN).seed(self.lab.seed);
        let surrogate =
            settings.build(&self.subject.model, self.subject.train())?.explain(self.cells())?;
        let line = surrogate.model.as_linear().context("the surrogate is linear")?;
        let mut terms = Vec::new();
        for term in &line.terms {
            let value = self.cells()[self.subject.train().schema().index_of(&term.feature)?];
            terms.push((
                self.described(&term.feature)?,
                value,
                term.unit_weight(),
                value * term.unit_weight(),
            ));
        }
        terms.sort_by(|a, b| b.3.abs().total_cmp(&a.3.abs()));

        let header = ["feature", "value", "weight", "contribution"];
        let mut section =
            self.section("2.2", "LIME", &header, &["thesis", "weight", "contribution"]);
        for ((name, value, weight, part), thesis) in terms.into_iter().zip(published::LIME_TERMS) {
            let ours = [value.to_string().into(), Cell::number(weight, 4), Cell::number(part, 3)];
            let thesis = [thesis.0.into(), Cell::number(thesis.1, 3), Cell::number(thesis.2, 3)];
            section.push(&name, ours.into_iter().chain(self.if_divorce(thesis)));
        }
        let totals = [
            ("intercept", line.unit_intercept()),
            ("surrogate's prediction", surrogate.local_prediction),
        ];
        for ((name, ours), thesis) in
            totals.into_iter().zip(published::LIME_INTERCEPT_AND_PREDICTION)
        {
            let last = |figure| [Cell::blank(), Cell::blank(), Cell::number(figure, 3)];
            section.push(name, last(ours).into_iter().chain(self.if_divorce(last(thesis))));
        }
        let (attribution, r2) = (&surrogate.attribution, surrogate.fidelity.held_out_r2);
        section.notes.push(format!(
            "Weights are per original unit. The model gives \"{}\" a probability of {:.3}. Held-out R² is {r2:.2}.",
            attribution.output, attribution.prediction
        ));
        section
            .notes
            .extend(attribution.run.warnings.iter().map(|warning| format!("Warning: {warning}.")));
        Ok(section)
    }

    fn anchor(&self) -> Result<Section> {
        let header = ["", "conditions", "class", "precision", "test coverage"];
        let mut section = self.section("2.3", "Anchors", &header, &[]);
        let mut push = |name, rule: &str, figures: [Cell; 3]| {
            let mut conditions = rule.split(" and ").map(Cell::from);
            section.push(name, conditions.next().into_iter().chain(figures));
            conditions.for_each(|condition| section.push("", [condition]));
        };
        for (name, settings) in [
            ("thesis's method", AnchorsBuilder::thesis()),
            ("default", AnchorsBuilder::default()),
            ("realistic", AnchorsBuilder::default().sampling(Sampling::Realistic)),
        ] {
            let anchors =
                settings.seed(self.lab.seed).build(&self.subject.model, self.subject.train())?;
            let anchor = anchors.explain(self.cells())?;
            let coverage = Cell::number(self.subject.test_set.score_anchor(&anchor)?.coverage, 2);
            let precision = format!("{:.3}, {}", anchor.precision, anchor.status);
            push(
                name,
                &anchor.rule.to_string(),
                [(*anchor.label).into(), precision.into(), coverage],
            );
        }
        if self.subject.is_divorce() {
            let (class, coverage) =
                (&*self.subject.whole.classes()[0], Cell::number(published::ANCHOR_COVERAGE, 2));
            push("thesis", published::ANCHOR_RULE, [class.into(), Cell::blank(), coverage]);
        }
        Ok(section)
    }

    fn shap(&self) -> Result<Section> {
        let settings = ShapBuilder::thesis().target(Target::Predicted).seed(self.lab.seed);
        let shap =
            settings.build(&self.subject.model, self.subject.train())?.explain(self.cells())?;
        let header = ["feature", "value", "Shapley value", "± 95%"];
        let mut section = self.section("2.4", "Kernel SHAP", &header, &["thesis", "Shapley value"]);
        for (feature, thesis) in shap.ranked().into_iter().zip(published::SHAPLEY_VALUES) {
            let (value, margin) =
                (Cell::number(feature.attribution, 3), Cell::number(feature.margin_of_error, 4));
            let ours = [feature.value.to_string().into(), value, margin];
            let thesis = self.if_divorce([thesis.0.into(), Cell::number(thesis.1, 2)]);
            section.push(&self.described(&feature.name)?, ours.into_iter().chain(thesis));
        }
        let totals = [("base", shap.base), ("prediction", shap.prediction)];
        for ((name, ours), thesis) in totals.into_iter().zip(published::SHAP_BASE_AND_PREDICTION) {
            let ours = [Cell::blank(), Cell::number(ours, 3), Cell::blank()];
            section.push(
                name,
                ours.into_iter().chain(self.if_divorce([Cell::blank(), Cell::number(thesis, 2)])),
            );
        }
        section.notes.push(format!(
            "Of the probability of \"{}\", from {} model rows.",
            shap.output, shap.run.model_rows
        ));
        Ok(section)
    }
}

fn agreement(lab: &Lab, subject: &Subject) -> Result<Section> {
    let (name, rows) = (subject.name(), lab.first_rows(subject.test(), usize::MAX)?);
    let legend = if subject.is_divorce() { ". Ours (thesis)" } else { "" };
    let title = format!("Table 2.5, {name}: agreement with the model{legend}");
    let mut section =
        Section::new(&format!("table-2.5-{name}"), title, ["", "accuracy", "coverage", "F1"]);
    let cell = |ours, thesis, digits| match subject.is_divorce() {
        true => Cell::beside(ours, &[Some(thesis)], digits),
        false => Cell::number(ours, digits),
    };
    let request = Request { features: FEATURES_SHOWN, ..Request::default() };
    let methods = [("LIME", Method::ThesisLime), ("Anchors", Method::ThesisAnchors)];
    for ((label, method), [accuracy, coverage]) in
        methods.into_iter().zip(published::DIVORCE_AGREEMENT)
    {
        let scores = agreements(
            &subject.test_set,
            &method.run(lab, subject, &rows, &request)?,
            REAL_CONFIDENCE,
        )?;
        let accuracy = cell(mean(scores.iter().map(|score| score.accuracy)), accuracy, 2);
        let coverage = cell(mean(scores.iter().map(|score| score.coverage)), coverage, 2);
        section.push(
            label,
            [accuracy, coverage, Cell::number(mean(scores.iter().map(|score| score.f1)), 2)],
        );
    }
    let accuracy = cell(subject.accuracy, published::DIVORCE_ACCURACY, 3);
    section.notes = vec![
        format!(
            "Means over {} test rows. LIME has {FEATURES_SHOWN} features and is confident at t = {REAL_CONFIDENCE}.",
            rows.len()
        ),
        format!("The model is a {}, with test accuracy {accuracy}.", subject.model_description),
    ];
    Ok(section)
}
