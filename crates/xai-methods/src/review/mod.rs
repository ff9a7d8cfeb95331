//! The review of a whole model: `xai-effects` with Shapley values for its differences, and sets of rules.

mod log_odds;
mod request;
mod shapley;
mod whole;

use std::sync::Arc;

use xai_core::{
    Error, Link, Monitor, Result, RuleSet, Table, Value, Warning, WarningKind,
    review::{
        AccumulatedEffects, GroupGap, Importance, InteractionStrength, ModelChange,
        PartialDependence, Scope,
    },
};
use xai_effects::{Effects, EffectsBuilder};
pub use xai_effects::{Grouping, Sweep};

use self::{log_odds::LogOdds, shapley::Explainers};
pub use self::{request::ReviewRequest, whole::Extras};
use crate::{Method, Prepared, SharedModel, Subject};

/// One model on one table, ready to give any part of its review.
///
/// Each method fails as its namesake of [`Effects`] does.
#[derive(Clone)]
pub struct Reviewer {
    request: ReviewRequest,
    /// The model on the scale that is reviewed.
    subject: Subject,
    /// The model on its own scale, which is what labels are compared with.
    shipped: Subject,
    log_odds: Option<Arc<LogOdds>>,
    data: Table,
    effects: Effects<SharedModel>,
    monitor: Monitor,
}

impl Reviewer {
    /// A reviewer of `subject`, which is the `shipped` model on some scale.
    ///
    /// # Errors
    /// If a setting is out of range, `data` has no rows, or the model fails on it.
    pub fn new(
        request: ReviewRequest,
        subject: &Subject,
        shipped: &Subject,
        data: &Table,
        monitor: Monitor,
    ) -> Result<Self> {
        request.contents.check_ranges()?;
        let log_odds = (subject.link() == Link::Logit).then(|| LogOdds::of(subject.model()));
        let subject = match &log_odds {
            Some(model) => Subject::new(model.clone(), None).with_decision(Some(subject.labels())),
            None => subject.clone(),
        };
        let effects = effects_of(request.effects.clone().monitor(monitor.clone()), &subject, data)?;
        let (shipped, data) = (shipped.clone(), data.clone());
        Ok(Self { request, subject, shipped, log_odds, data, effects, monitor })
    }

    /// The same, reporting to another `monitor`. It shares all that has been worked out.
    #[must_use]
    pub fn under(&self, monitor: Monitor) -> Self {
        Self {
            effects: self.effects.clone().with_monitor(monitor.clone()),
            monitor,
            ..self.clone()
        }
    }

    /// The partial dependence on one feature or on two.
    pub fn partial_dependence(&self, sweeps: &[Sweep]) -> Result<PartialDependence> {
        let mut found = match sweeps {
            [only] => self.effects.partial_dependence(only.clone())?,
            [first, second] => self.effects.joint_dependence(first.clone(), second.clone())?,
            _ => {
                return Err(Error::Unsupported(
                    "a partial dependence is on one or two features".into(),
                ));
            }
        };
        self.note_clipping(&mut found.scope);
        Ok(found)
    }

    /// One feature's accumulated local effects.
    pub fn accumulated_effects(&self, sweep: Sweep) -> Result<AccumulatedEffects> {
        let mut found = self.effects.accumulated_effects(sweep)?;
        self.note_clipping(&mut found.scope);
        Ok(found)
    }

    /// Permutation importance, which is of the shipped model whatever scale is reviewed.
    pub fn importance(&self, labels: &[Value]) -> Result<Importance> {
        let (reviewed, own) = (self.subject.outputs(), self.shipped.outputs());
        if reviewed == own {
            return self.effects.importance(labels.iter().cloned());
        }
        let mut builder = self.request.effects.clone().monitor(self.monitor.clone());
        if let Some(target) = self.request.target() {
            builder = builder.target(&*own.names()[reviewed.index_of(&target)?]);
        }
        effects_of(builder, &self.shipped, &self.data)?.importance(labels.iter().cloned())
    }

