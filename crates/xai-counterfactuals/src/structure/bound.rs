//! The most that one sum can gain within a region and a cost.
//!
//! Giving each tree its best live leaf is one bound. It is loose, as it lets every tree spend the whole
//! cost on another feature. So each better leaf's gain is also credited to one move that it needs. The
//! gains then add up feature by feature, and the best choice of moves is a knapsack problem. A price on
//! cost bounds that: no choice gains more than the price of the room, plus each feature's best gain less
//! the price of its move.

use std::ops::Range;

use super::{
    leaves::{Condition, Leaf, Leaves, Region, own_value},
    options::{MOST_UNORDERED, Options},
    problem::Problem,
};

/// Each price gives a true bound, and this many steps come close to the best one.
const PRICE_STEPS: usize = 8;

/// What is known of a sum within a region.
#[derive(Clone, Copy, Default)]
pub(super) struct Bound {
    /// The most that it can rise above its value at the region's point.
    pub gain: f64,
    /// The move that does most for that bound, as its axis and the options that make it.
    pub lead: Option<(usize, Options)>,
}

/// An option that gains more than any cheaper one on the way to it.
#[derive(Clone, Copy)]
struct Offer {
    option: u32,
    cost: f64,
    gain: f64,
}

/// One best offer, or none, for each axis at some price.
#[derive(Clone, Copy, Default)]
struct Choice {
    cost: f64,
    gain: f64,
    /// The axis and the offer that gain most.
    largest: Option<(usize, Offer)>,
}

/// The work space, which is kept from one region to the next.
pub(super) struct Bounder<'a> {
    problem: &'a Problem<'a>,
    /// The gain that is credited to each open option.
    gains: Vec<f64>,
    offers: Vec<Offer>,
    /// Each axis that has offers, and where they are.
    offers_by_axis: Vec<(usize, Range<usize>)>,
    /// For one tree: each better leaf's axis, the side of the point that it is on, its options and gain.
    credits: Vec<(usize, i64, Options, f64)>,
    unchanged: Vec<(f64, usize, Offer)>,
    /// The price that gave the last bound.
    price: f64,
    pub work: u64,
}

impl<'a> Bounder<'a> {
    pub fn new(problem: &'a Problem<'a>) -> Self {
        Self {
            problem,
            gains: vec![0.0; problem.costs.len()],
            offers: Vec::new(),
            offers_by_axis: Vec::new(),
            credits: Vec::new(),
            unchanged: Vec::new(),
            price: 0.0,
            work: 0,
        }
    }

    /// The bound on one sum. It may stop improving once it is below `needed`.
    pub fn bound(&mut self, sum: usize, leaves: &Leaves, region: &Region, needed: f64) -> Bound {
        let terms = &self.problem.terms[sum];
        let mut by_trees = f64::INFINITY;
        if terms.is_empty() {
            let best = |tree: &[Leaf]| {
                tree.iter().map(|leaf| leaf.value).fold(f64::MIN, f64::max) - own_value(tree)
            };
            by_trees = leaves.trees().map(best).sum();
            if by_trees < needed {
                return Bound { gain: by_trees, lead: None };
            }
        }
        for (axis, described) in self.problem.axes.iter().enumerate() {
            let open = region.open[axis];
            let span = described.offset + open.start as usize
                ..described.offset + open.end.min(described.len) as usize;
            self.work += span.len() as u64;
            if terms.is_empty() {
                self.gains[span].fill(0.0);
            } else {
                let own = terms[described.offset + region.point[axis] as usize];
                self.gains[span.clone()]
                    .iter_mut()
                    .zip(&terms[span])
                    .for_each(|(gain, term)| *gain = term - own);
            }
        }
        leaves.trees().for_each(|tree| self.credit(tree, &leaves.conditions, region));
        self.list_offers(region, terms.is_empty());
        let (gain, choice) = self.knapsack(region, needed);
        Bound {
            gain: gain.min(by_trees),
            lead: choice.largest.map(|(axis, offer)| (axis, self.halfway(axis, offer, region))),
        }
    }

