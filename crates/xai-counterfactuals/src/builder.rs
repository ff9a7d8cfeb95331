//! What is wanted, what may change, and how long to search.

use std::{collections::BTreeMap, sync::Arc};

use xai_core::{
    Model, Result, Run, Table, Target, Value,
    internal::{
        settings::{describe_run, names, require_between},
        weights::counted,
    },
};

use crate::{Counterfactuals, constraints, freedom};

/// The lowest and the highest allowed value. What an end of `None` means depends on the setting.
pub(crate) type Ends = [Option<f64>; 2];

/// The fewest model rows for each answer with which a search is of any use.
const LEAST_BUDGET: u64 = 500;

xai_core::settings! {
    /// Settings for [`Counterfactuals`], checked by [`CounterfactualsBuilder::build`].
    ///
    /// A constraint limits the values that a feature may be changed to. A row's own value may always
    /// stay, even if it is outside its range or is no multiple of its step.
    pub struct CounterfactualsBuilder {
        /// The wanted class, or the output of a regression.
        ///
        /// [`Target::Auto`] wants the one of two classes that the row does not get now.
        target(impl Into<Target>): Target = Target::Auto;
        /// The lowest and the highest wanted value of a regression.
        ///
        /// An end that is `None` is open.
        target_range(impl Into<Ends>): Option<Ends> = None, via Ends;
        /// The probability of the second of two classes at or above which that class is decided on.
        cutoff(f64): Option<f64> = None, meaning "the class with the highest score",
            allowed [above 0 and below 1];
        /// How far beyond the cut-off, or inside the wanted range, the changed row's score must be.
        ///
        /// Among more than two classes, and on margins, it is the lead over every other class.
        safety_margin(f64): f64 = 0.0, allowed [at least 0];
        /// The columns or groups that may not change.
        fixed(impl IntoIterator<Item: AsRef<str>>): Vec<String> = Vec::new(), by names,
            omitted_if "Vec::is_empty";
        /// The columns that may only rise.
        ///
        /// A column of levels also needs a `level_order`.
        increase_only(impl IntoIterator<Item: AsRef<str>>): Vec<String> = Vec::new(), by names,
            omitted_if "Vec::is_empty";
        /// The columns that may only fall.
        decrease_only(impl IntoIterator<Item: AsRef<str>>): Vec<String> = Vec::new(), by names,
            omitted_if "Vec::is_empty";
        /// The lowest and the highest value that a column may be changed to.
        ///
        /// A column that is not listed, and an end that is `None`, keeps to the reference data's range.
        ranges(impl IntoIterator<Item = (impl AsRef<str>, [impl Into<Option<f64>>; 2])>):
            BTreeMap<String, Ends> = BTreeMap::new(), by ends_by_name, omitted_if "BTreeMap::is_empty";
        /// The levels that a column may be changed to.
        ///
        /// A column that is not listed may take any level that occurs in the reference data. The levels
        /// of a one-hot group are the names of its columns.
        allowed_levels(impl IntoIterator<Item = (impl AsRef<str>, impl IntoIterator<Item: AsRef<str>>)>):
            BTreeMap<String, Vec<String>> = BTreeMap::new(), by lists_by_name,
            omitted_if "BTreeMap::is_empty";
        /// All of a column's levels, from the lowest to the highest.
        ///
        /// If the column may move only one way, a row whose level is missing or is not listed keeps it.
        level_order(impl IntoIterator<Item = (impl AsRef<str>, impl IntoIterator<Item: AsRef<str>>)>):
            BTreeMap<String, Vec<String>> = BTreeMap::new(), by lists_by_name,
            omitted_if "BTreeMap::is_empty";
        /// The number that a column's new values must be multiples of.
        ///
        /// A column that is not listed gets the power of ten that is at most 1/200 of its default scale,
        /// and at least 1 if it holds whole numbers. More than 5,000 steps from the median, its steps
        /// grow tenfold for each tenfold distance.
        steps(impl IntoIterator<Item = (impl AsRef<str>, f64)>): BTreeMap<String, f64> =
            BTreeMap::new(), by numbers_by_name, omitted_if "BTreeMap::is_empty";
        /// The size of a column's change that costs 1.
        ///
        /// A column of numbers that is not listed gets the median distance of its values from their
        /// median, among those that differ from it. A change of level has the size 1, and the scale 1.
        scales(impl IntoIterator<Item = (impl AsRef<str>, f64)>): BTreeMap<String, f64> =
            BTreeMap::new(), by numbers_by_name, omitted_if "BTreeMap::is_empty";
        /// The most features that one answer may change.
        max_changes(usize): Option<usize> = None, meaning "no limit", allowed [from 1 to 1_000_000];
        /// The most answers for one row.
        ///
        /// Each further answer leaves alone the feature that cost most in each earlier one.
        answers(usize): usize = 1, allowed [from 1 to 20];
        /// The most rows that the model is asked about for one explanation.
        budget(u64): Option<u64> = None,
            meaning "for each answer 20,000, or 200 per column if that is more";
        /// The most steps of the search through trees or a line for one answer.
        ///
        /// A step is about one visit to a leaf. With 0, the model is only called.
        proof_budget(u64): u64 = 2_000_000, allowed [from 0 to 1_000_000_000_000];
    }
}

