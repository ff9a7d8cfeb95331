//! The crate as its users see it, in one binary so that it links once.

mod picture;
mod scatter;
mod text_table;
