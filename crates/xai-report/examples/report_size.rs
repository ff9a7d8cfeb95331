//! Measures the HTML report on made-up attributions with error bars.
//!
//! `cargo run -p xai-report --example report_size -- ROWS FEATURES OUTPUTS`

use std::{env, error::Error, time::Instant};

use xai_report::{Attribution, HtmlReport, Record, Scale, Schema};

fn main() -> Result<(), Box<dyn Error>> {
    let counts: Vec<u32> = env::args().skip(1).map(|n| n.parse()).collect::<Result<_, _>>()?;
    let [rows, features, outputs @ 1..=u32::MAX] = counts[..] else {
        return Err("give the numbers of rows, features and outputs".into());
    };
    let schema = Schema::continuous((0..features).map(|index| format!("feature {index}")))?;
    let (mut report, start) = (HtmlReport::new("Size"), Instant::now());
    for row in 0..rows {
        let cells: Vec<_> = (1..=features).map(|j| (f64::from(row) * f64::from(j)).sin()).collect();
        let shares: Vec<_> = cells.iter().zip(1..).map(|(x, j)| x / f64::from(j)).collect();
        let output = format!("class {}", row % outputs);
        let mut shares = Attribution::new(&schema, &cells, &output, Scale::Margin, 0.0, &shares)?;
        shares.features.iter_mut().for_each(|feature| feature.margin_of_error = Some(0.01));
        report.push(&Record::new(row.into(), shares))?;
    }
    let bytes = report.render()?.len();
    println!("{} kB in {:.2?}", bytes / 1000, start.elapsed());
    Ok(())
}
