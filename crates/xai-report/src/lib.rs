#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod bidi;
mod card;
mod check;
mod csv_writer;
mod draw;
mod figure;
mod findings;
mod html;
mod left_out;
mod lines;
mod listed;
mod margin;
mod origin;
mod pairs;
mod plot;
mod reasons;
mod stream;
mod summary;
mod terminal;
mod text_table;
mod verdict;
mod wording;

pub use csv_writer::{CsvError, CsvWriter};
pub use draw::{Svg, Theme};
#[cfg(feature = "text")]
pub use html::masked::HighlightedText;
#[cfg(feature = "image")]
pub use html::masked::ImageOverlay;
pub use html::{HtmlReport, decision::decision_page, review::review_page, rule_set::rule_set_page};
pub use pairs::{Pair, PairSummary};
pub use plot::Plot;
pub use reasons::{Adverse, Doubt, Reason, ReasonCodes, Reasons, Withheld};
pub use summary::{Importance, Summary};
pub use terminal::Terminal;
#[cfg(feature = "image")]
pub use xai_core::image;
#[cfg(feature = "text")]
pub use xai_core::text;
pub use xai_core::{
    Anchor, Attribution, Coefficients, Counterfactual, Error, Explanation, Pick, Record, Result,
    Row, RuleSet, Scale, Schema, Surrogate, Table, TreeEnsemble, TreeSurrogate, Value, Warning,
    WarningKind, review,
};

/// What only this workspace's programs need. It is outside the compatibility promise.
#[doc(hidden)]
pub mod internal {
    pub use crate::{
        check::explanation as check_explanation,
        figure::{Figure, PlotKind, with_footnote},
        findings::{FindingTable, warnings_of},
        left_out::outputs_left_out,
        lines::{Cell, Line, Lines},
        listed::{FEATURES_SETTING, OTHER_FEATURES, without_rest},
        origin::{REFERENCE_SETTING, is_of_parts, reference_of},
        plot::Scatter,
        reasons::shapley_reasons,
        text_table::{Align, TextTable},
    };
}
