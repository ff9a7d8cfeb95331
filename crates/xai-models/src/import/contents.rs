//! What the readers of all formats make of a file.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use xai_core::{Error, Outputs, Result, Split};

use super::{InputColumn, booster::Booster, levels::Levels, placement::Placements};

#[derive(Clone)]
pub(super) struct Contents {
    /// All have names, or none has.
    pub columns: Vec<InputColumn>,
    pub outputs: Outputs,
    pub body: Body,
    pub notes: Vec<String>,
    /// The ways to place LightGBM's lists of levels, until a table has chosen among them.
    pub placements: Option<Arc<Placements>>,
    /// The levels that the user has stated, by column.
    pub stated_levels: HashMap<usize, Arc<Levels>>,
    /// The columns of strings in which a table has shown missing cells.
    pub with_gaps: HashSet<usize>,
    /// By column, the text that the user has stated for each of the table's levels.
    pub stated_texts: HashMap<usize, Vec<String>>,
}

#[derive(Clone)]
pub(super) enum Body {
    Trees(Booster),
    #[cfg(feature = "catboost")]
    Catboost(Arc<super::catboost::Catboost>),
    #[cfg(feature = "onnx")]
    Onnx(Box<super::onnx::graph::Graph>),
}

impl Contents {
    pub fn new(
        columns: Vec<InputColumn>,
        outputs: Outputs,
        body: Body,
        note: Option<String>,
    ) -> Self {
        let notes = Vec::from_iter(note);
        let (stated_levels, with_gaps, stated_texts) = Default::default();
        Self {
            columns,
            outputs,
            body,
            notes,
            placements: None,
            stated_levels,
            with_gaps,
            stated_texts,
        }
    }

    pub fn booster(&self) -> Option<&Booster> {
        match &self.body {
            Body::Trees(booster) => Some(booster),
            #[cfg(feature = "catboost")]
            Body::Catboost(_) => None,
            #[cfg(feature = "onnx")]
            Body::Onnx(_) => None,
        }
    }

    /// The columns that the model depends on, if its file shows that.
    pub fn used_columns(&self) -> Option<HashSet<usize>> {
        #[cfg(feature = "catboost")]
        if let Body::Catboost(model) = &self.body {
            return Some(model.used_columns());
        }
        self.booster().map(|booster| booster.splits().map(Split::column).collect())
    }

    /// Fails if the columns, the outputs and the trees contradict each other.
    pub fn check(&self) -> Result<()> {
        require_distinct("columns", self.columns.iter().filter_map(InputColumn::name))?;
        require_distinct("outputs", self.outputs.names().iter().map(|name| &**name))?;
        #[cfg(feature = "catboost")]
        if let Body::Catboost(model) = &self.body {
            return model.check(&self.outputs);
        }
        let Some(booster) = self.booster() else { return Ok(()) };
        booster.check(self.columns.len(), &self.outputs)?;
        for (column, code) in booster.largest_codes() {
            if let Some(count) = self.columns[column].levels().map(<[_]>::len)
                && code >= count
            {
                return Err(Error::Schema(format!(
                    "column {column} has {count} levels, but the model uses the code {code}"
                )));
            }
        }
        Ok(())
    }
}

fn require_distinct<'a>(what: &str, mut names: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut seen = HashSet::new();
    match names.find(|name| !seen.insert(*name)) {
        Some(name) => Err(Error::Schema(format!("two {what} are named {name:?}"))),
        None => Ok(()),
    }
}
