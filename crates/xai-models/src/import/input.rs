//! What a model file knows of its columns.

use std::sync::Arc;

use super::{levels::Levels, vocabulary::Vocabulary};

/// What a model takes in one column, and so how a table must hold it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InputKind {
    /// Numbers. A categorical column will do if its levels are numbers, or true and false.
    Number,
    /// Categories with the names in [`InputColumn::levels`]. The table's column must be
    /// categorical, even if the names look like numbers.
    Levels,
    /// Categories that the file knows only by code. The table's column must be of whole numbers, or
    /// categorical with the codes as its levels' names.
    Codes,
    /// Strings. The table's column must be categorical, and the model receives its levels' names.
    Text,
    /// Numbers or categories: the file has level names that may belong to this column or to
    /// another. The table settles it, as in
    /// [`ModelFile::with_levels_placed_by`](crate::ModelFile::with_levels_placed_by).
    Undecided,
}

/// One of the columns that a [`ModelFile`](crate::ModelFile) takes.
#[derive(Debug, Clone, PartialEq)]
pub struct InputColumn {
    pub(super) name: Option<Arc<str>>,
    pub(super) takes: Takes,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Takes {
    Number,
    Levels(Arc<Levels>),
    Codes,
    Text(Vocabulary),
    Undecided,
}

impl InputColumn {
    /// Its name, if the model was trained with names.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// What it holds.
    pub fn kind(&self) -> InputKind {
        match self.takes {
            Takes::Number => InputKind::Number,
            Takes::Levels(_) => InputKind::Levels,
            Takes::Codes => InputKind::Codes,
            Takes::Text(_) => InputKind::Text,
            Takes::Undecided => InputKind::Undecided,
        }
    }

    /// The strings that the model looks a [`Text`](InputKind::Text) column's cells up among, as far
    /// as its file lists them. It tells them apart, however little they differ.
    pub fn known_strings(&self) -> impl Iterator<Item = &str> {
        let lists = match &self.takes {
            Takes::Text(vocabulary) => &vocabulary.lists[..],
            _ => &[],
        };
        lists.iter().flat_map(|list| list.names()).map(|name| &**name)
    }

    /// The names of its categories, in the order of the model's codes, if they are known.
    pub fn levels(&self) -> Option<&[Arc<str>]> {
        match &self.takes {
            Takes::Levels(levels) => Some(levels.names()),
            _ => None,
        }
    }
}
