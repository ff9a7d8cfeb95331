//! The crate as its users see it, in one binary so that it links once.

mod bad_records;
mod browser;
mod cards;
mod csv_files;
mod export;
mod fixtures;
mod global_plots;
mod hard_cases;
mod html;
mod labels;
#[cfg(all(feature = "image", feature = "text"))]
mod masked;
mod pick;
mod picture;
mod pooling;
mod real_explanations;
mod reason_wordings;
mod reasons;
mod review;
mod scatter;
mod terminal;
mod text_table;
mod white_box;

/// Public types can be printed, and shared between threads.
const _: () = {
    use xai_report::*;

    const fn require<T: std::fmt::Debug + Send + Sync>() {}
    require::<(Terminal, Plot, Svg, Summary, Importance, HtmlReport)>();
    require::<(CsvWriter<Vec<u8>>, CsvError, ReasonCodes, Reasons)>();
};
