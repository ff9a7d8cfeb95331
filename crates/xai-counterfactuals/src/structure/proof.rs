//! Branch and bound over boxes of options.
//!
//! If the cheapest point of a box meets the goal, nothing else in the box is of interest. If a bound shows
//! that no point of it does so within the cost, it is dropped. Otherwise it is parted in two.

use super::{
    Progress, SAME_COST,
    bound::Bounder,
    leaves::{Leaves, Region, own_value},
    options::Options,
    problem::Problem,
};

/// The search recurses once for each move that it commits to, and gives up past this many.
const DEEPEST: usize = 1000;

/// Finds the cheapest point that costs less than `limit`, if there is one. It returns whether it finished.
pub(super) fn search(problem: &Problem<'_>, progress: &mut Progress<'_>, limit: f64) -> bool {
    let open = (0..problem.axes.len()).map(|axis| problem.within(axis, limit));
    let mut search = Search { problem, bounder: Bounder::new(problem), limit, spare: Vec::new() };
    let Some(region) = search.region(open.collect(), progress) else { return true };
    let of_sum = |sum| Leaves::of_trees(problem, sum, &region, progress);
    let leaves: Option<Vec<_>> = (0..problem.terms.len()).map(of_sum).collect();
    let Some(leaves) = leaves else { return false };
    search.visit(region.open, &leaves, progress, 0)
}

struct Search<'a> {
    problem: &'a Problem<'a>,
    bounder: Bounder<'a>,
    limit: f64,
    /// Lists of leaves whose memory can be used again.
    spare: Vec<Vec<Leaves>>,
}

impl Search<'_> {
    /// The region of those `open` options that can be afforded. It is `None` if no point can be.
    fn region(&self, mut open: Vec<Options>, progress: &Progress<'_>) -> Option<Region> {
        let problem = self.problem;
        let cheapest = open.iter().zip(&problem.axes).map(|(open, axis)| open.cheapest(axis.own));
        let point = Vec::from_iter(cheapest);
        let (cost, changes) = problem.price(&point);
        let room = (self.limit * (1.0 - SAME_COST)).min(progress.limit()) - cost;
        let spare_changes = problem.max_changes.checked_sub(changes).filter(|_| room > 0.0)?;
        for (axis, (open, &option)) in open.iter_mut().zip(&point).enumerate() {
            let affordable = match option == problem.axes[axis].own && spare_changes == 0 {
                true => problem.only(axis, option),
                false => problem.within(axis, (problem.cost(axis, option) + room).next_up()),
            };
            *open = open.and(affordable);
        }
        // A leaf must never be dropped by rounding while a point in it can still be afforded.
        Some(Region { open, point, cost, room: room + 1e-12 * (cost + room), spare_changes })
    }

    fn fresh_leaves(&mut self) -> Vec<Leaves> {
        self.spare
            .pop()
            .unwrap_or_else(|| self.problem.terms.iter().map(|_| Leaves::default()).collect())
    }

    /// Searches a box whose live leaves are among `wider`, and returns whether it finished.
    fn visit(
        &mut self,
        mut open: Vec<Options>,
        wider: &[Leaves],
        progress: &mut Progress<'_>,
        depth: usize,
    ) -> bool {
        let (mut leaves, mut earlier) = (self.fresh_leaves(), None::<Vec<Leaves>>);
        let is_finished = loop {
            if progress.is_spent() || depth > DEEPEST {
                break false;
            }
            let Some(mut region) = self.region(open, progress) else { break true };
            for (own, wider) in leaves.iter_mut().zip(earlier.as_deref().unwrap_or(wider)) {
                progress.work += own.narrow(wider, self.problem, &region);
            }
            let lead = self.examine(&mut region, &leaves, progress);
            progress.work += std::mem::take(&mut self.bounder.work) + 8 * region.open.len() as u64;
            let Some((axis, taken)) = lead else { break true };
            open = region.open;
            let mut with_move = open.clone();
            with_move[axis] = open[axis].and(taken);
            if !with_move[axis].is_empty() && !self.visit(with_move, &leaves, progress, depth + 1) {
                break false;
            }
            open[axis] = open[axis].and(match taken {
                _ if !self.problem.axes[axis].is_ordered => Options::bits(!taken.mask),
                Options { start: 0, end, .. } => Options::range(end, u32::MAX),
                Options { start, .. } => Options::range(0, start),
            });
            let next = earlier.take().unwrap_or_else(|| self.fresh_leaves());
            earlier = Some(std::mem::replace(&mut leaves, next));
        };
        self.spare.extend([leaves].into_iter().chain(earlier));
        is_finished
    }

    /// The move at which to part a region, unless nothing more is to be found in it.
    fn examine(
        &mut self,
        region: &mut Region,
        leaves: &[Leaves],
        progress: &mut Progress<'_>,
    ) -> Option<(usize, Options)> {
        let problem = self.problem;
        let at_point = |(leaves, terms): (&Leaves, &Vec<f64>)| {
            let options = problem.axes.iter().zip(&region.point).filter(|_| !terms.is_empty());
            let of_line = options.map(|(axis, &option)| terms[axis.offset + option as usize]);
            leaves.settled + leaves.trees().map(own_value).chain(of_line).sum::<f64>()
        };
        let sums = Vec::from_iter(leaves.iter().zip(&problem.terms).map(at_point));
        // The requirement that can only just be met is the one that parting will settle soonest.
        let mut tightest = None::<(f64, (usize, Options))>;
        for (index, requirement) in problem.structure.requirements.iter().enumerate() {
            let shortfall = -problem.excess(index, |sum| sums[sum]);
            if shortfall <= 0.0 {
                continue;
            }
            // The margin allows for a bound's own rounding.
            let is_single = requirement.sums.len() == 1;
            let needed = if is_single { shortfall * (1.0 - 1e-14) } else { f64::NEG_INFINITY };
            let bounds = requirement
                .sums
                .clone()
                .map(|sum| self.bounder.bound(sum, &leaves[sum], region, needed));
            let bounds = Vec::from_iter(bounds);
            let spare = match is_single {
                true => bounds[0].gain - needed,
                false => problem
                    .excess(index, |sum| sums[sum] + bounds[sum - requirement.sums.start].gain),
            };
            if spare < 0.0 {
                return None;
            }
            let lead = bounds
                .iter()
                .filter(|own| own.lead.is_some())
                .max_by(|a, b| a.gain.total_cmp(&b.gain))?
                .lead?;
            if is_single {
                self.bounder.close_hopeless(region, needed);
            }
            if tightest.is_none_or(|(least, _)| spare / shortfall < least) {
                tightest = Some((spare / shortfall, lead));
            }
        }
        if tightest.is_none() {
            progress.offer(region.cost, || region.point.clone());
        }
        tightest.map(|(_, lead)| lead)
    }
}
