//! How many explanations are in doubt, and why.

use std::cmp::Reverse;

use xai_core::{ChangeStatus, Explanation, Record, Status, WarningKind};

use super::page::{Grid, Part, part_of};
use crate::{
    stream::{Lot, Sample},
    verdict::{Tone, Verdict, tone_of},
    wording::{self, counted, grouped},
};

#[derive(Debug, Clone, Default)]
pub(super) struct Warnings {
    unsound: u64,
    cautioned: u64,
    /// Rules that are certified on generated rows. The banner counts these as warned of.
    generated: u64,
    /// Counterfactuals with no answer and no proof, which it counts too.
    not_found: u64,
    /// An example of each kind, so that a rare one is seen even if none of its rows is sampled.
    kinds: Vec<(WarningKind, Sample<String>)>,
}

impl Warnings {
    pub fn push(&mut self, record: &Record, id: Option<&str>, lot: Lot) {
        let tone = tone_of(&record.explanation);
        self.unsound += u64::from(tone == Tone::Unsound);
        self.cautioned += u64::from(tone == Tone::Caution);
        if let Explanation::Anchor(anchor) = &record.explanation {
            self.generated += u64::from(anchor.status == Status::CertifiedOnGeneratedRows);
        }
        if let Explanation::Counterfactual(found) = &record.explanation {
            self.not_found += u64::from(found.status == ChangeStatus::NotFound);
        }
        let warnings = &record.explanation.run().warnings;
        for (index, warning) in warnings.iter().enumerate() {
            if warnings[..index].iter().any(|earlier| earlier.kind == warning.kind) {
                continue;
            }
            let known = self.kinds.iter().position(|(kind, _)| *kind == warning.kind);
            let position = known.unwrap_or_else(|| {
                self.kinds.push((warning.kind, Sample::new(1)));
                self.kinds.len() - 1
            });
            let example = || format!("{}: {warning}", wording::row(record.row, id));
            self.kinds[position].1.offer(lot, example);
        }
    }

    /// For the top of the page.
    pub fn banner(&self, records: u64) -> Option<Verdict> {
        let of_all = |count| format!("{} of {}", grouped(count), counted(records, "explanation"));
        let warned = format!("With warnings: {}", of_all(self.cautioned));
        if self.unsound == 0 {
            let detail = "Read them before relying on the figures.";
            return (self.cautioned > 0).then(|| Verdict::new(Tone::Caution, &warned, detail));
        }
        let headline = format!("Not to be relied on: {}", of_all(self.unsound));
        let detail = "Each is a surrogate with a poor fit or a rule that is not certified.";
        let mut verdict = Verdict::new(Tone::Unsound, &headline, detail);
        let besides = format!("With lesser warnings: {} more.", grouped(self.cautioned));
        verdict.details.extend((self.cautioned > 0).then_some(besides));
        Some(verdict)
    }

    pub fn parts(&self, records: u64) -> Vec<Part> {
        if self.kinds.is_empty() && self.generated + self.not_found == 0 {
            // "None" would contradict the banner.
            let none = Part::Text("No explanation has a warning.".into());
            return Vec::from_iter((self.unsound == 0).then_some(none));
        }
        let mut kinds: Vec<_> =
            self.kinds.iter().map(|(kind, seen)| (kind.title(), seen)).collect();
        kinds.sort_by_key(|(title, seen)| (Reverse(seen.offered()), *title));
        let mut grid = Grid::new(["Warning", "Explanations", "Example"], &[1]);
        for (title, seen) in kinds {
            let example = seen.iter().next().cloned().unwrap_or_default();
            grid.push(Tone::Sound, [title.into(), part_of(seen.offered(), records), example]);
        }
        if self.generated > 0 {
            let share = part_of(self.generated, records);
            let cause =
                "Too few real rows meet the rule, so its guarantee rests on generated ones.";
            grid.push(Tone::Sound, ["Certified on generated rows".into(), share, cause.into()]);
        }
        if self.not_found > 0 {
            let cause = "The budget ran out, and a change that works may still exist.";
            grid.push(
                Tone::Sound,
                ["No change found".into(), part_of(self.not_found, records), cause.into()],
            );
        }
        vec![Part::Table(grid)]
    }
}
