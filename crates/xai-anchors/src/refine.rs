//! Making a precise rule shorter and wider.

use xai_core::{Result, internal::predicate::Predicate};

use crate::{
    conjunction::Conjunction,
    trials::{Purpose, Trials},
};

/// The search's tests may be loose, since the certificate does not rest on them.
const SEARCH_RATE: f64 = 2.5;

/// The precision that the search aims at. A rule at exactly τ could never be certified.
pub(crate) fn aim(trials: &Trials<'_>) -> f64 {
    above_tau(trials, 0.3)
}

/// The precision at which a change has cost next to nothing.
fn nearly_free(trials: &Trials<'_>) -> f64 {
    above_tau(trials, 0.8)
}

fn above_tau(trials: &Trials<'_>, share_of_gap: f64) -> f64 {
    let tau = trials.settings.precision;
    tau + share_of_gap * (1.0 - tau)
}

/// Whether the search's samples put a rule's precision at `level` or above. False without room.
pub(crate) async fn reaches(
    trials: &mut Trials<'_>,
    rule: &Conjunction,
    level: f64,
) -> Result<bool> {
    if rule.is_empty() {
        return Ok(trials.space.base_rate(trials.label) >= level);
    }
    let (mut samples, most) =
        (trials.samples_to_expect(5.0), trials.samples_to_expect(80.0).max(1000));
    while trials.reach(Purpose::Search, rule, samples).await? {
        let tally = trials.tally(Purpose::Search, rule);
        if tally.samples >= most || !tally.is_within(level, SEARCH_RATE) {
            return Ok(tally.mean() >= level);
        }
        samples = 2 * tally.samples;
    }
    Ok(false)
}

/// Whether a rule reaches the aim, on enough samples that one lucky batch cannot decide. A rule has
/// the same samples for every row, so its luck would mislead the search for all that meet it.
pub(crate) async fn is_acceptable(trials: &mut Trials<'_>, rule: &Conjunction) -> Result<bool> {
    if !reaches(trials, rule, aim(trials)).await? {
        return Ok(false);
    }
    trials.reach(Purpose::Search, rule, trials.samples_to_expect(20.0)).await?;
    reaches(trials, rule, aim(trials)).await
}

/// One or two forms of `rule` to certify: the widest that still reaches `level`, and a narrower one.
pub(crate) async fn widest_first(
    trials: &mut Trials<'_>,
    row: &[f64],
    rule: Conjunction,
    level: f64,
) -> Result<Vec<Conjunction>> {
    let space = trials.space;
    let mut stages = loosen(trials, rule, level).await?;
    // A condition may be there only to make up for another's loose threshold. With the thresholds
    // pulled in to the row it can go, and what is left may then widen further.
    let shorter = shorten(trials, pulled_in(trials, row, &stages[0]), level).await?;
    if space.features_of(&shorter).len() < space.features_of(&stages[0]).len() {
        let others = loosen(trials, shorter, level).await?;
        if trials.coverage(&others[0]) >= trials.coverage(&stages[0]) {
            stages = others;
        }
    }
    stages.truncate(2);
    Ok(stages)
}

/// The smallest box around the row. If the features are `ranked`, it is on about as few of the first as
/// reach `level`, since dropping the others one by one would take samples for each.
pub(crate) async fn sufficient_box(
    trials: &mut Trials<'_>,
    row: &[f64],
    ranked: Option<&[usize]>,
    level: f64,
) -> Result<Conjunction> {
    let (space, Some(ranked)) = (trials.space, ranked) else {
        return Ok(trials.space.smallest_box(row));
    };
    let (mut too_few, mut enough) = (0, ranked.len());
    while enough - too_few > (enough / 16).max(1) {
        // The count doubles at first, as most rows need only a few features.
        let count = (2 * too_few).max(8).min(too_few.midpoint(enough));
        if reaches(trials, &space.box_on(&ranked[..count], row), level).await? {
            enough = count;
        } else {
            too_few = count;
        }
    }
    Ok(space.box_on(&ranked[..enough], row))
}

