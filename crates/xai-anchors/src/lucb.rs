//! Algorithm 4: the most precise rules, from few samples (Kaufmann and Kalyanakrishnan's KL-LUCB).

use xai_core::{Result, internal::stats::argmax};

use crate::{
    bounds::{Tally, exploration_rate},
    conjunction::Conjunction,
    trials::{Purpose, Trials},
};

/// The indices of the `beam_width` most precise of `rules`, to within ε. Each must have a sample.
///
/// It settles for the best so far after `most_samples`, or when the budget ends.
pub(crate) async fn most_precise(
    trials: &mut Trials<'_>,
    rules: &[&Conjunction],
    most_samples: u64,
) -> Result<Vec<usize>> {
    let settings = trials.settings;
    let end = trials.spent().saturating_add(most_samples);
    let mut tallies: Vec<Tally> =
        rules.iter().map(|rule| trials.tally(Purpose::Search, rule)).collect();
    let mut order: Vec<usize> = (0..rules.len()).collect();
    for round in 1.. {
        order.sort_by(|&a, &b| tallies[b].mean().total_cmp(&tallies[a].mean()).then(a.cmp(&b)));
        if rules.len() <= settings.beam_width || trials.spent() >= end {
            break;
        }
        let (best, rest) = order.split_at(settings.beam_width);
        let beta = exploration_rate(rules.len(), round, settings.delta);
        let weakest = lowest_lower_bound(best, &tallies, beta);
        let (challenger, upper) = highest_upper_bound(rest, &tallies, beta);
        if upper - tallies[weakest].kl_lower(beta) <= settings.epsilon {
            break;
        }
        let critical = [weakest, challenger];
        let goals = critical.map(|rule| (rules[rule], tallies[rule].samples + 1));
        if !trials.reach_all(Purpose::Search, &goals).await? {
            break;
        }
        critical
            .into_iter()
            .for_each(|rule| tallies[rule] = trials.tally(Purpose::Search, rules[rule]));
    }
    order.truncate(settings.beam_width);
    Ok(order)
}

fn lowest_lower_bound(rules: &[usize], tallies: &[Tally], beta: f64) -> usize {
    rules[argmax(rules.iter().map(|&rule| -tallies[rule].kl_lower(beta)))]
}

/// `rules` are in descending order of their means.
fn highest_upper_bound(rules: &[usize], tallies: &[Tally], beta: f64) -> (usize, f64) {
    let mut highest = (rules[0], tallies[rules[0]].kl_upper(beta));
    for &rule in &rules[1..] {
        // One divergence tells whether the bound is higher; finding it takes thirty.
        if tallies[rule].is_within(highest.1, beta) {
            let upper = tallies[rule].kl_upper(beta);
            if upper > highest.1 {
                highest = (rule, upper);
            }
        }
    }
    highest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_critical_rules_are_the_least_certain_and_not_the_most_extreme() {
        let tallies =
            [(900, 1000), (8, 10), (700, 1000)].map(|(hits, samples)| Tally { hits, samples });
        assert_eq!(highest_upper_bound(&[0, 1, 2], &tallies, 3.0), (1, tallies[1].kl_upper(3.0)));
        assert_eq!(lowest_lower_bound(&[0, 1, 2], &tallies, 3.0), 1);
    }
}
