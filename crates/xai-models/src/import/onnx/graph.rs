//! A graph, and the way to call it.

use std::{collections::HashMap, sync::Arc};

#[derive(Clone)]
pub(in crate::import) struct Graph {
    pub(super) bytes: Arc<[u8]>,
    pub(super) inputs: Vec<Input>,
    pub(super) scores: Scores,
}

/// A tensor that holds one column or several.
#[derive(Debug, Clone)]
pub(super) struct Input {
    pub name: String,
    pub element: i32,
    /// `None` for a vector, which is one column.
    pub width: Option<usize>,
    /// Whether it was exported for one row at a time.
    pub single_row: bool,
}

impl Input {
    pub fn columns(&self) -> usize {
        self.width.unwrap_or(1)
    }
}

/// The output that is explained.
#[derive(Debug, Clone)]
pub(super) struct Scores {
    pub name: String,
    pub width: usize,
    /// Where each class goes among the scores, if the output is a ZipMap.
    pub places: Option<HashMap<String, usize>>,
}
