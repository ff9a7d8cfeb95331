//! The search for one row, over the few places that the model can tell apart.
//!
//! Each feature is an *axis*, and those places are its *options*. For trees, a number's options are its
//! own value and the nearest allowed value beyond each threshold.

use super::{
    compile::{Distinctions, Line, Question, Requirement, Structure},
    options::{MOST_UNORDERED, Options},
};
use crate::space::{Places, Point, Space, Values};

pub(super) struct Problem<'a> {
    pub structure: &'a Structure,
    pub axes: Vec<Axis>,
    /// The cost of each option, axis after axis.
    pub costs: Vec<f64>,
    places: Vec<i32>,
    /// What each of the structure's tests comes to.
    pub forks: Vec<Fork>,
    /// For each sum that is a line, the term of each option. For trees it is empty.
    pub terms: Vec<Vec<f64>>,
    /// What each requirement's sums must reach.
    pub leasts: Vec<f64>,
    pub max_changes: usize,
    /// The cost of the cheapest place that has no option, which no proof can go beyond.
    pub cheapest_left_out: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Axis {
    /// Where its options begin among those of all axes.
    pub offset: usize,
    pub len: u32,
    /// The option that is the row's own value.
    pub own: u32,
    pub is_ordered: bool,
}

/// The options of an axis that a test sends to each side.
#[derive(Clone, Copy)]
pub(super) struct Fork {
    pub axis: usize,
    pub left: Options,
    pub right: Options,
}

impl<'a> Problem<'a> {
    pub fn new(structure: &'a Structure, space: &Space<'_>, caution: f64) -> Option<Self> {
        let cautious = |own: &Requirement| match own.least.is_finite() {
            true => own.least + caution * (1.0 + own.least.abs()),
            false => own.least,
        };
        let mut problem = Self {
            structure,
            axes: Vec::new(),
            costs: Vec::new(),
            places: Vec::new(),
            forks: Vec::new(),
            terms: Vec::new(),
            leasts: structure.requirements.iter().map(cautious).collect(),
            max_changes: space.max_changes,
            cheapest_left_out: f64::INFINITY,
        };
        let (has_line, mut numbers) = (structure.has_line(), Vec::new());
        for (places, distinctions) in space.features.iter().zip(&structure.distinctions) {
            let mut own = distinct_places(places, distinctions, has_line);
            if !places.is_ordered() && own.len() > MOST_UNORDERED {
                problem.cheapest_left_out =
                    problem.cheapest_left_out.min(places.cost(own[MOST_UNORDERED]));
                own.truncate(MOST_UNORDERED);
            }
            problem.axes.push(Axis {
                offset: problem.places.len(),
                len: own.len() as u32,
                own: own.partition_point(|&place| place < 0) as u32,
                is_ordered: places.is_ordered(),
            });
            problem.costs.extend(own.iter().map(|&place| places.cost(place)));
            let is_asked = places.is_ordered() && !structure.tests.is_empty();
            numbers.push(Vec::from_iter(
                own.iter().filter(|_| is_asked).map(|&place| places.number(place)),
            ));
            problem.places.extend(own);
        }
        let forks = structure
            .tests
            .iter()
            .map(|test| problem.fork(test.feature, &test.question, &numbers[test.feature], space));
        problem.forks = forks.collect();
        let terms = structure.sums.iter().map(|sum| match &sum.line {
            Some(line) => problem.terms_of(line, space),
            None => Some(Vec::new()),
        });
        problem.terms = terms.collect::<Option<_>>()?;
        Some(problem)
    }

    fn fork(&self, axis: usize, question: &Question, numbers: &[f64], space: &Space<'_>) -> Fork {
        match (question, &space.features[axis].values) {
            (&Question::AtMost { threshold, missing_left }, _) => {
                let goes_left =
                    |number: &f64| *number <= threshold || (number.is_nan() && missing_left);
                let cut = numbers.partition_point(goes_left) as u32;
                Fork {
                    axis,
                    left: Options::range(0, cut),
                    right: Options::range(cut, numbers.len() as u32),
                }
            }
            (Question::Listed { split, member }, Values::Listed { listed, entries }) => {
                let cell = |place: i32| match place {
                    0 => space.row[split.column()],
                    _ => listed.entry(entries[place as usize - 1].1)[*member],
                };
                let bit = |(option, &place)| u64::from(split.goes_left(cell(place))) << option;
                let left = (0_u32..).zip(self.places_on(axis)).map(bit).sum::<u64>();
                Fork { axis, left: Options::bits(left), right: Options::bits(!left) }
            }
            _ => unreachable!("a test is of its feature's kind"),
        }
    }

    fn places_on(&self, axis: usize) -> &[i32] {
        &self.places[self.axes[axis].offset..][..self.axes[axis].len as usize]
    }

