//! The features that an explanation of any kind puts first.

use xai_core::{
    Attribution, Counterfactual, Error, Explanation, Result, Schema,
    internal::kind::{Family, Kind},
};

/// Up to `most` features that an explanation uses, the most important first, as
/// positions in `schema`.
///
/// That is by absolute attribution for SHAP, a tree's path and a sum of curves, by absolute weight
/// for a line, by effect on precision for a rule, and by cost for a counterfactual's changes.
///
/// # Errors
/// If the explanation names a feature that `schema` lacks.
pub fn top_features(explanation: &Explanation, schema: &Schema, most: usize) -> Result<Vec<usize>> {
    let names: Vec<&str> = match Kind::of(explanation) {
        Kind::Attribution(shares) => by_share(shares),
        Kind::Surrogate(surrogate) => match Family::of(surrogate) {
            Family::Linear(line) => {
                let used = line.terms.iter().filter(|term| term.weight != 0.0);
                used.map(|term| &*term.feature).collect()
            }
            Family::Tree(_) | Family::Additive(_) => by_share(&surrogate.attribution),
        },
        Kind::Anchor(anchor) => anchor.effects.iter().map(|effect| &*effect.feature).collect(),
        Kind::Counterfactual(found) => changed_features(found),
    };
    names.into_iter().take(most).map(|name| feature_index(schema, name)).collect()
}

/// The features that the cheapest answer changes. A group counts once.
pub(crate) fn changed_features(found: &Counterfactual) -> Vec<&str> {
    let mut names = Vec::new();
    for change in found.best().iter().flat_map(|best| &best.changes) {
        let name = &**change.group.as_ref().unwrap_or(&change.feature);
        names.extend((!names.contains(&name)).then_some(name));
    }
    names
}

fn by_share(shares: &Attribution) -> Vec<&str> {
    let used = shares.ranked().into_iter().filter(|feature| feature.attribution != 0.0);
    used.map(|feature| &*feature.name).collect()
}

fn feature_index(schema: &Schema, name: &str) -> Result<usize> {
    let index = schema.features().iter().position(|feature| feature.name() == name);
    index.ok_or_else(|| Error::MissingColumn { name: name.into() })
}
