//! The explanations that are shown one by one.

use xai_core::{Anchor, Record, Result, Surrogate, internal::kind::Kind};

use super::page::{Fold, Grid, Part};
use crate::{
    Plot, Reasons,
    stream::{Lot, Sample},
    verdict::{Tone, Verdict, tone_of},
    wording::{self, Digits, grouped},
};

const COUNTER_EXAMPLES: usize = 3;
const COUNTER_EXAMPLE_COLUMNS: usize = 30;

/// Two uniform samples: of the explanations with a warning or an unsound verdict, and of the others.
#[derive(Debug, Clone)]
pub(super) struct Rows {
    pub sections: usize,
    flagged: Sample<Row>,
    clean: Sample<Row>,
}

#[derive(Debug, Clone)]
struct Row {
    record: Record,
    id: Option<String>,
    reasons: Option<Reasons>,
}

impl Rows {
    pub fn new(sections: usize) -> Self {
        Self { sections, flagged: Sample::new(sections), clean: Sample::new(sections) }
    }

    /// Doubts about reasons do not flag a row: they are so common that they would crowd out
    /// warnings.
    pub fn push(&mut self, record: &Record, id: Option<&str>, reasons: Option<Reasons>, lot: Lot) {
        let is_clean = tone_of(&record.explanation) == Tone::Sound;
        let sample = if is_clean { &mut self.clean } else { &mut self.flagged };
        sample.offer(lot, || Row { record: record.clone(), id: id.map(Into::into), reasons });
    }

    pub fn parts(&self, plot: &Plot) -> Result<Vec<Part>> {
        let (flagged, clean) = self.shares();
        let mut rows: Vec<_> = self.flagged.iter().take(flagged).collect();
        rows.extend(self.clean.iter().take(clean));
        rows.sort_by_cached_key(|row| (row.record.row, row.summary()));
        let mut parts = vec![Part::Text(self.what_is_shown(flagged as u64, clean as u64))];
        let methods_differ = rows.windows(2).any(|pair| pair[0].method() != pair[1].method());
        for (index, row) in rows.into_iter().enumerate() {
            parts.push(row.fold(plot, index == 0, methods_differ)?);
        }
        Ok(parts)
    }

    /// Flagged rows get half of the places, or their share of all rows if that is more.
    fn shares(&self) -> (usize, usize) {
        let (flagged, clean) = (self.flagged.offered(), self.clean.offered());
        let in_proportion = (self.sections as u64 * flagged).div_ceil((flagged + clean).max(1));
        let left_by_clean = self.sections - self.clean.iter().len();
        let due = (in_proportion as usize).max(self.sections.div_ceil(2)).max(left_by_clean);
        let flagged = due.min(self.flagged.iter().len());
        (flagged, (self.sections - flagged).min(self.clean.iter().len()))
    }

    fn what_is_shown(&self, flagged: u64, clean: u64) -> String {
        let all = self.flagged.offered() + self.clean.offered();
        let left_out = all - flagged - clean;
        let of = |shown, sample: &Sample<Row>| {
            format!("{} of the {}", grouped(shown), grouped(sample.offered()))
        };
        let shown = match (left_out, self.flagged.offered(), self.clean.offered()) {
            (0, ..) => return "Every explanation is shown. Rows are counted from 0.".into(),
            (_, 0, _) => format!("{} explanations", of(clean, &self.clean)),
            (_, _, 0) => format!("{} explanations", of(flagged, &self.flagged)),
            _ => format!(
                "{} explanations with a warning, and {} without",
                of(flagged, &self.flagged),
                of(clean, &self.clean)
            ),
        };
        format!(
            "Shown, at random from all the rows: {shown}. Left out here, but counted in the totals \
             above: {}. Rows are counted from 0.",
            grouped(left_out)
        )
    }
}

impl Row {
    fn method(&self) -> &str {
        &self.record.explanation.run().method
    }

    fn summary(&self) -> String {
        let about = match Kind::of(&self.record.explanation) {
            Kind::Attribution(shares) | Kind::Surrogate(Surrogate { attribution: shares, .. }) => {
                let prediction = Digits::of(shares.values()).level(shares.prediction);
                format!("{} is {prediction}", wording::output(shares))
            }
            Kind::Anchor(anchor) => format!("rule for {}", wording::class(&anchor.label)),
            Kind::Counterfactual(found) => {
                format!("change to get {}", crate::card::counterfactual::wanted(found))
            }
        };
        format!("{}: {about}", wording::row(self.record.row, self.id.as_deref()))
    }

    fn fold(&self, plot: &Plot, open: bool, name_method: bool) -> Result<Part> {
        let explanation = &self.record.explanation;
        let mut badges = Vec::from_iter(Verdict::of(explanation).map(|v| (v.tone, v.headline)));
        let mut figures = vec![plot.explanation(explanation)?];
        let mut examples = None;
        match Kind::of(explanation) {
            Kind::Attribution(_) | Kind::Counterfactual(_) => {}
            // An additive surrogate's own plot begins with the waterfall.
            Kind::Surrogate(fitted) if fitted.model.as_additive().is_some() => {}
            Kind::Surrogate(_) => figures.push(plot.waterfall(explanation)?),
            Kind::Anchor(anchor) => examples = Some(counter_examples(anchor)),
        }
        let mut parts = vec![Part::Figures(figures)];
        parts.extend(examples.into_iter().flatten());
        if let Some(reasons) = &self.reasons {
            badges.extend(
                (!reasons.is_settled()).then(|| (Tone::Caution, "Reasons in doubt".into())),
            );
            parts.extend(reason_table(reasons));
        }
        let mut summary = self.summary();
        if name_method {
            summary += &format!(", by {}", wording::name(self.method()));
        }
        Ok(Part::Fold(Fold { summary, badges, open, parts }))
    }
}

fn reason_table(reasons: &Reasons) -> Vec<Part> {
    let mut grid = Grid::new(Reasons::COLUMNS, &[0, 2]);
    for (reason, cells) in reasons.reasons.iter().zip(reasons.rows()) {
        grid.push(if reason.doubts.is_empty() { Tone::Sound } else { Tone::Caution }, cells);
    }
    let mut parts = vec![Part::Heading(reasons.heading())];
    parts.extend((!reasons.reasons.is_empty()).then_some(Part::Table(grid)));
    parts.extend(reasons.remarks().into_iter().map(Part::Text));
    parts
}

fn counter_examples(anchor: &Anchor) -> Vec<Part> {
    if anchor.counter_examples.is_empty() {
        return Vec::new();
    }
    let mut grid = Grid::new(["Input", "Predicted", "Values"], &[]);
    for example in anchor.counter_examples.iter().take(COUNTER_EXAMPLES) {
        let source = example.reference_row.map(|row| format!("Reference row {row}"));
        let values = example.values.iter().take(COUNTER_EXAMPLE_COLUMNS);
        let mut values: Vec<_> = values.map(|(name, value)| wording::cell(name, value)).collect();
        let more = example.values.len() - values.len();
        values.extend((more > 0).then(|| format!("and {more} more")));
        let source = source.unwrap_or("Perturbed sample".into());
        grid.push(Tone::Sound, [source, wording::name(&example.label), values.join("; ")]);
    }
    let heading = "Some inputs that meet the rule and get another class (values rounded)";
    vec![Part::Heading(heading.into()), Part::Table(grid)]
}
