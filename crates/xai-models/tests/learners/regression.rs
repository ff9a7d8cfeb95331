//! Regressions equal statsmodels', and refuse data that has no trustworthy answer.

use rand::RngExt;
use serde::Deserialize;
use xai_models::{
    Column, Model, Regression, Result, Schema, Table, WarningKind, ndarray::array, predict,
};

use crate::{assert_refused, stream};

#[derive(Deserialize)]
struct Fixture {
    rows: Vec<Vec<f64>>,
    values: Vec<f64>,
    labels: Vec<usize>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    logistic: bool,
    rows: usize,
    reference: String,
    confidence: f64,
    /// The weight, its error, statistic and p-value, and the ends of its interval.
    statistics: Vec<[f64; 6]>,
    predictions: Vec<f64>,
}

fn fixture() -> (Table, Fixture) {
    let fixture: Fixture =
        serde_json::from_str(include_str!("../fixtures/regressions.json")).unwrap();
    let numbers = ["income", "debt", "rate", "year"].map(Column::continuous);
    let housing = Column::categorical("housing", ["free", "own", "rent"]);
    let schema = Schema::new(numbers.into_iter().chain([housing])).unwrap();
    (Table::from_rows(schema, &fixture.rows).unwrap(), fixture)
}

fn linear(table: &Table, targets: &[f64]) -> Result<Regression> {
    Regression::builder().fit_linear(table, targets, "y")
}

fn logistic(table: &Table, labels: &[usize]) -> Result<Regression> {
    Regression::builder().fit_logistic(table, labels, ["no", "yes"])
}

fn table_of(columns: &[(&str, &[f64])]) -> Table {
    let add = |table: xai_core::TableBuilder, &(name, cells): &(&str, &[f64])| {
        table.continuous(name, cells.to_vec())
    };
    columns.iter().fold(Table::builder(), add).build().unwrap()
}

fn noise(seed: u64, rows: usize) -> Vec<f64> {
    let mut stream = stream(seed);
    (0..rows).map(|_| stream.random_range(-1.0..1.0)).collect()
}

#[test]
fn statistics_match_statsmodels() {
    let (table, Fixture { values, labels, cases, .. }) = fixture();
    for case in cases {
        let (rows, n) = (table.select(0..case.rows).unwrap(), case.rows);
        let builder = Regression::builder()
            .confidence(case.confidence)
            .reference_level("housing", &case.reference);
        let model = match case.logistic {
            true => builder.fit_logistic(&rows, &labels[..n], ["no", "yes"]).unwrap(),
            false => builder.fit_linear(&rows, &values[..n], "y").unwrap(),
        };
        let (found, mut pairs) = (model.coefficients(), Vec::new());
        assert_eq!(found.terms.len() + 1, case.statistics.len());
        let estimates = [found.intercept].into_iter().chain(found.terms.iter().map(|t| t.weight));
        for (e, theirs) in estimates.zip(&case.statistics) {
            let ours = [e.value, e.std_error, e.statistic(), e.p_value, e.interval.0, e.interval.1];
            pairs.extend(ours.into_iter().zip(*theirs));
        }
        let of_terms = &case.statistics[1..];
        pairs.extend(found.terms.iter().zip(of_terms).map(|(t, s)| (t.importance(), s[2].abs())));
        assert_eq!(found.odds_ratios().is_ok(), case.logistic);
        for (odds, s) in found.odds_ratios().unwrap_or_default().iter().zip(of_terms) {
            let ours = [odds.ratio, odds.interval.0, odds.interval.1];
            pairs.extend(ours.into_iter().zip([s[0], s[4], s[5]].map(f64::exp)));
        }
        let predicted = predict(&model, &rows).unwrap();
        let scores = predicted.scores().column(usize::from(case.logistic)).to_vec();
        pairs.extend(scores.into_iter().zip(case.predictions));
        let errors = pairs.iter().map(|(ours, theirs)| (ours / theirs - 1.0).abs());
        let worst = errors.max_by(f64::total_cmp).unwrap();
        println!("{n} rows, logistic {}: {worst:e}", case.logistic);
        assert!(worst < 1e-6, "{pairs:?}");
    }
}

