//! LIME and Anchors on a sparse row, by hiding its own entries as they hide the words of a text.

use std::{
    cell::{Cell, RefCell},
    sync::Arc,
};

use xai_core::{
    Anchor, Error, Explanation, InputModel, Masker, ModelError, Monitor, Outputs, Part, Result,
    Status, Surrogate, Warning, WarningKind,
    internal::{random::StreamKey, weights::effective_rows},
    ndarray::Array2,
};

use super::{
    SparseModel, SparseRows,
    listing::{Listing, Share},
    rows::Entry,
};
use crate::Request;

/// The limit of every method on the parts of one input.
const MOST_ENTRIES: usize = 2000;
/// Fewer reference rows than this say little about a rule.
const FEWEST_COVERED_ROWS: u64 = 5;

/// One row, with each of its entries as a part.
pub(super) struct OwnEntries {
    entries: Vec<Entry>,
    parts: Vec<Part>,
    width: usize,
}

impl OwnEntries {
    /// Refuses rows that have too many entries, before any work is spent on the others.
    pub fn check(rows: &SparseRows) -> Result<()> {
        let Some(row) = (0..rows.len()).find(|&row| rows.columns(row).len() > MOST_ENTRIES) else {
            return Ok(());
        };
        Err(Error::Schema(format!(
            "row {row}: it has {} entries, and this method is limited to {MOST_ENTRIES}; SHAP takes more",
            rows.columns(row).len()
        )))
    }

    pub fn new(rows: &SparseRows, row: usize, names: &[Arc<str>]) -> Self {
        let part = |&column: &u32| Part::new(&names[column as usize], Vec::new());
        let mut parts = Vec::from_iter(rows.columns(row).iter().map(part));
        if parts.is_empty() {
            // A text with no known word gives an empty row. The methods need a part, so it gets one
            // that hides nothing.
            parts.push(Part::new("(no entries)", Vec::new()));
        }
        Self { entries: rows.entries(row).collect(), parts, width: rows.width() }
    }

    /// Adds the row to each listing, and returns its surrogate for each listing's output.
    pub fn surrogates(
        &self,
        request: &Request,
        model: &dyn SparseModel,
        monitor: &Monitor,
        listings: &mut [Listing],
    ) -> Result<Vec<Explanation>> {
        let model = Replayed::new(model, self.width);
        let fit = |listing: &mut Listing| {
            let name = &*model.outputs().names()[listing.output];
            let request = request.clone().with("target", serde_json::json!({ "named": name }))?;
            model.position.set(0);
            let Explanation::Surrogate(mut fitted) =
                request.explain_masked(&model, self, monitor.clone())?
            else {
                unreachable!("the request is for a surrogate");
            };
            self.list(&mut fitted, listing);
            Ok(Explanation::Surrogate(fitted))
        };
        listings.iter_mut().map(fit).collect()
    }

    /// Gives the surrogate's features their cells, drops those that it does not use, and lists the rest.
    fn list(&self, fitted: &mut Surrogate, listing: &mut Listing) {
        let attribution = &mut fitted.attribution;
        let (all, mut shares) = (std::mem::take(&mut attribution.features), Vec::new());
        for (mut feature, &(column, cell)) in all.into_iter().zip(&self.entries) {
            if feature.attribution != 0.0 {
                let errors = [feature.std_error, feature.margin_of_error];
                let errors = errors.map(|error| error.unwrap_or(f64::NAN));
                shares.push(Share { column, value: feature.attribution, errors });
                feature.value = cell.into();
                attribution.features.push(feature);
            }
        }
        listing.push([attribution.base, attribution.prediction], &mut shares, |_, others| Share {
            column: 0,
            value: Share::sum(others),
            errors: [f64::NAN; 2],
        });
    }

