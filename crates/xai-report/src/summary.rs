//! Many rows' attributions of one output.

use std::{collections::HashMap, fmt, sync::Arc};

use xai_core::{Attribution, Error, FeatureAttribution, Record, Result, Scale, Value, WarningKind};

use crate::{
    check, margin,
    origin::{Origin, is_of_parts},
    stream::{Lot, Sample, Sum},
    verdict::{Tone, Verdict, tone_of},
    wording::{self, counted, grouped},
};

const SAMPLED_ROWS: usize = 1000;
/// Wide tables get fewer sampled rows, but never fewer than this.
const FEWEST_SAMPLED_ROWS: usize = 20;
const SAMPLED_CELLS: usize = 500_000;

/// Totals over the attributions of one output, and a sample of them, for the global plots.
///
/// Totals cover every row. The sample holds up to 1,000 rows, fewer beyond 500 features, and is
/// chosen by a hash of the row numbers, so it does not depend on the order of the records.
#[derive(Debug, Clone)]
pub struct Summary {
    /// Those of the first record.
    first: Option<(Subject, Origin)>,
    features: Vec<Totals>,
    positions: HashMap<Arc<str>, usize>,
    sample: Sample<Vec<Cell>>,
    unsound: u64,
    cautioned: u64,
    is_approximate: bool,
}

/// What numbers must have in common to be averaged.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Subject {
    pub output: Arc<str>,
    pub scale: Scale,
    pub method: Arc<str>,
}

impl Subject {
    pub fn of(attribution: &Attribution) -> Self {
        let (output, method) = (attribution.output.clone(), attribution.run.method.clone());
        Self { output, scale: attribution.scale, method }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&wording::quantity(&self.output, self.scale))
    }
}

/// One feature of one sampled row.
#[derive(Debug, Clone)]
pub(crate) struct Cell {
    pub value: Value,
    pub attribution: f64,
    pub margin: Option<f64>,
}

impl Cell {
    pub fn number(&self) -> Option<f64> {
        if let Value::Number(x) = self.value { Some(x) } else { None }
    }
}

#[derive(Debug, Clone, Default)]
struct Totals {
    name: Arc<str>,
    signed: Sum,
    absolute: Sum,
    margins: Sum,
    any_margin_unknown: bool,
}

/// What one feature does over all the rows of a [`Summary`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Importance {
    /// The feature's name.
    pub name: Arc<str>,
    /// Its mean absolute attribution. Sampling error pushes this up, by less than `mean_margin_of_error`.
    pub mean_absolute: f64,
    /// Its mean attribution.
    pub mean: f64,
    /// The mean of the rows' 95% margins of error; `None` if any is not known.
    pub mean_margin_of_error: Option<f64>,
}

impl Default for Summary {
    fn default() -> Self {
        Self::new()
    }
}

impl Summary {
    /// A summary of no rows.
    pub fn new() -> Self {
        Self {
            first: None,
            features: Vec::new(),
            positions: HashMap::new(),
            sample: Sample::new(SAMPLED_ROWS),
            unsound: 0,
            cautioned: 0,
            is_approximate: false,
        }
    }

    /// Adds an attribution, or a surrogate's shares. Features are matched by name.
    ///
    /// # Errors
    /// If the record is an anchor, is of a text or an image, is malformed, or differs from the
    /// first in its output, scale, method or features. Also if it is of another model or reference
    /// group, as far as it shows: by its fingerprint, by the base of Shapley values, or by a setting
    /// named `reference`.
    /// The summary is then unchanged.
    pub fn push(&mut self, record: &Record) -> Result<()> {
        check::explanation(&record.explanation)?;
        let no_shares = || Error::Unsupported("an anchor has no attributions to sum up".into());
        let attribution = record.explanation.attribution().ok_or_else(no_shares)?;
        if is_of_parts(attribution) {
            let cause = "the parts of one text or image cannot be averaged with those of another";
            return Err(Error::Unsupported(cause.into()));
        }
        if self.first.is_none() {
            self.begin(attribution);
        }
        self.admit(attribution)?;
        let features = self.in_order(attribution)?;
        for (totals, feature) in self.features.iter_mut().zip(&features) {
            totals.signed.add(feature.attribution);
            totals.absolute.add(feature.attribution.abs());
            totals.margins.add(margin::of(feature).unwrap_or(0.0));
            totals.any_margin_unknown |= margin::of(feature).is_none();
        }
        let tone = tone_of(&record.explanation);
        self.unsound += u64::from(tone == Tone::Unsound);
        self.cautioned += u64::from(tone == Tone::Caution);
        self.is_approximate |= attribution.run.has_warning(WarningKind::Approximate);
        let cell = |feature: &&FeatureAttribution| Cell {
            value: feature.value.clone(),
            attribution: feature.attribution,
            margin: margin::of(feature),
        };
        let lot = Lot::new(record.row, self.row_count());
        self.sample.offer(lot, || features.iter().map(cell).collect());
        Ok(())
    }

