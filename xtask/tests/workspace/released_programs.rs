//! The program that was written against each release still compiles and gives the same results.

use std::path::Path;

use crate::agreement::assert_all_agree;

// The program is never edited, so later rules of style and deprecations cannot apply to it.
#[rustfmt::skip]
#[allow(deprecated, clippy::all)]
#[path = "../released/0.1.0/program.rs"]
mod of_0_1_0;

#[rustfmt::skip]
#[allow(deprecated, clippy::all)]
#[path = "../released/0.1.1/program.rs"]
pub mod of_0_1_1;

#[test]
fn the_program_of_0_1_0() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/0.1.0");
    assert_all_agree(&of_0_1_0::run().unwrap(), &folder.join("program.jsonl"));
}

#[test]
fn the_program_of_0_1_1() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/0.1.1");
    assert_all_agree(&of_0_1_1::run().unwrap(), &folder.join("program.jsonl"));
}
