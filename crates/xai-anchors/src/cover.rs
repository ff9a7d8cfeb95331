//! Which reference rows meet a rule, from one set of bits for each condition.

use std::{
    borrow::Cow,
    fmt,
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use xai_core::{
    Op, Table,
    internal::{predicate::Predicate, simd::Instructions},
};

use crate::{bits::Bits, conjunction::Conjunction};

type Kept = OnceLock<Box<[u64]>>;

/// The sets of a column's conditions that many rows ask for.
struct ColumnSets {
    /// The grid's edges, or the levels.
    operands: Vec<f64>,
    /// For each operand, the rows up to it, above it, equal to it and of another level.
    compared: Vec<[Kept; 4]>,
    /// The rows that are missing, and those that are not.
    missing: [Kept; 2],
    /// The column's cells side by side, which are many times quicker to scan than a table's rows.
    cells: OnceLock<Box<[f64]>>,
}

pub(crate) struct Cover {
    data: Table,
    columns: Vec<ColumnSets>,
    /// How many more sets may be kept.
    room: AtomicUsize,
    first_room: usize,
}

impl fmt::Debug for Cover {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cover").finish_non_exhaustive()
    }
}

impl Cover {
    /// `grids` are each column's ascending thresholds. Once the sets take `bytes`, a new condition is
    /// worked out at each use.
    pub fn new<'a>(data: &Table, grids: impl Iterator<Item = &'a [f64]>, bytes: usize) -> Self {
        let columns = data.schema().columns().iter().zip(grids).map(|(column, grid)| {
            let operands = match column.levels() {
                Some(levels) => (0..levels.len()).map(|level| level as f64).collect(),
                None => grid.to_vec(),
            };
            let compared = operands.iter().map(|_| Default::default()).collect();
            ColumnSets { operands, compared, missing: Default::default(), cells: OnceLock::new() }
        });
        let room = bytes / size_of::<u64>() / data.len().div_ceil(64);
        Self { data: data.clone(), columns: columns.collect(), room: room.into(), first_room: room }
    }

    pub fn count(&self, rule: &Conjunction) -> usize {
        self.bits(rule).count() as usize
    }

    /// The sum of `weights` over the rows that meet the rule.
    pub fn weight(&self, rule: &Conjunction, weights: &[u64]) -> u64 {
        self.bits(rule).rows().map(|row| weights[row]).sum()
    }

    pub fn rows(&self, rule: &Conjunction) -> Vec<usize> {
        self.bits(rule).rows().collect()
    }

    pub fn bits(&self, rule: &Conjunction) -> Bits {
        let mut words = vec![u64::MAX; self.data.len().div_ceil(64)];
        let spare_bits = 64 * words.len() - self.data.len();
        *words.last_mut().expect("there are reference rows") >>= spare_bits;
        for &predicate in rule.predicates() {
            let set = self.set_of(predicate);
            Instructions::Widest.run(
                #[inline(always)]
                || words.iter_mut().zip(&*set).for_each(|(word, own)| *word &= own),
            );
        }
        Bits(words)
    }

    fn set_of(&self, predicate: Predicate) -> Cow<'_, [u64]> {
        match self.place_of(predicate).filter(|kept| kept.get().is_some() || self.claim_room(1)) {
            Some(kept) => Cow::Borrowed(kept.get_or_init(|| self.scan(predicate).into())),
            None => self.scan(predicate).into(),
        }
    }

    fn claim_room(&self, sets: usize) -> bool {
        let less = |room: usize| room.checked_sub(sets);
        self.room.fetch_update(Ordering::Relaxed, Ordering::Relaxed, less).is_ok()
    }

    fn place_of(&self, Predicate { column, op, operand }: Predicate) -> Option<&Kept> {
        let ColumnSets { operands, compared, missing, .. } = &self.columns[column];
        let Some(op) =
            [Op::AtMost, Op::Above, Op::Equals, Op::NoneOf].iter().position(|&o| o == op)
        else {
            return Some(&missing[usize::from(op == Op::NotMissing)]);
        };
        let index = operands.binary_search_by(|other| other.total_cmp(&operand)).ok()?;
        Some(&compared[index][op])
    }

    fn scan(&self, predicate: Predicate) -> Vec<u64> {
        let gather = || Box::from_iter(self.data.values().column(predicate.column).iter().copied());
        let kept = &self.columns[predicate.column].cells;
        // A cell takes as much room as 64 bits of a set. The sets come first, so half stays free.
        let has_room =
            || self.room.load(Ordering::Relaxed) > self.first_room / 2 && self.claim_room(64);
        let cells = match kept.get().is_some() || has_room() {
            true => Cow::Borrowed(&**kept.get_or_init(gather)),
            false => Cow::Owned(gather().into()),
        };
        let operand = predicate.operand;
        // There is one loop for each common comparison, so that each is vectorised.
        Instructions::Widest.run(
            #[inline(always)]
            || match predicate.op {
                Op::AtMost => words_of(&cells, |cell| cell <= operand),
                Op::Above => words_of(&cells, |cell| cell > operand),
                Op::Equals => words_of(&cells, |cell| cell == operand),
                _ => words_of(&cells, |cell| predicate.accepts(cell)),
            },
        )
    }
}

