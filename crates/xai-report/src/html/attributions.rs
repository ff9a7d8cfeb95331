//! The summary of attributions, an output at a time.

use std::cmp::Reverse;

use xai_core::{Attribution, Record, Result};

use super::{
    page::{Fold, Grid, Part},
    require_room_for_an_output,
};
use crate::{
    Plot, Summary,
    origin::is_of_parts,
    summary::Subject,
    verdict::Tone,
    wording::{self, Digits, counted, grouped},
};

const PLOTTED_OUTPUTS: usize = 6;
const BRIEFLY_PLOTTED_OUTPUTS: usize = 3;
const LISTED_OUTPUTS: usize = 100;
const DEPENDENCE_PLOTS: usize = 4;
const LISTED_FEATURES: usize = 500;

#[derive(Debug, Clone, Default)]
pub(super) struct Attributions {
    outputs: Vec<(Subject, Summary)>,
}

impl Attributions {
    pub fn push(&mut self, record: &Record, shares: &Attribution) -> Result<()> {
        if is_of_parts(shares) {
            return Ok(());
        }
        let subject = Subject::of(shares);
        if let Some((_, summary)) = self.outputs.iter_mut().find(|(known, _)| *known == subject) {
            return summary.push(record);
        }
        require_room_for_an_output(self.outputs.len())?;
        let mut summary = Summary::new();
        summary.push(record)?;
        self.outputs.push((subject, summary));
        let count = self.outputs.len();
        self.outputs.iter_mut().for_each(|(_, summary)| summary.share_memory_among(count));
        Ok(())
    }

    pub fn parts(&self, plot: &Plot, is_brief: bool) -> Result<Vec<Part>> {
        let plotted = if is_brief { BRIEFLY_PLOTTED_OUTPUTS } else { PLOTTED_OUTPUTS };
        let mut outputs: Vec<_> = self.outputs.iter().collect();
        outputs.sort_by_key(|(subject, summary)| {
            (
                Reverse(summary.row_count()),
                &subject.output,
                &subject.method,
                subject.scale.to_string(),
            )
        });
        let mut parts = Vec::new();
        if !outputs.is_empty() {
            parts.push(Part::Text(
                "An attribution is how far a feature moved the model's output for one row, against \
                 the reference data. It describes the model, not cause and effect in the world."
                    .into(),
            ));
        }
        if outputs.len() > 1 {
            parts.extend(overview(&outputs, plotted));
        }
        for (subject, summary) in outputs.into_iter().take(plotted) {
            let (method, rows) =
                (wording::name(&subject.method), counted(summary.row_count(), "row"));
            parts.push(Part::Heading(wording::heading(&format!("{subject}: {rows}, by {method}"))));
            let mut figures = vec![plot.summary(summary)?, plot.beeswarm(summary)?];
            if is_brief {
                parts.push(Part::Figures(figures));
                continue;
            }
            for feature in summary.importances().iter().take(DEPENDENCE_PLOTS) {
                figures.push(plot.dependence(summary, &feature.name)?);
            }
            parts.extend([Part::Figures(figures), every_feature(summary)]);
        }
        Ok(parts)
    }
}

fn overview(outputs: &[&(Subject, Summary)], plotted: usize) -> [Part; 2] {
    let mut grid = Grid::new(["Output", "Method", "Rows", "Leading features"], &[2]);
    for (subject, summary) in outputs.iter().take(LISTED_OUTPUTS) {
        let importances = summary.importances();
        let leading = importances.iter().take(3).filter(|feature| feature.mean_absolute > 0.0);
        let mut leading = leading.map(|f| wording::name(&f.name)).collect::<Vec<_>>().join(", ");
        let verdict = summary.verdict();
        leading.extend(verdict.as_ref().map(|verdict| format!(" ({})", verdict.headline)));
        let (method, rows) = (wording::name(&subject.method), grouped(summary.row_count()));
        let tone = verdict.map_or(Tone::Sound, |verdict| verdict.tone);
        grid.push(tone, [wording::heading(&subject.to_string()), method, rows, leading]);
    }
    let mut note = String::from(
        "Each output is summed up over its own rows, and never averaged with another. Where each \
         row's predicted class was explained, those are only the rows that got that class.",
    );
    for (limit, done) in [(plotted, "plotted"), (LISTED_OUTPUTS, "listed")] {
        if outputs.len() > limit {
            note += &format!(" Of {} outputs, the {limit} commonest are {done}.", outputs.len());
        }
    }
    [Part::Table(grid), Part::Note(note)]
}

fn every_feature(summary: &Summary) -> Part {
    let importances = summary.importances();
    let digits = Digits::of(importances.iter().map(|feature| feature.mean_absolute));
    let mut grid =
        Grid::new(["Feature", "Mean absolute", "Mean", "Mean margin of error"], &[1, 2, 3]);
    for feature in importances.iter().take(LISTED_FEATURES) {
        let margin = match feature.mean_margin_of_error {
            None => "not known".into(),
            Some(0.0) => "0 (exact)".into(),
            margin => digits.margin(margin),
        };
        let (size, mean) = (digits.level(feature.mean_absolute), digits.change(feature.mean));
        grid.push(Tone::Sound, [wording::name(&feature.name), size, mean, margin]);
    }
    let all = counted(importances.len() as u64, "feature");
    let summary = match importances.len() {
        0..=LISTED_FEATURES => format!("Table of {all}"),
        _ => format!("Table of the leading {LISTED_FEATURES} of {all}"),
    };
    Part::Fold(Fold { summary, badges: Vec::new(), open: false, parts: vec![Part::Table(grid)] })
}
