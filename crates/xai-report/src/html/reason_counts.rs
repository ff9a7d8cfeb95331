//! How often each reason was given.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use super::page::{Grid, Part, part_of};
use crate::{
    ReasonCodes, Reasons,
    verdict::{Tone, Verdict},
    wording::{self, counted, grouped},
};

const LISTED_REASONS: usize = 100;

/// Kept apart by heading, which names the scale, and by method.
#[derive(Debug, Clone, Default)]
pub(super) struct ReasonCounts(BTreeMap<(String, Arc<str>), Tally>);

#[derive(Debug, Clone, Default)]
struct Tally {
    rows: u64,
    unsettled: u64,
    poorly_fitted: u64,
    without_reasons: u64,
    no_worse: u64,
    flagged: u64,
    withheld: BTreeMap<Arc<str>, u64>,
    reasons: BTreeMap<Arc<str>, Counts>,
}

#[derive(Debug, Clone, Default)]
struct Counts {
    given: u64,
    first: u64,
    doubted: u64,
}

impl ReasonCounts {
    pub fn push(&mut self, method: &Arc<str>, reasons: &Reasons) {
        let tally = self.0.entry((reasons.heading(), method.clone())).or_default();
        tally.rows += 1;
        tally.poorly_fitted += u64::from(reasons.rest_on_a_poor_fit());
        tally.unsettled += u64::from(!reasons.is_settled());
        tally.no_worse += u64::from(reasons.no_worse_than_reference);
        tally.flagged += u64::from(reasons.is_flagged());
        for withheld in &reasons.withheld {
            *tally.withheld.entry(withheld.wording.clone()).or_default() += 1;
        }
        tally.without_reasons += u64::from(reasons.reasons.is_empty());
        for (index, reason) in reasons.reasons.iter().enumerate() {
            let counts = tally.reasons.entry(reason.wording.clone()).or_default();
            counts.given += 1;
            counts.first += u64::from(index == 0);
            counts.doubted += u64::from(!reason.doubts.is_empty());
        }
    }

    pub fn parts(&self, codes: &ReasonCodes, records: u64) -> Vec<Part> {
        let mut parts: Vec<_> =
            self.0.iter().flat_map(|(key, t)| t.parts(&key.0, &key.1)).collect();
        let others = records - self.0.values().map(|tally| tally.rows).sum::<u64>();
        if others > 0 {
            let (output, others) = (wording::name(&codes.output), counted(others, "explanation"));
            parts.push(Part::Text(format!(
                "Reasons are given only for attributions of {output}, which leaves out {others}."
            )));
        }
        parts
    }
}

impl Tally {
    fn parts(&self, heading: &str, method: &str) -> Vec<Part> {
        let mut reasons: Vec<_> = self.reasons.iter().collect();
        reasons.sort_by_key(|(_, counts)| Reverse(counts.given));
        let mut grid = Grid::new(["Reason", "Given", "Given first", "In doubt"], &[1, 2, 3]);
        for (wording, counts) in reasons.iter().take(LISTED_REASONS) {
            let (given, first) = (part_of(counts.given, self.rows), grouped(counts.first));
            grid.push(Tone::Sound, [wording.to_string(), given, first, grouped(counts.doubted)]);
        }
        let mut note = format!(
            "Over {} by {}, whatever was decided for them. With a doubt or a warning: {}. With no \
             adverse reason: {}.",
            counted(self.rows, "row"),
            wording::name(method),
            part_of(self.unsettled, self.rows),
            part_of(self.without_reasons, self.rows),
        );
        if reasons.len() > LISTED_REASONS {
            note += &format!(
                " Of {} reasons, the {LISTED_REASONS} commonest are listed.",
                reasons.len()
            );
        }
        let mut parts = vec![Part::Heading(heading.into())];
        if self.poorly_fitted > 0 {
            let headline =
                format!("POOR FIT in {} of the rows", part_of(self.poorly_fitted, self.rows));
            let detail = "Their reasons cannot be relied on, and are counted here.";
            parts.push(Part::Banner(Verdict::new(Tone::Unsound, &headline, detail)));
        }
        if self.flagged > 0 {
            let headline = format!("FLAGGED: {} of the rows", part_of(self.flagged, self.rows));
            let each = self.withheld.iter().take(LISTED_REASONS).map(|(reason, &rows)| {
                format!("{} in {}", wording::name(reason), counted(rows, "row"))
            });
            let detail = format!(
                "A withheld reason would or could have been listed: {}. The model still uses these \
                 features.",
                Vec::from_iter(each).join("; ")
            );
            parts.push(Part::Banner(Verdict::new(Tone::Caution, &headline, &detail)));
        }
        if self.no_worse > 0 {
            let headline = format!(
                "No worse off than the reference's mean: {} of the rows",
                part_of(self.no_worse, self.rows)
            );
            let detail = "Their reasons do not explain an adverse decision, and are counted here.";
            parts.push(Part::Banner(Verdict::new(Tone::Caution, &headline, detail)));
        }
        parts.extend([Part::Table(grid), Part::Note(note)]);
        parts
    }
}