    /// Credits one tree's gains. On an ordered axis, only the rise at each option is written down.
    fn credit(&mut self, tree: &[Leaf], conditions: &[Condition], region: &Region) {
        let own = own_value(tree);
        self.credits.clear();
        for leaf in tree.iter().filter(|leaf| leaf.value > own) {
            let Condition { axis, options } =
                conditions[leaf.needs.expect("it is not the point's leaf") as usize];
            let described = self.problem.axes[axis];
            let distance =
                i64::from(options.cheapest(described.own)) - i64::from(region.point[axis]);
            self.credits.push((
                axis,
                if described.is_ordered { distance } else { 0 },
                options,
                leaf.value - own,
            ));
        }
        self.work += (tree.len() + 2 * self.credits.len()) as u64;
        self.credits.sort_unstable_by_key(|&(axis, distance, ..)| {
            (axis, distance.signum(), distance.abs())
        });
        for side in self.credits.chunk_by(|a, b| (a.0, a.1.signum()) == (b.0, b.1.signum())) {
            let axis = side[0].0;
            let gains = &mut self.gains[self.problem.axes[axis].offset..];
            if side[0].1 == 0 {
                let (mut best, mut any) = ([0.0_f64; MOST_UNORDERED], 0);
                for &(_, _, options, gain) in side {
                    options
                        .each_bit()
                        .for_each(|option| best[option as usize] = best[option as usize].max(gain));
                    any |= options.mask;
                }
                Options::bits(any)
                    .each_bit()
                    .for_each(|option| gains[option as usize] += best[option as usize]);
                continue;
            }
            let mut best = 0.0;
            for &(_, distance, _, gain) in side {
                if gain > best {
                    gains[(i64::from(region.point[axis]) + distance) as usize] += gain - best;
                    best = gain;
                }
            }
        }
    }

    /// If the gains `are_rises`, it also adds them up from the point outwards.
    fn list_offers(&mut self, region: &Region, are_rises: bool) {
        self.offers.clear();
        self.offers_by_axis.clear();
        for (axis, described) in self.problem.axes.iter().enumerate() {
            let (open, now, first) = (region.open[axis], region.point[axis], self.offers.len());
            let (gains, costs) =
                (&mut self.gains[described.offset..], &self.problem.costs[described.offset..]);
            let spent = costs[now as usize];
            let mut outwards = |options: &mut dyn Iterator<Item = u32>, are_rises: bool| {
                let (mut last, mut best) = (0.0, 0.0);
                for option in options {
                    let gain = &mut gains[option as usize];
                    *gain += if are_rises { last } else { 0.0 };
                    last = *gain;
                    if *gain > best {
                        best = *gain;
                        self.offers.push(Offer {
                            option,
                            cost: costs[option as usize] - spent,
                            gain: *gain,
                        });
                    }
                }
            };
            if described.is_ordered {
                outwards(&mut (now + 1..open.end), are_rises);
                outwards(&mut (open.start..now).rev(), are_rises);
            } else {
                outwards(&mut open.each_bit(), false);
            }
            if self.offers.len() > first {
                self.offers_by_axis.push((axis, first..self.offers.len()));
            }
        }
    }

    /// The lowest bound that was found, and a choice that shows where it comes from.
    fn knapsack(&mut self, region: &Region, needed: f64) -> (f64, Choice) {
        let (mut over, mut under) = (self.choose(0.0, region), Choice::default());
        let mut bound = over.gain;
        self.price = 0.0;
        for _ in 0..PRICE_STEPS {
            if bound < needed || over.cost <= region.room {
                break;
            }
            // At this price the choices on either side of the room are worth the same.
            let price = ((over.gain - under.gain) / (over.cost - under.cost)).max(0.0);
            let choice = self.choose(price, region);
            let own = choice.gain + price * (region.room - choice.cost);
            if own < bound {
                (bound, self.price) = (own, price);
            }
            if choice.gain - price * choice.cost
                <= (over.gain - price * over.cost) + 1e-9 * over.gain
            {
                break;
            }
            *(if choice.cost > region.room { &mut over } else { &mut under }) = choice;
        }
        (bound, over)
    }