#[test]
fn a_two_by_two_table_has_its_cross_ratio_and_woolfs_error() {
    let cells = [("b", 1, 12), ("b", 0, 5), ("a", 1, 3), ("a", 0, 20)];
    let rows = cells.into_iter().flat_map(|(level, label, count)| vec![(level, label); count]);
    let (levels, labels): (Vec<_>, Vec<_>) = rows.unzip();
    let model =
        logistic(&Table::builder().categorical("x", levels).build().unwrap(), &labels).unwrap();
    let found = model.coefficients();
    assert_eq!((&*found.output, &*found.terms[0].to_string()), ("yes", "x = b (against a)"));
    assert!((found.odds_ratios().unwrap()[0].ratio - 12.0 * 20.0 / (5.0 * 3.0)).abs() < 1e-10);
    let variance: f64 = cells.iter().map(|cell| 1.0 / cell.2 as f64).sum();
    assert!((found.terms[0].weight.std_error - variance.sqrt()).abs() < 1e-12);
    assert_eq!(found.warnings, []);
}

#[test]
fn units_and_offsets_do_not_change_importance() {
    let (x, y) =
        (noise(0, 50).iter().map(|x| (x * 100.0).round()).collect::<Vec<_>>(), noise(1, 50));
    let importance = |scale: f64, offset: f64| {
        let x: Vec<_> = x.iter().map(|x| x * scale + offset).collect();
        linear(&table_of(&[("x", &x)]), &y).unwrap().coefficients().terms[0].importance()
    };
    for (scale, offset) in [(1e-40, 0.0), (1e40, 0.0), (1.0, 1e12)] {
        assert!((importance(scale, offset) / importance(1.0, 0.0) - 1.0).abs() < 1e-9);
    }
}

