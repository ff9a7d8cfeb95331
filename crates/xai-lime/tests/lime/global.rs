//! The global surrogate and its threshold.

use xai_lime::{Error, GlobalSurrogate, SurrogateKind, Table};

use crate::{regression, uniform};

#[test]
fn a_surrogate_that_cannot_follow_the_model_is_refused() {
    let rows = uniform(3000, 3);
    let (train, test) = (rows.select(0..2000).unwrap(), rows.select(2000..3000).unwrap());
    let model = regression(|x| f64::from((x[0] > 0.3) != (x[1] > 0.6)));
    assert!(GlobalSurrogate::builder().fit(&model, &train, &test).unwrap().score > 0.95);

    let line = GlobalSurrogate::builder().surrogate(SurrogateKind::Linear);
    let Err(Error::Unfaithful { score, threshold: 0.9 }) = line.clone().fit(&model, &train, &test)
    else {
        panic!()
    };
    assert!(score < 0.3);
    assert_eq!(line.threshold(0.0).fit(&model, &train, &test).unwrap().score, score);
}

#[test]
fn a_line_reproduces_a_linear_model_with_levels_and_missing_values() {
    let ages = (0..60).map(|i| if i % 7 == 0 { f64::NAN } else { f64::from(i) });
    let data = Table::builder()
        .continuous("age", ages)
        .categorical("job", ["a", "b", "c"].repeat(20))
        .build()
        .unwrap();
    let f =
        |x: &[f64]| [1.0, -4.0, 9.0][x[1] as usize] + if x[0].is_nan() { 3.0 } else { 0.5 * x[0] };
    let found = GlobalSurrogate::builder()
        .surrogate(SurrogateKind::Linear)
        .fit(regression(f), &data, &data)
        .unwrap();
    assert!(
        found
            .predict(&data)
            .unwrap()
            .iter()
            .zip(data.rows())
            .all(|(value, row)| (value - f(row.cells())).abs() < 1e-4)
    );
}
