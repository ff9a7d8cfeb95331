//! The generated sets follow their definitions.

use xai_datasets::{ColumnKind, Dataset, Result, cond_ind, cross, groups, xor};

const ROWS: usize = 20_000;
const GENERATORS: [fn(usize, u64) -> Result<Dataset>; 4] = [cond_ind, xor, cross, groups];

/// Asserts that `event` has this probability, to within 4.5 standard errors.
#[track_caller]
fn assert_share(data: &Dataset, expected: f64, event: impl Fn(&[f64], usize) -> bool) {
    let hits = data.table().rows().zip(data.labels()).filter(|(row, class)| event(row, **class));
    let share = hits.count() as f64 / ROWS as f64;
    let allowed = 4.5 * (expected * (1.0 - expected) / ROWS as f64).sqrt();
    assert!((share - expected).abs() <= allowed, "{share} is not {expected}");
}

#[track_caller]
fn assert_last_two_are_noise(data: &Dataset) {
    for column in [2, 3] {
        assert_share(data, 0.3, |row, _| row[column] < 0.3);
        assert_share(data, 0.25, |row, class| row[column] > 0.5 && class == 1);
    }
}

#[test]
fn cond_ind_bits_agree_with_the_class_independently() {
    let data = cond_ind(ROWS, 0).unwrap();
    for (column, chance) in [0.9, 0.8, 0.7, 0.6, 0.5, 0.5, 0.5, 0.5].into_iter().enumerate() {
        assert_share(&data, chance, |row, class| row[column] == class as f64);
    }
    assert_share(&data, 0.9 * 0.8, |row, class| row[..2] == [class as f64; 2]);
}

#[test]
fn xor_is_the_parity_of_three_fair_bits() {
    let data = xor(ROWS, 0).unwrap();
    assert_share(&data, 1.0, |row, class| (row[0] + row[1] + row[2]) % 2.0 == class as f64);
    for column in 0..6 {
        assert_share(&data, 0.25, |row, class| row[column] == 1.0 && class == 1);
    }
}

#[test]
fn cross_is_a_plus_sign_coloured_by_quadrant() {
    let data = cross(ROWS, 0).unwrap();
    let central = |x: f64| (0.4..0.6).contains(&x);
    assert_share(&data, 1.0, |row, _| central(row[0]) || central(row[1]));
    assert_share(&data, 0.6, |row, _| central(row[0]));
    assert_share(&data, 0.6, |row, _| central(row[1]));
    assert_share(&data, 1.0, |row, class| ((row[0] > 0.5) == (row[1] > 0.5)) == (class == 1));
    assert_last_two_are_noise(&data);
}

#[test]
fn groups_is_a_chessboard_of_gaussians() {
    let data = groups(ROWS, 0).unwrap();
    let within_one_sigma = 0.682_689_f64;
    for (i, j) in (0..16).map(|square| (square / 4, square % 4)) {
        let near = |x: f64, index: usize| (x - (index as f64 + 0.5) / 4.0).abs() < 0.04;
        assert_share(&data, within_one_sigma.powi(2) / 16.0, |row, class| {
            near(row[0], i) && near(row[1], j) && class == (i + j) % 2
        });
    }
    assert_last_two_are_noise(&data);
}

#[test]
fn every_set_is_balanced_named_and_has_importances_that_sum_to_one() {
    for (generate, bits) in GENERATORS.into_iter().zip([true, true, false, false]) {
        let data = generate(ROWS, 1).unwrap();
        assert_share(&data, 0.5, |_, class| class == 1);
        assert!((data.true_importances().unwrap().iter().sum::<f64>() - 1.0).abs() < 1e-12);
        for (index, column) in data.table().schema().columns().iter().enumerate() {
            assert_eq!(column.name(), format!("I{}", index + 1));
            assert_eq!(*column.kind() == ColumnKind::Integer, bits);
        }
    }
}

#[test]
fn the_seed_alone_decides_the_rows() {
    for generate in GENERATORS {
        assert_eq!(generate(50, 7).unwrap(), generate(80, 7).unwrap().select(0..50).unwrap());
        assert_ne!(generate(50, 7).unwrap(), generate(50, 8).unwrap());
    }
}

#[test]
fn absurd_sizes_are_refused() {
    for rows in [0, usize::MAX] {
        assert!(xor(rows, 0).unwrap_err().to_string().contains("from 1 to 10000000"));
    }
}
