//! Explaining one raw sum for a block of rows.

use rayon::prelude::*;
use xai_core::Result;

use super::{
    class_walk::ClassWalk,
    cover_walk::CoverWalk,
    engine::Engine,
    hybrid_walk::HybridWalk,
    method::Method,
    set_walk::SetWalk,
    shape::Term,
    tables::Tables,
    tiles::{TILE, Tiles},
};

/// Fewer rows than this are quicker one by one than in a padded tile. The bits are the same.
const ROWS_WORTH_A_TILE: usize = 6;

/// A deeper tree's path for a whole tile would take more than 10 MiB.
const MOST_TILED_DEPTH: usize = 4096;

/// The most cells in a block of rows.
const MOST_BLOCK_CELLS: usize = 1 << 21;

/// Which method takes which trees.
pub(super) struct Plan<'a> {
    engine: &'a Engine,
    tables: Option<&'a Tables>,
    /// The trees whose rows are paired by class, with the reference rows.
    classed: Option<(Vec<Term<'a>>, Tiles)>,
    /// The trees that are walked with sets of reference rows.
    with_sets: Vec<Term<'a>>,
    walked: Vec<Term<'a>>,
}

impl<'a> Plan<'a> {
    /// Builds the raw sum's tables if the method needs them.
    pub fn new(engine: &'a Engine, sum: usize, method: Method) -> Result<Self> {
        let tables = method.tables.then(|| engine.tables(sum)).transpose()?;
        let rest = match tables {
            Some(tables) => tables.rest(engine.terms(sum)),
            None => engine.terms(sum).collect(),
        };
        let (with_sets, rest): (_, Vec<_>) =
            rest.into_iter().partition(|&term| method.sets && SetWalk::can_walk(term));
        let (classed, walked): (Vec<_>, _) =
            rest.into_iter().partition(|&term| method.classes && ClassWalk::can_walk(term));
        let reference = engine.reference.as_ref().filter(|_| !classed.is_empty());
        Ok(Self {
            engine,
            tables,
            classed: reference.map(|rows| (classed, rows.tiles())),
            with_sets,
            walked,
        })
    }

    /// A plan that walks just these trees.
    pub fn walking(engine: &'a Engine, walked: Vec<Term<'a>>) -> Self {
        Self { engine, tables: None, classed: None, with_sets: Vec::new(), walked }
    }

    /// The quickest way to explain a raw sum for this many rows.
    pub fn for_rows(engine: &'a Engine, sum: usize, rows: usize) -> Result<Self> {
        Self::new(engine, sum, Method::for_rows(engine, sum, rows))
    }

    /// The mean of a raw sum's trees with every feature absent.
    pub fn mean(engine: &'a Engine, sum: usize) -> Result<f64> {
        let Some(reference) = &engine.reference else {
            return Ok(engine.terms(sum).map(Term::cover_mean).sum());
        };
        // If even one row needs tables, they are built now, and their counts give the mean.
        let tables = Method::counting_set_up(engine, sum, 1).tables;
        let plan = Self::new(engine, sum, Method { tables, ..Method::WALK })?;
        let walk = |&term| engine.resources.check_cancelled().map(|()| reference.mean(term));
        let walked = plan.walked.par_iter().map(walk).collect::<Result<Vec<_>>>()?;
        Ok(plan.tables.map_or(0.0, Tables::reference_mean) + walked.iter().sum::<f64>())
    }

    /// A size of block that suits all the plans, and gives each thread equally many.
    pub fn shared_block_rows(plans: &[Self], rows: usize) -> usize {
        let most = plans.iter().map(Self::block_rows).max().unwrap_or(1);
        rows.div_ceil(rows.div_ceil(most).next_multiple_of(rayon::current_num_threads()))
    }

    /// The most rows to give to [`Plan::values`] at once. No result depends on it.
    fn block_rows(&self) -> usize {
        let wanted = match self.tables {
            // The reference rows are classed again for each block.
            _ if self.classed.is_some() => 16_384,
            Some(tables) => tables.block_rows(),
            None => 4 * TILE,
        };
        wanted.min(MOST_BLOCK_CELLS / self.engine.width).max(1)
    }

