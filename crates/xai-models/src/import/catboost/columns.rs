//! A CatBoost model's columns. The file numbers those of numbers and those of categories apart.

use xai_core::{Result, Split};

use super::{
    document::{CatFeature, FeaturesInfo, FloatFeature, NanTreatment, items},
    questions::Test,
};
use crate::import::{
    InputColumn, MAX_COLUMNS, damaged, input::Takes, narrow::largest_below, unsupported,
    vocabulary::Vocabulary, within_limit,
};

pub(super) struct Columns<'a> {
    pub numbers: &'a [FloatFeature],
    pub categories: &'a [CatFeature],
    /// Both kinds, in the order of the training table.
    pub inputs: Vec<InputColumn>,
}

impl<'a> Columns<'a> {
    pub fn new(info: &'a FeaturesInfo) -> Result<Self> {
        for (kind, list) in [("text", &info.text_features), ("embedding", &info.embedding_features)]
        {
            if !items(list).is_empty() {
                return Err(unsupported(format_args!("a CatBoost model with {kind} features")));
            }
        }
        let (numbers, categories) =
            (items(&info.float_features), items(&info.categorical_features));
        let count = within_limit(numbers.len() + categories.len(), MAX_COLUMNS, "columns")?;
        let of_numbers = numbers.iter().enumerate().map(|(position, feature)| {
            let is_in_place = feature.feature_index == position;
            (is_in_place, feature.flat_feature_index, &feature.feature_id, Takes::Number)
        });
        let of_categories = categories.iter().enumerate().map(|(position, feature)| {
            let (is_in_place, takes) =
                (feature.feature_index == position, Takes::Text(Vocabulary::default()));
            (is_in_place, feature.flat_feature_index, &feature.feature_id, takes)
        });

        let mut inputs = vec![None; count];
        for (is_in_place, column, name, takes) in of_numbers.chain(of_categories) {
            match inputs.get_mut(column) {
                Some(place @ None) if is_in_place => {
                    let name = name.as_deref().filter(|name| !name.is_empty()).map(Into::into);
                    *place = Some(InputColumn { name, takes });
                }
                _ => return Err(damaged("its columns are not numbered one after another")),
            }
        }
        let mut inputs: Vec<InputColumn> = inputs.into_iter().flatten().collect();
        // CatBoost names the columns of an array by their positions, or not at all.
        let is_numbered = (inputs.iter().enumerate())
            .all(|(column, input)| input.name().is_some_and(|name| name.parse() == Ok(column)));
        if is_numbered || inputs.iter().any(|input| input.name.is_none()) {
            inputs.iter_mut().for_each(|input| input.name = None);
        }
        Ok(Self { numbers, categories, inputs })
    }

    /// Whether the column of numbers with this index is above `border`, once rounded to 32 bits.
    pub fn above(&self, index: Option<usize>, border: Option<f32>) -> Result<Test> {
        let (feature, border) = (index.and_then(|index| self.numbers.get(index)))
            .zip(border.filter(|border| border.is_finite()))
            .ok_or_else(|| damaged("a split lacks its column of numbers or its border"))?;
        let threshold = if border == f32::MAX {
            // From half a step above the largest 32-bit number on, cells round to infinity.
            (f64::from(border) + f64::from(border - border.next_down()) / 2.0).next_down()
        } else {
            largest_below(border.next_up())
        };
        let missing_is_above =
            feature.has_nans && feature.nan_value_treatment == NanTreatment::AsTrue;
        let split = Split::at_most(feature.flat_feature_index, threshold);
        Ok(Test::Above(split.with_missing_left(!missing_is_above)))
    }

    /// Whether the column of categories with this index holds the one with this `hash`.
    pub fn equals(&self, index: Option<usize>, hash: Option<i32>) -> Result<Test> {
        let hash = hash.ok_or_else(|| damaged("a one-hot split lacks its category"))?;
        Ok(Test::Equals { column: self.category(index)?, hash })
    }

    /// The position in the training table of the column of categories with this index.
    pub fn category(&self, index: Option<usize>) -> Result<usize> {
        let feature = index.and_then(|index| self.categories.get(index));
        Ok(feature
            .ok_or_else(|| damaged("a split lacks its column of categories"))?
            .flat_feature_index)
    }
}
