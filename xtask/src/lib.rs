//! The Rust programs of the README and the guide, as doctests. The tasks are in the binary.

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/guide-rust.md")]
struct Guide;
