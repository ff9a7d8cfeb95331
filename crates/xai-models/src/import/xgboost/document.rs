//! The fields of XGBoost's document that bear on a prediction, under XGBoost's names.

use std::fmt;

use serde::{Deserialize, Deserializer, de};

#[derive(Deserialize)]
pub(super) struct Document {
    pub learner: Option<Learner>,
    #[serde(default)]
    pub version: Version,
}

/// Any JSON, so that another program's file is refused for what it lacks.
#[derive(Deserialize, Default)]
#[serde(transparent)]
pub(super) struct Version(serde_json::Value);

impl Version {
    /// The major and minor numbers.
    pub fn release(&self) -> Option<(u32, u32)> {
        let part = |index: usize| u32::try_from(self.0.get(index)?.as_u64()?).ok();
        part(0).zip(part(1))
    }
}

#[derive(Deserialize)]
pub(super) struct Learner {
    pub attributes: Attributes,
    pub feature_names: Vec<String>,
    pub feature_types: Vec<String>,
    pub gradient_booster: GradientBooster,
    pub learner_model_param: LearnerParameters,
    pub objective: ObjectiveName,
}

#[derive(Deserialize)]
pub(super) struct Attributes {
    pub best_iteration: Option<String>,
    pub scikit_learn: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct LearnerParameters {
    pub base_score: serde_json::Value,
    pub num_class: String,
    pub num_feature: String,
    pub num_target: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct ObjectiveName {
    pub name: String,
}

#[derive(Deserialize)]
pub(super) struct GradientBooster {
    pub name: String,
    pub model: Option<Forest>,
    pub gbtree: Option<Box<GradientBooster>>,
    pub weight_drop: Option<Vec<Float>>,
}

/// Every field has a default, so that a linear booster is parsed and can be refused by name.
#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct Forest {
    pub gbtree_model_param: ForestParameters,
    pub trees: Vec<StoredTree>,
    /// The output that each tree adds to.
    pub tree_info: Vec<usize>,
    /// How many trees there were before each round, and after the last.
    pub iteration_indptr: Option<Vec<usize>>,
    pub weight_drop: Option<Vec<Float>>,
    pub cats: Option<Categories>,
}

#[derive(Deserialize, Default)]
pub(super) struct ForestParameters {
    pub num_trees: String,
    pub num_parallel_tree: String,
}

#[derive(Deserialize)]
pub(super) struct Categories {
    pub enc: Vec<StoredLevels>,
}

/// Whole numbers, or with `offsets` the bytes of strings.
#[derive(Deserialize)]
pub(super) struct StoredLevels {
    pub offsets: Option<Vec<usize>>,
    #[serde(rename = "type")]
    pub number_type: Option<u8>,
    pub values: Vec<i64>,
}

impl StoredLevels {
    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && self.offsets.as_ref().is_none_or(|offsets| offsets.len() < 2)
    }
}

#[derive(Deserialize)]
pub(super) struct StoredTree {
    pub id: usize,
    pub tree_param: TreeParameters,
    pub left_children: Vec<i32>,
    pub right_children: Vec<i32>,
    pub split_indices: Vec<u32>,
    /// A branch's threshold, or a leaf's one value.
    pub split_conditions: Vec<Float>,
    pub split_type: Vec<u8>,
    pub default_left: Vec<u8>,
    #[serde(default)]
    pub sum_hessian: Vec<Float>,
    /// The values of leaves that have several. A leaf's right child is its place here.
    pub leaf_weights: Option<Vec<Float>>,
    pub categories: Vec<u32>,
    pub categories_nodes: Vec<usize>,
    pub categories_segments: Vec<usize>,
    pub categories_sizes: Vec<usize>,
}

#[derive(Deserialize)]
pub(super) struct TreeParameters {
    pub num_nodes: String,
    pub num_deleted: Option<String>,
    pub size_leaf_vector: String,
}

/// A 32-bit number, exactly as XGBoost reads it.
#[derive(Clone, Copy)]
pub(super) struct Float(pub f32);

impl<'de> Deserialize<'de> for Float {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FloatVisitor)
    }
}

struct FloatVisitor;

impl de::Visitor<'_> for FloatVisitor {
    type Value = Float;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_f32<E>(self, number: f32) -> Result<Float, E> {
        Ok(Float(number))
    }

    /// Through the digits, because rounding them to 64 bits and then to 32 can be one step out.
    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Float, E> {
        self.visit_str(&format!("{number:e}"))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Float, E> {
        Ok(Float(number as f32))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Float, E> {
        Ok(Float(number as f32))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Float, E> {
        text.parse().map(Float).map_err(|_| E::invalid_value(de::Unexpected::Str(text), &self))
    }
}
