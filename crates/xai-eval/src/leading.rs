//! The features that an explanation of any kind puts first.

use xai_core::{Error, Explanation, Result, Schema, SurrogateModel};

use crate::pairing::attribution_of;

/// Up to `most` features that an explanation uses, the most important first, as
/// positions in `schema`.
///
/// That is by absolute attribution for SHAP and a tree's path, by absolute weight for a line, and
/// by effect on precision for a rule.
///
/// # Errors
/// If the explanation names a feature that `schema` lacks.
pub fn top_features(explanation: &Explanation, schema: &Schema, most: usize) -> Result<Vec<usize>> {
    let names: Vec<&str> = match explanation {
        Explanation::Anchor(anchor) => {
            anchor.effects.iter().map(|effect| &*effect.feature).collect()
        }
        Explanation::Surrogate(xai_core::Surrogate {
            model: SurrogateModel::Linear(line), ..
        }) => {
            line.terms.iter().filter(|term| term.weight != 0.0).map(|term| &*term.feature).collect()
        }
        _ => {
            let ranked = attribution_of(explanation)?.ranked().into_iter();
            ranked
                .filter(|feature| feature.attribution != 0.0)
                .map(|feature| &*feature.name)
                .collect()
        }
    };
    names.into_iter().take(most).map(|name| feature_index(schema, name)).collect()
}

fn feature_index(schema: &Schema, name: &str) -> Result<usize> {
    let index = schema.features().iter().position(|feature| feature.name() == name);
    index.ok_or_else(|| Error::MissingColumn { name: name.into() })
}
