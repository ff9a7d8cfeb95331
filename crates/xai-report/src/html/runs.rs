//! The methods and settings behind the records.

use xai_core::Run;

use super::page::Part;
use crate::wording::{self, counted, grouped};

const LISTED_RUNS: usize = 10;

#[derive(Debug, Clone, Default)]
pub(super) struct Runs {
    /// The first run with each set of settings, with the model rows of all, and their number.
    listed: Vec<(Run, u64)>,
    unlisted: u64,
}

impl Runs {
    pub fn push(&mut self, run: &Run) {
        let alike =
            |a: &Run| (&a.method, a.seed, &a.settings) == (&run.method, run.seed, &run.settings);
        if let Some((first, count)) = self.listed.iter_mut().find(|(first, _)| alike(first)) {
            first.model_rows = first.model_rows.saturating_add(run.model_rows);
            *count += 1;
        } else if self.listed.len() < LISTED_RUNS {
            self.listed.push((run.clone(), 1));
        } else {
            self.unlisted += 1;
        }
    }

    pub fn parts(&self) -> Vec<Part> {
        let mut parts = Vec::new();
        for (run, count) in &self.listed {
            let (method, records) = (wording::name(&run.method), counted(*count, "explanation"));
            let mut facts = vec![("seed".into(), run.seed.to_string())];
            facts.extend(run.settings.iter().map(|(name, value)| (name.clone(), value.clone())));
            facts.push(("mean model rows".into(), grouped(run.model_rows / count)));
            parts.extend([Part::Heading(format!("{method}: {records}")), Part::Facts(facts)]);
        }
        if self.unlisted > 0 {
            let unlisted = counted(self.unlisted, "explanation");
            parts.push(Part::Note(format!("Not listed: the settings of {unlisted} more.")));
        }
        parts
    }
}
