//! Which column each list in LightGBM's `pandas_categorical` belongs to.
//!
//! The file has a list of levels for each pandas category, in the order of the columns, and does
//! not say which columns those were. An ordered category is trained as a number, and a column of
//! numbers can be trained as categorical, so the file alone often leaves several ways to place the
//! lists. A table rules ways out, and what it leaves open is refused.

use std::{collections::BTreeSet, sync::Arc};

use super::{input::Takes, levels::Levels};

/// What training saw in a column: an entry of `feature_infos`.
#[derive(Clone, Copy)]
pub(super) struct Observed {
    /// The least and the greatest number or code, unless there was too little to split on.
    pub range: Option<(f64, f64)>,
    pub is_categorical: bool,
}

impl Observed {
    pub fn includes(self, cell: f64) -> bool {
        self.range.is_none_or(|(least, most)| (least..=most).contains(&cell))
    }

    fn could_be_codes_of(self, list: &Levels) -> bool {
        let is_code = |x: f64| x.fract() == 0.0 && (0.0..list.names().len() as f64).contains(&x);
        self.range.is_none_or(|(least, most)| is_code(least) && is_code(most))
    }
}

/// What one way of placing the lists does at one column.
#[derive(Clone, Copy)]
struct Step {
    /// How many lists the columns before it took.
    placed: u32,
    takes_next: bool,
}

impl Step {
    fn list(self) -> Option<usize> {
        self.takes_next.then_some(self.placed as usize)
    }

    fn placed_after(self) -> usize {
        self.placed as usize + usize::from(self.takes_next)
    }
}

/// Every way of placing the lists that has not been ruled out.
#[derive(Clone)]
pub(super) struct Placements {
    lists: Vec<Arc<Levels>>,
    observed: Vec<Observed>,
    /// For each column, the steps that are part of a whole way.
    steps: Vec<Vec<Step>>,
}

impl Placements {
    /// `None` if the lists do not fit what training saw in the columns.
    pub fn new(lists: Vec<Arc<Levels>>, observed: Vec<Observed>) -> Option<Self> {
        let spare = observed.len().checked_sub(lists.len())?;
        let steps = observed.iter().enumerate().map(|(column, seen)| {
            let placed = column.saturating_sub(spare) as u32..=column.min(lists.len()) as u32;
            let steps = placed
                .flat_map(|placed| [false, true].map(|takes_next| Step { placed, takes_next }));
            let fits =
                |list| lists.get(list).is_some_and(|list: &Arc<_>| seen.could_be_codes_of(list));
            steps.filter(|step| step.list().is_none_or(fits)).collect()
        });
        let steps = whole_ways(steps.collect(), lists.len())?;
        Some(Self { lists, observed, steps })
    }

    pub fn observed(&self, column: usize) -> Observed {
        self.observed[column]
    }

    /// The different lists that `column` may have. `None` stands for having no list.
    pub fn choices(&self, column: usize) -> Vec<Option<&Arc<Levels>>> {
        let lists = BTreeSet::from_iter(self.steps[column].iter().map(|step| step.list()));
        let mut choices = Vec::from_iter(lists.into_iter().map(|list| Some(&self.lists[list?])));
        choices.dedup();
        choices
    }

    /// Keeps, for each column, the choices that `suit` it, or all of them if none does. If no whole
    /// way would be left, the evidence contradicts itself: nothing changes, and this is false.
    pub fn narrow(&mut self, suit: impl Fn(usize, Option<&Levels>) -> bool) -> bool {
        let steps = self.steps.iter().enumerate().map(|(column, steps)| {
            if steps.iter().all(|step| step.list() == steps[0].list()) {
                return steps.clone();
            }
            let plain_suits = suit(column, None);
            let suits = |step: &&Step| {
                step.list().map_or(plain_suits, |list| suit(column, Some(&self.lists[list])))
            };
            let kept = Vec::from_iter(steps.iter().filter(suits).copied());
            if kept.is_empty() { steps.clone() } else { kept }
        });
        whole_ways(steps.collect(), self.lists.len()).map(|steps| self.steps = steps).is_some()
    }

    /// What `column` takes if it has this `list`.
    pub fn takes(&self, column: usize, list: Option<&Arc<Levels>>) -> Takes {
        match list {
            Some(list) => Takes::Levels(list.clone()),
            None if self.observed[column].is_categorical => Takes::Codes,
            None => Takes::Number,
        }
    }

    /// What each column takes, as far as can be told without a table.
    ///
    /// Lists are presumed to be those of the categorical columns, except where a list holds
    /// numbers. Words cannot be read as numbers or the reverse, so a wrong presumption about them
    /// cannot pass unnoticed, and binding goes by the table in any case.
    pub fn presumed(&self) -> Vec<Takes> {
        let mut usual = self.clone();
        usual.narrow(|column, list| list.is_some() || !self.observed[column].is_categorical);
        let takes = |column| {
            let choices = self.choices(column);
            let is_risky = choices.len() > 1 && choices.iter().flatten().any(|l| l.renumbers());
            match usual.choices(column)[..] {
                [only] if !is_risky => self.takes(column, only),
                _ => Takes::Undecided,
            }
        };
        (0..self.steps.len()).map(takes).collect()
    }
}

/// Those of `steps` that lie on a way from no list placed to all `lists` placed, if there is one.
fn whole_ways(mut steps: Vec<Vec<Step>>, lists: usize) -> Option<Vec<Vec<Step>>> {
    let mut reached = BTreeSet::from([0]);
    for steps in &mut steps {
        steps.retain(|step| reached.contains(&(step.placed as usize)));
        reached = steps.iter().map(|step| step.placed_after()).collect();
    }
    let mut needed = BTreeSet::from([lists]);
    for steps in steps.iter_mut().rev() {
        steps.retain(|step| needed.contains(&step.placed_after()));
        needed = steps.iter().map(|step| step.placed as usize).collect();
    }
    needed.contains(&0).then_some(steps)
}