    /// The number of records pushed.
    pub fn row_count(&self) -> u64 {
        self.sample.offered()
    }

    /// Every feature, from the largest mean absolute attribution down; ties keep their order.
    pub fn importances(&self) -> Vec<Importance> {
        let rows = self.row_count();
        let importance = |totals: &Totals| Importance {
            name: totals.name.clone(),
            mean_absolute: totals.absolute.mean(rows),
            mean: totals.signed.mean(rows),
            mean_margin_of_error: (!totals.any_margin_unknown).then(|| totals.margins.mean(rows)),
        };
        let mut importances: Vec<_> = self.features.iter().map(importance).collect();
        importances.sort_by(|a, b| b.mean_absolute.total_cmp(&a.mean_absolute));
        importances
    }

    fn begin(&mut self, first: &Attribution) {
        let names = first.features.iter().map(|feature| feature.name.clone());
        self.positions = names.clone().zip(0..).collect();
        self.features = names.map(|name| Totals { name, ..Totals::default() }).collect();
        self.first = Some((Subject::of(first), Origin::of_attribution(first)));
        self.share_memory_among(1);
    }

    fn admit(&mut self, attribution: &Attribution) -> Result<()> {
        let Some((expected, origin)) = &mut self.first else { return Ok(()) };
        let found = Subject::of(attribution);
        if *expected != found {
            return Err(Error::Unsupported(format!(
                "attributions of {found} by {:?} cannot be averaged with those of {expected} by {:?}",
                found.method, expected.method
            )));
        }
        origin.admit(&Origin::of_attribution(attribution), &attribution.output)
    }

    fn in_order<'a>(&self, attribution: &'a Attribution) -> Result<Vec<&'a FeatureAttribution>> {
        let (expected, found) = (self.features.len(), attribution.features.len());
        if expected != found {
            let cause = format!("this record has {found} features, and earlier ones {expected}");
            return Err(Error::Schema(cause));
        }
        let mut ordered: Vec<_> = attribution.features.iter().collect();
        for feature in &attribution.features {
            let name = &feature.name;
            let new = || Error::Schema(format!("earlier records have no feature named {name:?}"));
            ordered[*self.positions.get(name).ok_or_else(new)?] = feature;
        }
        Ok(ordered)
    }

    /// Shrinks the sample so that this many summaries take no more room than one.
    pub(crate) fn share_memory_among(&mut self, summaries: usize) {
        let rows = SAMPLED_CELLS / (summaries * self.features.len()).max(1);
        self.sample.shrink_to(rows.max(FEWEST_SAMPLED_ROWS));
    }

    fn first(&self) -> Result<&(Subject, Origin)> {
        self.first.as_ref().ok_or(Error::NoRows { what: "the summary" })
    }

    pub(crate) fn subject(&self) -> Result<&Subject> {
        Ok(&self.first()?.0)
    }

    /// One feature of each sampled row, in shuffled order.
    pub(crate) fn sampled(&self, feature: &str) -> Result<Vec<&Cell>> {
        let absent = || Error::MissingColumn { name: feature.into() };
        let position = *self.positions.get(feature).ok_or_else(absent)?;
        Ok(self.sample.iter().map(|row| &row[position]).collect())
    }

    /// Says which rows the points of a plot are.
    pub(crate) fn sample_note(&self) -> Result<String> {
        let (kept, rows) = (self.sample.iter().len() as u64, counted(self.row_count(), "row"));
        let method = wording::name(&self.subject()?.method);
        Ok(if kept == self.row_count() {
            format!("Method: {method}. A point per row, for {rows}.")
        } else {
            let kept = grouped(kept);
            format!("Method: {method}. A random {kept} of {rows}; rare extremes may be left out.")
        })
    }

    pub(crate) fn verdict(&self) -> Option<Verdict> {
        let of_all = |count| format!("{} of {}", grouped(count), counted(self.row_count(), "row"));
        let cautioned = format!("Explained with warnings: {}.", of_all(self.cautioned));
        if self.unsound == 0 && self.is_approximate {
            let detail =
                "These are not Shapley values, and only an audit shows how far off they are.";
            let mut verdict = Verdict::new(Tone::Caution, "Approximate values", detail);
            verdict.details.push(cautioned);
            return Some(verdict);
        }
        if self.unsound == 0 {
            return (self.cautioned > 0)
                .then(|| Verdict::new(Tone::Caution, "Use with care", cautioned));
        }
        let tone = if self.unsound * 2 >= self.row_count() { Tone::Unsound } else { Tone::Caution };
        let headline = format!("POOR FIT in {}", of_all(self.unsound));
        let detail = "Their surrogates do not follow the model, and are included here.";
        let mut verdict = Verdict::new(tone, &headline, detail);
        verdict.details.extend((self.cautioned > 0).then_some(cautioned));
        Some(verdict)
    }
}
