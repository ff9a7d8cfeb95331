//! The parts of CatBoost's JSON that bear on predictions, under CatBoost's own names.

use std::{collections::HashMap, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{self, IgnoredAny, SeqAccess, Visitor},
};
use serde_json::Value;

/// CatBoost writes an empty list as `null`, or leaves it out.
pub(super) type List<T> = Option<Vec<T>>;

pub(super) fn items<T>(list: &List<T>) -> &[T] {
    list.as_deref().unwrap_or_default()
}

#[derive(Deserialize)]
pub(super) struct Document {
    pub model_info: Option<ModelInfo>,
    pub features_info: FeaturesInfo,
    pub oblivious_trees: List<ObliviousTree>,
    pub trees: List<NestedTree>,
    /// By the `identifier` of the statistics that use each table.
    pub ctr_data: Option<HashMap<String, CtrTable>>,
    pub scale_and_bias: (f64, Option<Numbers>),
}

#[derive(Default, Deserialize)]
pub(super) struct ModelInfo {
    pub params: Option<Params>,
    /// A sum of models has no `params`, and keeps its [`Loss`] here as a string of JSON.
    pub loss_function: Option<String>,
    #[serde(alias = "multiclass_params")]
    pub class_params: Option<ClassParams>,
    pub binclass_probability_threshold: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Params {
    pub loss_function: Option<Loss>,
    pub cat_feature_params: Option<CtrSettings>,
    pub data_processing_options: Option<DataOptions>,
}

#[derive(Deserialize)]
pub(super) struct DataOptions {
    pub class_names: List<Value>,
}

#[derive(Deserialize)]
pub(super) struct Loss {
    #[serde(rename = "type")]
    pub name: String,
}

#[derive(Clone, Deserialize)]
pub(super) struct ClassParams {
    pub class_names: List<Value>,
    /// For each class that was trained, its position among the names, or else its number.
    pub class_to_label: List<f64>,
    #[serde(default)]
    pub classes_count: usize,
}

#[derive(Deserialize)]
pub(super) struct CtrSettings {
    pub simple_ctrs: List<CtrSetting>,
    pub combinations_ctrs: List<CtrSetting>,
    pub per_feature_ctrs: Option<HashMap<String, List<CtrSetting>>>,
}

#[derive(Deserialize)]
pub(super) struct CtrSetting {
    pub ctr_type: String,
    pub target_binarization: Option<Binarization>,
}

#[derive(PartialEq, Deserialize)]
pub(super) struct Binarization {
    border_count: u64,
    border_type: String,
}

#[derive(Deserialize)]
pub(super) struct FeaturesInfo {
    pub float_features: List<FloatFeature>,
    pub categorical_features: List<CatFeature>,
    pub ctrs: List<Ctr>,
    pub text_features: List<IgnoredAny>,
    pub embedding_features: List<IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct FloatFeature {
    pub feature_index: usize,
    pub flat_feature_index: usize,
    pub feature_id: Option<String>,
    pub borders: List<f32>,
    pub has_nans: bool,
    pub nan_value_treatment: NanTreatment,
}

#[derive(PartialEq, Deserialize)]
#[expect(clippy::enum_variant_names, reason = "these are the file's words")]
pub(super) enum NanTreatment {
    AsIs,
    AsFalse,
    AsTrue,
}

#[derive(Deserialize)]
pub(super) struct CatFeature {
    pub feature_index: usize,
    pub flat_feature_index: usize,
    pub feature_id: Option<String>,
    /// The hashes that one-hot splits ask for.
    pub values: List<i32>,
}

/// A target statistic, which CatBoost calls a CTR.
#[derive(Deserialize)]
pub(super) struct Ctr {
    /// An [`Identifier`] as a string of JSON.
    pub identifier: String,
    pub elements: Vec<CtrElement>,
    pub ctr_type: CtrType,
    pub target_border_idx: usize,
    pub prior_numerator: f32,
    #[serde(rename = "prior_denomerator")]
    pub prior_denominator: f32,
    pub shift: f32,
    pub scale: f32,
    pub borders: List<f32>,
}

#[derive(Deserialize)]
pub(super) struct Identifier {
    #[serde(rename = "identifier")]
    pub elements: Vec<CtrElement>,
    #[serde(rename = "type")]
    pub ctr_type: CtrType,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
pub(super) enum CtrType {
    Borders,
    Buckets,
    #[serde(rename = "BinarizedTargetMeanValue", alias = "FloatTargetMeanValue")]
    Mean,
    #[serde(alias = "FeatureFreq")]
    Counter,
}

#[derive(PartialEq, Deserialize)]
pub(super) struct CtrElement {
    pub combination_element: ElementKind,
    pub cat_feature_index: Option<usize>,
    pub float_feature_index: Option<usize>,
    pub border: Option<f32>,
    pub value: Option<i32>,
}

/// In the order in which the kinds enter a key.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ElementKind {
    CatFeatureValue,
    FloatFeature,
    CatFeatureExactValue,
}

#[derive(Deserialize)]
pub(super) struct CtrTable {
    /// Runs of `hash_stride` entries: a key, and then its counts.
    pub hash_map: Vec<Entry>,
    pub hash_stride: usize,
    pub counter_denominator: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Entry {
    Key(u64),
    Count(f64),
}

#[derive(Deserialize)]
pub(super) struct ObliviousTree {
    pub splits: List<SplitRef>,
    /// Leaf after leaf, with a value for each raw sum.
    pub leaf_values: Vec<f64>,
    pub leaf_weights: List<f64>,
}

/// CatBoost goes by the `split_index` alone. The other fields repeat what that stands for.
#[derive(Deserialize)]
pub(super) struct SplitRef {
    pub split_index: usize,
    pub split_type: String,
    pub border: Option<f32>,
    pub value: Option<i32>,
}

#[derive(Deserialize)]
#[serde(try_from = "NestedFields")]
pub(super) enum NestedTree {
    Branch(Box<(SplitRef, NestedTree, NestedTree)>),
    Leaf { values: Vec<f64>, weight: f64 },
}

#[derive(Deserialize)]
struct NestedFields {
    split: Option<SplitRef>,
    left: Option<NestedTree>,
    right: Option<NestedTree>,
    value: Option<Numbers>,
    #[serde(default)]
    weight: f64,
}

impl TryFrom<NestedFields> for NestedTree {
    type Error = &'static str;