#[inline(always)]
fn words_of(cells: &[f64], holds: impl Fn(f64) -> bool) -> Vec<u64> {
    let mut words = vec![0; cells.len().div_ceil(64)];
    for (word, cells) in words.iter_mut().zip(cells.chunks(64)) {
        for (bit, &cell) in (0..64_u64).zip(cells) {
            *word |= u64::from(holds(cell)) << bit;
        }
    }
    words
}

/// The model's class for each of some rows.
#[derive(Debug)]
pub(crate) struct Classes {
    pub labels: Vec<usize>,
    rows: Vec<OnceLock<Bits>>,
}

impl Classes {
    pub fn new(labels: Vec<usize>, classes: usize) -> Self {
        Self { labels, rows: vec![OnceLock::new(); classes] }
    }

    pub fn rows_of(&self, label: usize) -> &Bits {
        let count = self.labels.len();
        self.rows[label]
            .get_or_init(|| Bits::of(count, (0..count).filter(|&row| self.labels[row] == label)))
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, seq::IndexedRandom};
    use xai_core::{Column, Schema, internal::random::StreamKey};

    use super::*;

    #[test]
    fn bits_cover_the_rows_that_a_plain_test_does_whatever_the_memory() {
        const CELLS: [f64; 4] = [0.0, 1.0, 2.0, f64::NAN];
        let columns = [Column::continuous("x"), Column::categorical("c", ["a", "b", "c"])];
        let schema = Schema::new(columns).unwrap();
        let stream = &mut StreamKey::new(0, "cover").stream();
        for (count, bytes) in [(1, 1000), (63, 0), (64, 1000), (65, 64), (700, 1 << 20)] {
            let cells = (0..count).map(|_| [(); 2].map(|()| *CELLS.choose(stream).unwrap()));
            let data = Table::from_rows(schema.clone(), cells).unwrap();
            let cover = Cover::new(&data, [&[0.0, 1.5][..], &[]].into_iter(), bytes);
            for _ in 0..200 {
                let predicates = (0..stream.random_range(0..4)).map(|_| {
                    let operand = *[0.0, 1.0, 1.5].choose(stream).unwrap();
                    match stream.random_range(0..3) {
                        0 => Predicate::at_most(0, operand),
                        1 => Predicate::above(0, operand),
                        _ => Predicate::same_as(
                            stream.random_range(0..2),
                            *CELLS.choose(stream).unwrap(),
                        ),
                    }
                });
                let rule: Conjunction = predicates.collect();
                let meets =
                    |&row: &usize| rule.predicates().iter().all(|p| p.holds(data.row(row).cells()));
                let expected: Vec<usize> = (0..count).filter(meets).collect();
                assert_eq!((cover.count(&rule), cover.rows(&rule)), (expected.len(), expected));
            }
            let places =
                cover.columns.iter().flat_map(|c| c.compared.iter().flatten().chain(&c.missing));
            assert!(places.flat_map(Kept::get).map(|set| 8 * set.len()).sum::<usize>() <= bytes);
        }
    }
}
