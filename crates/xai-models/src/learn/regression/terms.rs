//! What each weight multiplies: a number, or 1 for a level of a category.

use ndarray::ArrayView2;
use xai_core::{
    Coefficient, Column, Error, Estimate, Result, Schema, Table, internal::settings::out_of_range,
};

#[derive(Debug, Clone)]
pub(super) struct Terms {
    schema: Schema,
    terms: Vec<Term>,
    /// For each categorical column, its index and whether each level has a training row.
    trained: Vec<(usize, Vec<bool>)>,
}

#[derive(Debug, Clone, Copy)]
struct Term {
    column: usize,
    /// The level and the reference level.
    levels: Option<(usize, usize)>,
}

impl Term {
    fn value(self, cell: f64) -> f64 {
        self.levels.map_or(cell, |(level, _)| f64::from(cell == level as f64))
    }
}

impl Terms {
    /// `table` has no missing cell. `references` are names of columns and of their levels.
    pub fn new(table: &Table, references: &[(String, String)]) -> Result<Self> {
        let schema = table.schema().clone();
        let mut stated = vec![None; schema.columns().len()];
        for (name, level) in references {
            let column = schema.index_of(name)?;
            stated[column] = Some(level_index(&schema.columns()[column], level)?);
        }
        let (mut terms, mut trained) = (Vec::new(), Vec::new());
        for (column, described) in schema.columns().iter().enumerate() {
            let Some(levels) = described.levels() else {
                terms.push(Term { column, levels: None });
                continue;
            };
            let mut seen = vec![false; levels.len()];
            table.rows().for_each(|row| seen[row[column] as usize] = true);
            let present: Vec<usize> = (0..levels.len()).filter(|&level| seen[level]).collect();
            let reference = stated[column].unwrap_or(present[0]);
            if !seen[reference] {
                let (level, name) = (&levels[reference], described.name());
                let cause =
                    format!("the reference level {level:?} of {name:?} has no training row");
                return Err(Error::Unsupported(cause));
            }
            if present.len() == 1 {
                return Err(constant(&format!("{:?}", described.name())));
            }
            let others = present.into_iter().filter(|&level| level != reference);
            terms.extend(others.map(|level| Term { column, levels: Some((level, reference)) }));
            trained.push((column, seen));
        }
        Ok(Self { schema, terms, trained })
    }

    pub fn len(&self) -> usize {
        self.terms.len()
    }

    pub fn values(&self, row: &[f64]) -> impl Iterator<Item = f64> {
        self.terms.iter().map(|term| term.value(row[term.column]))
    }

    /// The position and the value of each term that one cell of a column gives rise to.
    pub fn of_cell(&self, column: usize, cell: f64) -> impl Iterator<Item = (usize, f64)> {
        let own = self.terms.iter().enumerate().filter(move |(_, term)| term.column == column);
        own.map(move |(position, term)| (position, term.value(cell)))
    }

    /// Any other level would silently be predicted as the reference level.
    pub fn require_trained_levels(&self, rows: ArrayView2<'_, f64>) -> Result<()> {
        for (index, seen) in &self.trained {
            let is_trained =
                |x: f64| x >= 0.0 && x.fract() == 0.0 && seen.get(x as usize) == Some(&true);
            if let Some(row) = rows.column(*index).iter().position(|&cell| !is_trained(cell)) {
                let (column, cell) = (&self.schema.columns()[*index], rows[[row, *index]]);
                let level = if cell.fract() == 0.0 { column.value(cell) } else { cell.into() };
                let cause = format!("no training row has the level {level}");
                return Err(Error::Cell { row, column: column.name().into(), cause });
            }
        }
        Ok(())
    }

    /// What to call each term in a message.
    pub fn quoted(&self) -> Vec<String> {
        let quote = |(column, levels)| match levels {
            Some((level, _)) => format!("{column:?} = {level:?}"),
            None => format!("{column:?}"),
        };
        self.names().map(quote).collect()
    }

    pub fn named(&self, weights: Vec<Estimate>) -> Vec<Coefficient> {
        let pairs = self.names().zip(weights);
        pairs.map(|((column, levels), weight)| Coefficient::new(column, levels, weight)).collect()
    }

    fn names(&self) -> impl Iterator<Item = (&str, Option<(&str, &str)>)> {
        self.terms.iter().map(|term| {
            let column = &self.schema.columns()[term.column];
            let levels = term.levels.zip(column.levels());
            (column.name(), levels.map(|((own, reference), all)| (&*all[own], &*all[reference])))
        })
    }
}

pub(super) fn constant(quoted: &str) -> Error {
    Error::Numeric(format!("the design is singular: column {quoted} is constant; leave it out"))
}

fn level_index(column: &Column, level: &str) -> Result<usize> {
    let index = column.levels().into_iter().flatten().position(|known| &**known == level);
    let allowed =
        || format!("a level of a categorical column, which it is not of {:?}", column.name());
    index.ok_or_else(|| out_of_range("reference_level", format!("{level:?}"), allowed()))
}
