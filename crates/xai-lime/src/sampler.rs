//! Getting scored samples for a row: the pool that all rows share, or its own.

use std::{collections::BTreeMap, sync::Arc};

use ndarray::{Array2, ArrayView2, aview1};
use rand::seq::index;
use xai_core::{
    Result, Warning,
    internal::{
        evaluator::{Evaluator, Scorer},
        random::{Stream, StreamKey},
    },
};

use crate::{
    LimeBuilder, SurrogateKind,
    encoding::{Encoding, rows_of},
    neighbourhood::Neighbourhood,
    samples::Samples,
};

/// A bin or level that fewer fitted samples have than this cannot be given a weight.
const FEWEST_IN_BIN: usize = 10;
/// Then one sample in this many is given the row's own value.
const RARE_VALUE_EVERY: usize = 50;

/// Everything but the model, which may be tied to its thread.
#[derive(Debug, Clone)]
pub(crate) struct Sampler {
    pub settings: LimeBuilder,
    pub neighbourhood: Neighbourhood,
    pool: Option<Arc<Samples>>,
}

impl Sampler {
    pub fn new(
        settings: LimeBuilder,
        neighbourhood: Neighbourhood,
        evaluator: &Evaluator<'_>,
    ) -> Result<Self> {
        let mut pool = None;
        // An additive surrogate's samples hold the row's own values, so no scores can be shared.
        if !settings.fresh_samples && settings.surrogate != SurrogateKind::Additive {
            let stream = &mut StreamKey::new(settings.seed, "lime samples").stream();
            let points = neighbourhood.draw_unless_cancelled(
                settings.all_samples(),
                stream,
                &settings.resources,
            )?;
            let scores = evaluator.score(points.view())?;
            pool = Some(Samples::new(points, scores, settings.samples).into());
        }
        Ok(Self { settings, neighbourhood, pool })
    }

    /// About the most model rows that one row asks for.
    pub fn largest_request(&self) -> usize {
        if self.pool.is_some() { 2 * self.planted_count() } else { self.settings.all_samples() }
    }

    pub async fn samples_for(
        &self,
        row: &[f64],
        encodings: &[Encoding],
        scorer: &Scorer<'_>,
        warnings: &mut Vec<Warning>,
    ) -> Result<Arc<Samples>> {
        let (fitted, count) = (self.settings.samples, self.settings.all_samples());
        let stream = &mut StreamKey::new(self.settings.seed, "lime row").with_row(row).stream();
        let Some(pool) = &self.pool else {
            let mut points = self.neighbourhood.draw(count, stream);
            let planted = self.plant_rare_values(points.view(), row, encodings, stream, warnings);
            planted.iter().for_each(|(&at, point)| points.row_mut(at).assign(&aview1(point)));
            let write = |sample, cells: &mut Vec<f64>| cells.extend(points.row(sample));
            let scores = scorer.score_each(count, write).await?;
            let scores = Array2::from_shape_vec((count, scores.len() / count), scores);
            return Ok(Samples::new(points, scores.expect("whole rows"), fitted).into());
        };
        let planted = self.plant_rare_values(pool.points(), row, encodings, stream, warnings);
        if planted.is_empty() {
            return Ok(pool.clone());
        }
        let mut unscored = planted.values();
        let write = |_, cells: &mut Vec<f64>| cells.extend(unscored.next().into_iter().flatten());
        let new_scores = scorer.score_each(planted.len(), write).await?;
        let changes = planted.iter().zip(new_scores.chunks_exact(pool.outputs()));
        Ok(pool.with(changes.map(|((&at, point), scores)| (at, &point[..], scores))).into())
    }

    fn planted_count(&self) -> usize {
        (self.settings.all_samples() / RARE_VALUE_EVERY).max(FEWEST_IN_BIN)
    }

    /// Copies of some points, by index, that have the row's value where too few share it.
    fn plant_rare_values(
        &self,
        points: ArrayView2<'_, f64>,
        row: &[f64],
        encodings: &[Encoding],
        stream: &mut Stream,
        warnings: &mut Vec<Warning>,
    ) -> BTreeMap<usize, Vec<f64>> {
        let (features, mut planted) =
            (self.neighbourhood.data().schema().features(), BTreeMap::new());
        for (feature, encoding) in features.iter().zip(encodings) {
            let Some(bin) = encoding.predicates() else { continue };
            let fitted = rows_of(&points).take(self.settings.samples);
            let mut in_bin = fitted.filter(|point| bin.iter().all(|test| test.holds(point)));
            if in_bin.nth(FEWEST_IN_BIN - 1).is_some() {
                continue;
            }
            for sample in index::sample(stream, points.nrows(), self.planted_count()) {
                let point = planted.entry(sample).or_insert_with(|| points.row(sample).to_vec());
                feature.columns().iter().for_each(|&column| point[column] = row[column]);
            }
            warnings.extend(self.neighbourhood.unseen(feature, bin));
        }
        planted
    }
}
