//! Adding what a model file does not say.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use xai_core::{Error, Outputs, Result, Scale, internal::settings::require};

use super::{
    Format, InputColumn, ModelFile, contents::Body, input::Takes, levels::Levels, marker::Marker,
};

impl ModelFile {
    /// Takes a tree model's categories as the codes that it was trained on, and not by any names that
    /// its file has. XGBoost and LightGBM read an array of numbers in that way.
    #[must_use]
    #[doc(hidden)]
    pub fn with_category_codes(mut self) -> Self {
        if self.contents.booster().is_some() {
            let columns = self.contents.columns.iter_mut();
            let coded = columns.filter(|column| !matches!(column.takes, Takes::Text(_)));
            coded.for_each(|column| column.takes = Takes::Number);
            self.contents.placements = None;
        }
        self
    }

    /// Names its columns, in their order in training, in place of any names in the file.
    ///
    /// # Errors
    /// Unless there is one name for each column, all differ, and none is the file's name for another
    /// column.
    pub fn with_column_names(mut self, names: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        let (names, count) = (Vec::from_iter(names), self.columns().len());
        require(names.len() == count, "the number of column names", names.len(), count)?;
        let own = self.columns().iter().filter_map(InputColumn::name).enumerate();
        require_no_swap(&names, own.filter(is_a_name))?;
        for (column, name) in self.contents.columns.iter_mut().zip(names) {
            column.name = Some(name.as_ref().into());
        }
        self.checked()
    }

