//! Submodular pick over a stream of attributions, for `xai-lime` and the reports.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{
    settings::{require, require_between},
    stats::argmax,
};
use crate::{Attribution, Error, FeatureAttribution, Fingerprint, Pick, PickedRow, Result, Scale};

/// The features that a row keeps unless told otherwise.
pub const DEFAULT_TOP_FEATURES: usize = 5;

const MOST_PICKS: usize = 1000;
/// The features held in memory, summed over the distinct sets that rows kept.
const MOST_HELD: usize = 1_000_000;
/// An attribution below this share of its row's largest is rounding error, and covers nothing.
const ROUNDING: f64 = 1e-12;

/// Takes attributions one at a time. Rows that keep the same features are interchangeable, so only
/// the lowest-numbered of them is held.
#[derive(Debug, Clone)]
pub struct Picker {
    budget: usize,
    top_features: usize,
    /// The method and scale of the first attribution.
    kind: Option<(Arc<str>, Scale)>,
    /// The first fingerprint among the attributions.
    fingerprint: Option<Arc<Fingerprint>>,
    /// Σ_i |W_ij| for each feature's name.
    sums: BTreeMap<Arc<str>, f64>,
    candidates: BTreeMap<Vec<Arc<str>>, PickedRow>,
    held: usize,
    explanations: u64,
    warned: u64,
}

impl Picker {
    /// A picker of up to `budget` rows, each of which keeps its `top_features` largest features.
    pub fn new(budget: usize, top_features: usize) -> Result<Self> {
        require_between("the number of rows to pick", budget, 1, MOST_PICKS)?;
        require(top_features >= 1, "top_features", top_features, "at least 1")?;
        let (sums, candidates) = Default::default();
        let (held, explanations, warned) = (0, 0, 0);
        Ok(Self {
            budget,
            top_features,
            kind: None,
            fingerprint: None,
            sums,
            candidates,
            held,
            explanations,
            warned,
        })
    }

    /// Fails if [`Picker::push`] would.
    pub fn check(&self, attribution: &Attribution) -> Result<()> {
        self.admit(attribution).map(drop)
    }

    /// Adds the explanation of row number `row`. After an error the picker is unchanged.
    pub fn push(&mut self, row: u64, attribution: &Attribution) -> Result<()> {
        self.push_with_id(row, None, attribution)
    }

    /// As [`Picker::push`], with the text that identifies the row.
    pub fn push_with_id(
        &mut self,
        row: u64,
        id: Option<&str>,
        attribution: &Attribution,
    ) -> Result<()> {
        let features = self.admit(attribution)?;
        self.kind.get_or_insert_with(|| (attribution.run.method.clone(), attribution.scale));
        self.fingerprint = self.fingerprint.take().or_else(|| attribution.run.fingerprint.clone());
        self.explanations += 1;
        self.warned += u64::from(!attribution.run.warnings.is_empty());
        for feature in &features {
            *self.sums.entry(feature.name.clone()).or_default() += feature.attribution.abs();
        }
        let names = names_of(&features);
        match self.candidates.get(&names) {
            Some(earlier) if earlier.row <= row => return Ok(()),
            Some(_) => {}
            None => self.held += features.len(),
        }
        let candidate = PickedRow {
            row,
            id: id.map(Into::into),
            output: attribution.output.clone(),
            prediction: attribution.prediction,
            features,
            adds: Vec::new(),
            coverage: 0.0,
            warnings: attribution.run.warnings.clone(),
        };
        self.candidates.insert(names, candidate);
        Ok(())
    }

