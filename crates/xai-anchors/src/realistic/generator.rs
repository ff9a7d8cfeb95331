//! Rows like the real ones.
//!
//! A generated row takes each feature from a random row of one small cluster of similar rows. So each
//! feature keeps its distribution exactly, a group's columns stay together, and no value is made up.

use rand::seq::IndexedRandom;
use xai_core::{
    Result, Table,
    internal::{lottery::Lottery, random::StreamKey},
    ndarray::Array2,
};

use super::{grid::Grid, partition::clusters};

/// Several partitions blur the edges of any one's clusters. Small tables need that most, so there are
/// as many as hold about this many rows in all.
const PARTITIONED_ROWS: usize = 16_384;
const MOST_PARTITIONS: usize = 32;

pub(super) struct Generator<'a> {
    rows: &'a Table,
    lottery: Lottery,
    partitions: Vec<Partition>,
}

struct Partition {
    cluster_of_row: Vec<usize>,
    /// Each cluster's rows, and the lottery that draws among them.
    clusters: Vec<(Vec<usize>, Lottery)>,
}

impl<'a> Generator<'a> {
    pub fn fit(rows: &'a Table, grid: &Grid, key: StreamKey) -> Self {
        let (slots, stream) = (grid.slots_of(rows), &mut key.stream());
        let count = PARTITIONED_ROWS.div_ceil(rows.len()).clamp(2, MOST_PARTITIONS);
        let partitions = (0..count).map(|_| Partition::new(rows, clusters(grid, &slots, stream)));
        Self {
            rows,
            lottery: Lottery::new(rows.len(), rows.weights()),
            partitions: partitions.collect(),
        }
    }

    /// Draws rows that are independent of each other.
    pub fn draw(&self, count: usize, key: StreamKey) -> Result<Table> {
        let (schema, stream) = (self.rows.schema(), &mut key.stream());
        let mut cells = Array2::zeros((count, schema.columns().len()));
        for mut row in cells.rows_mut() {
            let partition = self.partitions.choose(stream).expect("there are partitions");
            let (members, lottery) =
                &partition.clusters[partition.cluster_of_row[self.lottery.draw(stream)]];
            for feature in schema.features() {
                let donor = self.rows.row(members[lottery.draw(stream)]);
                feature.columns().iter().for_each(|&column| row[column] = donor[column]);
            }
        }
        Table::new(schema.clone(), cells)
    }
}

impl Partition {
    fn new(rows: &Table, clusters: Vec<Vec<usize>>) -> Self {
        let mut cluster_of_row = vec![0; rows.len()];
        for (index, members) in clusters.iter().enumerate() {
            members.iter().for_each(|&row| cluster_of_row[row] = index);
        }
        let with_lottery = |members: Vec<usize>| {
            let weights =
                rows.weights().map(|all| Vec::from_iter(members.iter().map(|&row| all[row])));
            let lottery = Lottery::new(members.len(), weights.as_deref());
            (members, lottery)
        };
        Self { cluster_of_row, clusters: clusters.into_iter().map(with_lottery).collect() }
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use xai_core::{Column, Schema};

    use super::*;

    fn share(rows: &Table, holds: impl Fn(&[f64]) -> bool) -> f64 {
        let weights = || xai_core::internal::weights::each(rows);
        let held = rows.rows().zip(weights()).filter(|(row, _)| holds(row.cells()));
        held.map(|(_, weight)| weight).sum::<f64>() / weights().sum::<f64>()
    }

    #[test]
    fn generated_rows_keep_shares_dependence_gaps_and_groups() {
        let stream = &mut StreamKey::new(0, "data").stream();
        let mut columns = Vec::from(["x", "echo", "a", "b"].map(Column::continuous));
        columns.push(Column::categorical("kind", ["low", "high"]));
        let schema = Schema::new(columns).unwrap().with_group("pair", ["a", "b"]).unwrap();
        let cells = (0..2000).map(|_| {
            let [x, noise, a] = stream.random::<[f64; 3]>();
            let echo = if x < 0.2 { f64::NAN } else { x + 0.05 * noise };
            [x, echo, a, -a, f64::from(x > 0.7)]
        });
        let real = Table::from_rows(schema, cells).unwrap();
        let weights = Vec::from_iter(real.rows().map(|row| if row[2] > 0.5 { 3.0 } else { 1.0 }));
        let real = real.with_weights(weights).unwrap();
        let key = StreamKey::new(0, "generator");
        let drawn =
            Generator::fit(&real, &Grid::new(&real), key).draw(40_000, key.with(1)).unwrap();

        let events: [fn(&[f64]) -> bool; 3] = [|r| r[1].is_nan(), |r| r[2] > 0.5, |r| r[4] == 1.0];
        // This is four standard errors.
        assert!(
            events.iter().all(|&event| (share(&drawn, event) - share(&real, event)).abs() < 0.01)
        );
        assert_eq!(share(&drawn, |r| r[2] == -r[3]), 1.0);
        // Independent columns would break these three in 42%, 32% and 45% of rows.
        assert!(share(&drawn, |r| (r[0] > 0.7) != (r[4] == 1.0)) < 0.03);
        assert!(share(&drawn, |r| (r[0] < 0.2) != r[1].is_nan()) < 0.03);
        assert!(share(&drawn, |r| (r[0] - r[1]).abs() > 0.25) < 0.03);
    }
}