impl CounterfactualsBuilder {
    /// Checks the settings against each other and against the reference `data`.
    ///
    /// # Errors
    /// If a setting is out of range, names an unknown feature or level, or contradicts another; if
    /// `data` has no rows; or if the model fails.
    pub fn build<M: Model>(self, model: M, data: &Table) -> Result<Counterfactuals<M>> {
        self.build_with_labels(model, None, data)
    }

    /// The same for a model whose own `labels` need not be the classes with the highest scores.
    #[doc(hidden)]
    pub fn build_with_labels<M: Model>(
        mut self,
        model: M,
        labels: Option<Arc<dyn Model + Send + Sync>>,
        data: &Table,
    ) -> Result<Counterfactuals<M>> {
        self.check_ranges()?;
        let (answers, columns) = (self.answers as u64, data.schema().columns().len() as u64);
        let budget = *self.budget.get_or_insert(answers * 20_000.max(200 * columns));
        require_between("budget", budget, answers * LEAST_BUDGET, 100_000_000)?;
        Counterfactuals::fit(self, model, labels, data)
    }

    /// The run that each result starts from, with the constraints in words that a reader can follow.
    pub(crate) fn described(&self) -> Run {
        fn listed<T>(by_name: &BTreeMap<String, T>, words: impl Fn(&T) -> String) -> String {
            Vec::from_iter(by_name.iter().map(|(name, own)| format!("{name} {}", words(own))))
                .join("; ")
        }
        let number = |number: &f64| Value::from(*number).to_string();
        let range = |ends: &Ends| match ends.map(|end| end.as_ref().map(number)) {
            [Some(low), Some(high)] => format!("from {low} to {high}"),
            [Some(low), None] => format!("from {low}"),
            [None, Some(high)] => format!("up to {high}"),
            [None, None] => "as in the reference data".into(),
        };
        let in_words = [
            ("fixed", self.fixed.join(", ")),
            ("increase_only", self.increase_only.join(", ")),
            ("decrease_only", self.decrease_only.join(", ")),
            ("ranges", listed(&self.ranges, range)),
            (
                "allowed_levels",
                listed(&self.allowed_levels, |levels| format!("({})", levels.join(", "))),
            ),
            (
                "level_order",
                listed(&self.level_order, |levels| format!("({})", levels.join(" < "))),
            ),
            ("steps", listed(&self.steps, number)),
            ("scales", listed(&self.scales, number)),
            ("target_range", self.target_range.as_ref().map(range).unwrap_or_default()),
        ];
        let mut run = describe_run("counterfactuals", self.seed, self);
        let given = in_words.into_iter().filter(|(_, words)| !words.is_empty());
        Arc::make_mut(&mut run.settings).extend(given.map(|(name, words)| (name.into(), words)));
        run
    }

    /// Rows that between them hold every value that an answer may have. A Pipeline's steps are run on
    /// these, so that its trees or its line are known there.
    #[doc(hidden)]
    pub fn values_to_try(&self, data: &Table) -> Result<Table> {
        let data = &counted(data)?;
        freedom::every_value(&constraints::freedoms(self, data, &Default::default())?, data)
    }
}

fn numbers_by_name(
    given: impl IntoIterator<Item = (impl AsRef<str>, f64)>,
) -> BTreeMap<String, f64> {
    given.into_iter().map(|(name, number)| (name.as_ref().into(), number)).collect()
}

fn ends_by_name(
    given: impl IntoIterator<Item = (impl AsRef<str>, [impl Into<Option<f64>>; 2])>,
) -> BTreeMap<String, Ends> {
    given.into_iter().map(|(name, ends)| (name.as_ref().into(), ends.map(Into::into))).collect()
}

fn lists_by_name(
    given: impl IntoIterator<Item = (impl AsRef<str>, impl IntoIterator<Item: AsRef<str>>)>,
) -> BTreeMap<String, Vec<String>> {
    given.into_iter().map(|(name, list)| (name.as_ref().into(), names(list))).collect()
}
