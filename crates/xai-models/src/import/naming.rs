//! Adding what a model file does not say.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use xai_core::{Error, Outputs, Result, Scale, internal::settings::require};

use super::{InputColumn, ModelFile, contents::Body, input::Takes, levels::Levels};

impl ModelFile {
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
        require_no_swap(
            &names,
            input.levels().into_iter().flatten().map(|own| &**own).enumerate(),
        )?;
        input.takes = Takes::Levels(Arc::new(Levels::new(names, false)?));
        self.checked()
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
        let expected = match &self.contents.body {
            Body::Trees(_) => {
                let fits = !old.is_classifier() || scale == old.scale();
                require(fits, "the outputs' scale", scale, old.scale())?;
                require(scale != Scale::Label, "the outputs' scale", scale, "one of numbers")?;
                // A lone number may be the second of two classes.
                old.names().len().max(if outputs.is_classifier() { 2 } else { 1 })
            }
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

    /// Uses every round of an XGBoost model that was stopped early, as `Booster.predict` does. By
    /// default the rounds after the best are left out, as `XGBClassifier.predict` does.
    #[must_use]
    pub fn with_all_rounds(mut self) -> Self {
        match &mut self.contents.body {
            Body::Trees(booster) => booster.best_trees = None,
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
