//! How far an explanation can be relied on. Every view takes its judgement from here.

use xai_core::{
    Anchor, ChangeStatus, Counterfactual, Explanation, MeasuredOn, RuleSet, Run, Status, Warning,
    WarningKind, internal::kind::Kind,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Tone {
    Sound,
    Caution,
    Unsound,
}

/// A judgement in a word or two, and what it means.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Verdict {
    pub tone: Tone,
    pub headline: String,
    pub details: Vec<String>,
}

impl Verdict {
    pub fn new(tone: Tone, headline: &str, detail: impl Into<String>) -> Self {
        Self { tone, headline: headline.into(), details: vec![detail.into()] }
    }

    /// `None` where there is neither a guarantee nor a doubt to state.
    pub fn of(explanation: &Explanation) -> Option<Self> {
        let verdict = match Kind::of(explanation) {
            Kind::Anchor(anchor) => Some(Self::of_anchor(anchor)),
            Kind::Counterfactual(found) => Some(Self::of_counterfactual(found)),
            Kind::Attribution(_) | Kind::Surrogate(_) => None,
        };
        Self::with_warnings(verdict, &explanation.run().warnings)
    }

    /// The verdict on a result of which only the warnings are known.
    pub fn of_warnings(warnings: &[Warning]) -> Option<Self> {
        Self::with_warnings(None, warnings)
    }

    pub fn of_rule_set(set: &RuleSet) -> Option<Self> {
        let verdict = Self::of_status(set.status, set.measured_on, &set.run);
        Self::with_warnings(Some(verdict), &set.run.warnings)
    }

    fn with_warnings(verdict: Option<Self>, warnings: &[Warning]) -> Option<Self> {
        if warnings.is_empty() {
            return verdict;
        }
        let caution = |headline| Self { tone: Tone::Caution, headline, details: Vec::new() };
        let mut verdict = match verdict {
            Some(verdict) if verdict.tone == Tone::Unsound => verdict,
            Some(sound) => Self {
                // What a guarantee rests on is said whatever else there is to say.
                details: if sound.tone == Tone::Caution { sound.details } else { Vec::new() },
                ..caution(format!("{}, but with warnings", sound.headline))
            },
            None if warnings.iter().any(|warning| is_misfit(warning.kind)) => Self::poor_fit(),
            None => caution("Use with care".into()),
        };
        verdict.details.extend(warnings.iter().map(|warning| format!("Warning: {warning}")));
        Some(verdict)
    }

    fn poor_fit() -> Self {
        let detail = "These figures do not describe the model. Do not rely on them.";
        Self::new(Tone::Unsound, "POOR FIT", detail)
    }

    /// The verdict on the status alone, whatever other warnings there are.
    pub fn of_anchor(anchor: &Anchor) -> Self {
        Self::of_status(anchor.status, anchor.measured_on, &anchor.run)
    }

    fn of_counterfactual(found: &Counterfactual) -> Self {
        // The bound is rounded down, so that the printed one is true as well.
        let bound = found.lower_bound.filter(|bound| (1e-3..1e12).contains(bound));
        let bound =
            bound.map(|bound| format!(" None costs less than {:.3}.", (bound * 1e3).floor() / 1e3));
        let bound = bound.unwrap_or_default();
        let least = found.lower_bound.unwrap_or(0.0);
        let has_gap = found.best().is_some_and(|best| best.cost > least * (1.0 + 1e-6));
        match found.status {
            ChangeStatus::Optimal if has_gap => Self::new(
                Tone::Sound,
                "Optimal",
                "No allowed change that works costs less by over 1%.",
            ),
            ChangeStatus::Optimal => {
                Self::new(Tone::Sound, "Optimal", "No allowed change that works costs less.")
            }
            ChangeStatus::Found => Self::new(
                Tone::Sound,
                "Found",
                format!("It works, but a smaller change may exist.{bound}"),
            ),
            ChangeStatus::Impossible => {
                Self::new(Tone::Sound, "Impossible", "It is proved that no allowed change works.")
            }
            ChangeStatus::NoChangeNeeded => {
                Self::new(Tone::Sound, "No change needed", "The row gets this as it is.")
            }
            _ => Self::new(
                Tone::Caution,
                "Not found",
                format!("The budget ran out, and a change that works may still exist.{bound}"),
            ),
        }
    }

    fn of_status(status: Status, measured_on: MeasuredOn, run: &Run) -> Self {
        let unsound = |detail| Self::new(Tone::Unsound, "NOT CERTIFIED", detail);
        let confirmed = !run.has_warning(WarningKind::Uncertified);
        match status {
            Status::Certified if confirmed && measured_on == MeasuredOn::RealRows => Self::new(
                Tone::Sound,
                "Certified on real rows",
                "Its precision was confirmed on real rows that the search never saw.",
            ),
            Status::CertifiedOnGeneratedRows if confirmed => Self::new(
                Tone::Caution,
                "Certified on generated rows",
                "Too few real rows meet it to confirm it. The guarantee rests on rows generated to be like them.",
            ),
            Status::Certified if confirmed => {
                Self::new(Tone::Sound, "Certified", "Its precision was confirmed on fresh samples.")
            }
            Status::NoConditionNeeded if confirmed => Self::new(
                Tone::Sound,
                "No condition needed",
                "The model gives this class to nearly any row like the reference rows, so nothing in this one sets it apart from them. Other rows may get another class.",
            ),
            Status::NotReached => {
                unsound("It may be less precise than was asked for. Do not rely on it.")
            }
            Status::BudgetSpent => {
                unsound("The budget ran out before it was confirmed. Do not rely on it.")
            }
            _ => {
                unsound("Its precision was not confirmed on fresh samples, and may be overstated.")
            }
        }
    }
}

/// The explainer that fitted a surrogate is the judge of its fit.
pub(crate) fn is_misfit(kind: WarningKind) -> bool {
    matches!(kind, WarningKind::PoorFit | WarningKind::WrongAtRow)
}

pub(crate) fn tone_of(explanation: &Explanation) -> Tone {
    Verdict::of(explanation).map_or(Tone::Sound, |verdict| verdict.tone)
}
