//! The crate as its users see it, in one binary so that it links once.

mod bad_records;
mod browser;
mod cards;
mod csv_files;
mod fixtures;
mod global_plots;
mod hard_cases;
mod html;
#[cfg(all(feature = "image", feature = "text"))]
mod masked;
mod pick;
mod picture;
mod real_explanations;
mod reasons;
mod scatter;
mod terminal;
mod text_table;
mod white_box;
