//! `xai demo`.

use crate::harness::*;

#[test]
fn the_demo_writes_one_page_with_every_family_of_method() {
    let folder = Folder::empty();
    let outcome = folder.xai("demo").succeeded();
    assert!(outcome.stderr.ends_with("note: open xai-demo.html in a browser\n"));
    let page = folder.read("xai-demo.html");
    for part in [
        "What moves the probability of malignant",
        "surrogate of the probability of",
        "Rule for",
        "Wolberg",
    ] {
        assert!(page.contains(part), "the page lacks {part:?}");
    }
    assert!(!page.contains("<script") && page.len() < 2 << 20);
}
