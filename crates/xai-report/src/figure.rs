//! One plot of any number of records, chosen by name as both front ends do.

use std::str::FromStr;

use xai_core::{
    Error, Record, Result,
    internal::{kind::Kind, settings::out_of_range},
};

use crate::{Plot, Summary, Svg};

/// The plots of explanations that can be asked for by name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PlotKind {
    /// [`Plot::explanation`].
    Explanation,
    /// [`Plot::waterfall`].
    Waterfall,
    /// [`Plot::surrogate_tree`].
    Tree,
    /// [`Plot::summary`].
    Summary,
    /// [`Plot::beeswarm`].
    Beeswarm,
    /// [`Plot::dependence`].
    Dependence,
}

impl PlotKind {
    /// The names, in the order of the variants.
    pub const NAMES: [&str; 6] =
        ["explanation", "waterfall", "tree", "summary", "beeswarm", "dependence"];

    fn is_of_one_row(self) -> bool {
        matches!(self, Self::Explanation | Self::Waterfall | Self::Tree)
    }
}

impl FromStr for PlotKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        use PlotKind::*;
        let kinds = [Explanation, Waterfall, Tree, Summary, Beeswarm, Dependence];
        let found = kinds.into_iter().find(|&kind| Self::NAMES[kind as usize] == name);
        found.ok_or_else(|| {
            out_of_range(
                "the plot",
                format_args!("{name:?}"),
                format_args!("one of {:?}", Self::NAMES),
            )
        })
    }
}

/// The plot, with what a front end has to say about its rows below it.
pub fn with_footnote(mut plot: Plot, note: Option<String>) -> Plot {
    plot.footnote = note;
    plot
}

/// Takes records one at a time, in memory that does not grow with their number, and draws one plot.
#[derive(Debug)]
pub struct Figure {
    kind: Option<PlotKind>,
    feature: Option<String>,
    /// How the front end's user chooses one row, and one output.
    advice: [&'static str; 2],
    first: Option<Record>,
    summary: Summary,
}

impl Figure {
    /// Without a `kind`, a `feature` gets its dependence plot, one record its usual plot, and several
    /// records their summary.
    ///
    /// # Errors
    /// If there is a feature for any other plot than `dependence`.
    pub fn new(
        kind: Option<PlotKind>,
        feature: Option<String>,
        advice: [&'static str; 2],
    ) -> Result<Self> {
        let kind = kind.or(feature.as_ref().map(|_| PlotKind::Dependence));
        if feature.is_some() && kind != Some(PlotKind::Dependence) {
            return Err(Error::Unsupported("only a dependence plot is about one feature".into()));
        }
        Ok(Self { kind, feature, advice, first: None, summary: Summary::new() })
    }

    /// Adds a record.
    ///
    /// # Errors
    /// If the plot cannot show it together with the earlier ones.
    pub fn push(&mut self, record: &Record) -> Result<()> {
        let Some(first) = &self.first else {
            self.first = Some(record.clone());
            return Ok(());
        };
        let [one_row, one_output] = self.advice;
        let has_no_shares = record.explanation.attribution().is_none();
        let outputs =
            [first, record].map(|record| Kind::of(&record.explanation).output().to_string());
        if !has_no_shares && outputs[0] != outputs[1] {
            return Err(Error::Unsupported(format!(
                "a plot shows one output, but these explanations are of both {:?} and {:?}; {one_output}",
                outputs[0], outputs[1]
            )));
        }
        if has_no_shares || self.kind.is_some_and(PlotKind::is_of_one_row) {
            return Err(Error::Unsupported(format!("this plot shows one row; {one_row}")));
        }
        if self.summary.row_count() == 0 {
            self.summary.push(first)?;
        }
        self.summary.push(record)
    }

    /// The plot, with a `note` below it.
    ///
    /// # Errors
    /// If there is no record, and as the plot's own method.
    pub fn draw(mut self, plot: &Plot, note: Option<String>) -> Result<Svg> {
        let plot = with_footnote(plot.clone(), note);
        let first = self.first.ok_or(Error::NoRows { what: "the plot" })?;
        let is_alone = self.summary.row_count() == 0;
        let kind =
            self.kind.unwrap_or(if is_alone { PlotKind::Explanation } else { PlotKind::Summary });
        if is_alone && !kind.is_of_one_row() {
            self.summary.push(&first)?;
        }
        match kind {
            PlotKind::Explanation => plot.explanation(&first.explanation),
            PlotKind::Waterfall => plot.waterfall(&first.explanation),
            PlotKind::Tree => plot.surrogate_tree(&first.explanation),
            PlotKind::Summary => plot.summary(&self.summary),
            PlotKind::Beeswarm => plot.beeswarm(&self.summary),
            PlotKind::Dependence => {
                let leading = || Some(self.summary.importances().first()?.name.to_string());
                plot.dependence(&self.summary, &self.feature.or_else(leading).unwrap_or_default())
            }
        }
    }
}
