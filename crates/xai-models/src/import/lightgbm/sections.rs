//! Cutting the text into its header, its trees and what follows them.

use std::{collections::HashMap, str::FromStr};

use xai_core::Result;

use crate::import::{damaged, unsupported};

pub(super) struct Sections<'a> {
    pub header: Fields<'a>,
    pub trees: Vec<Fields<'a>>,
    /// The JSON that the Python package adds, if it does.
    pub pandas_categorical: Option<&'a str>,
    categorical_feature: &'a str,
}

impl<'a> Sections<'a> {
    pub fn split(text: &'a str) -> Result<Self> {
        // Level names come last, so a file that is cut after its trees would still mislead.
        let cut_short = || damaged("it is cut short");
        let mut lines =
            text.split(['\n', '\r']).map(str::trim_ascii).filter(|line| !line.is_empty());
        let (mut header, mut trees) = (Fields::default(), Vec::<Fields<'_>>::new());
        loop {
            match lines.next().ok_or_else(cut_short)? {
                "end of trees" => break,
                line if line.starts_with("Tree=") => {
                    // Checked as they come, so that empty trees cannot fill the memory.
                    trees.last().map(|last| last.text("leaf_value")).transpose()?;
                    trees.push(Fields::default());
                }
                line => trees.last_mut().unwrap_or(&mut header).insert(line)?,
            }
        }
        let mut categorical_feature = "";
        loop {
            match lines.next().ok_or_else(cut_short)? {
                "end of parameters" => break,
                line => {
                    let value = line.strip_prefix("[categorical_feature:");
                    categorical_feature = value.unwrap_or(categorical_feature);
                }
            }
        }
        let pandas_categorical = match lines.next() {
            Some("parser:") => {
                return Err(unsupported("a LightGBM model with a parser of its own"));
            }
            Some(line) => Some(line.strip_prefix("pandas_categorical:").ok_or_else(cut_short)?),
            None => None,
        };
        match lines.next() {
            Some(_) => Err(damaged("there is text after its end")),
            None => Ok(Self { header, trees, pandas_categorical, categorical_feature }),
        }
    }

    /// The columns that the training parameters call categorical by index.
    pub fn declared_categorical(&self) -> impl Iterator<Item = usize> {
        self.categorical_feature.split([',', ']']).map_while(|index| index.trim().parse().ok())
    }
}

/// Lines of the form `key=value`.
#[derive(Default)]
pub(super) struct Fields<'a>(HashMap<&'a str, &'a str>);

impl<'a> Fields<'a> {
    fn insert(&mut self, line: &'a str) -> Result<()> {
        let (key, value) = line.split_once('=').unwrap_or((line, ""));
        match self.0.insert(key, value) {
            Some(_) => Err(damaged(format!("{:?} is given twice", shortened(key)))),
            None => Ok(()),
        }
    }

    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.0.get(key).copied()
    }

    pub fn text(&self, key: &str) -> Result<&'a str> {
        self.get(key).ok_or_else(|| damaged(format!("{key} is absent")))
    }

    pub fn one<T: FromStr>(&self, key: &str) -> Result<T> {
        Ok(self.list(key, 1)?.remove(0))
    }

    /// Exactly `count` values. Only a space parts them, as a name may hold other white space.
    pub fn list<T: FromStr>(&self, key: &str, count: usize) -> Result<Vec<T>> {
        let parse = |word: &str| {
            word.parse().map_err(|_| damaged(format!("{key} cannot hold {:?}", shortened(word))))
        };
        let words = self.text(key)?.split(' ').filter(|word| !word.is_empty());
        let values: Vec<T> = words.map(parse).collect::<Result<_>>()?;
        if values.len() != count {
            return Err(damaged(format!("{key} has {} values, but needs {count}", values.len())));
        }
        Ok(values)
    }
}

fn shortened(text: &str) -> String {
    text.chars().take(40).collect()
}