    fn try_from(fields: NestedFields) -> Result<Self, Self::Error> {
        match (fields.split, fields.left, fields.right, fields.value) {
            (Some(split), Some(left), Some(right), None) => {
                Ok(Self::Branch((split, left, right).into()))
            }
            (None, None, None, Some(Numbers(values))) => {
                Ok(Self::Leaf { values, weight: fields.weight })
            }
            _ => Err("a node is neither a leaf nor a split with two children"),
        }
    }
}

/// A list of numbers, or a lone one.
pub(super) struct Numbers(pub Vec<f64>);

// These two are read by hand, because serde's untagged enums first copy whatever they are given,
// which is slow and takes many times the memory of the text.

impl<'de> Deserialize<'de> for Numbers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Reader;

        impl<'de> Visitor<'de> for Reader {
            type Value = Numbers;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a number or a list of numbers")
            }

            fn visit_f64<E>(self, number: f64) -> Result<Numbers, E> {
                Ok(Numbers(vec![number]))
            }

            fn visit_i64<E>(self, number: i64) -> Result<Numbers, E> {
                Ok(Numbers(vec![number as f64]))
            }

            fn visit_u64<E>(self, number: u64) -> Result<Numbers, E> {
                Ok(Numbers(vec![number as f64]))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Numbers, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(Numbers)
            }
        }

        deserializer.deserialize_any(Reader)
    }
}

impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Reader;

        impl Visitor<'_> for Reader {
            type Value = Entry;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a count, or a key in quotes")
            }

            fn visit_f64<E>(self, count: f64) -> Result<Entry, E> {
                Ok(Entry::Count(count))
            }

            fn visit_i64<E>(self, count: i64) -> Result<Entry, E> {
                Ok(Entry::Count(count as f64))
            }

            fn visit_u64<E>(self, count: u64) -> Result<Entry, E> {
                Ok(Entry::Count(count as f64))
            }

            fn visit_str<E: de::Error>(self, key: &str) -> Result<Entry, E> {
                key.parse().map(Entry::Key).map_err(|_| E::custom("a key is not a 64-bit number"))
            }
        }

        deserializer.deserialize_any(Reader)
    }
}
