//! Which parts a whole review has.

use xai_core::{
    Error, Result, RuleSet, Value,
    review::{InteractionStrength, Review},
};

use super::{Grouping, Reviewer, Sweep};

/// How many of the strongest pairs get a partial dependence on both.
const PAIRS: usize = 2;
/// A pair is drawn if its strength is at least this part of the largest total of any feature.
const LEAST_PAIR: f64 = 0.02;
/// The most classes that get rules.
const CLASSES_WITH_RULES: usize = 5;

/// What a review has only if it is given.
#[derive(Default, Clone, Copy)]
pub struct Extras<'a> {
    /// Each row's true class or number, for permutation importance.
    pub labels: Option<&'a [Value]>,
    /// The groups of rows to compare.
    pub groupings: &'a [Grouping],
    /// The model to compare with.
    pub earlier: Option<&'a Reviewer>,
}

impl Reviewer {
    /// Every part. Each has the whole budget, and is what it would be alone.
    pub fn review(&self, extras: Extras<'_>) -> Result<Review> {
        let mut omissions = Vec::new();
        // What the user gave goes first, so that a mistake in it shows soon.
        let importance = extras.labels.map(|labels| self.importance(labels)).transpose()?;
        if importance.is_none() {
            omissions
                .push("No true labels were given, so the model's errors are not measured.".into());
        }
        let gaps = extras.groupings.iter().map(|grouping| self.group_gaps(grouping));
        let gaps = gaps.collect::<Result<Vec<_>>>()?;
        let change = extras.earlier.map(|earlier| self.model_change(earlier)).transpose()?;

        let strength = self.interaction_strength()?;
        let (mut dependence, mut accumulated) = (Vec::new(), Vec::new());
        for name in self.curved_features(&strength, &mut omissions)? {
            dependence.push(self.partial_dependence(&[Sweep::new(&name)])?);
            match self.accumulated_effects(Sweep::new(&name)) {
                Err(Error::Unsupported(cause)) => omissions.push(format!("{cause}.")),
                found => accumulated.push(found?),
            }
        }
        let least = LEAST_PAIR * strength.features[0].total.value;
        let pairs = strength.pairs.iter().filter(|pair| pair.strength.value > least);
        for pair in pairs.take(PAIRS.min(self.request.contents.curves)) {
            let sweeps = pair.features.each_ref().map(|name| Sweep::new(&**name));
            dependence.push(self.partial_dependence(&sweeps)?);
        }
        let rule_sets = self.rule_sets(&mut omissions)?;

        let (overall, mut scope) = self.effects.overall()?;
        let scopes = (importance.iter().map(|own| &own.scope))
            .chain([&strength.scope])
            .chain(dependence.iter().map(|own| &own.scope))
            .chain(accumulated.iter().map(|own| &own.scope))
            // The gaps of one grouping share their work, and each states all of it.
            .chain(gaps.iter().map(|own| &own[0].scope))
            .chain(change.iter().map(|own| &own.scope));
        let runs = scopes.map(|own| &own.run).chain(rule_sets.iter().map(|set| &set.run));
        scope.run.model_rows = runs.map(|run| run.model_rows).sum();
        let names = self.shipped.outputs().names();
        let cutoff = self.shipped.cutoff().map(|at| (names[1].clone(), at.value));
        Ok(Review::from_parts(
            overall,
            cutoff,
            importance,
            strength,
            dependence,
            accumulated,
            gaps.concat(),
            change,
            rule_sets,
            omissions,
            scope,
        ))
    }

    /// The features that move the output most. A group whose columns have too many combinations to draw
    /// gives way to those columns.
    fn curved_features(
        &self,
        strength: &InteractionStrength,
        omissions: &mut Vec<String>,
    ) -> Result<Vec<String>> {
        let (schema, most) = (self.data.schema(), self.request.contents.curves);
        let (moving, still): (Vec<_>, Vec<_>) =
            strength.features.iter().partition(|own| own.total.value > 0.0);
        let mut names = Vec::new();
        for own in moving {
            let feature = schema.features().iter().find(|feature| *feature.name() == *own.feature);
            let columns = feature.expect("strengths are of the data's features").columns();
            if columns.len() > 1 && self.effects.share_on_grid(&own.feature)? < 0.5 {
                names.extend(
                    columns.iter().map(|&column| schema.columns()[column].name().to_owned()),
                );
            } else {
                names.push(own.feature.to_string());
            }
        }
        if names.len() > most {
            let rest = listed(&names.split_off(most));
            omissions.push(format!(
                "These features move the output least, and have no curve here: {rest}."
            ));
        }
        if !still.is_empty() {
            let still = listed(&Vec::from_iter(still.iter().map(|own| own.feature.to_string())));
            omissions.push(format!("These features were never seen to change the output, and have no curve here: {still}."));
        }
        Ok(names)
    }

    fn rule_sets(&self, omissions: &mut Vec<String>) -> Result<Vec<RuleSet>> {
        let outputs = self.shipped.outputs();
        if !outputs.is_classifier() || self.request.contents.max_rules == 0 {
            return Ok(Vec::new());
        }
        let all = || outputs.names().iter().map(ToString::to_string).collect();
        let mut classes: Vec<String> =
            self.request.target().map_or_else(all, |target| vec![target]);
        if classes.len() > CLASSES_WITH_RULES {
            let rest = listed(&classes.split_off(CLASSES_WITH_RULES));
            omissions.push(format!("No rules were searched for these classes: {rest}."));
        }
        // Too few rows, or too small a budget, cost the review its rules and nothing else.
        let mut unless_impossible = |what: &str, error: Error| {
            if !matches!(error, Error::Unsupported(_) | Error::Setting { .. }) {
                return Err(error);
            }
            omissions.push(format!("There are no {what}: {error}."));
            Ok(())
        };
        let finder = match self.rule_finder() {
            Ok(finder) => finder,
            Err(error) => return unless_impossible("rules", error).map(|()| Vec::new()),
        };
        let mut sets = Vec::new();
        for class in classes {
            match self.rules_by(&finder, &class) {
                Ok(set) => sets.push(set),
                Err(error) => unless_impossible(&format!("rules for {class}"), error)?,
            }
        }
        Ok(sets)
    }
}

fn listed(names: &[String]) -> String {
    const MOST: usize = 20;
    let shown = names[..names.len().min(MOST)].join(", ");
    if names.len() > MOST { format!("{shown} and {} more", names.len() - MOST) } else { shown }
}
