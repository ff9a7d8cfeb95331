//! Reads a linear regression, a logistic regression and a forest from their own parameters.

use xai_models::{RandomForest, Regression, Result, Table, TreeReading, TreeWeighting};

fn main() -> Result<()> {
    let wave = |rate: f64| (0..400).map(move |row| (f64::from(row) * rate).sin());
    let applicants = Table::builder()
        .continuous("income", wave(1.0).map(|x| 50.0 + 20.0 * x))
        .continuous("age", wave(2.3).map(|x| 45.0 + 20.0 * x))
        .categorical("housing", (0..400).map(|row| ["free", "own", "rent"][row % 3]))
        .build()?;
    // Age has no effect, and owning a home is worth 10 of income.
    let score =
        |(row, noise): (&[f64], f64)| row[0] + 10.0 * f64::from(row[2] == 1.0) + 20.0 * noise;
    let scores: Vec<f64> =
        applicants.rows().map(|row| row.cells()).zip(wave(5.7)).map(score).collect();
    let labels: Vec<usize> = scores.iter().map(|&score| usize::from(score > 55.0)).collect();
    let classes = ["declined", "approved"];

    let settings = Regression::builder().reference_level("housing", "rent");
    println!("Weights on the score, with 95% intervals");
    for term in settings.fit_linear(&applicants, &scores, "score")?.coefficients().ranked() {
        let (weight, (low, high), t) = (term.weight.value, term.weight.interval, term.importance());
        println!("  {term:30} {weight:6.2} ({low:.2} to {high:.2}), |t| = {t:.1}");
    }

    let logistic = settings.fit_logistic(&applicants, &labels, classes)?;
    let coefficients = logistic.coefficients();
    println!("Odds ratios of approval");
    for (term, odds) in coefficients.terms.iter().zip(coefficients.odds_ratios()?) {
        println!(
            "  {term:30} {:6.2} ({:.2} to {:.2})",
            odds.ratio, odds.interval.0, odds.interval.1
        );
    }
    coefficients.warnings.iter().for_each(|warning| println!("  Warning: {warning}"));

    let forest = RandomForest::builder().max_depth(4).fit(&applicants, &labels, classes)?;
    let reading = TreeReading::new(&forest)?;
    println!("Shares of the variance that a forest removes");
    for (feature, share) in reading.importances(TreeWeighting::Equal)? {
        println!("  {feature:30} {share:6.2}");
    }
    println!("{}", reading.explain(applicants.row(1))?);
    Ok(())
}