    /// Rows × features, for rows given one after another.
    pub fn values(&self, cells: &[f64]) -> Result<Vec<f64>> {
        let Engine { width, features, instructions, ref resources, .. } = *self.engine;
        resources.check_cancelled()?;
        if cells.is_empty() {
            return Ok(Vec::new());
        }
        let rows = cells.len() / width;
        let walk_tiles = self.engine.reference.is_none()
            && rows >= ROWS_WORTH_A_TILE
            && self.walked.iter().all(|term| term.shape.depth <= MOST_TILED_DEPTH);
        let mut tiles = Tiles::zeros(rows, features);
        if let Some(tables) = self.tables {
            tables.add(cells, width, &mut tiles, instructions);
        }
        self.pair_classes(cells, &mut tiles)?;
        if walk_tiles && !self.walked.is_empty() {
            self.walk_tiles(&Tiles::from_rows(cells, width), &mut tiles)?;
        }
        let mut values = tiles.to_rows();
        self.walk_sets(cells, &mut values)?;
        if !walk_tiles {
            self.walk_rows::<false>(cells, &mut values, &mut [])?;
        }
        Ok(values)
    }

    /// One row's values, and its interactions, each spread over the pair's two places in a matrix.
    /// The plan must walk every tree.
    pub fn interactions(&self, row: &[f64]) -> Result<(Vec<f64>, Vec<f64>)> {
        debug_assert!(self.tables.is_none() && self.classed.is_none() && self.with_sets.is_empty());
        let features = self.engine.features;
        let (mut values, mut pairs) = (vec![0.0; features], vec![0.0; features * features]);
        self.walk_rows::<true>(row, &mut values, &mut pairs)?;
        Ok((values, pairs))
    }

    fn pair_classes(&self, cells: &[f64], values: &mut Tiles) -> Result<()> {
        let (Some((terms, tiles)), Some(reference)) = (&self.classed, &self.engine.reference)
        else {
            return Ok(());
        };
        let rows = Tiles::from_rows(cells, self.engine.width);
        let mut walk = ClassWalk::new(&rows, tiles, reference);
        for &term in terms {
            self.engine.resources.check_cancelled()?;
            self.engine.instructions.run(
                #[inline(always)]
                || walk.add(term, values),
            );
        }
        Ok(())
    }

    fn walk_sets(&self, cells: &[f64], values: &mut [f64]) -> Result<()> {
        let Some(reference) = &self.engine.reference else { return Ok(()) };
        let mut walk = SetWalk::new(reference);
        for &term in &self.with_sets {
            for slab in self.engine.slabs(reference) {
                self.engine.resources.check_cancelled()?;
                self.engine.instructions.run(
                    #[inline(always)]
                    || walk.add(term, slab, cells, values),
                );
            }
        }
        Ok(())
    }

    fn walk_tiles(&self, rows: &Tiles, values: &mut Tiles) -> Result<()> {
        let mut walk = CoverWalk::<TILE>::default();
        for &term in &self.walked {
            self.engine.resources.check_cancelled()?;
            for (cells, values) in rows.iter().zip(values.iter_mut()) {
                for points in self.engine.rule(term) {
                    self.engine.instructions.run(
                        #[inline(always)]
                        || walk.add::<false>(term, points, cells, values, &mut []),
                    );
                }
            }
        }
        Ok(())
    }

    fn walk_rows<const PAIRS: bool>(
        &self,
        cells: &[f64],
        values: &mut [f64],
        pairs: &mut [f64],
    ) -> Result<()> {
        let Engine { width, features, instructions, ref resources, .. } = *self.engine;
        let reference = self.engine.reference.as_ref().filter(|_| !self.walked.is_empty());
        let mut hybrid_walk = reference.map(|reference| HybridWalk::new(reference, features));
        let mut cover_walk = CoverWalk::<1>::default();
        for &term in &self.walked {
            for (row, values) in cells.chunks_exact(width).zip(values.chunks_exact_mut(features)) {
                resources.check_cancelled()?;
                if let Some(walk) = &mut hybrid_walk {
                    walk.add::<PAIRS>(term, row, values, pairs);
                    continue;
                }
                let (values, pairs) = (values.as_chunks_mut().0, pairs.as_chunks_mut().0);
                for points in self.engine.rule(term) {
                    instructions.run(
                        #[inline(always)]
                        || cover_walk.add::<PAIRS>(term, points, row.as_chunks().0, values, pairs),
                    );
                }
            }
        }
        Ok(())
    }
}
