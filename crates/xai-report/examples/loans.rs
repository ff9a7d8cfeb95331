//! Explains a made-up lender by every method, and writes a report for each into a directory.
//!
//! `cargo run -p xai-report --example loans -- DIRECTORY`

use std::{env, error::Error, fs, path::PathBuf};

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use xai_anchors::Anchors;
use xai_lime::{Lime, SurrogateKind};
use xai_report::{Adverse, Explanation, HtmlReport, ReasonCodes, Record, Table, Terminal};
use xai_shap::{Estimator, FnModel, Outputs, Shap};

fn main() -> Result<(), Box<dyn Error>> {
    let directory = PathBuf::from(env::args().nth(1).ok_or("name a directory to write into")?);
    fs::create_dir_all(&directory)?;
    let data = applicants(300)?;
    let model = FnModel::new(Outputs::probabilities(["approved", "declined"]), |rows| {
        rows.outer_iter().map(|row| risk(&row.to_vec())).collect::<Vec<_>>()
    });

    let shap = Shap::builder().estimator(Estimator::Sampling).budget(20_000);
    let tree = Lime::builder().surrogate(SurrogateKind::Tree);
    let runs = [
        ("shap", any_kind(shap.build(&model, &data)?.explain_batch(&data)?)),
        ("lime", any_kind(Lime::new(&model, &data)?.explain_batch(&data)?)),
        ("lime-tree", any_kind(tree.build(&model, &data)?.explain_batch(&data)?)),
        ("anchors", any_kind(Anchors::new(&model, &data)?.explain_batch(&data)?)),
    ];
    let codes = ReasonCodes::new("declined", Adverse::Higher)
        .reference("all applicants")
        .reason("Income too low for the amount requested", ["income", "amount"])
        .reason("Late payments", ["late payments"]);
    for (method, explanations) in runs {
        println!("{}\n", Terminal::new().explanation(&explanations[0])?);
        let mut report = HtmlReport::new("Loan decisions")
            .fact("Reference rows", data.len())
            .note("The applicants and the model are made up.");
        if method == "shap" {
            report = report.reason_codes(codes.clone());
        }
        for (row, explanation) in (0..).zip(explanations) {
            report.push(&Record::new(row, explanation))?;
        }
        fs::write(directory.join(method).with_extension("html"), report.render()?)?;
    }
    Ok(())
}

fn any_kind(explanations: Vec<impl Into<Explanation>>) -> Vec<Explanation> {
    explanations.into_iter().map(Into::into).collect()
}

fn applicants(rows: usize) -> xai_report::Result<Table> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut draws = || (0..rows).map(|_| random.random()).collect::<Vec<f64>>().into_iter();
    let income = |u: f64| if u < 0.08 { f64::NAN } else { (15_000.0 * (2.0 * u).exp()).round() };
    Table::builder()
        .continuous("income", draws().map(income))
        .integer("amount", draws().map(|u| (2.0 + 30.0 * u).round() * 1000.0))
        .integer("late payments", draws().map(|u| (5.0 * u.powi(3)).floor()))
        .categorical("housing", draws().map(|u| ["mortgage", "own", "rent"][(3.0 * u) as usize]))
        .continuous("years employed", draws().map(|u| (200.0 * u * u).round() / 10.0))
        .build()
}

fn risk(row: &[f64]) -> f64 {
    let (income, amount, late, housing, years) = (row[0], row[1], row[2], row[3], row[4]);
    let burden = if income.is_nan() { 0.9 } else { amount / income };
    let tenure = [0.0, -0.8, 0.6][housing as usize] - 0.5 * years.ln_1p();
    1.0 / (1.0 + (2.0 - 3.0 * burden - 0.8 * late - tenure).exp())
}
