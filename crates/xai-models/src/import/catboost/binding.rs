//! A CatBoost model over a table's columns and level indices.

use std::collections::HashMap;

use xai_core::{
    Result, Schema, Split, SplitTest, TreeEnsemble,
    internal::combinations::{self, Part, Reading, SymmetricTree, SymmetricTrees, join},
};

use super::{
    Catboost,
    questions::{Question, Test},
    require_at_most,
    spelling::{self, Hashes},
    statistics::{Element, widened},
    trees::FileTree,
};
use crate::import::{booster::TableColumn, bound::Engine, contents::Contents, matching::Source};

/// A plain tree has a list of levels in each branch. A symmetric tree stays as it is, with one list for
/// all the trees, if its branches would list more levels than this.
const MOST_LEVELS_IN_TREE: usize = 1 << 14;

/// The most levels that the model's splits may list in all, at four bytes each.
const MOST_LEVELS: usize = 200_000_000;

/// The memory for listing the answers of combinations, which is quicker than looking each up.
const LISTED_BYTES: usize = 64 << 20;

/// The value of a missing cell as an element of a key. No category's is the same, as those have 32 bits.
const NO_CATEGORY: u64 = 1 << 40;

impl Catboost {
    /// `contents` are those of the file that this model is the body of.
    pub fn bind(
        &self,
        contents: &Contents,
        schema: &Schema,
        sources: &[Source],
        notes: &mut Vec<String>,
    ) -> Result<Engine> {
        let columns = Vec::from_iter(sources.iter().map(|source| &schema.columns()[source.column]));
        let hashes = spelling::hashes(self, contents, &columns, notes)?;
        let translator = Translator { model: self, schema, sources, hashes };

        let mut levels = 0;
        let mut count = |more: usize| {
            levels += more;
            require_at_most(levels, MOST_LEVELS, "levels of this table in its splits")
        };
        let mut splits = Vec::new();
        for question in &self.questions {
            let asked = self.columns_of(question).into_iter();
            count(asked.map(|column| columns[column].levels().map_or(0, <[_]>::len)).sum())?;
            splits.push(translator.split(question)?);
        }
        let (mut plain, mut kept) = (Vec::new(), Vec::new());
        for tree in &self.trees {
            let listed =
                |(question, branches): (usize, usize)| match splits[question].as_ref()?.test() {
                    SplitTest::Levels(levels) => Some(branches * levels.len()),
                    _ => Some(0),
                };
            // It is `None` if a question is about several columns, which only a symmetric tree's can be.
            let listed: Option<usize> = tree.questions().into_iter().map(listed).sum();
            match tree {
                FileTree::Symmetric { tree, .. }
                    if listed.is_none_or(|n| n > MOST_LEVELS_IN_TREE) =>
                {
                    kept.push(tree)
                }
                _ => plain.push(count(listed.unwrap_or(0)).map(|()| tree)?),
            }
        }
        let split_of = |question: usize| splits[question].clone().expect("it is about one column");
        let plain = plain.into_iter().map(|tree| tree.plain(&split_of)).collect::<Result<_>>()?;
        let trees = TreeEnsemble::new(
            schema.clone(),
            contents.outputs.clone(),
            self.link,
            self.base.clone(),
            plain,
        )?;
        if kept.is_empty() {
            return Ok(Engine::Trees { trees, cut: self.cut });
        }
        Ok(Engine::Combinations {
            trees: join(trees, translator.symmetric(&kept, &splits)?),
            cut: self.cut,
        })
    }

    fn columns_of(&self, question: &Question) -> Vec<usize> {
        match question {
            Question::Test(test) => vec![test.column()],
            Question::Statistic { statistic, .. } => self.statistics[*statistic]
                .elements
                .iter()
                .map(|(element, _)| element.column())
                .collect(),
        }
    }
}

/// Asks the model's questions of a table's cells.
struct Translator<'a> {
    model: &'a Catboost,
    schema: &'a Schema,
    sources: &'a [Source],
    hashes: Hashes,
}

