//! Spelling a table's levels as a model of strings knows them.
//!
//! pandas keeps the padding that other readers trim, so a graph may know only `" Private"`. It
//! would take `"Private"` for an unknown category without complaint.

use std::sync::Arc;

use xai_core::Column;

use super::{levels::Levels, listed};

/// The strings that a model looks up one column's cells among.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Vocabulary {
    pub lists: Vec<Arc<Levels>>,
    /// Whether the model may also respond to strings that no list has.
    pub is_open: bool,
}

impl Vocabulary {
    /// What to give the model for each of `column`'s levels.
    pub fn spell(&self, column: &Column, notes: &mut Vec<String>) -> Vec<Arc<str>> {
        let (mut strings, mut respelt, mut unknown) = (Vec::new(), Vec::new(), Vec::new());
        for level in column.levels().into_iter().flatten() {
            let known = self.known_as(level);
            match known {
                Some(spelling) if spelling != level => respelt.push(spelling),
                Some(_) => {}
                None => unknown.push(level),
            }
            strings.push(known.unwrap_or(level).clone());
        }
        let mut note = |text: String| notes.push(format!("column {:?}: {text}", column.name()));
        if !respelt.is_empty() {
            let respelt = listed(&respelt);
            note(format!("the model knows {respelt} with other padding, and is given that"));
        }
        if !unknown.is_empty() && self.is_open {
            note(format!(
                "the file does not show whether the model knows {}; check that it was trained on \
                 this spelling and padding",
                listed(&unknown)
            ));
        } else if !unknown.is_empty() && !self.lists.is_empty() {
            note(format!(
                "the model takes {} for an unknown category; check that it was trained on this \
                 spelling",
                listed(&unknown)
            ));
        }
        strings
    }

    /// `level` itself if it is listed, or else the only string that differs from it in padding.
    fn known_as(&self, level: &str) -> Option<&Arc<str>> {
        let alike = self.lists.iter().filter_map(|list| Some(&list.names()[list.code(level)?]));
        let first = alike.clone().next()?;
        let exact = alike.clone().find(|name| ***name == *level);
        exact.or_else(|| alike.clone().all(|name| name == first).then_some(first))
    }
}
