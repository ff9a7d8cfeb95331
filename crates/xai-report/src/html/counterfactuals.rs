//! The summary of counterfactuals: how many rows have a way to the wanted answer, and by which features.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use xai_core::{ChangeStatus, Counterfactual, Error, Result, Run, Value};

use super::{
    page::{Grid, Part, part_of},
    require_room_for_an_output,
};
use crate::{
    card::counterfactual::{NO_PROMISE, wanted},
    origin::Origin,
    verdict::Tone,
    wording::{self, counted, grouped},
};

#[derive(Debug, Clone, Default)]
pub(super) struct Counterfactuals {
    /// By what is wanted, in words.
    goals: BTreeMap<String, Totals>,
    origin: Option<Origin>,
}

#[derive(Debug, Clone)]
struct Totals {
    /// The run of the first record, whose constraints the others must share.
    first: Run,
    statuses: BTreeMap<ChangeStatus, u64>,
    /// The rows all of whose answers are unlike the real rows.
    only_unusual: u64,
    /// How many cheapest answers raise, lower and replace each feature.
    features: BTreeMap<Arc<str>, [u64; 3]>,
}

impl Counterfactuals {
    pub fn push(&mut self, found: &Counterfactual) -> Result<()> {
        let wanted = wanted(found);
        match self.goals.get(&wanted) {
            None => require_room_for_an_output(self.goals.len())?,
            Some(totals) => require_same_request(&totals.first, &found.run, &wanted)?,
        }
        let origin = Origin::of_run(&found.run);
        self.origin.get_or_insert_with(|| origin.clone()).admit_model(&origin, &found.output)?;
        let totals = self.goals.entry(wanted).or_insert_with(|| Totals {
            first: found.run.clone(),
            statuses: BTreeMap::new(),
            only_unusual: 0,
            features: BTreeMap::new(),
        });
        *totals.statuses.entry(found.status).or_default() += 1;
        let Some(best) = found.best() else { return Ok(()) };
        totals.only_unusual += u64::from(found.answers.iter().all(|own| own.unusual.is_some()));
        for change in &best.changes {
            let way = match (&change.from, &change.to) {
                (Value::Number(from), Value::Number(to)) => usize::from(to < from),
                _ => 2,
            };
            totals.features.entry(change.feature.clone()).or_default()[way] += 1;
        }
        Ok(())
    }

    pub fn parts(&self, top: usize) -> Vec<Part> {
        let of_goals = self.goals.iter().flat_map(|(wanted, totals)| totals.parts(wanted, top));
        let mut parts = Vec::from_iter(of_goals);
        parts.extend((!parts.is_empty()).then(|| Part::Note(NO_PROMISE.into())));
        parts
    }
}

/// Shares of rows mean nothing if the rows were allowed different changes.
fn require_same_request(first: &Run, later: &Run, wanted: &str) -> Result<()> {
    let names = first.settings.keys().chain(later.settings.keys());
    let mut names = names.filter(|name| !name.ends_with("budget") && *name != "answers");
    match names.find(|&name| first.settings.get(name) != later.settings.get(name)) {
        Some(name) => Err(Error::Unsupported(format!(
            "this counterfactual for {wanted:?} has another setting of {name:?} than earlier ones; a \
             summary needs one set of constraints, so report them apart"
        ))),
        None => Ok(()),
    }
}

impl Totals {
    fn count(&self, status: ChangeStatus) -> u64 {
        self.statuses.get(&status).copied().unwrap_or(0)
    }

    fn parts(&self, wanted: &str, top: usize) -> Vec<Part> {
        let content = self.count(ChangeStatus::NoChangeNeeded);
        let lacking = self.statuses.values().sum::<u64>() - content;
        let with_a_way = self.count(ChangeStatus::Optimal) + self.count(ChangeStatus::Found);
        let mut parts = vec![Part::Heading(format!("Ways to get {wanted}"))];
        if lacking > 0 {
            parts.push(Part::Text(format!(
                "Of the {} without it, {} can get it by a change within the constraints.",
                counted(lacking, "row"),
                part_of(with_a_way, lacking)
            )));
            let mut grid = Grid::new(["Outcome", "Rows"], &[1]);
            for (status, meaning) in [
                (ChangeStatus::Optimal, "A change works, and is proved to be the least"),
                (ChangeStatus::Found, "A change works, but a smaller one may exist"),
                (ChangeStatus::Impossible, "It is proved that no allowed change works"),
                (ChangeStatus::NotFound, "No change was found, but one may exist"),
            ] {
                grid.push(Tone::Sound, [meaning.into(), part_of(self.count(status), lacking)]);
            }
            parts.push(Part::Table(grid));
        }
        if self.only_unusual > 0 {
            parts.push(Part::Text(format!(
                "For {} of the rows with a way, every changed row that was found is unlike the real ones.",
                part_of(self.only_unusual, with_a_way)
            )));
        }
        parts.extend(
            (content > 0)
                .then(|| Part::Text(format!("Rows that need no change: {}.", grouped(content)))),
        );
        parts.extend(self.feature_table(with_a_way, top));
        parts
    }

    fn feature_table(&self, answers: u64, top: usize) -> Vec<Part> {
        let mut features = Vec::from_iter(&self.features);
        features.sort_by_key(|(_, ways)| Reverse(ways.iter().sum::<u64>()));
        let header = ["Feature", "Changed in", "Raised", "Lowered", "Replaced"];
        let mut grid = Grid::new(header, &[1, 2, 3, 4]);
        for (name, ways) in features.iter().take(top) {
            let cells = [wording::name(name), part_of(ways.iter().sum(), answers)];
            grid.push(Tone::Sound, Vec::from_iter(cells.into_iter().chain(ways.map(grouped))));
        }
        let mut note = "The table counts the features in each row's cheapest answer.".to_string();
        if features.len() > top {
            note += &format!(
                " Not listed: {}.",
                counted((features.len() - top) as u64, "rarer feature")
            );
        }
        if features.is_empty() { Vec::new() } else { vec![Part::Table(grid), Part::Note(note)] }
    }
}
