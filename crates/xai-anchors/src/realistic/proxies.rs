//! Whether a rule holds because of what the model reads, or because of how the data's features go
//! together. These are the only steps that call the model for one rule.

use xai_core::{Result, internal::random::StreamKey};

use super::Realistic;
use crate::{
    conjunction::Conjunction,
    trials::{Purpose, Trials},
};

const INDEPENDENT_SAMPLES: u64 = 200;
/// The trials of a feature stop at the first of these counts by which the class has changed. One that
/// changes it in 1% of cases gets through them all with a chance of 5%.
const TRIALS: [usize; 4] = [0, 16, 64, 300];

/// An estimate of the rule's precision under independent sampling, if the budget reaches.
pub(super) async fn independent_precision(
    trials: &mut Trials<'_>,
    rule: &Conjunction,
) -> Result<Option<f64>> {
    if rule.is_empty() {
        return Ok(Some(trials.space.base_rate(trials.label)));
    }
    let is_drawn = trials.reach(Purpose::Score, rule, INDEPENDENT_SAMPLES).await?;
    Ok(is_drawn.then(|| trials.tally(Purpose::Score, rule).mean()))
}

/// What to tell the user of these proxies, if there are any.
pub(super) fn warning(names: &[&str]) -> Option<String> {
    let (which, stands) = match names {
        [] => return None,
        [_] => ("", "it stands"),
        _ => ("any one of ", "they stand"),
    };
    Some(format!(
        "changing {which}{} alone never changed the model's class in {} trials, so at most {stands} in for other features; do not give it as a reason",
        names.join(", "),
        TRIALS[TRIALS.len() - 1]
    ))
}

impl Realistic {
    /// Whether rows that meet the rule always keep their class when `feature` alone is given values that
    /// break it. The answer is no if that cannot be tried.
    pub(super) async fn is_proxy(
        &self,
        trials: &mut Trials<'_>,
        rule: &Conjunction,
        feature: usize,
    ) -> Result<bool> {
        let (space, pool, label) = (trials.space, &self.searched, trials.label);
        let own = rule.without(|predicate| space.feature_of(predicate) != feature);
        let breaking = pool.meeting(&Conjunction::default()).and_not(&pool.meeting(&own));
        let meeting = pool.meeting(rule).and(pool.of_class(label));
        let [rows, donors] = [meeting, breaking]
            .map(|set| Vec::from_iter(set.rows().take(TRIALS[TRIALS.len() - 1])));
        if rows.is_empty() || donors.is_empty() {
            return Ok(false);
        }
        let write = |trial: usize, cells: &mut Vec<f64>| {
            let (start, donor) = (cells.len(), pool.rows().row(donors[trial % donors.len()]));
            cells.extend_from_slice(pool.rows().row(rows[trial % rows.len()]).cells());
            let columns = space.schema().features()[feature].columns();
            columns.iter().for_each(|&column| cells[start + column] = donor[column]);
        };
        let key = rule.key_under(StreamKey::new(label as u64, "proxy").with(feature as u64));
        for ends in TRIALS.windows(2) {
            let classes =
                trials.classes_of(key.with(ends[0] as u64), ends[0]..ends[1], write).await?;
            if classes
                .is_none_or(|classes| classes.iter().any(|&class| usize::from(class) != label))
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