    /// The row's rule, with its figures on the `reference` rows, which get these `labels`.
    pub fn rule(
        &self,
        request: &Request,
        model: &dyn SparseModel,
        monitor: &Monitor,
        (reference, labels): (&SparseRows, &[Arc<str>]),
    ) -> Result<Explanation> {
        let model = Replayed::new(model, self.width);
        let Explanation::Anchor(mut anchor) =
            request.explain_masked(&model, self, monitor.clone())?
        else {
            unreachable!("the request is for a rule");
        };
        let is_needed =
            |part: &Part| anchor.rule.conditions().iter().any(|c| c.feature == part.name);
        let needed = self.parts.iter().zip(&self.entries).filter(|(part, _)| is_needed(part));
        let needed = Vec::from_iter(needed.map(|(_, entry)| entry.0));
        let meets =
            |&row: &usize| needed.iter().all(|c| reference.columns(row).binary_search(c).is_ok());
        let is_alike = |&row: &usize| labels[row] == anchor.label;
        let covered = Vec::from_iter((0..labels.len()).filter(meets));
        let hits = reference.share(covered.iter().copied().filter(is_alike));
        anchor.base_rate = reference.share((0..labels.len()).filter(is_alike));
        anchor.coverage = reference.share(covered.iter().copied());
        anchor.covered_rows = covered.len() as u64;
        anchor.reference_precision = (!covered.is_empty()).then(|| hits / anchor.coverage);
        let doubts =
            doubts(&anchor, effective_rows(covered.iter().map(|&row| reference.weight(row))));
        anchor.run.warnings.extend(doubts);
        Ok(Explanation::Anchor(anchor))
    }
}

/// A rule is certified on versions of its own row, which never gain another row's entries. These
/// warnings say where the real rows that it covers do not bear it out. Those are worth `effective`
/// rows of equal weight.
fn doubts(anchor: &Anchor, effective: f64) -> Vec<Warning> {
    let (covered, real) = (anchor.covered_rows, anchor.reference_precision.unwrap_or(1.0));
    let wanted = anchor.run.settings.get("precision").and_then(|share| share.parse().ok());
    let is_short =
        |wanted: f64| wanted - real > 1.645 * (wanted * (1.0 - wanted) / effective).sqrt();
    let is_claimed = matches!(anchor.status, Status::Certified | Status::NoConditionNeeded);
    let worse = (is_claimed && wanted.is_some_and(is_short)).then(|| {
        let message = format!(
            "the rule holds while this row's other entries are hidden, but its precision on the \
             {covered} real rows that it covers is only {:.0}%",
            (100.0 * real).floor()
        );
        Warning::new(WarningKind::WorseOnRealRows, message)
    });
    let few = (covered < FEWEST_COVERED_ROWS).then(|| {
        let message =
            format!("too few reference rows meet the rule to check it on real data ({covered})");
        Warning::new(WarningKind::LowCoverage, message)
    });
    worse.into_iter().chain(few).collect()
}

impl Masker for OwnEntries {
    type Input = Vec<Entry>;

    fn parts(&self) -> &[Part] {
        &self.parts
    }

    fn render(&self, present: &[bool]) -> Vec<Entry> {
        self.entries.iter().zip(present).filter(|(_, shown)| **shown).map(|(e, _)| *e).collect()
    }

    fn input_bytes(&self) -> usize {
        // An input is copied into a batch, which the model may copy again.
        3 * size_of_val(&self.entries[..])
    }
}

/// A model that keeps its answers in order. The surrogate of each output asks about the same batches,
/// so only the first has to call the model.
struct Replayed<'a> {
    model: &'a dyn SparseModel,
    width: usize,
    /// Each batch's hash, and its answer.
    answers: RefCell<Vec<(StreamKey, Array2<f64>)>>,
    position: Cell<usize>,
}

impl<'a> Replayed<'a> {
    fn new(model: &'a dyn SparseModel, width: usize) -> Self {
        Self { model, width, answers: RefCell::default(), position: Cell::new(0) }
    }
}

impl InputModel<Vec<Entry>> for Replayed<'_> {
    fn outputs(&self) -> &Outputs {
        self.model.outputs()
    }

    fn predict(&self, inputs: &[Vec<Entry>]) -> Result<Array2<f64>, ModelError> {
        // All the inputs are versions of one row, so their columns tell them apart.
        let hash = inputs.iter().fold(StreamKey::new(0, "batch"), |key, entries| {
            key.with_all(entries.iter().map(|entry| entry.0.into())).with(u64::MAX)
        });
        let position = self.position.replace(self.position.get() + 1);
        let mut answers = self.answers.borrow_mut();
        if answers.get(position).is_none_or(|(earlier, _)| *earlier != hash) {
            let mut batch = SparseRows::without_rows(self.width);
            inputs.iter().for_each(|entries| batch.push(entries.iter().copied()));
            answers.truncate(position);
            answers.push((hash, self.model.predict(batch)?));
        }
        Ok(answers[position].1.clone())
    }
}
