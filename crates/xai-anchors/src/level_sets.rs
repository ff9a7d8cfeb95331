//! Under independent sampling, widening a rule with sets of levels and with "not missing".

use xai_core::{Op, Result, internal::predicate::Predicate};

use crate::{conjunction::Conjunction, refine::reaches, trials::Trials};

/// A column with more levels than this gets no sets, as nobody would read them.
pub(crate) const MOST_LEVELS: usize = 100;

/// Widens each condition in turn, for as long as the rule's precision stays at `level`.
pub(crate) async fn widen(
    trials: &mut Trials<'_>,
    mut rule: Conjunction,
    level: f64,
) -> Result<Conjunction> {
    for predicate in rule.predicates().to_vec() {
        let (column, others) = (predicate.column, rule.without(|other| other == predicate));
        let not_missing = others.and(Predicate::not_missing(column));
        if predicate.op == Op::Missing || trials.coverage(&not_missing) <= trials.coverage(&rule) {
            continue;
        }
        if reaches(trials, &not_missing, level).await? {
            rule = not_missing;
            continue;
        }
        let levels = trials.space.schema().columns()[column].levels().map_or(0, <[_]>::len);
        if levels > MOST_LEVELS {
            continue;
        }
        let alone = |code: usize| others.and(Predicate::same_as(column, code as f64));
        let mut left_out =
            Vec::from_iter((0..levels).filter(|&code| !predicate.accepts(code as f64)));
        let mut commonest = left_out.clone();
        commonest.retain(|&code| trials.coverage(&alone(code)) > 0.0);
        commonest.sort_by_cached_key(|&code| trials.narrowness(&alone(code)));
        for code in commonest {
            // A level must be precise on its own. A rare one could otherwise hide behind the others.
            if left_out.len() > 1 && reaches(trials, &alone(code), level).await? {
                left_out.retain(|&other| other != code);
                rule = others.and_none_of(column, &left_out);
            }
        }
    }
    Ok(rule)
}
