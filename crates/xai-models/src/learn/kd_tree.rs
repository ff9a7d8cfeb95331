//! Exact nearest neighbours in a number of dimensions that is known only at run time.

use std::ops::Range;

use xai_core::Table;

/// The points in a leaf. Their distances are computed together, in vector registers.
const BUCKET: usize = 16;

/// A squared distance and a row. Of two at one distance, the earlier row is the nearer.
pub(super) type Neighbour = (f64, usize);

#[derive(Debug, Clone)]
enum Region {
    /// The index of a bucket.
    Leaf(usize),
    /// Cells of `column` are at most `edges[0]` in the first child, and at least `edges[1]` in the
    /// second.
    Halves { column: usize, edges: [f64; 2], children: [usize; 2] },
}

/// A k-d tree (Friedman, Bentley and Finkel, 1977) over a table's rows.
#[derive(Debug, Clone)]
pub(super) struct KdTree {
    /// The root is last.
    regions: Vec<Region>,
    /// By bucket, then by column. Unused places are infinitely far away.
    cells: Vec<[f64; BUCKET]>,
    rows: Vec<[usize; BUCKET]>,
}

/// The working memory of searches, which is reused from one to the next.
pub(super) struct Search<'a> {
    tree: &'a KdTree,
    nearest: Vec<Neighbour>,
    /// By column, the squared distance from the query to the region being visited.
    gaps: Vec<f64>,
}

impl KdTree {
    pub fn new(table: &Table) -> Self {
        let mut tree = Self { regions: Vec::new(), cells: Vec::new(), rows: Vec::new() };
        tree.add(table, &mut Vec::from_iter(0..table.len()));
        tree
    }

    /// Halves by position and not by value, so the depth is logarithmic even if all rows are equal.
    fn add(&mut self, table: &Table, rows: &mut [usize]) -> usize {
        let columns = 0..table.schema().columns().len();
        let region = if rows.len() <= BUCKET {
            self.rows.push(std::array::from_fn(|i| rows.get(i).copied().unwrap_or(usize::MAX)));
            self.cells.extend(columns.map(|column| {
                std::array::from_fn(|i| {
                    rows.get(i).map_or(f64::INFINITY, |&r| table.row(r)[column])
                })
            }));
            Region::Leaf(self.rows.len() - 1)
        } else {
            let column = widest(table, rows, columns);
            let cell = |row: usize| table.row(row)[column];
            rows.sort_by(|&a, &b| cell(a).total_cmp(&cell(b)));
            let (low, high) = rows.split_at_mut(rows.len().div_ceil(2 * BUCKET) * BUCKET);
            let edges = [cell(low[low.len() - 1]), cell(high[0])];
            Region::Halves {
                column,
                edges,
                children: [self.add(table, low), self.add(table, high)],
            }
        };
        self.regions.push(region);
        self.regions.len() - 1
    }

    /// A search for the `count` nearest rows, of which there must be at least that many.
    pub fn search(&self, count: usize) -> Search<'_> {
        let gaps = vec![0.0; self.cells.len() / self.rows.len()];
        Search { tree: self, nearest: vec![(0.0, 0); count], gaps }
    }
}

fn widest(table: &Table, rows: &[usize], columns: Range<usize>) -> usize {
    xai_core::internal::stats::argmax(columns.map(|column| {
        let cells = rows.iter().map(|&row| table.row(row)[column]);
        cells.clone().fold(f64::MIN, f64::max) - cells.fold(f64::MAX, f64::min)
    }))
}

impl Search<'_> {
    /// The rows nearest to `query`, nearest first.
    pub fn nearest(&mut self, query: &[f64]) -> &[Neighbour] {
        self.nearest.fill((f64::MAX, usize::MAX));
        self.visit(self.tree.regions.len() - 1, query);
        &self.nearest
    }

    fn visit(&mut self, region: usize, query: &[f64]) {
        match self.tree.regions[region] {
            Region::Leaf(bucket) => self.scan(bucket, query),
            Region::Halves { column, edges, children } => {
                let cell = query[column];
                let far = usize::from(cell - edges[0] < edges[1] - cell);
                self.visit(children[1 - far], query);
                let gap = (cell - edges[far]) * (cell - edges[far]);
                let outer_gap = std::mem::replace(&mut self.gaps[column], gap);
                // Summed as a distance is, so that rounding never hides a row that ties.
                if self.gaps.iter().sum::<f64>() <= self.reach().0 {
                    self.visit(children[far], query);
                }
                self.gaps[column] = outer_gap;
            }
        }
    }

    fn scan(&mut self, bucket: usize, query: &[f64]) {
        let mut distances = [0.0; BUCKET];
        for (cells, target) in self.tree.cells[bucket * query.len()..].iter().zip(query) {
            for (distance, cell) in distances.iter_mut().zip(cells) {
                *distance += (cell - target) * (cell - target);
            }
        }
        // A mask first: one loop that ends unpredictably costs less than a guess for each point.
        let reach = self.reach().0;
        let mut close = (0..BUCKET).fold(0u32, |m, i| m | u32::from(distances[i] <= reach) << i);
        while close != 0 {
            let index = close.trailing_zeros() as usize;
            close &= close - 1;
            self.offer((distances[index], self.tree.rows[bucket][index]));
        }
    }

    fn offer(&mut self, candidate: Neighbour) {
        if candidate < self.reach() {
            let mut place = self.nearest.len() - 1;
            while place > 0 && candidate < self.nearest[place - 1] {
                self.nearest[place] = self.nearest[place - 1];
                place -= 1;
            }
            self.nearest[place] = candidate;
        }
    }

    fn reach(&self) -> Neighbour {
        self.nearest[self.nearest.len() - 1]
    }
}
