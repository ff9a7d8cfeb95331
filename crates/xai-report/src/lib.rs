#![doc = include_str!("../README.md")]

mod draw;
mod plot;
mod text_table;

pub use draw::Svg;
pub use plot::Scatter;
pub use text_table::{Align, TextTable};
pub use xai_core::{Error, Result, Table};
