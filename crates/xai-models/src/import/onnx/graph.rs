//! A graph, and the way to call it.

use std::{collections::HashMap, sync::Arc};

use xai_core::{Error, Result, Scale};

#[derive(Clone)]
pub(in crate::import) struct Graph {
    pub(super) bytes: Arc<[u8]>,
    pub(super) inputs: Vec<Input>,
    pub(super) scores: Option<Scores>,
    pub(super) label: Option<Label>,
    /// Why the scores cannot be named after the classes, if they cannot.
    pub(super) why_no_class_scores: Option<String>,
}

impl Graph {
    /// How many names its outputs need on this scale.
    ///
    /// # Errors
    /// If it has no output that can truthfully be put on the scale.
    pub fn output_count(&self, scale: Scale) -> Result<usize> {
        let classes = self.label.as_ref().and_then(|label| label.classes.as_ref()).map(Vec::len);
        let width = self.scores.as_ref().map(|scores| scores.width);
        let refusal = match (scale, width, &self.why_no_class_scores) {
            (Scale::Label, ..) if self.label.is_none() => "the ONNX graph gives no label",
            (Scale::Label, ..) => return Ok(classes.or(width).unwrap_or(0).max(2)),
            (Scale::Value, Some(width), _) => return Ok(width),
            (_, _, Some(why)) => why,
            // A lone number may be the second of two classes.
            (_, width, None) => return Ok(width.unwrap_or(0).max(2)),
        };
        Err(Error::Unsupported(format!("the {scale} scale does not apply: {refusal}")))
    }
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

/// The output that holds numbers for each row.
#[derive(Debug, Clone)]
pub(super) struct Scores {
    pub name: String,
    pub width: usize,
    /// Where each class goes among the scores, if the output is a ZipMap.
    pub places: Option<HashMap<String, usize>>,
    /// Whether a class's score is the negation of what the graph gives.
    pub is_negated: bool,
    /// Whether each is a class's votes, plus less than a third of a vote that breaks ties.
    pub are_votes: bool,
}

/// The output that holds each row's predicted class.
#[derive(Debug, Clone)]
pub(super) struct Label {
    pub name: String,
    /// The classes in the order of the scores, if the file shows them.
    pub classes: Option<Vec<String>>,
    /// Whether the output holds a class's position, and not its name.
    pub is_position: bool,
}