    /// States that the model was trained on 0 for the first of `levels`, 1 for the second and so
    /// on, in the column at index `column` of [`ModelFile::columns`]. Other levels are refused.
    /// If they are one of the lists in a LightGBM file, that list is known to be this column's.
    ///
    /// # Errors
    /// If there is no such column, it takes strings, a level is repeated or has another place in
    /// the file, or the model uses a code beyond the last level.
    pub fn with_levels(
        mut self,
        column: usize,
        levels: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Self> {
        let count = self.columns().len();
        require(column < count, "column", column, format_args!("below {count}"))?;
        let input = &mut self.contents.columns[column];
        let takes_strings = matches!(input.takes, Takes::Text(_));
        require(!takes_strings, "column", column, "one that does not take strings")?;
        let names: Vec<Arc<str>> = levels.into_iter().map(|level| level.as_ref().into()).collect();
        // Levels that are only presumed to be this column's do not bind the user.
        let ways = self.contents.placements.as_ref();
        let is_certain = ways.is_none_or(|ways| ways.choices(column).len() == 1);
        let own = input.levels().filter(|_| is_certain).unwrap_or_default();
        require_no_swap(&names, own.iter().map(|own| &**own).enumerate())?;
        let levels = Arc::new(Levels::new(names, false)?);
        input.takes = Takes::Levels(levels.clone());
        self.contents.stated_levels.insert(column, levels);
        self.checked()
    }

    /// States the text that a CatBoost model is to be given for each of the table's levels, in their
    /// order, in the column at index `column` of [`ModelFile::columns`]. No other spelling is then
    /// tried, and a text that the model never saw is a new category, as it is to CatBoost.
    ///
    /// # Errors
    /// Unless that is a CatBoost model's column of categories.
    pub fn with_category_texts(
        mut self,
        column: usize,
        texts: impl IntoIterator<Item: Into<String>>,
    ) -> Result<Self> {
        let takes_strings =
            self.columns().get(column).is_some_and(|c| matches!(c.takes, Takes::Text(_)));
        let fits = takes_strings && self.format() == Format::CatboostJson;
        require(fits, "column", column, "a CatBoost model's column of categories")?;
        self.contents.stated_texts.insert(column, texts.into_iter().map(Into::into).collect());
        Ok(self)
    }

    /// Names a classifier's classes, in the order of [`ModelFile::outputs`].
    ///
    /// # Errors
    /// If it is not a classifier, and as [`ModelFile::with_outputs`].
    pub fn with_classes(self, names: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        match self.outputs().scale() {
            Scale::Probability => self.with_outputs(Outputs::probabilities(names)),
            Scale::Margin => self.with_outputs(Outputs::margins(names)),
            Scale::Label => self.with_outputs(Outputs::labels(names)),
            _ => Err(Error::Unsupported("the model is a regression, and has no classes".into())),
        }
    }

    /// Names the outputs, and states their scale where the file cannot: for an ONNX graph, or for
    /// trees that were trained with an objective of the user's own. A graph that has a label output
    /// may also be put on the label scale.
    ///
    /// # Errors
    /// If there is not one distinct name for each output, a name is the file's for another output,
    /// or the file rules the scale out.
    pub fn with_outputs(mut self, outputs: Outputs) -> Result<Self> {
        let (old, scale, count) = (self.outputs(), outputs.scale(), outputs.names().len());
        let of_trees = || {
            let fits = !old.is_classifier() || scale == old.scale();
            require(fits, "the outputs' scale", scale, old.scale())?;
            require(scale != Scale::Label, "the outputs' scale", scale, "one of numbers")?;
            // A lone number may be the second of two classes.
            Ok::<_, Error>(old.names().len().max(if outputs.is_classifier() { 2 } else { 1 }))
        };
        let expected = match &self.contents.body {
            Body::Trees(_) => of_trees()?,
            #[cfg(feature = "catboost")]
            Body::Catboost(_) => of_trees()?,
            #[cfg(feature = "onnx")]
            Body::Onnx(graph) => graph.output_count(scale)?,
        };
        require(count == expected, "the number of output names", count, expected)?;
        // Even classes that are only numbered are swapped if their own numbers come in a new order.
        let given: HashSet<_> = outputs.names().iter().collect();
        let are_the_same = old.names().iter().all(|name| given.contains(name));
        let own = old.names().iter().map(|name| &**name).enumerate();
        require_no_swap(outputs.names(), own.filter(|own| are_the_same || is_a_name(own)))?;
        self.contents.outputs = outputs;
        self.checked()
    }

    /// States the number that an XGBoost model takes for a missing value, as under `missing=-999`.
    /// A cell that equals it in 32 bits then goes the way of missing cells at every split. NaN
    /// states that there is no such number, even if the file has one.
    ///
    /// Binding copies the subtrees under each split that the marker bears on, so it is quicker to
    /// explain a table in which those cells have been made missing. It refuses to add more than
    /// 4,000,000 nodes.
    ///
    /// # Errors
    /// If the model is not XGBoost's, or the marker is infinite in 32 bits.
    pub fn with_missing(mut self, marker: f64) -> Result<Self> {
        let rounded = marker as f32;
        require(!rounded.is_infinite(), "the missing marker", marker, "finite in 32 bits")?;
        match (self.format(), &mut self.contents.body) {
            (Format::XgboostJson | Format::XgboostUbjson, Body::Trees(booster)) => {
                booster.marker = (!rounded.is_nan()).then(|| Marker::new(rounded));
                Ok(self)
            }
            _ => Err(Error::Unsupported(
                "only XGBoost models have a marker of missing values".into(),
            )),
        }
    }

    /// Uses every round of an XGBoost model that was stopped early, as `Booster.predict` does. By
    /// default the rounds after the best are left out, as `XGBClassifier.predict` does.
    #[must_use]
    pub fn with_all_rounds(mut self) -> Self {
        match &mut self.contents.body {
            Body::Trees(booster) => booster.best_trees = None,
            #[cfg(feature = "catboost")]
            Body::Catboost(_) => {}
            #[cfg(feature = "onnx")]
            Body::Onnx(_) => {}
        }
        self
    }
}

/// Giving one column, level or class the name that the file has for another would swap their
/// results. `own` are the file's names, with their places.
fn require_no_swap<'a>(
    given: &[impl AsRef<str>],
    own: impl Iterator<Item = (usize, &'a str)>,
) -> Result<()> {
    let places: HashMap<&str, usize> = own.map(|(place, name)| (name, place)).collect();
    for (place, name) in given.iter().map(AsRef::as_ref).enumerate() {
        if let Some(own_place) = places.get(name).filter(|&&own_place| own_place != place) {
            let (place, own_place) = (place + 1, own_place + 1);
            return Err(Error::Schema(format!(
                "{name:?} is given in place {place}, but the model has it in place {own_place}"
            )));
        }
    }
    Ok(())
}

/// A mere position is not a name: a file's classes 0, 1 and 2 may stand for grades 1, 2 and 3.
fn is_a_name(&(place, name): &(usize, &str)) -> bool {
    name.parse() != Ok(place)
}
