//! What the user asks of a rule besides its precision.

use xai_core::{Result, Schema, internal::settings::out_of_range};

use crate::{AnchorsBuilder, conjunction::Conjunction};

#[derive(Debug)]
pub(crate) struct Limits {
    pub max_conditions: usize,
    pub min_coverage: f64,
    excluded: Vec<bool>,
}

impl Limits {
    /// Fails if `exclude` names something that is neither a column nor a group.
    pub fn new(settings: &AnchorsBuilder, schema: &Schema) -> Result<Self> {
        let mut excluded = vec![false; schema.columns().len()];
        for name in &settings.exclude {
            match schema.features().iter().find(|feature| feature.name() == name) {
                Some(feature) => feature.columns().iter().for_each(|&own| excluded[own] = true),
                None => {
                    let unknown = |_| {
                        out_of_range(
                            "exclude",
                            format!("{name:?}"),
                            "the name of a column or a group",
                        )
                    };
                    excluded[schema.index_of(name).map_err(unknown)?] = true;
                }
            }
        }
        Ok(Self {
            max_conditions: settings.max_conditions.unwrap_or(usize::MAX),
            min_coverage: settings.min_coverage.unwrap_or(0.0),
            excluded,
        })
    }

    pub fn excludes(&self, column: usize) -> bool {
        self.excluded[column]
    }

    /// Whether a rule is short and wide enough. Its `coverage` is worked out only if it matters.
    pub fn allow(&self, rule: &Conjunction, coverage: impl FnOnce() -> f64) -> bool {
        rule.conditions().count() <= self.max_conditions
            && (self.min_coverage == 0.0 || coverage() >= self.min_coverage)
    }

    /// Whether they rule anything out.
    pub fn are_set(&self) -> bool {
        self.max_conditions < usize::MAX || self.min_coverage > 0.0 || self.excluded.contains(&true)
    }
}