#[test]
fn a_singular_design_names_its_columns_and_no_others() {
    let [a, other, b, y] = [0, 1, 2, 3].map(|seed| noise(seed, 30));
    let total: Vec<_> = a.iter().zip(&b).map(|(a, b)| 1e3 * a - 20.0 * b + 7.0).collect();
    let table = table_of(&[("a", &a), ("other", &other), ("b", &b), ("total", &total)]);
    let cause = r#"column "total" is determined by "a", "b";"#;
    assert_refused(linear(&table, &y), cause);
    assert_refused(logistic(&table, &[0, 1].repeat(15)), cause);
    let flat = [0.1 + 0.2, 0.3].repeat(15);
    assert_refused(linear(&table_of(&[("a", &a), ("flat", &flat)]), &y), r#""flat" is constant"#);
    let twins = Table::builder().categorical("city", ["Oslo", "Bern"].repeat(15));
    let twins = twins.categorical("land", ["NO", "CH"].repeat(15)).build().unwrap();
    assert_refused(linear(&twins, &y), r#""land" = "NO" is determined by "city" = "Oslo""#);
}

#[test]
fn separation_is_an_error_and_one_overlapping_pair_is_enough_for_a_fit() {
    for seed in 0..20 {
        let [mut a, mut b] = [0, 100].map(|offset| noise(seed + offset, 200));
        let mut labels: Vec<_> = a.iter().zip(&b).map(|(a, b)| usize::from(a > b)).collect();
        let fit = |a: &[f64], b: &[f64], labels: &[usize]| {
            logistic(&table_of(&[("a", a), ("b", b)]), labels)
        };
        assert_refused(fit(&a, &b, &labels), r#"a combination of "a", "b""#);
        // Rows of both classes on the boundary leave the others separated.
        a.extend([0.5, 0.5, -0.25, -0.25]);
        b.extend([0.5, 0.5, -0.25, -0.25]);
        labels.extend([0, 1, 0, 1]);
        assert_refused(fit(&a, &b, &labels), r#"a combination of "a", "b""#);
        a[200] += 0.01;
        let table = table_of(&[("a", &a), ("b", &b)]);
        let predicted = predict(&logistic(&table, &labels).unwrap(), &table).unwrap();
        let miss = |row: usize| predicted.scores()[[row, 1]] - labels[row] as f64;
        let slope: f64 = (0..a.len()).map(|row| miss(row) * a[row]).sum();
        assert!(slope.abs() < 1e-9, "seed {seed}: {slope}");
    }
}

#[test]
fn a_level_with_one_class_is_separation_even_as_the_reference() {
    let levels = ["a", "b", "c", "a", "b", "c"].repeat(10);
    let table =
        Table::builder().continuous("x", noise(0, 60)).categorical("job", levels).build().unwrap();
    assert_refused(logistic(&table, &[0, 0, 1, 1, 1, 1].repeat(10)), r#"by "job" = "c","#);
    assert_refused(
        logistic(&table, &[1, 0, 0, 1, 1, 1].repeat(10)),
        r#"of "job" = "b", "job" = "c","#,
    );
}

#[test]
fn few_rows_of_a_class_give_a_warning() {
    let (table, fixture) = fixture();
    let model = logistic(&table.select(0..80).unwrap(), &fixture.labels[..80]).unwrap();
    assert_eq!(model.coefficients().warnings[0].kind, WarningKind::FewSamples);
}

#[test]
fn a_level_without_training_rows_has_no_weight_and_no_prediction() {
    let table = Table::builder().categorical("job", ["a", "b", "c", "b", "c"]).build().unwrap();
    let (train, targets) = (table.select(1..5).unwrap(), [1.0, 5.0, 2.0, 7.0]);
    let model = linear(&train, &targets).unwrap();
    let [term] = &model.coefficients().terms[..] else { panic!() };
    assert_eq!(term.to_string(), "job = c (against b)");
    assert!((term.weight.value - 4.5).abs() < 1e-12);
    assert_refused(predict(&model, &table), "no training row has the level a");
    assert!(
        model.predict(array![[1.5]].view()).is_err()
            && model.predict(array![[1.0, 1.0]].view()).is_err()
    );
    let against = |level| {
        Regression::builder().reference_level("job", level).fit_linear(&train, &targets, "y")
    };
    assert_refused(against("a"), "has no training row");
    assert_refused(against("z"), r#"reference_level is "z""#);
}

#[test]
fn bad_input_is_refused_by_name() {
    let (table, y) = (table_of(&[("x", &[1.0, 2.0, 4.0])]), [1.0, 3.0, 2.0]);
    let gappy = table_of(&[("x", &[1.0, f64::NAN, 4.0])]);
    assert_refused(
        linear(&gappy, &y),
        r#"row 1, column "x": linear regression cannot take a missing"#,
    );
    assert_refused(
        linear(&table, &[1.0, 3.0, f64::NAN]),
        r#"row 2, column "y": the target is missing"#,
    );
    assert_refused(linear(&table, &y[..2]), "the number of targets");
    assert_refused(linear(&table.select(0..2).unwrap(), &y[..2]), "the number of rows is 2");
    assert_refused(linear(&table.select([]).unwrap(), &[]), "no rows");
    assert_refused(linear(&table, &[0.3, 0.5, 0.9]), "no noise");
    assert_refused(linear(&table, &[0.0; 3]), "no noise");
    assert_refused(
        Regression::builder().confidence(95.0).fit_linear(&table, &y, "y"),
        "confidence",
    );
    assert_refused(
        Regression::builder().fit_logistic(&table, &[0, 1, 2], ["a", "b", "c"]),
        "classes is 3",
    );
    let tiny = table_of(&[("x", &[1e-9, 2e-9, 4e-9])]);
    assert_refused(
        logistic(&tiny, &[0, 1, 0]).unwrap().coefficients().odds_ratios(),
        "smaller unit",
    );
}