impl Translator<'_> {
    /// The split that sends right the cells whose answer is yes, if the question is about one column.
    fn split(&self, question: &Question) -> Result<Option<Split>> {
        let (statistic, answers) = match question {
            Question::Test(test) => return self.split_of_test(test).map(Some),
            Question::Statistic { statistic, answers } => {
                (&self.model.statistics[*statistic], answers)
            }
        };
        let [(Element::Category(column), weight)] = statistic.elements[..] else { return Ok(None) };
        Ok(Some(self.split_of_categories(column, |hash| {
            let position =
                hash.and_then(|hash| statistic.keys.get(&weight.wrapping_mul(widened(hash))));
            answers[position.map_or(answers.len() - 1, |&position| position as usize)]
        })))
    }

    fn split_of_test(&self, test: &Test) -> Result<Split> {
        match *test {
            Test::Above(ref split) => TableColumn::new(&self.sources[split.column()]).ask(split),
            Test::Equals { column, hash } => {
                Ok(self.split_of_categories(column, |own| own == Some(hash)))
            }
        }
    }

    fn split_of_categories(&self, column: usize, is_yes: impl Fn(Option<i32>) -> bool) -> Split {
        let (&missing, levels) =
            self.hashes[&column].split_last().expect("a missing cell has an entry");
        let left = (0..).zip(levels).filter(|&(_, &hash)| !is_yes(hash)).map(|(level, _)| level);
        Split::levels(self.sources[column].column, left).with_missing_left(!is_yes(missing))
    }

    /// These trees, with only the questions that they ask. `splits` has that of each question.
    fn symmetric(
        &self,
        trees: &[&SymmetricTree],
        splits: &[Option<Split>],
    ) -> Result<SymmetricTrees> {
        let (mut readings, mut questions) = (Readings::default(), Vec::new());
        let (mut renumbered, mut spare_bytes) = (vec![None; splits.len()], LISTED_BYTES);
        let mut trees: Vec<SymmetricTree> = trees.iter().copied().cloned().collect();
        for question in trees.iter_mut().flat_map(|tree| &mut tree.questions) {
            if let Some(known) = renumbered[*question] {
                *question = known;
                continue;
            }
            questions.push(match (&splits[*question], &self.model.questions[*question]) {
                (Some(split), _) => {
                    combinations::Question::of_one(readings.of_split(split, self.schema))
                }
                (None, Question::Statistic { statistic, answers }) => {
                    let statistic = &self.model.statistics[*statistic];
                    let part = |(element, weight): &(Element, u64)| {
                        Ok(Part { reading: self.reading(element, &mut readings)?, weight: *weight })
                    };
                    let parts = statistic.elements.iter().map(part).collect::<Result<_>>()?;
                    let lookup = (statistic.keys.clone(), answers.clone());
                    combinations::Question::new(parts, lookup, &readings.all, &mut spare_bytes)
                }
                (None, Question::Test(_)) => unreachable!("a test is about one column"),
            });
            *question = *renumbered[*question].insert(questions.len() - 1);
        }
        Ok(SymmetricTrees { readings: readings.all, questions, trees })
    }

    fn reading(&self, element: &Element, readings: &mut Readings) -> Result<usize> {
        match element {
            Element::Answer(test) => Ok(readings.of_split(&self.split_of_test(test)?, self.schema)),
            Element::Category(column) => {
                let labels =
                    self.hashes[column].iter().map(|hash| hash.map_or(NO_CATEGORY, widened));
                let column = self.sources[*column].column;
                Ok(readings.once(Sameness::Levels(column), || {
                    Reading::of_levels(column, labels.collect())
                }))
            }
        }
    }
}

/// The readings of a model, each made once however many questions share it.
#[derive(Default)]
struct Readings {
    all: Vec<Reading>,
    known: HashMap<Sameness, usize>,
}

/// What makes two readings the same.
#[derive(PartialEq, Eq, Hash)]
enum Sameness {
    Levels(usize),
    Threshold { column: usize, bits: u64, missing_left: bool },
    Set { column: usize, levels: Vec<u32>, missing_left: bool },
}

impl Readings {
    fn of_split(&mut self, split: &Split, schema: &Schema) -> usize {
        let (column, missing_left) = (split.column(), split.missing_left());
        let sameness = match split.test() {
            SplitTest::AtMost(threshold) => {
                Sameness::Threshold { column, bits: threshold.to_bits(), missing_left }
            }
            SplitTest::Levels(levels) => {
                Sameness::Set { column, levels: levels.clone(), missing_left }
            }
            test => unreachable!("no CatBoost split has the test {test:?}"),
        };
        self.once(sameness, || Reading::of_split(split, schema))
    }

    fn once(&mut self, sameness: Sameness, make: impl FnOnce() -> Reading) -> usize {
        *self.known.entry(sameness).or_insert_with(|| {
            self.all.push(make());
            self.all.len() - 1
        })
    }
}