    fn terms_of(&self, line: &Line, space: &Space<'_>) -> Option<Vec<f64>> {
        let mut terms = Vec::with_capacity(self.places.len());
        for (axis, (places, known)) in space.features.iter().zip(&line.by_feature).enumerate() {
            let columns = match &places.values {
                Values::Numbers { column, .. } => std::slice::from_ref(column),
                Values::Listed { listed, .. } => &listed.columns[..],
            };
            let own =
                columns.iter().map(|&column| Some(line.terms(column, &[space.row[column]])?[0]));
            let own = own.sum::<Option<f64>>()?;
            terms.extend(self.places_on(axis).iter().map(|&place| match (&places.values, place) {
                (_, 0) => own,
                (Values::Numbers { above, .. }, 1..) => known[above + place as usize - 1],
                (Values::Numbers { below, .. }, _) => known[below - place.unsigned_abs() as usize],
                (Values::Listed { entries, .. }, _) => known[entries[place as usize - 1].1],
            }));
        }
        Some(terms)
    }

    /// The row as it is.
    pub fn origin(&self) -> Vec<u32> {
        self.axes.iter().map(|axis| axis.own).collect()
    }

    pub fn places_of(&self, point: &[u32]) -> Point {
        self.axes
            .iter()
            .zip(point)
            .map(|(axis, &option)| self.places[axis.offset + option as usize])
            .collect()
    }

    #[inline]
    pub fn cost(&self, axis: usize, option: u32) -> f64 {
        self.costs[self.axes[axis].offset + option as usize]
    }

    /// The cost of a point, and how many features it changes.
    pub fn price(&self, point: &[u32]) -> (f64, usize) {
        let changed = (0..point.len()).filter(|&axis| point[axis] != self.axes[axis].own);
        changed
            .fold((0.0, 0), |(cost, count), axis| (cost + self.cost(axis, point[axis]), count + 1))
    }

    /// The options of an axis that cost less than `limit`, which is above 0.
    pub fn within(&self, axis: usize, limit: f64) -> Options {
        let Axis { offset, len, own, is_ordered } = self.axes[axis];
        let (below, from_own) = self.costs[offset..][..len as usize].split_at(own as usize);
        let start = below.partition_point(|&cost| cost >= limit) as u32;
        let end = own + from_own.partition_point(|&cost| cost < limit).max(1) as u32;
        if is_ordered { Options::range(start, end) } else { Options::bits(u64::MAX >> (64 - end)) }
    }

    /// Just one option of an axis.
    pub fn only(&self, axis: usize, option: u32) -> Options {
        if self.axes[axis].is_ordered {
            Options::range(option, option + 1)
        } else {
            Options::bits(1 << option)
        }
    }

    /// How far one requirement is exceeded, given each of the structure's sums.
    #[inline]
    pub fn excess(&self, requirement: usize, sum: impl Fn(usize) -> f64) -> f64 {
        let curved = |index: usize| match &self.structure.sums[index].curve {
            Some(curve) => curve(sum(index)),
            None => sum(index),
        };
        self.structure.requirements[requirement].sums.clone().map(curved).sum::<f64>()
            - self.leasts[requirement]
    }

    /// The total by which the requirements fall short, as a number that is 0 if they are all met.
    #[inline]
    pub fn lead(&self, sum: impl Fn(usize) -> f64) -> f64 {
        (0..self.leasts.len()).map(|own| self.excess(own, &sum).min(0.0)).sum()
    }
}

/// The places of a feature, in ascending order, that the model may treat otherwise than a cheaper one.
fn distinct_places(places: &Places<'_>, distinctions: &Distinctions, has_line: bool) -> Vec<i32> {
    let allowed = places.lowest..=places.highest;
    match (&places.values, distinctions) {
        _ if has_line => allowed.collect(),
        (&Values::Numbers { own, below, above, .. }, Distinctions::Thresholds(thresholds)) => {
            let beyond = |&(threshold, count): &(f64, usize)| match threshold >= own {
                true => count.saturating_sub(above) as i32 + 1,
                false => -(below.saturating_sub(count) as i32) - 1,
            };
            let mut own = Vec::from_iter(
                thresholds.iter().map(beyond).filter(|place| allowed.contains(place)),
            );
            own.insert(own.partition_point(|&place| place < 0), 0);
            own.dedup();
            own
        }
        (Values::Listed { entries, .. }, Distinctions::Classes(classes)) => {
            let mut is_met = vec![false; classes.len()];
            let is_new = |&place: &i32| {
                place == 0
                    || !std::mem::replace(&mut is_met[classes[entries[place as usize - 1].1]], true)
            };
            allowed.filter(is_new).collect()
        }
        _ => unreachable!("the distinctions are of their feature's kind"),
    }
}
