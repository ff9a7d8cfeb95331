//! Finding the rows that make a batch fail.

use xai_core::{
    Error, FnModel, Model, Outputs, Table, internal::construct, ndarray::ArrayView2, predict,
};
use xai_methods::{OnError, isolate_failures};

fn rows(count: i32) -> Table {
    Table::builder().integer("row", 0..count).build().unwrap()
}

/// Each row's own number, or `None` where it fails, and the number of calls that took.
fn search(
    count: i32,
    on_error: OnError,
    is_bad: impl Fn(f64) -> bool,
) -> (Vec<Option<f64>>, usize) {
    let mut calls = 0;
    let outcomes = isolate_failures(&rows(count), on_error, |part| {
        calls += 1;
        let result = |x| if is_bad(x) { Err(Error::ModelOutput("NaN".into())) } else { Ok(x) };
        part.rows().map(|row| result(row[0])).collect()
    });
    let outcomes = outcomes.unwrap().into_iter().enumerate();
    let checked = outcomes.map(|(row, found)| found.map_err(|bad| assert_eq!(bad.row, row)).ok());
    (checked.collect(), calls)
}

#[test]
fn every_set_of_failing_rows_is_found() {
    for set in 0..1_u32 << 7 {
        let is_bad = |row: f64| set >> row as u32 & 1 == 1;
        let all = Vec::from_iter((0..7).map(f64::from).map(|row| (!is_bad(row)).then_some(row)));
        assert_eq!(search(7, OnError::Skip, is_bad).0, all);
        let to_first = all.iter().position(Option::is_none).map_or(7, |first| first + 1);
        assert_eq!(search(7, OnError::Stop, is_bad).0, all[..to_first]);
    }
}

#[test]
fn a_sound_batch_takes_one_call_and_a_bad_row_two_for_each_halving() {
    assert_eq!(search(1024, OnError::Skip, |_| false).1, 1);
    assert_eq!(search(1024, OnError::Skip, |row| row == 137.0).1, 21);
}

#[test]
fn an_error_that_is_no_rows_fault_is_passed_on() {
    let cancelled = isolate_failures::<()>(&rows(4), OnError::Skip, |_| Err(Error::Cancelled));
    assert!(matches!(cancelled, Err(Error::Cancelled)));
    let of_batch = isolate_failures(&rows(4), OnError::Stop, |part| match part.len() {
        4 => Err(Error::ModelOutput("3 rows for 4 inputs".into())),
        count => Ok(vec![(); count]),
    });
    assert!(matches!(of_batch, Err(Error::ModelOutput(_))));
}

#[test]
fn the_input_behind_a_nan_is_named_through_a_model_that_wraps_another() {
    let outputs = Outputs::values(["y"]);
    let answer = |rows: ArrayView2<'_, f64>| rows.mapv(|x| if x == 137.0 { f64::NAN } else { x });
    let plain = FnModel::new(outputs.clone(), move |rows| Ok::<_, Error>(answer(rows)));
    let wrapping =
        FnModel::new(outputs.clone(), move |rows| construct::scores(&outputs, answer(rows), rows));
    for model in [&plain as &dyn Model, &wrapping] {
        let error = predict(model, &rows(200)).unwrap_err().to_string();
        assert!(error.ends_with("finite number; the input was row = 137"), "{error}");
    }
}
