//! Saving and loading a [`TreeShap`], whose model is plain data and is stored with it.

use std::io::{Read, Write};

use serde::{Deserialize, Serialize};
use xai_core::{Result, Schema, Table, TreeEnsemble, internal::saved};

use crate::{TreeShap, TreeShapBuilder};

const KIND: &str = "tree-shap";

#[derive(Serialize, Deserialize)]
struct Contents {
    settings: TreeShapBuilder,
    model: TreeEnsemble,
    schema: Schema,
    data: Option<Table>,
}

impl TreeShap {
    /// Writes the model, the settings and the reference data as versioned JSON.
    ///
    /// # Errors
    /// If writing fails.
    pub fn save(&self, writer: impl Write) -> Result<()> {
        let contents = Contents {
            settings: self.settings.clone(),
            model: self.ensemble.clone(),
            schema: self.schema.clone(),
            data: self.background.clone(),
        };
        saved::save(writer, KIND, &contents, contents.data.as_ref())
    }

    /// Rebuilds a saved explainer.
    ///
    /// # Errors
    /// If this is not a saved `TreeShap`.
    pub fn load(reader: impl Read) -> Result<Self> {
        let Contents { settings, model, schema, data } = saved::load(reader, KIND)?;
        match data {
            Some(data) => settings.build(&model, &data),
            None => settings.build_path_dependent(&model, &schema),
        }
    }
}