/// A rule that is all but perfect, if there is one, for when those that were `tried` have failed.
/// The search may have accepted `rule` by luck, so the smallest box around the row is tried too.
pub(crate) async fn last_resort(
    trials: &mut Trials<'_>,
    row: &[f64],
    ranked: Option<&[usize]>,
    rule: &Conjunction,
    tried: &[Conjunction],
) -> Result<Option<Conjunction>> {
    let (level, pulled_in) = (nearly_free(trials), pulled_in(trials, row, rule));
    let mut forms = vec![pulled_in.clone()];
    for narrow in [pulled_in, sufficient_box(trials, row, ranked, level).await?] {
        if reaches(trials, &narrow, level).await? {
            let short = shorten(trials, narrow.clone(), level).await?;
            forms = vec![widen(trials, short.clone(), level).await?, short, narrow];
            break;
        }
    }
    Ok(forms.into_iter().find(|form| !tried.contains(form)))
}

/// The rule with each threshold moved to the grid's edge nearest the row.
fn pulled_in(trials: &Trials<'_>, row: &[f64], rule: &Conjunction) -> Conjunction {
    let tightened = rule.predicates().iter().flat_map(|&loose| {
        let tight = trials.space.tight_predicates(loose.column, row[loose.column]).into_iter();
        tight.filter(move |tight| tight.op == loose.op).chain([loose])
    });
    tightened.collect()
}

/// The stages of dropping and widening, the last first.
async fn loosen(
    trials: &mut Trials<'_>,
    rule: Conjunction,
    level: f64,
) -> Result<Vec<Conjunction>> {
    let short = shorten(trials, rule.clone(), level).await?;
    // First widen where it costs next to nothing. Otherwise the first threshold would use up all
    // the imprecision allowed, and leave the others stuck.
    let nearly_free = nearly_free(trials);
    let mut safe = short.clone();
    if reaches(trials, &short, nearly_free).await? {
        safe = widen(trials, safe, nearly_free).await?;
    }
    let wide = widen(trials, safe.clone(), level).await?;
    let mut stages = vec![shorten(trials, wide, level).await?, safe, short, rule];
    stages.dedup();
    Ok(stages)
}

/// Drops whole features and then single bounds, those that cost most coverage first.
async fn shorten(
    trials: &mut Trials<'_>,
    mut rule: Conjunction,
    level: f64,
) -> Result<Conjunction> {
    let space = trials.space;
    let mut features = space.features_of(&rule);
    features.sort_by_cached_key(|&f| trials.narrowness(&space.without_feature(&rule, f)));
    for feature in features {
        let shorter = space.without_feature(&rule, feature);
        if reaches(trials, &shorter, level).await? {
            rule = shorter;
        }
    }
    for predicate in costliest_first(trials, &rule) {
        let shorter = rule.without(|other| other == predicate);
        if reaches(trials, &shorter, level).await? {
            rule = shorter;
        }
    }
    Ok(rule)
}

/// Moves each threshold outwards as far as it can go, by bisection on the fine grid.
async fn widen(trials: &mut Trials<'_>, mut rule: Conjunction, level: f64) -> Result<Conjunction> {
    for predicate in costliest_first(trials, &rule) {
        let (others, wider) =
            (rule.without(|other| other == predicate), trials.space.wider(predicate));
        let mut open = &wider[..];
        while !open.is_empty() {
            let middle = open.len() / 2;
            let candidate = others.and(open[middle]);
            if reaches(trials, &candidate, level).await? {
                (rule, open) = (candidate, &open[middle + 1..]);
            } else {
                open = &open[..middle];
            }
        }
    }
    Ok(rule)
}

fn costliest_first(trials: &Trials<'_>, rule: &Conjunction) -> Vec<Predicate> {
    let mut predicates = rule.predicates().to_vec();
    predicates.sort_by_cached_key(|&p| trials.narrowness(&rule.without(|other| other == p)));
    predicates
}
