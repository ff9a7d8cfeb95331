//! Picks the few applicants whose explanations show the most of a model.

use xai_lime::{FnModel, Lime, Outputs, Result, SubmodularPick, Table, ndarray::array};

fn main() -> Result<()> {
    let wave = |rate: f64| (0..60).map(move |row| (f64::from(row) * rate).sin());
    let applicants = Table::builder()
        .continuous("income", wave(1.0))
        .continuous("debt", wave(2.3))
        .continuous("savings", wave(0.4))
        .continuous("arrears", wave(5.1))
        .continuous("age", wave(1.7))
        .build()?;
    let model = FnModel::new(Outputs::regression("risk"), |rows| {
        rows.dot(&array![-2.0, 1.5, -1.0, 1.0, 0.0])
    });

    let explained = Lime::new(&model, &applicants)?.explain_batch(&applicants)?;
    let attributions = explained.iter().map(|surrogate| &surrogate.attribution);
    let pick = SubmodularPick::new(3).top_features(2).among(attributions)?;
    for picked in &pick.rows {
        let (row, adds, coverage) =
            (picked.row, picked.adds.join(" and "), picked.coverage * 100.0);
        println!("Row {row} adds {adds}, which brings the coverage to {coverage:.0}%.");
        println!("{}\n", explained[row as usize]);
    }
    Ok(())
}
