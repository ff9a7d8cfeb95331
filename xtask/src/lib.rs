//! The README's example, as a doctest. The tasks themselves are in the binary.

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;
