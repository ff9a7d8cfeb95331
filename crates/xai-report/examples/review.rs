//! Explains a sentiment rule's verdict on a review by all three methods, and writes a page for each.
//!
//! `cargo run -p xai-report --features text --example review -- target/review`

use std::{error::Error, fs, path::PathBuf};

use xai_anchors::AnchorsBuilder;
use xai_lime::LimeBuilder;
use xai_report::{Explanation, HighlightedText, Terminal, text::TextMasker};
use xai_shap::{InputFn, Outputs, ShapBuilder};

const REVIEW: &str = "The café was slow, but the food is not bad at all 👍\nI would go again.";

/// The chance that a text is positive. "not" turns round the word after it.
fn sentiment(text: &str) -> f64 {
    let (mut score, mut sign) = (-0.3_f64, 1.0);
    for word in text.split([' ', ',', '.', '\n']).filter(|word| !word.is_empty()) {
        let weights = [("bad", -2.0), ("slow", -0.8), ("👍", 0.7)];
        score += sign * weights.iter().find(|(known, _)| *known == word).map_or(0.0, |w| w.1);
        sign = if word == "not" { -1.0 } else { 1.0 };
    }
    1.0 / (1.0 + (-score).exp())
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name a folder to write to")?);
    fs::create_dir_all(&folder)?;
    let model =
        InputFn::new(Outputs::probabilities(["negative", "positive"]), |texts: &[String]| {
            texts.iter().map(|text| sentiment(text)).collect::<Vec<_>>()
        });
    let words = TextMasker::new(REVIEW);
    let explanations: [(_, Explanation); 3] = [
        ("shap", ShapBuilder::default().explain_masked(&model, &words)?.into()),
        ("lime", LimeBuilder::default().max_features(5).explain_masked(&model, &words)?.into()),
        ("anchors", AnchorsBuilder::default().explain_masked(&model, &words)?.into()),
    ];
    for (method, explanation) in explanations {
        println!("{}", Terminal::new().top(5).explanation(&explanation)?);
        let page =
            HighlightedText::new("Why this review is positive").render(REVIEW, &explanation)?;
        fs::write(folder.join(method).with_extension("html"), page)?;
    }
    Ok(())
}
