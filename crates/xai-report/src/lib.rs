#![doc = include_str!("../README.md")]

mod card;
mod check;
mod csv_writer;
mod draw;
mod html;
mod margin;
mod plot;
mod reasons;
mod stream;
mod summary;
mod terminal;
mod text_table;
mod verdict;
mod wording;

pub use csv_writer::{CsvError, CsvWriter};
pub use draw::Svg;
pub use html::HtmlReport;
#[cfg(feature = "text")]
pub use html::masked::HighlightedText;
#[cfg(feature = "image")]
pub use html::masked::ImageOverlay;
pub use plot::{Plot, Scatter};
pub use reasons::{Adverse, Doubt, Reason, ReasonCodes, Reasons};
pub use summary::{Importance, Summary};
pub use terminal::Terminal;
pub use text_table::{Align, TextTable};
#[cfg(feature = "image")]
pub use xai_core::image;
#[cfg(feature = "text")]
pub use xai_core::text;
pub use xai_core::{
    Anchor, Attribution, Coefficients, Error, Explanation, Pick, Record, Result, Scale, Schema,
    Surrogate, Table, TreeEnsemble, TreeSurrogate, Value, Warning, WarningKind,
};
