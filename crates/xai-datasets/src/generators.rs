//! The four artificial sets of Skluzáček (2020), whose true importances are known.

use rand::RngExt;
use rand_distr::StandardNormal;
use xai_core::{
    Column, ColumnKind, Schema, Table,
    internal::{
        random::{Stream, StreamKey},
        settings::require_between,
    },
};

use crate::{Dataset, Result};

const MOST_ROWS: usize = 10_000_000;

/// Eight bits that are independent given the class. The class is a fair coin, and `I1` to `I8`
/// equal it with probability 0.9, 0.8, 0.7, 0.6, 0.5, 0.5, 0.5 and 0.5.
///
/// The true importances are 0.4, 0.3, 0.2, 0.1 and four zeros.
///
/// # Errors
/// Unless `rows` is from 1 to 10,000,000.
pub fn cond_ind(rows: usize, seed: u64) -> Result<Dataset> {
    const AGREEMENT: [f64; 8] = [0.9, 0.8, 0.7, 0.6, 0.5, 0.5, 0.5, 0.5];
    let importances = [0.4, 0.3, 0.2, 0.1, 0.0, 0.0, 0.0, 0.0];
    generate("condInd", ColumnKind::Integer, importances, rows, seed, |stream| {
        let class: bool = stream.random();
        (AGREEMENT.map(|chance| f64::from(stream.random_bool(chance) == class)), class)
    })
}

/// Six fair bits, `I1` to `I6`. The class is the parity of the first three.
///
/// The true importances are ⅓, ⅓, ⅓ and three zeros.
///
/// # Errors
/// Unless `rows` is from 1 to 10,000,000.
pub fn xor(rows: usize, seed: u64) -> Result<Dataset> {
    let third = 1.0 / 3.0;
    let importances = [third, third, third, 0.0, 0.0, 0.0];
    generate("xor", ColumnKind::Integer, importances, rows, seed, |stream| {
        let bits: [bool; 6] = std::array::from_fn(|_| stream.random());
        (bits.map(f64::from), bits[0] ^ bits[1] ^ bits[2])
    })
}

/// Points on a plus sign. By a fair coin, one of `I1` and `I2` is uniform on (0, 1) and the other
/// on (0.4, 0.6). `I3` and `I4` are uniform noise. The class is 1 where
/// (`I1` − 0.5)(`I2` − 0.5) > 0.
///
/// The true importances are ½, ½, 0 and 0.
///
/// # Errors
/// Unless `rows` is from 1 to 10,000,000.
pub fn cross(rows: usize, seed: u64) -> Result<Dataset> {
    generate("cross", ColumnKind::Continuous, [0.5, 0.5, 0.0, 0.0], rows, seed, |stream| {
        let (along, across): (f64, f64) = (stream.random(), stream.random_range(0.4..0.6));
        let (x, y) = if stream.random() { (along, across) } else { (across, along) };
        ([x, y, stream.random(), stream.random()], (x - 0.5) * (y - 0.5) > 0.0)
    })
}

/// A 4 × 4 chessboard of Gaussian clusters in `I1` and `I2`, with centres (i + 0.5) / 4 and
/// σ = 0.04. `I3` and `I4` are uniform noise. The class is the colour of the cluster that a point
/// was drawn from, and 0 for the cluster nearest the origin.
///
/// The true importances are ½, ½, 0 and 0.
///
/// # Errors
/// Unless `rows` is from 1 to 10,000,000.
pub fn groups(rows: usize, seed: u64) -> Result<Dataset> {
    generate("groups", ColumnKind::Continuous, [0.5, 0.5, 0.0, 0.0], rows, seed, |stream| {
        let square: [u32; 2] = std::array::from_fn(|_| stream.random_range(0..4));
        let [x, y] = square.map(|index| {
            (f64::from(index) + 0.5) / 4.0 + 0.04 * stream.sample::<f64, _>(StandardNormal)
        });
        ([x, y, stream.random(), stream.random()], (square[0] + square[1]) % 2 == 1)
    })
}

fn generate<const WIDTH: usize>(
    name: &str,
    kind: ColumnKind,
    importances: [f64; WIDTH],
    rows: usize,
    seed: u64,
    draw_row: impl Fn(&mut Stream) -> ([f64; WIDTH], bool),
) -> Result<Dataset> {
    require_between("rows", rows, 1, MOST_ROWS)?;
    let schema = Schema::new((1..=WIDTH).map(|n| Column::new(format!("I{n}"), kind.clone())))?;
    let mut stream = StreamKey::new(seed, name).stream();
    let (cells, classes): (Vec<_>, Vec<_>) = (0..rows).map(|_| draw_row(&mut stream)).unzip();
    let labels = classes.into_iter().map(usize::from).collect();
    let data = Dataset::new(name, Table::from_rows(schema, cells)?, labels, ["0", "1"])?;
    Ok(data.with_true_importances(importances.into()))
}
