//! Making a model of a table's rows from a model file.

use xai_core::{Column, Error, Result, Schema};

use super::{
    BoundModel, Format, InputColumn, ModelFile,
    bound::Engine,
    contents::Body,
    input::Takes,
    listed,
    matching::{Source, positions, source},
    vocabulary::Vocabulary,
};

impl ModelFile {
    /// The schema of the model's own columns and codes, for a caller that has no table yet. Columns
    /// without names are `x0`, `x1` and so on.
    ///
    /// # Errors
    /// If a column's kind is [`Text`](crate::InputKind::Text) or
    /// [`Undecided`](crate::InputKind::Undecided), as only data can give its levels.
    pub fn schema(&self) -> Result<Schema> {
        let column = |(index, input): (usize, &InputColumn)| {
            let name = input.name().map_or_else(|| format!("x{index}"), Into::into);
            match &input.takes {
                Takes::Number => Ok(Column::continuous(name)),
                Takes::Codes => Ok(Column::integer(name)),
                Takes::Levels(levels) => Ok(Column::categorical(name, levels.names())),
                Takes::Text(_) | Takes::Undecided => {
                    Err(Error::Schema(format!("the file does not give the levels of {name:?}")))
                }
            }
        };
        Schema::new(self.columns().iter().enumerate().map(column).collect::<Result<Vec<_>>>()?)
    }

    /// Those of a table's columns that the model takes, in the model's order and without groups.
    /// Pass it to [`Table::aligned_to`](crate::Table::aligned_to) to drop the others.
    ///
    /// # Errors
    /// If a column is absent, or the model has no names and the table has another width.
    pub fn select_columns(&self, schema: &Schema) -> Result<Schema> {
        let positions = positions(self.columns(), schema, self.format())?;
        Schema::new(positions.into_iter().map(|position| schema.columns()[position].clone()))
    }

    /// The model over tables of this schema. Columns and levels are matched by name, and other
    /// columns have no effect. If the file has no column names, they are taken in order.
    ///
    /// Show its [`notes`](BoundModel::notes), which state what had to be assumed.
    ///
    /// # Errors
    /// As [`ModelFile::select_columns`]; if a column is not of the [kind](crate::InputKind) that
    /// the model takes, or has a level that the source library would refuse; as
    /// [`ModelFile::with_levels_placed_by`]; and if ONNX Runtime
    /// is needed and is absent or refuses the graph.
    pub fn bind(&self, schema: &Schema) -> Result<BoundModel> {
        self.settled(schema, None)?.bind_settled(schema)
    }

    fn bind_settled(&self, schema: &Schema) -> Result<BoundModel> {
        let mut notes = self.contents.notes.clone();
        let sources = self.sources(schema, &mut notes)?;
        let engine = match &self.contents.body {
            Body::Trees(booster) => {
                notes.extend(booster.best_trees.map(|best| {
                    format!(
                        "training stopped early, so the first {best} of {} trees are used, as in \
                         XGBoost's scikit-learn interface; Booster.predict uses them all",
                        booster.trees.len()
                    )
                }));
                notes.extend(
                    booster.marker.map(|marker| {
                        format!("the model takes {} for a missing value", marker.value)
                    }),
                );
                let trees = booster.bind(schema, &sources, self.outputs())?;
                Engine::Trees { trees, cut: booster.cut }
            }
            #[cfg(feature = "catboost")]
            Body::Catboost(model) => model.bind(&self.contents, schema, &sources, &mut notes)?,
            #[cfg(feature = "onnx")]
            Body::Onnx(graph) => {
                let runner = super::onnx::Runner::new(graph, schema, sources, self.outputs())?;
                Engine::Onnx(runner.into())
            }
        };
        Ok(BoundModel { engine, notes })
    }

    fn sources(&self, schema: &Schema, notes: &mut Vec<String>) -> Result<Vec<Source>> {
        let positions = positions(self.columns(), schema, self.format())?;
        if self.columns()[0].name.is_none() {
            let names = listed(&Vec::from_iter(schema.columns().iter().map(Column::name)));
            notes.push(format!(
                "the model has no column names, so it is given {names}, in that order"
            ));
        }
        let read = self.contents.used_columns();
        let feed = |(index, column): (usize, usize)| {
            if read.as_ref().is_some_and(|read| !read.contains(&index)) {
                return Ok(Source::unchanged(column));
            }
            match &self.columns()[index].takes {
                // CatBoost's strings are spelt by their hashes, and not by the few that it lists.
                Takes::Text(_) if self.format() == Format::CatboostJson => {
                    source(&Takes::Text(Vocabulary::default()), schema, column, notes)
                }
                takes => source(takes, schema, column, notes),
            }
        };
        positions.into_iter().enumerate().map(feed).collect()
    }
}