    fn best_offer(&self, offers: Range<usize>, price: f64) -> Option<(f64, Offer)> {
        let mut best = (0.0, None);
        for &offer in &self.offers[offers] {
            let worth = offer.gain - price * offer.cost;
            best = if worth > best.0 { (worth, Some(offer)) } else { best };
        }
        best.1.map(|offer| (best.0, offer))
    }

    fn choose(&mut self, price: f64, region: &Region) -> Choice {
        let mut choice = Choice::default();
        let mut take = |axis: usize, offer: Offer| {
            (choice.cost, choice.gain) = (choice.cost + offer.cost, choice.gain + offer.gain);
            if choice.largest.is_none_or(|(_, largest)| offer.gain > largest.gain) {
                choice.largest = Some((axis, offer));
            }
        };
        self.work += (self.offers.len() / 2 + self.offers_by_axis.len()) as u64;
        self.unchanged.clear();
        for &(axis, ref offers) in &self.offers_by_axis {
            match self.best_offer(offers.clone(), price) {
                Some((worth, offer)) if region.point[axis] == self.problem.axes[axis].own => {
                    self.unchanged.push((worth, axis, offer));
                }
                Some((_, offer)) => take(axis, offer),
                None => {}
            }
        }
        if self.unchanged.len() > region.spare_changes {
            self.unchanged.sort_by(|a, b| b.0.total_cmp(&a.0));
        }
        self.unchanged
            .iter()
            .take(region.spare_changes)
            .for_each(|&(_, axis, offer)| take(axis, offer));
        choice
    }

    /// The options from the first that has half of an offer's gain. Parting there halves a long axis.
    fn halfway(&self, axis: usize, offer: Offer, region: &Region) -> Options {
        let (described, now) = (self.problem.axes[axis], region.point[axis]);
        let has_half =
            |option: &u32| self.gains[described.offset + *option as usize] >= offer.gain / 2.0;
        match offer.option > now {
            _ if !described.is_ordered => Options::bits(1 << offer.option),
            true => Options::range(
                (now + 1..offer.option).find(has_half).unwrap_or(offer.option),
                described.len,
            ),
            false => Options::range(
                0,
                (offer.option..now).rev().find(has_half).unwrap_or(offer.option) + 1,
            ),
        }
    }

    /// Closes the far options of each axis with which the sum of the last bound could not gain `needed`.
    pub fn close_hopeless(&mut self, region: &mut Region, needed: f64) {
        if self.price == 0.0 {
            return;
        }
        let mut best_worths = vec![0.0; region.open.len()];
        for &(axis, ref offers) in &self.offers_by_axis {
            best_worths[axis] =
                self.best_offer(offers.clone(), self.price).map_or(0.0, |best| best.0);
        }
        let bound = best_worths.iter().sum::<f64>() + self.price * region.room;
        let slack = bound - needed + 1e-9 * bound;
        for (axis, described) in self.problem.axes.iter().enumerate() {
            let (open, now) = (&mut region.open[axis], region.point[axis]);
            let is_hopeless = |option: u32| {
                let cost = self.problem.cost(axis, option) - self.problem.cost(axis, now);
                let worth = self.gains[described.offset + option as usize] - self.price * cost;
                option != now && worth < best_worths[axis] - slack
            };
            if described.is_ordered {
                open.start +=
                    (open.start..now).take_while(|&option| is_hopeless(option)).count() as u32;
                open.end -=
                    (now..open.end).rev().take_while(|&option| is_hopeless(option)).count() as u32;
            } else {
                open.each_bit()
                    .filter(|&option| is_hopeless(option))
                    .for_each(|option| open.mask &= !(1 << option));
            }
        }
    }
}
