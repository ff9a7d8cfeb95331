//! The k-d tree finds what looking at every row finds.

use rand::RngExt;
use xai_models::{Model, NearestNeighbours, Table, ndarray::Array2};

use crate::stream;

#[test]
fn the_neighbours_are_those_of_brute_force_with_ties_to_the_earlier_row() {
    let mut stream = stream(0);
    // Few distinct values make many duplicates and ties, and tenths make rounding matter.
    for (rows, width, values, count) in [
        (2, 1, 2, 1),
        (17, 2, 3, 17),
        (300, 1, 4, 5),
        (300, 4, 3, 5),
        (500, 4, 100_000, 5),
        (200, 30, 5, 40),
    ] {
        let mut draw = |rows, beyond: i32| {
            let cell = |_| f64::from(stream.random_range(-beyond..values + beyond)) / 10.0;
            Table::from_array(Array2::from_shape_fn((rows, width), cell)).unwrap()
        };
        let (table, queries) = (draw(rows, 0), draw(200, 2));
        // With a class for each row, the probabilities show exactly which rows voted.
        let (labels, classes) = (Vec::from_iter(0..rows), (0..rows).map(|row| row.to_string()));
        let model = NearestNeighbours::builder().neighbours(count).fit(&table, &labels, classes);
        let shares = model.unwrap().predict(queries.values()).unwrap();
        for (query, shares) in queries.rows().zip(shares.rows()) {
            let distance = |row: usize| -> f64 {
                table.row(row).iter().zip(query).map(|(a, b)| (a - b) * (a - b)).sum()
            };
            let mut nearest = labels.clone();
            nearest.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
            assert!(nearest[..count].iter().all(|&row| shares[row] == 1.0 / count as f64));
        }
    }
}
