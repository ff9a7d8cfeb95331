//! Which reasons are listed, in what order, and how sure that is.

use super::{Adverse, Doubt, Reason};

/// How adverse a reason is, and the least and the most that it could be.
#[derive(Clone, Copy)]
struct Harm {
    estimate: f64,
    least: f64,
    most: f64,
}

/// The listed reasons with their doubts, and the contenders. Differences up to `rounding` count as
/// none.
pub(super) fn choose(
    mut reasons: Vec<Reason>,
    adverse: Adverse,
    top: usize,
    rounding: f64,
) -> (Vec<Reason>, Vec<Reason>) {
    let harm = |reason: &Reason| {
        let estimate = adverse.harm(reason.attribution);
        let margin = reason.margin_of_error.unwrap_or(f64::INFINITY);
        Harm { estimate, least: estimate - margin, most: estimate + margin }
    };
    let is_adverse = |reason: &Reason| harm(reason).estimate > rounding;
    reasons.sort_by(|a, b| harm(b).estimate.total_cmp(&harm(a).estimate));
    let adverse_count = reasons.partition_point(is_adverse);
    let tied = |a: &Reason, b: &Reason| harm(a).estimate - harm(b).estimate <= rounding;
    for tie in reasons[..adverse_count].chunk_by_mut(tied) {
        tie.sort_by(|a, b| a.wording.cmp(&b.wording));
    }

    let harms: Vec<Harm> = reasons.iter().map(harm).collect();
    let any_unknown = reasons.iter().any(|reason| reason.margin_of_error.is_none());
    let could_be_adverse = |harm: &Harm| harm.most > rounding;
    let could_pass = |a: &Harm, b: &Harm| could_be_adverse(a) && a.most + rounding >= b.least;

    let unlisted = reasons.split_off(adverse_count.min(top));
    let contends = |reason: &Reason| {
        let own = harm(reason);
        could_be_adverse(&own)
            && harms.iter().filter(|h| !could_pass(&own, h)).nth(top - 1).is_none()
    };
    let contenders = unlisted.into_iter().filter(contends).collect();

    for (index, (reason, own)) in reasons.iter_mut().zip(&harms).enumerate() {
        let others = || harms[..index].iter().chain(&harms[index + 1..]);
        let rivals = || others().filter(|other| could_pass(other, own));
        let doubts = [
            (any_unknown, Doubt::UnknownError),
            (own.least <= rounding, Doubt::MayNotBeAdverse),
            (rivals().count() >= top, Doubt::MayNotBeInTop),
            (rivals().any(|rival| could_pass(own, rival)), Doubt::OrderUncertain),
            (reason.lacks_a_value(), Doubt::MissingValue),
        ];
        reason.doubts.extend(doubts.into_iter().filter_map(|(is, doubt)| is.then_some(doubt)));
    }
    (reasons, contenders)
}
