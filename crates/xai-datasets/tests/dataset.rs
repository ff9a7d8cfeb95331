//! Building and splitting data sets.

use xai_datasets::{Dataset, cross};

#[test]
fn a_split_holds_every_row_once_with_its_label() {
    let data = cross(30, 0).unwrap();
    let split = data.split(20, 0).unwrap();
    assert_eq!(split.train_rows.len(), 20);
    let mut all = [&split.train_rows[..], &split.test_rows[..]].concat();
    all.sort_unstable();
    assert!(all.into_iter().eq(0..30));
    for (part, origins) in [(&split.train, &split.train_rows), (&split.test, &split.test_rows)] {
        assert_eq!(part.true_importances(), data.true_importances());
        for (position, &origin) in origins.iter().enumerate() {
            assert_eq!(*part.table().row(position), *data.table().row(origin));
            assert_eq!(part.labels()[position], data.labels()[origin]);
        }
    }
    assert_eq!(split, data.split(20, 0).unwrap());
    assert_ne!(split, data.split(20, 1).unwrap());
}

#[test]
fn kept_rows_are_in_the_test_part_under_every_seed() {
    let data = cross(30, 0).unwrap();
    for seed in 0..50 {
        let split = data.split_keeping(27, seed, &[4, 29, 4]).unwrap();
        assert_eq!(split.train.table().len(), 27);
        for row in [4, 29] {
            let position = split.test_rows.iter().position(|&held_out| held_out == row).unwrap();
            assert_eq!(*split.test.table().row(position), *data.table().row(row));
        }
    }
}

#[test]
fn impossible_splits_are_refused() {
    let data = cross(4, 0).unwrap();
    let refusal =
        |train, kept: &[usize]| data.split_keeping(train, 0, kept).unwrap_err().to_string();
    assert_eq!(refusal(0, &[]), "train_rows is 0, but must be from 1 to 3");
    assert_eq!(refusal(4, &[]), "train_rows is 4, but must be from 1 to 3");
    assert_eq!(refusal(3, &[0, 1]), "train_rows is 3, but must be from 1 to 2");
    assert!(refusal(1, &[4]).contains("a row to keep"));
    assert!(refusal(1, &[0, 1, 2, 3]).contains("rows kept"));
    assert!(data.select([]).unwrap().split(1, 0).is_err());
}

#[test]
fn parts_that_do_not_fit_are_refused() {
    let data = cross(2, 0).unwrap();
    assert!(Dataset::new("d", data.table().clone(), vec![0], ["a", "b"]).is_err());
    assert!(Dataset::new("d", data.table().clone(), vec![0, 2], ["a", "b"]).is_err());
}
