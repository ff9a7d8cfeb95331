//! The summary of anchors: their statuses and the commonest rules, a class at a time.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use xai_core::{Anchor, Result, Rule};

use super::{
    page::{Grid, Part, part_of},
    require_room_for_an_output,
};
use crate::{
    origin::Origin,
    stream::{Frequent, Sum},
    verdict::{Tone, Verdict},
    wording::{self, counted, grouped, percent, percent_at_least},
};

const COUNTED_RULES: usize = 10_000;
const LISTED_CLASSES: usize = 20;

#[derive(Debug, Clone)]
pub(super) struct Anchors {
    classes: BTreeMap<Arc<str>, BTreeMap<Standing, Totals>>,
    /// That of each class's first anchor.
    origins: BTreeMap<Arc<str>, Origin>,
    /// One rule under two standings is counted as two, so that neither borrows from the other.
    rules: Frequent<(Arc<str>, String, Standing), Worst>,
}

/// A status in words, and how sound it is.
type Standing = (Tone, String);

#[derive(Debug, Clone, Default)]
struct Totals {
    rows: u64,
    coverage: Sum,
}

/// The least favourable figures among the rows that got a rule.
#[derive(Debug, Clone)]
struct Worst {
    precision_lower: f64,
    coverage: f64,
}

impl Anchors {
    pub fn new() -> Self {
        Self {
            classes: BTreeMap::new(),
            origins: BTreeMap::new(),
            rules: Frequent::new(COUNTED_RULES),
        }
    }

    pub fn push(&mut self, anchor: &Anchor) -> Result<()> {
        if !self.classes.contains_key(&anchor.label) {
            require_room_for_an_output(self.classes.len())?;
        }
        let origin = Origin::of_anchor(anchor);
        if let Some(first) = self.origins.get_mut(&anchor.label) {
            first.admit(&origin, &anchor.label)?;
        }
        self.origins
            .values_mut()
            .try_for_each(|first| first.admit_model(&origin, &anchor.label))?;
        self.origins.entry(anchor.label.clone()).or_insert(origin);
        let standing = match Verdict::of_anchor(anchor) {
            verdict if verdict.tone == Tone::Unsound => {
                (Tone::Unsound, format!("{} ({})", verdict.headline, anchor.status))
            }
            verdict if anchor.run.warnings.is_empty() => (verdict.tone, verdict.headline),
            verdict => (Tone::Caution, format!("{}, with warnings", verdict.headline)),
        };
        let class = self.classes.entry(anchor.label.clone()).or_default();
        let totals = class.entry(standing.clone()).or_default();
        totals.rows += 1;
        totals.coverage.add(anchor.coverage);

        let key = (anchor.label.clone(), in_one_order(&anchor.rule), standing);
        if let Some(worst) = self.rules.count(key, || Worst { precision_lower: 1.0, coverage: 1.0 })
        {
            worst.precision_lower = worst.precision_lower.min(anchor.precision_lower);
            worst.coverage = worst.coverage.min(anchor.coverage);
        }
        Ok(())
    }

    pub fn parts(&self, top: usize) -> Vec<Part> {
        let rows_of = |class: &BTreeMap<_, Totals>| class.values().map(|t| t.rows).sum::<u64>();
        let mut classes: Vec<_> = self.classes.iter().collect();
        classes.sort_by_key(|(_, class)| Reverse(rows_of(class)));
        let mut parts = Vec::new();
        if !classes.is_empty() {
            parts.push(Part::Text(
                "An anchor is a rule under which the model keeps its prediction. Its precision is \
                 how often the model does so; its coverage is the share of the reference data that \
                 meets the rule."
                    .into(),
            ));
        }
        for (label, class) in classes.iter().take(LISTED_CLASSES) {
            let (name, rows) = (wording::class(label), rows_of(class));
            parts.push(Part::Heading(format!("Rules for {name}: {}", counted(rows, "row"))));
            let mut statuses = Grid::new(["Status", "Rows", "Mean coverage"], &[1, 2]);
            for ((tone, status), totals) in *class {
                let coverage = percent(totals.coverage.mean(totals.rows));
                statuses.push(*tone, [status.clone(), part_of(totals.rows, rows), coverage]);
            }
            parts.push(Part::Table(statuses));
            parts.extend(self.commonest(label, rows, top));
        }
        if classes.len() > LISTED_CLASSES {
            let note =
                format!("Of {} classes, the {LISTED_CLASSES} commonest are listed.", classes.len());
            parts.push(Part::Note(note));
        }
        parts
    }

    fn commonest(&self, label: &str, rows: u64, top: usize) -> [Part; 2] {
        let header = ["Rule", "Rows", "Precision bound", "Coverage"];
        let (mut grid, mut listed) = (Grid::new(header, &[1, 2, 3]), 0);
        let rules = self.rules.ranked().into_iter().filter(|(key, ..)| *key.0 == *label);
        for ((_, rule, (tone, status)), count, worst) in rules.take(top) {
            let (precision, coverage) =
                (percent_at_least(worst.precision_lower), percent(worst.coverage));
            grid.push(*tone, [format!("{status}: {rule}"), grouped(count), precision, coverage]);
            listed += count;
        }
        let mut note = format!(
            "These commonest rules account for {} of the rows. Each precision is the lowest of \
             their lower bounds.",
            part_of(listed, rows)
        );
        if self.rules.shortfall() > 0 {
            note += &format!(
                " There were too many distinct rules to count them all: any count may be short by \
                 up to {}, and the bounds are of the rows counted.",
                self.rules.shortfall()
            );
        }
        [Part::Table(grid), Part::Note(note)]
    }
}

/// The rule with its conditions sorted, for their order differs between rows and changes nothing.
fn in_one_order(rule: &Rule) -> String {
    let mut conditions = rule.conditions().to_vec();
    conditions.sort_by_cached_key(|c| (c.feature.clone(), !c.op.is_lower_bound(), c.to_string()));
    Rule::new(conditions).to_string()
}
