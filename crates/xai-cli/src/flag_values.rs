//! The forms of value that several flags share.

use std::str::FromStr;

use clap::builder::RangedU64ValueParser;

/// Names with commas between them. One that holds a comma is quoted, as in a CSV file.
#[derive(Debug, Clone)]
pub struct List(pub Vec<String>);

impl FromStr for List {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
        match &Vec::from_iter(reader.into_records())[..] {
            [Ok(names)] if !names.iter().any(|name| name.trim().is_empty()) => {
                Ok(Self(names.iter().map(Into::into).collect()))
            }
            _ => Err("expected names with commas between them".into()),
        }
    }
}

impl List {
    /// Levels alone keep their padding, since a model may have been trained with it.
    pub fn trimmed(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|name| name.trim())
    }
}

/// `NAME=VALUE`, split at the first `=`.
#[derive(Debug, Clone)]
pub struct Named<T> {
    pub name: String,
    pub value: T,
}

impl<T: FromStr<Err: ToString>> FromStr for Named<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.split_once('=').filter(|(name, _)| !name.trim().is_empty());
        let (name, value) = parts.ok_or("expected a name, then =, then a value")?;
        let value = value.parse().map_err(|cause: T::Err| cause.to_string())?;
        Ok(Self { name: name.trim().into(), value })
    }
}

/// How a choice is typed on the command line.
pub fn spelling(choice: &impl clap::ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

/// A whole number of at least 1.
pub fn count() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..)
}

/// Passes a flag to a builder if it was given, so that defaults live in the libraries alone.
pub trait With: Sized {
    fn with<T>(self, value: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }
}

impl<B> With for B {}
