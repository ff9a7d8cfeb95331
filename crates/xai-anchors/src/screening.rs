//! Which features of a wide table matter to a row's class.
//!
//! Trying each condition alone takes samples in proportion to the features, each of which is as wide as
//! the table. Here every sample tries all features at once: it keeps a random part of the row, and takes
//! the rest from a reference row. A feature matters if the samples that keep it get the class more often.

use rand::Rng;
use xai_core::{Result, internal::random::StreamKey};

use crate::{
    space::{Population, Space},
    trials::Trials,
};

/// A table of no more features than this has each of its conditions tried alone.
pub(crate) const WIDEST_UNSCREENED: usize = 128;
const SAMPLES: u64 = 8000;
/// The chance of keeping a feature, in 256ths. Each sample has one of these, since a feature may matter
/// only when nearly all others are kept, or only when few are.
const CHANCES: [u8; 8] = [32, 64, 96, 128, 160, 192, 224, 244];

pub(crate) fn applies(space: &Space) -> bool {
    space.population == Population::Reference && space.schema().features().len() > WIDEST_UNSCREENED
}

/// The features that a rule may name, from the one that does most to keep the `row`'s class.
pub(crate) async fn ranked_features(trials: &mut Trials<'_>, row: &[f64]) -> Result<Vec<usize>> {
    let (space, features) = (trials.space, trials.space.schema().features());
    let is_allowed =
        |&at: &usize| !features[at].columns().iter().all(|&c| space.limits.excludes(c));
    let mut allowed = Vec::from_iter((0..features.len()).filter(is_allowed));
    let key = StreamKey::new(trials.settings.seed, "screening").with_row(row);
    // A feature is kept if its lot is below the sample's chance. The result is the reference row.
    let draw = |sample: usize, lots: &mut [u8]| {
        let stream = &mut key.with(sample as u64).stream();
        stream.fill_bytes(lots);
        space.lottery().draw(stream)
    };
    let owners = Vec::from_iter((0..row.len()).map(|column| space.feature_of_column(column)));
    // An excluded column follows a last lot, which is never below a chance.
    let owners = Vec::from_iter(
        (0..)
            .zip(owners)
            .map(|(column, own)| if space.limits.excludes(column) { features.len() } else { own }),
    );
    let mut lots = vec![u8::MAX; features.len() + 1];
    let write = |sample: usize, cells: &mut Vec<f64>| {
        let donor = space.data().row(draw(sample, &mut lots[..features.len()])).cells();
        let chance = CHANCES[sample % CHANCES.len()];
        cells.extend(owners.iter().zip(row).zip(donor).map(|((&owner, own), other)| {
            f64::from_bits(std::hint::select_unpredictable(
                lots[owner] < chance,
                own.to_bits(),
                other.to_bits(),
            ))
        }));
    };
    let count = SAMPLES.min(trials.room() / 2) as usize;
    let classes = trials.classify_own(count, write).await?;

    let mut effects = vec![0.0; features.len()];
    for (first, &chance) in CHANCES.iter().enumerate() {
        let samples = || (first..count).step_by(CHANCES.len());
        let is_hit = |sample: usize| f64::from(usize::from(classes[sample]) == trials.label);
        let usual = samples().map(is_hit).sum::<f64>() / samples().len().max(1) as f64;
        for sample in samples() {
            draw(sample, &mut lots[..features.len()]);
            let surplus = is_hit(sample) - usual;
            for (effect, &lot) in effects.iter_mut().zip(&lots) {
                *effect += if lot < chance { surplus } else { 0.0 };
            }
        }
    }
    allowed.sort_by(|&a, &b| effects[b].total_cmp(&effects[a]));
    Ok(allowed)
}