    /// How much each feature moves the output, and how strongly features interact.
    pub fn interaction_strength(&self) -> Result<InteractionStrength> {
        let mut found = self.effects.interaction_strength()?;
        self.note_clipping(&mut found.scope);
        Ok(found)
    }

    /// The gaps between groups of rows.
    pub fn group_gaps(&self, grouping: &Grouping) -> Result<Vec<GroupGap>> {
        let shap = Explainers::new(&[self], &self.monitor)?;
        let mut gaps = self.effects.group_gaps(grouping, &shap.each[0], shap.most_rows)?;
        for gap in &mut gaps {
            shap.state(&mut gap.scope);
            self.note_clipping(&mut gap.scope);
        }
        Ok(gaps)
    }

    /// The gap between two groups, where the grouping names one or has only two.
    pub fn group_gap(&self, grouping: &Grouping) -> Result<GroupGap> {
        let gaps = self.group_gaps(grouping)?;
        let names = Vec::from_iter(gaps.iter().map(|gap| gap.groups[0].name.clone()));
        let [only] = gaps.try_into().map_err(|_| {
            Error::Unsupported(format!(
                "there are several groups to compare; name one of {names:?}"
            ))
        })?;
        Ok(only)
    }

    /// How this model differs from an `earlier` one on the same rows.
    pub fn model_change(&self, earlier: &Self) -> Result<ModelChange> {
        let earlier = earlier.under(self.monitor.clone());
        let shap = Explainers::new(&[&earlier, self], &self.monitor)?;
        let explainers = [&shap.each[0] as _, &shap.each[1] as _];
        let mut found = self.effects.model_change(&earlier.effects, explainers, shap.most_rows)?;
        shap.state(&mut found.scope);
        [&earlier, self].iter().for_each(|own| own.note_clipping(&mut found.scope));
        // Without a cut-off, the likelier of two classes is decided on.
        let [before, after] =
            [&earlier, self].map(|own| own.shipped.cutoff().map_or(0.5, |at| at.value));
        if before != after {
            let message = format!(
                "the cut-off moved from {before} to {after}, so a decision can flip although the \
                 row's score did not move that way; the features' parts describe only the scores"
            );
            found.scope.run.warnings.push(Warning::new(WarningKind::CutoffMoved, message));
        }
        Ok(found)
    }

    /// A few rules that together cover most decisions for the class `label`.
    pub fn rule_set(&self, label: &str) -> Result<RuleSet> {
        self.rules_by(&self.rule_finder()?, label)
    }

    fn rule_finder(&self) -> Result<Prepared> {
        let request = self.request.for_method(Method::Anchors)?.with("sampling", "realistic")?;
        // Anchors' own default is enough, and far less than that cannot certify a rule.
        let usual = 200_000.max(5000 * self.data.schema().columns().len() as u64);
        let request = request.with("budget", usual.min(self.request.budget()))?;
        request.prepare(&self.shipped, (&self.data).into(), self.monitor.clone())
    }

    fn rules_by(&self, finder: &Prepared, label: &str) -> Result<RuleSet> {
        let mut set = finder.anchors()?.rule_set(label, self.request.contents.max_rules)?;
        set.run.warnings.extend(finder.reference_warning());
        Ok(set)
    }

    fn note_clipping(&self, scope: &mut Scope) {
        scope.run.warnings.extend(self.log_odds.as_ref().and_then(|model| model.warning()));
    }
}

fn effects_of(
    builder: EffectsBuilder,
    subject: &Subject,
    data: &Table,
) -> Result<Effects<SharedModel>> {
    let effects = match subject.trees() {
        Some(trees) => builder.build_trees(trees, data)?,
        None => builder.build(subject.model(), data)?,
    };
    // A forest's votes may tie though their sums differ by rounding, which only its labels allow for.
    Ok(effects.deciding_by(subject.outputs().is_classifier().then(|| subject.labels())))
}
