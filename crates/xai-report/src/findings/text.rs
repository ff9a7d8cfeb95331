//! Findings in a terminal.

use xai_core::{
    Result,
    review::{Finding, Grid, Measure, Review, Scope},
};

use super::{cards, figures, find_output, words};
use crate::{
    Terminal,
    card::{Block, Card},
    check,
    html::review::{headlines, sentence, warnings_of},
    text_table::{Align, TextTable},
    verdict::{Tone, Verdict},
    wording::{Digits, heading, name, percent},
};

impl Terminal {
    /// One part of a review, or the warnings and main results of a whole one.
    ///
    /// It is about the `output` of this name. By default that is the second of two classes, or else the
    /// first output.
    ///
    /// # Errors
    /// If a setting is out of range, there is no such output, or the finding is damaged.
    pub fn finding(&self, finding: &Finding, output: Option<&str>) -> Result<String> {
        super::check(finding)?;
        check::top(self.top)?;
        let (top, scope) = (self.top, finding.scope());
        let output = find_output(scope, output)?;
        match finding {
            Finding::PartialDependence(own) => {
                let shares = [("Rows", &own.row_shares), ("Do not occur", &own.unrealistic_shares)];
                let title = figures::dependence_title(own);
                self.curve(title, &Vec::from_iter(&own.grids), &own.values, &shares, scope, output)
            }
            Finding::AccumulatedEffects(own) => {
                let (title, shares) =
                    (figures::accumulated_title(own), [("Rows", &own.row_shares)]);
                self.curve(title, &[&own.grid], &own.values, &shares, scope, output)
            }
            Finding::Importance(own) => self.card(&cards::importance(own, top)),
            Finding::InteractionStrength(own) => {
                self.cards(&[cards::totals(own, top), cards::pairs(own, top)])
            }
            Finding::GroupGap(own) => self.card(&cards::gap(own, output, top)),
            Finding::ModelChange(own) => {
                let whole = [cards::change(own, output, top)];
                self.cards(&Vec::from_iter(whole.into_iter().chain(cards::flips(own, top))))
            }
            Finding::Review(own) => self.review(own, output),
            _ => Err(figures::unknown_kind()),
        }
    }

    fn curve(
        &self,
        title: String,
        grids: &[&Grid],
        values: &[Vec<Measure>],
        shares: &[(&str, &Vec<f64>)],
        scope: &Scope,
        output: usize,
    ) -> Result<String> {
        let header = (grids.iter().map(|grid| name(&grid.feature)))
            .chain([heading(&words::quantity(scope, output))])
            .chain(shares.iter().map(|(name, _)| name.to_string()));
        let sides = grids.iter().map(|_| Align::Left).chain([Align::Right; 3]);
        let mut table = TextTable::new(header).align(sides);
        let digits = Digits::of(values.iter().map(|point| point[output].value));
        let inner = grids.get(1).map_or(1, |second| second.values.len());
        for (point, measures) in values.iter().enumerate() {
            let place = grids
                .iter()
                .zip([point / inner, point % inner])
                .map(|(grid, at)| words::value(grid, at));
            let figure = words::change(measures[output], digits).trim_start_matches('+').into();
            table.push(
                place.chain([figure]).chain(shares.iter().map(|(_, all)| percent(all[point]))),
            )?;
        }
        let head =
            self.card(&Card { title, verdict: words::verdict(scope), blocks: Vec::new() })?;
        let blocks = Vec::from_iter(words::others_left_out(scope, output).map(Block::Note));
        let foot = self.card(&Card { title: words::grounds(scope), verdict: None, blocks })?;
        Ok(format!("{head}\n{table}\n{foot}"))
    }

    fn review(&self, review: &Review, output: usize) -> Result<String> {
        let details = Vec::from_iter(
            warnings_of(review).into_iter().map(|(part, own)| sentence(&part, &own)),
        );
        let verdict = Verdict { tone: Tone::Caution, headline: "Warnings".into(), details };
        let verdict = Some(verdict).filter(|own| !own.details.is_empty());
        let mut blocks = Vec::from_iter(headlines(review, output).into_iter().map(Block::Text));
        let gaps = review.group_gaps.iter().filter(|gap| gap.scope.outputs == review.scope.outputs);
        blocks.extend(gaps.map(|gap| Block::Text(cards::gap_in_words(gap, output))));
        blocks.extend(words::others_left_out(&review.scope, output).map(Block::Note));
        blocks.extend(review.omissions.iter().cloned().map(Block::Note));
        blocks.push(Block::Note("The review's page has all its parts.".into()));
        let title = format!("Review of the model on {}", words::rows(&review.scope));
        let mut all = vec![Card { title, verdict, blocks }];
        all.extend(review.importance.iter().map(|own| cards::importance(own, self.top)));
        all.push(cards::totals(&review.interaction_strength, self.top));
        self.cards(&all)
    }
}
