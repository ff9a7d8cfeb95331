//! Finding the hash under which a CatBoost model knows each of a table's levels.
//!
//! The file has no names of categories, only hashes of the text that training saw. A table may spell
//! a category otherwise: a CSV reader trims `" Private"`, and pandas gives CatBoost `1` for `True`.
//! CatBoost would take such a level for a new category without complaint. A hash cannot be undone, but
//! each likely spelling can be hashed and looked for in the model.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    sync::Arc,
};

use xai_core::{Column, Error, Result, internal::combinations::KeyIndex};

use super::{
    Catboost,
    questions::{Question, Test},
    statistics::{Element, Statistic, widened},
};
use crate::import::{
    contents::Contents,
    levels::{Levels, number},
    listed,
    vocabulary::Vocabulary,
};

/// CatBoost refuses a missing category, so training data has some text in its place. These are the
/// texts that a reader of tables turns back into missing cells, and that Python writes for them.
const MARKERS: [&str; 14] = [
    "", "?", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "null", "NULL", "Null", "None",
];

/// About how many keys may be tried for one spelling of all of a column's levels.
const MOST_TRIALS: usize = 1 << 20;

/// The hash of a category: the low half of CityHash's first version, which later ones differ from.
fn hash(text: &str) -> i32 {
    naive_cityhash::cityhash64(text.as_bytes()) as i32
}

/// For each column of categories that the model uses, the hash of each of the table's levels. The last
/// is that of a missing cell, and is `None` where that stands for no known category.
pub(super) type Hashes = BTreeMap<usize, Vec<Option<i32>>>;

/// What the file shows of the categories that training saw in one column.
enum Evidence<'a> {
    /// Those that one-hot splits ask for. All others are treated alike, and are not listed.
    OneHot(BTreeSet<i32>),
    /// A statistic of this column alone, whose keys are those of all its categories.
    Alone {
        keys: &'a KeyIndex,
        weight: u64,
    },
    /// A statistic of several columns, with some of what the other columns may add to a key.
    Combined {
        keys: &'a KeyIndex,
        weight: u64,
        others: Vec<u64>,
    },
    Nothing,
}

impl Evidence<'_> {
    fn shows(&self, text: &str) -> bool {
        let hash = hash(text);
        match self {
            Self::OneHot(hashes) => hashes.contains(&hash),
            Self::Alone { keys, weight } => keys.contains_key(&weight.wrapping_mul(widened(hash))),
            Self::Combined { keys, weight, others } => {
                let own = weight.wrapping_mul(widened(hash));
                others.iter().any(|other| keys.contains_key(&other.wrapping_add(own)))
            }
            Self::Nothing => false,
        }
    }

    fn markers(&self) -> impl Iterator<Item = String> {
        MARKERS.into_iter().flat_map(padded).filter(|marker| self.shows(marker))
    }
}

/// The evidence that needs no table, by column.
fn direct_evidence(model: &Catboost) -> BTreeMap<usize, Evidence<'_>> {
    let elements = model.statistics.iter().flat_map(|statistic| &statistic.elements);
    let combined = elements.filter_map(|(element, _)| match element {
        Element::Answer(test) => Some(test),
        Element::Category(_) => None,
    });
    let mut one_hot = BTreeMap::<usize, BTreeSet<i32>>::new();
    for test in model.questions.iter().filter_map(Question::test).chain(combined) {
        if let &Test::Equals { column, hash } = test {
            one_hot.entry(column).or_default().insert(hash);
        }
    }
    let alone =
        model.statistics.iter().filter_map(|Statistic { elements, keys }| match elements[..] {
            [(Element::Category(column), weight)] => {
                Some((column, Evidence::Alone { keys, weight }))
            }
            _ => None,
        });
    one_hot
        .into_iter()
        .map(|(column, hashes)| (column, Evidence::OneHot(hashes)))
        .chain(alone)
        .collect()
}

/// For each column, the markers of missing values that are categories to the model. A reader of tables
/// needs them to keep such cells apart.
pub(super) fn known_markers(model: &Catboost) -> impl Iterator<Item = (usize, Result<Vocabulary>)> {
    direct_evidence(model).into_iter().map(|(column, evidence)| {
        let known = Levels::new(evidence.markers().map(Into::into).collect(), false);
        (column, known.map(|known| Vocabulary { lists: vec![Arc::new(known)], is_open: true }))
    })
}

/// `columns` has the table's column for each of the model's.
pub(super) fn hashes(
    model: &Catboost,
    contents: &Contents,
    columns: &[&Column],
    notes: &mut Vec<String>,
) -> Result<Hashes> {
    let mut spell =
        |column: usize, evidence: &Evidence<'_>| match contents.stated_texts.get(&column) {
            Some(texts) => as_stated(columns[column], texts),
            None => spell(columns[column], evidence, contents.with_gaps.contains(&column), notes),
        };
    let mut hashes = Hashes::new();
    for (column, evidence) in direct_evidence(model) {
        hashes.insert(column, spell(column, &evidence)?);
    }
    // CatBoost makes a combination by adding one column to a smaller one, so in this order the other
    // columns of a combination are nearly always settled already.
    let mut statistics = Vec::from_iter(&model.statistics);
    statistics.sort_by_key(|statistic| statistic.elements.len());
    for statistic in statistics {
        for (position, (element, _)) in statistic.elements.iter().enumerate() {
            if let &Element::Category(column) = element
                && !hashes.contains_key(&column)
            {
                let levels = columns[column].levels().map_or(0, <[_]>::len);
                let evidence = combined_evidence(
                    statistic,
                    position,
                    &hashes,
                    MOST_TRIALS / (levels + MARKERS.len()),
                );
                hashes.insert(column, spell(column, &evidence.unwrap_or(Evidence::Nothing))?);
            }
        }
    }
    Ok(hashes)
}

