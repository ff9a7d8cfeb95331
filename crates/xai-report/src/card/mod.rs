//! What is said about an explanation, apart from how it is drawn. The terminal and the SVG plots
//! render the same cards, so neither can leave out a doubt that the other shows.

mod anchor;
mod bars;
pub(crate) mod counterfactual;
mod curves;
mod cutoff;
mod importance;
mod pick;
mod rule_set;
mod shares;
mod surrogate;

use xai_core::{Error, Explanation, Result, Stop, internal::kind::Kind};

pub(crate) use self::{
    anchor::rule_text,
    bars::{Bar, BarKind, Bars},
    curves::Staircase,
    importance::importance,
    pick::pick,
    rule_set::{rule_set, share},
};
use crate::{
    check, margin,
    verdict::{Tone, Verdict},
    wording,
};

pub(crate) struct Card {
    pub title: String,
    pub verdict: Option<Verdict>,
    pub blocks: Vec<Block>,
}

pub(crate) enum Block {
    Text(String),
    Strong(String),
    Note(String),
    Bars(Bars),
    Staircase(Staircase),
}

impl Card {
    /// The card that suits the explanation's kind.
    pub fn of(explanation: &Explanation, top: usize) -> Result<Self> {
        Self::framing(explanation, top, || match Kind::of(explanation) {
            Kind::Attribution(shares) => Ok(shares::of_attribution(shares, top)),
            Kind::Surrogate(fitted) => Ok(surrogate::describe(fitted, top)),
            Kind::Anchor(rule) => Ok(anchor::describe(rule, top)),
            Kind::Counterfactual(found) => Ok(counterfactual::describe(found)),
        })
    }

    /// A card that is part of a page, which gives the verdict itself.
    pub fn of_blocks(title: &str, blocks: Vec<Block>) -> Self {
        Self { title: title.into(), verdict: None, blocks }
    }

    /// The card of [`Card::of`] with an additive surrogate's curves, which only a picture has room for.
    pub fn with_curves(explanation: &Explanation, top: usize) -> Result<Self> {
        let mut card = Self::of(explanation, top)?;
        if let Explanation::Surrogate(fitted) = explanation
            && let Some(additive) = fitted.model.as_additive()
        {
            let before_the_method = card.blocks.len() - 1;
            card.blocks.splice(
                before_the_method..before_the_method,
                curves::describe(additive, fitted, top),
            );
        }
        Ok(card)
    }

    pub fn waterfall(explanation: &Explanation, top: usize) -> Result<Self> {
        Self::framing(explanation, top, || match Kind::of(explanation) {
            Kind::Attribution(shares) => Ok(shares::of_attribution(shares, top)),
            Kind::Surrogate(fitted) => Ok(shares::of_surrogate(fitted, top)),
            Kind::Anchor(_) | Kind::Counterfactual(_) => {
                Err(Error::Unsupported("a waterfall needs an attribution or a surrogate".into()))
            }
        })
    }

    /// `describe` gives the title and the body, once the explanation is known to be well formed.
    fn framing(
        explanation: &Explanation,
        top: usize,
        describe: impl FnOnce() -> Result<(String, Vec<Block>)>,
    ) -> Result<Self> {
        check::top(top)?;
        check::explanation(explanation)?;
        let (title, mut blocks) = describe()?;
        if let Some(decision) = &explanation.run().decision {
            blocks.insert(0, Block::Text(decision.to_string()));
        }
        blocks.push(Block::Note(method_note(explanation)));
        Ok(Self { title, verdict: Verdict::of(explanation), blocks })
    }

    pub fn is_unsound(&self) -> bool {
        self.verdict.as_ref().is_some_and(|verdict| verdict.tone == Tone::Unsound)
    }
}

/// A budget that ran out is no news if it left no error to speak of.
fn method_note(explanation: &Explanation) -> String {
    let mut run = explanation.run().clone();
    let features = explanation.attribution().map(|shares| &shares.features);
    let is_steady = features.is_some_and(|all| all.iter().all(|own| margin::of(own) == Some(0.0)));
    if run.stop != Stop::BudgetSpent || !is_steady {
        return wording::run(&run);
    }
    run.stop = Stop::TargetReached;
    wording::run(&run) + " The samples showed no error."
}

/// The first `top` items and the rest.
fn split_top<T>(items: &[T], top: usize) -> (&[T], &[T]) {
    items.split_at(top.min(items.len()))
}

fn others(count: usize) -> String {
    wording::counted(count as u64, "other feature")
}