    /// The features that `attribution` keeps, if it can be added.
    fn admit(&self, attribution: &Attribution) -> Result<Vec<FeatureAttribution>> {
        attribution.check_finite()?;
        let Attribution { run, scale, .. } = attribution;
        if let Some((method, unit)) =
            self.kind.as_ref().filter(|k| (&k.0, &k.1) != (&run.method, scale))
        {
            return Err(Error::Unsupported(format!(
                "a pick needs attributions of one method and scale, but got {method:?} on the \
                 {unit} scale and {:?} on the {scale} scale",
                run.method
            )));
        }
        let prints = self.fingerprint.as_ref().zip(run.fingerprint.as_ref());
        if let Some(other) = prints.and_then(|(first, own)| first.mismatch(own)) {
            return Err(Error::Unsupported(format!(
                "an explanation is of {other} than earlier ones; a pick needs one model and one \
                 reference group"
            )));
        }
        let ranked = attribution.ranked();
        let floor = ranked.first().map_or(0.0, |largest| largest.attribution.abs() * ROUNDING);
        let kept = ranked.into_iter().take(self.top_features);
        let kept: Vec<_> = kept.filter(|f| f.attribution.abs() > floor).cloned().collect();
        if self.held + kept.len() > MOST_HELD && !self.candidates.contains_key(&names_of(&kept)) {
            return Err(Error::Unsupported(format!(
                "the distinct sets of features that rows keep for the pick hold more than \
                 {MOST_HELD} features; keep fewer features of each row, or pick from fewer rows"
            )));
        }
        Ok(kept)
    }

    /// Picks greedily; of rows that would add as much, the lowest-numbered.
    pub fn pick(&self) -> Result<Pick> {
        let (_, scale) = self.kind.as_ref().ok_or(Error::NoRows { what: "the pick" })?;
        let names: Vec<_> = self.sums.keys().collect();
        let mut uncovered: Vec<f64> = self.sums.values().map(|sum| sum.sqrt()).collect();
        let total: f64 = uncovered.iter().sum();
        if !total.is_finite() {
            return Err(Error::Numeric("the attributions are too large to be summed".into()));
        }
        let mut importances: Vec<_> = self.sums.keys().cloned().zip(uncovered.clone()).collect();
        importances.sort_by(|a, b| b.1.total_cmp(&a.1));

        let index = |name: &Arc<str>| names.partition_point(|known| *known < name);
        let mut candidates: Vec<(Vec<usize>, &PickedRow)> = self
            .candidates
            .iter()
            .map(|(set, row)| (set.iter().map(index).collect(), row))
            .collect();
        candidates.sort_by_key(|(_, candidate)| candidate.row);

        let mut rows: Vec<PickedRow> = Vec::new();
        while rows.len() < self.budget && uncovered.iter().any(|&importance| importance > 0.0) {
            let gains = candidates.iter().map(|(set, _)| set.iter().map(|&j| uncovered[j]).sum());
            let mut picked = candidates[argmax(gains)].1.clone();
            for FeatureAttribution { name, .. } in &picked.features {
                if std::mem::take(&mut uncovered[index(name)]) > 0.0 {
                    picked.adds.push(name.clone());
                }
            }
            picked.coverage = 1.0 - uncovered.iter().sum::<f64>() / total;
            rows.push(picked);
        }
        let coverage = rows.last().map_or(0.0, |last| last.coverage);
        let Self { top_features, explanations, warned, .. } = *self;
        Ok(Pick { rows, coverage, importances, top_features, scale: *scale, explanations, warned })
    }
}

fn names_of(features: &[FeatureAttribution]) -> Vec<Arc<str>> {
    let distinct: BTreeSet<_> = features.iter().map(|feature| feature.name.clone()).collect();
    distinct.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Schema;

    #[test]
    fn a_full_picker_takes_known_sets_and_refuses_new_ones() {
        let schema = Schema::continuous(["a", "b"]).unwrap();
        let row = |x: [f64; 2]| Attribution::new(&schema, x, "y", Scale::Value, 0.0, &x).unwrap();
        let mut picker = Picker { held: MOST_HELD - 1, ..Picker::new(2, 1).unwrap() };
        picker.push(7, &row([2.0, 1.0])).unwrap();
        picker.push(3, &row([2.0, 1.0])).unwrap();
        assert!(matches!(picker.push(0, &row([1.0, 2.0])), Err(Error::Unsupported(_))));
        let pick = picker.pick().unwrap();
        assert_eq!((pick.indices(), pick.importances), (vec![3], vec![("a".into(), 2.0)]));
    }
}
