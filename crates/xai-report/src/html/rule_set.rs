//! The page about a set of rules.

use xai_core::{Result, RuleSet};

use super::{
    page::{Grid, Page, Part, Section},
    runs::Runs,
};
use crate::{
    card::{self, Block, rule_text, share},
    verdict::Tone,
    wording::grouped,
};

pub(super) const COLUMNS: &str = "A rule's precision is the share of the rows that meet it to which the model \
    gives this class. The next column is the same share when each feature that breaks the rule is redrawn \
    on its own. Where that is far lower, the rule holds because of how the features go together in this \
    data. The last two columns are shares of the model's decisions for this class.";

/// A self-contained page about a set of rules, with no script and no request.
///
/// # Errors
/// If the set holds a number that is out of range.
pub fn rule_set_page(set: &RuleSet, title: &str) -> Result<String> {
    let mut runs = Runs::default();
    runs.push(&set.run);
    let sections = vec![
        Section { title: "Rules", parts: vec![table(set), Part::Note(COLUMNS.into())] },
        Section { title: "Settings", parts: runs.parts() },
    ];
    Ok(Page { title, lead: summary(set)?, sections }.to_string())
}

/// What the rules do together.
pub(super) fn summary(set: &RuleSet) -> Result<Vec<Part>> {
    let whole = card::rule_set(set)?.remove(0);
    let mut lead = vec![Part::Text(format!("{}.", whole.title))];
    lead.extend(whole.verdict.map(Part::Banner));
    lead.extend(whole.blocks.into_iter().filter_map(|block| match block {
        Block::Text(text) | Block::Strong(text) => Some(Part::Text(text)),
        Block::Note(text) => Some(Part::Note(text)),
        Block::Bars(_) | Block::Staircase(_) => None,
    }));

    Ok(lead)
}

/// One line for each rule.
pub(super) fn table(set: &RuleSet) -> Part {
    let header = [
        "No.",
        "Rule",
        "Rows",
        "Precision",
        "Redrawn independently",
        "Covers",
        "With earlier rules",
    ];
    let mut grid = Grid::new(header, &[2, 3, 4, 5, 6]);
    for (listed, number) in set.rules.iter().zip(1..) {
        let cells = [
            grouped(number),
            rule_text(&listed.rule, &listed.proxies),
            grouped(listed.alone.covered_rows),
            share(listed.alone.precision()),
            share(listed.independent_precision),
            share(listed.alone.class_coverage()),
            share(listed.so_far.class_coverage()),
        ];
        grid.push(if listed.proxies.is_empty() { Tone::Sound } else { Tone::Caution }, cells);
    }
    Part::Table(grid)
}
