//! Target statistics. CatBoost replaces a category, or a combination of categories and other splits'
//! answers, by a number that it works out from the training rows that had the same.

use std::sync::Arc;

use xai_core::{Result, internal::combinations::KeyIndex};

use super::{
    columns::Columns,
    document::{Ctr, CtrElement, CtrTable, CtrType, ElementKind, Entry, Identifier},
    questions::Test,
};
use crate::import::{damaged, within_limit};

/// CatBoost folds each element `v` into a key `h` as `M·(h + M·v)`, in 64 bits, with this `M`.
const MULTIPLIER: u64 = 0x4906_ba49_4954_cb65;

/// The key of an empty place in CatBoost's hash table, which is written out with another key's counts.
const NO_KEY: u64 = u64::MAX;

/// CatBoost adds one element for each level of a tree, and a tree has at most 16.
const MOST_ELEMENTS: usize = 32;

/// One of the things that make a statistic's key.
pub(super) enum Element {
    /// The hash of the category in this column.
    Category(usize),
    /// 1 if the answer is yes, and otherwise 0.
    Answer(Test),
}

impl Element {
    pub fn column(&self) -> usize {
        match self {
            Self::Category(column) => *column,
            Self::Answer(test) => test.column(),
        }
    }
}

/// The combinations that training saw of some elements.
pub(super) struct Statistic {
    /// Each with a weight. The key is the sum of their weighted values, which is the fold written out.
    pub elements: Vec<(Element, u64)>,
    pub keys: Arc<KeyIndex>,
}

/// The value that a category with this hash has as an element.
pub(super) fn widened(hash: i32) -> u64 {
    i64::from(hash) as u64
}

impl Statistic {
    pub fn new(ctr: &Ctr, table: &CtrTable, columns: &Columns<'_>) -> Result<Self> {
        let count = within_limit(ctr.elements.len(), MOST_ELEMENTS, "elements in one statistic")?;
        let mut ordered = Vec::from_iter(&ctr.elements);
        ordered.sort_by_key(|element| element.combination_element);
        if ordered[0].combination_element != ElementKind::CatFeatureValue {
            return Err(damaged("a statistic is of no category"));
        }
        let element = |(position, own): (usize, &CtrElement)| {
            let element = match own.combination_element {
                ElementKind::CatFeatureValue => {
                    Element::Category(columns.category(own.cat_feature_index)?)
                }
                ElementKind::FloatFeature => {
                    Element::Answer(columns.above(own.float_feature_index, own.border)?)
                }
                ElementKind::CatFeatureExactValue => {
                    Element::Answer(columns.equals(own.cat_feature_index, own.value)?)
                }
            };
            Ok((element, MULTIPLIER.wrapping_pow((count - position + 1) as u32)))
        };
        let elements = ordered.into_iter().enumerate().map(element).collect::<Result<_>>()?;

        let mut keys = KeyIndex::default();
        for (position, run) in (0..).zip(table.hash_map.chunks(table.hash_stride)) {
            let is_count = |entry: &Entry| match *entry {
                Entry::Count(sum) if ctr.ctr_type == CtrType::Mean => (sum as f32).is_finite(),
                Entry::Count(count) => f64::from(count as u32) == count,
                Entry::Key(_) => false,
            };
            match run {
                [Entry::Key(NO_KEY), ..] => {}
                [Entry::Key(key), counts @ ..] if counts.iter().all(is_count) => {
                    if keys.insert(*key, position).is_some() {
                        return Err(damaged("a statistic has a key twice"));
                    }
                }
                _ => return Err(damaged("a statistic's table is not a list of keys and counts")),
            }
        }
        Ok(Self { elements, keys: keys.into() })
    }
}

impl Ctr {
    /// Fails unless `table` is this statistic's, and has the counts that its type needs.
    pub fn check(&self, table: &CtrTable) -> Result<()> {
        let is_own = serde_json::from_str(&self.identifier).is_ok_and(|named: Identifier| {
            named.elements == self.elements && named.ctr_type == self.ctr_type
        });
        let counts = table.hash_stride.saturating_sub(1);
        let has_counts = match self.ctr_type {
            CtrType::Counter => counts == 1,
            CtrType::Mean => counts == 2,
            CtrType::Buckets => self.target_border_idx < counts,
            CtrType::Borders => self.target_border_idx < counts.saturating_sub(1),
        };
        if is_own && has_counts && table.hash_map.len().is_multiple_of(table.hash_stride) {
            return Ok(());
        }
        Err(damaged("a statistic does not fit its table of counts"))
    }

    /// Whether the statistic is above `border` for each key in `table`, and last for any other key.
    /// The arithmetic is CatBoost's, in 32 bits, because borders lie within rounding of values.
    pub fn answers(&self, table: &CtrTable, border: f32) -> Arc<[bool]> {
        let sum = |entries: &[Entry]| {
            let count = |entry: &Entry| if let Entry::Count(count) = entry { *count } else { 0.0 };
            entries.iter().map(count).sum::<f64>() as f32
        };
        let (class, rows) = (self.target_border_idx, table.counter_denominator as f32);
        let seen = table.hash_map.chunks_exact(table.hash_stride).map(|run| {
            match (self.ctr_type, &run[1..]) {
                (CtrType::Counter, counts) => (sum(counts), rows),
                (CtrType::Mean, counts) => (sum(&counts[..1]), sum(&counts[1..])),
                (CtrType::Buckets, counts) => (sum(&counts[class..=class]), sum(counts)),
                (CtrType::Borders, counts) => (sum(&counts[class + 1..]), sum(counts)),
            }
        });
        let unseen = (0.0, if self.ctr_type == CtrType::Counter { rows } else { 0.0 });
        let is_above = |(part, whole): (f32, f32)| {
            let share = (part + self.prior_numerator) / (whole + self.prior_denominator);
            (share + self.shift) * self.scale > border
        };
        seen.chain([unseen]).map(is_above).collect()
    }
}
