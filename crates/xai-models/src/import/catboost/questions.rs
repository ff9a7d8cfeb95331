//! What the splits of CatBoost's trees ask. A row goes right if the answer is yes.

use std::{collections::HashMap, sync::Arc};

use xai_core::{Result, Split};

use super::{
    columns::Columns,
    document::{Ctr, CtrTable, SplitRef, items},
    require_at_most,
    statistics::Statistic,
};
use crate::import::damaged;

/// The most counts that may be read in answering each border of each statistic for each of its keys.
/// It bounds the time and the memory that a file can ask for.
const MOST_COUNTS_READ: usize = 500_000_000;

/// A question about the value of one cell.
#[derive(Clone)]
pub(super) enum Test {
    /// Whether a number goes right.
    Above(Split),
    /// Whether a category has this hash.
    Equals { column: usize, hash: i32 },
}

impl Test {
    pub fn column(&self) -> usize {
        match self {
            Self::Above(split) => split.column(),
            Self::Equals { column, .. } => *column,
        }
    }
}

pub(super) enum Question {
    Test(Test),
    /// Whether a target statistic is above a border.
    Statistic {
        statistic: usize,
        /// One for each of the statistic's keys, and last one for a key that it lacks.
        answers: Arc<[bool]>,
    },
}

impl Question {
    pub fn test(&self) -> Option<&Test> {
        if let Self::Test(test) = self { Some(test) } else { None }
    }
}

/// What a `split_index` stands for.
#[derive(Clone, Copy)]
enum Listed {
    Border { feature: usize, border: f32 },
    OneHot { feature: usize, hash: i32 },
    Ctr { ctr: usize, border: f32 },
}

/// Turns the file's numbers for splits into questions, and keeps those that some tree asks.
pub(super) struct Numbering<'a> {
    columns: &'a Columns<'a>,
    ctrs: &'a [Ctr],
    tables: &'a HashMap<String, CtrTable>,
    listed: Vec<Listed>,
    questions: Vec<Question>,
    question_of_splits: HashMap<usize, usize>,
    statistics: Vec<Statistic>,
    statistic_of_identifiers: HashMap<&'a str, usize>,
    statistic_of_ctrs: Vec<Option<usize>>,
}

impl<'a> Numbering<'a> {
    /// The file counts the borders of numbers, then the one-hot categories, then the borders of
    /// statistics.
    pub fn new(
        columns: &'a Columns<'a>,
        ctrs: &'a [Ctr],
        tables: &'a HashMap<String, CtrTable>,
    ) -> Result<Self> {
        let counts =
            |ctr: &Ctr| tables.get(&ctr.identifier).map_or(0, |table| table.hash_map.len());
        let work = ctrs.iter().map(|ctr| counts(ctr).saturating_mul(items(&ctr.borders).len()));
        require_at_most(
            work.fold(0, usize::saturating_add),
            MOST_COUNTS_READ,
            "counts behind its splits",
        )?;
        let mut listed = Vec::new();
        for (feature, own) in columns.numbers.iter().enumerate() {
            listed.extend(
                items(&own.borders).iter().map(|&border| Listed::Border { feature, border }),
            );
        }
        for (feature, own) in columns.categories.iter().enumerate() {
            listed.extend(items(&own.values).iter().map(|&hash| Listed::OneHot { feature, hash }));
        }
        for (ctr, own) in ctrs.iter().enumerate() {
            listed.extend(items(&own.borders).iter().map(|&border| Listed::Ctr { ctr, border }));
        }
        Ok(Self {
            columns,
            ctrs,
            tables,
            listed,
            questions: Vec::new(),
            question_of_splits: HashMap::new(),
            statistics: Vec::new(),
            statistic_of_identifiers: HashMap::new(),
            statistic_of_ctrs: vec![None; ctrs.len()],
        })
    }

    /// The index of a split's question.
    pub fn question(&mut self, split: &SplitRef) -> Result<usize> {
        let index = split.split_index;
        let agrees = |listed: &Listed| match (*listed, &*split.split_type) {
            (Listed::Border { border, .. }, "FloatFeature")
            | (Listed::Ctr { border, .. }, "OnlineCtr") => split.border == Some(border),
            (Listed::OneHot { hash, .. }, "OneHotFeature") => split.value == Some(hash),
            _ => false,
        };
        let listed = self.listed.get(index).copied().filter(agrees).ok_or_else(|| {
            damaged(format!("split {index} is not the one that its features_info lists"))
        })?;
        if let Some(&known) = self.question_of_splits.get(&index) {
            return Ok(known);
        }
        let question = match listed {
            Listed::Border { feature, border } => {
                Question::Test(self.columns.above(Some(feature), Some(border))?)
            }
            Listed::OneHot { feature, hash } => {
                Question::Test(self.columns.equals(Some(feature), Some(hash))?)
            }
            Listed::Ctr { ctr, border } => self.about_statistic(ctr, border)?,
        };
        self.question_of_splits.insert(index, self.questions.len());
        self.questions.push(question);
        Ok(self.questions.len() - 1)
    }

    /// Whether a question is about several columns.
    pub fn is_combination(&self, question: usize) -> bool {
        matches!(self.questions[question], Question::Statistic { statistic, .. }
            if self.statistics[statistic].elements.len() > 1)
    }

    pub fn finish(self) -> (Vec<Question>, Vec<Statistic>) {
        (self.questions, self.statistics)
    }

    fn about_statistic(&mut self, index: usize, border: f32) -> Result<Question> {
        let ctr = &self.ctrs[index];
        let table = (self.tables.get(&ctr.identifier)).ok_or_else(|| {
            damaged(format!("its ctr_data lacks the counts of statistic {index}"))
        })?;
        let statistic = match self.statistic_of_ctrs[index] {
            Some(known) => known,
            None => {
                ctr.check(table)?;
                let next = self.statistics.len();
                let statistic =
                    *self.statistic_of_identifiers.entry(&ctr.identifier).or_insert(next);
                if statistic == next {
                    self.statistics.push(Statistic::new(ctr, table, self.columns)?);
                }
                *self.statistic_of_ctrs[index].insert(statistic)
            }
        };
        Ok(Question::Statistic { statistic, answers: ctr.answers(table, border) })
    }
}
