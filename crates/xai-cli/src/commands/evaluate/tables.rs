//! All methods' findings as text.

use anyhow::Result;
use indicatif::HumanCount;
use xai_core::internal::text::{decimals_for, printable};
use xai_report::internal::{Align, TextTable};

use super::{
    advice::{advice, percent},
    findings::{Estimate, Findings},
};

const WIDTH: usize = 80;

const RANKING: &str = "Deletion is the mean output as features are replaced by reference values, \
    most supportive first: lower is better. Insertion is the same as they are put back: higher is \
    better. The gain is the mean of the two improvements on a random order. This test replaces \
    features as SHAP does, and so favours it.";

const ACCURACY: &str = "The distance is measured by an independent audit, as a share of the \
    Shapley values' size: 0% is right, and 100% is no better than all zeros. LIME and tree-path \
    aim at other values, so for them it is a difference and not an error. Model rows are for one \
    explanation; seconds are for all, with the setup.";

pub fn render(heading: &str, all: &[Findings]) -> Result<String> {
    let advised = all.iter().map(|findings| {
        let options = textwrap::Options::new(WIDTH).subsequent_indent("  ");
        wrapped(&format!("{}: {}", findings.method, advice(findings)), options)
    });
    let parts = [
        wrapped(&printable(heading), WIDTH.into()),
        "DO THE FEATURES RANKED FIRST CARRY THE PREDICTION?".into(),
        ranking(all)?.to_string(),
        wrapped(RANKING, WIDTH.into()),
        "HOW CLOSE ARE THE NUMBERS, AND AT WHAT COST?".into(),
        accuracy(all)?.to_string(),
        wrapped(ACCURACY, WIDTH.into()),
        "WHAT TO USE".into(),
        Vec::from_iter(advised).join("\n"),
    ];
    Ok(Vec::from_iter(parts.iter().map(|part| part.trim_end())).join("\n\n"))
}

/// Names of flags and methods hold hyphens, and must stay whole.
fn wrapped(text: &str, options: textwrap::Options<'_>) -> String {
    textwrap::fill(text, options.word_splitter(textwrap::WordSplitter::NoHyphenation))
}

fn table(header: [&str; 4]) -> TextTable {
    TextTable::new(header).align([Align::Left, Align::Right, Align::Right, Align::Right])
}

fn ranking(all: &[Findings]) -> Result<TextTable> {
    let decimals = decimals_for(all.iter().map(|findings| findings.gain_over_random.value));
    let number = |x: f64| format!("{x:.decimals$}");
    let mut table = table(["method", "deletion", "insertion", "gain over random"]);
    for Findings { method, areas, gain_over_random, .. } in all {
        let gain = with_range(*gain_over_random, number);
        table.push([method.to_string(), number(areas.deletion), number(areas.insertion), gain])?;
    }
    if let Some(Findings { random_areas: areas, .. }) = all.first() {
        table.push(["random order", &number(areas.deletion), &number(areas.insertion), ""])?;
    }
    Ok(table)
}

fn accuracy(all: &[Findings]) -> Result<TextTable> {
    let mut table = table(["method", "distance from Shapley values", "model rows", "seconds"]);
    for findings in all {
        table.push([
            findings.method.to_string(),
            findings.distance_from_shapley.map_or("-".into(), |d| with_range(d, percent)),
            HumanCount(findings.model_rows_per_row.round() as u64).to_string(),
            format!("{:.2}", findings.seconds),
        ])?;
    }
    Ok(table)
}

fn with_range(Estimate { value, low, high }: Estimate, show: impl Fn(f64) -> String) -> String {
    format!("{} ({} to {})", show(value), show(low), show(high))
}