/// What a statistic shows of its element at `position`, if the other elements' hashes are known.
fn combined_evidence<'a>(
    statistic: &'a Statistic,
    position: usize,
    hashes: &Hashes,
    most_others: usize,
) -> Option<Evidence<'a>> {
    let mut others = vec![0_u64];
    for (_, (element, weight)) in
        statistic.elements.iter().enumerate().filter(|&(at, _)| at != position)
    {
        let values = match element {
            Element::Category(column) => {
                hashes.get(column)?.iter().flatten().copied().map(widened).collect()
            }
            Element::Answer(_) => vec![0, 1],
        };
        let terms = values.into_iter().map(|value| value.wrapping_mul(*weight));
        let longer =
            terms.flat_map(|term| others.iter().map(move |other| other.wrapping_add(term)));
        others = longer.take(most_others.max(1)).collect();
    }
    Some(Evidence::Combined {
        keys: &statistic.keys,
        weight: statistic.elements[position].1,
        others,
    })
}

fn as_stated(column: &Column, texts: &[String]) -> Result<Vec<Option<i32>>> {
    let (name, levels, stated) =
        (column.name(), column.levels().map_or(0, <[_]>::len), texts.len());
    if levels != stated {
        return Err(Error::Schema(format!(
            "column {name:?} has {levels} levels, but {stated} texts are stated"
        )));
    }
    Ok(texts.iter().map(|text| Some(hash(text))).chain([None]).collect())
}

/// The hash of each of a column's levels, and then that of a missing cell.
fn spell(
    column: &Column,
    evidence: &Evidence<'_>,
    has_gaps: bool,
    notes: &mut Vec<String>,
) -> Result<Vec<Option<i32>>> {
    let levels = column.levels().unwrap_or_default();
    // Two texts that the table tells apart were told apart in training too.
    let mut taken: HashSet<String> = levels.iter().map(ToString::to_string).collect();
    let (mut hashes, mut respelt, mut unknown) = (Vec::new(), Vec::new(), Vec::new());
    for level in levels {
        let mut text = level.to_string();
        if !evidence.shows(level) {
            match the_only(
                other_spellings(level)
                    .into_iter()
                    .filter(|other| !taken.contains(other) && evidence.shows(other)),
            ) {
                Some(other) => {
                    respelt.push(other.clone());
                    text = other;
                }
                None => unknown.push(level),
            }
        }
        hashes.push(Some(hash(&text)));
    }
    taken.extend(respelt.iter().cloned());
    let marker = the_only(evidence.markers().filter(|marker| !taken.contains(marker)));
    hashes.push(marker.as_deref().map(hash));

    let (name, unlisted) = (column.name(), listed(&unknown));
    let mut note = |text: String| notes.push(format!("column {name:?}: {text}"));
    if !respelt.is_empty() {
        note(format!(
            "the model was trained on the spellings {}, and is given those",
            listed(&respelt)
        ));
    }
    match &marker {
        Some(marker) => note(format!("a missing cell is given to the model as the category {marker:?}")),
        None if has_gaps => note(
            "CatBoost has no missing category, so a missing cell is taken for a new one; if training \
             filled such cells in, fill them in the same way".into(),
        ),
        None => {}
    }
    let present = HashSet::<i32>::from_iter(hashes.iter().flatten().copied());
    match evidence {
        _ if unknown.is_empty() => {}
        // A column with no known level at all is the wrong column, or is written another way.
        Evidence::Alone { .. } if unknown.len() == levels.len() => {
            return Err(Error::Schema(format!(
                "column {name:?} holds {unlisted}, and the model saw none of them; write its \
                 categories as they were written in training"
            )));
        }
        Evidence::Alone { .. } => note(format!(
            "the model never saw {unlisted}, and takes each for a new category; check that it was \
             trained on this spelling"
        )),
        Evidence::OneHot(asked) if asked.iter().all(|hash| present.contains(hash)) => {}
        Evidence::OneHot(_) => note(format!(
            "the model asks for a category that the table lacks; check that it is not another \
             spelling of {unlisted}"
        )),
        Evidence::Combined { .. } | Evidence::Nothing => note(format!(
            "the file does not show whether the model knows {unlisted}; check that it was trained on \
             this spelling"
        )),
    }
    Ok(hashes)
}

fn the_only(mut candidates: impl Iterator<Item = String>) -> Option<String> {
    candidates.next().filter(|_| candidates.next().is_none())
}

/// The empty text is padded alike on either side, so these are a set.
fn padded(text: &str) -> BTreeSet<String> {
    [text.into(), format!(" {text}"), format!("{text} "), format!(" {text} ")].into()
}

/// What a level may have been in training, before one reader of tables or another had its way.
fn other_spellings(level: &str) -> BTreeSet<String> {
    let level = level.trim();
    let mut spellings = padded(level);
    match (level.parse::<i128>(), number(level)) {
        (Ok(whole), _) => spellings.extend([whole.to_string(), format!("{whole}.0")]),
        (_, Some(number)) => spellings.extend([number.to_string(), format!("{number:?}")]),
        _ => {}
    }
    match level.to_ascii_lowercase().parse() {
        Ok(true) => spellings.extend(["True", "true", "TRUE"].map(Into::into)),
        Ok(false) => spellings.extend(["False", "false", "FALSE"].map(Into::into)),
        Err(_) => {}
    }
    spellings
}
