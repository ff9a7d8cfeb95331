//! Placing LightGBM's lists of levels by what a table holds.

use std::{borrow::Cow, cell::OnceCell, collections::HashSet, sync::Arc};

use xai_core::{Column, Error, Result, Schema, Split, Table, ndarray::ArrayView2};

use super::{
    Format, ModelFile,
    input::Takes,
    levels::{Levels, number},
    listed,
    matching::positions,
    placement::{Observed, Placements},
};

impl ModelFile {
    /// Settles which columns LightGBM's lists of levels belong to, by the cells of `table`, so that
    /// no column that the model uses is [`Undecided`](crate::InputKind::Undecided). For a
    /// CatBoost model it looks for missing categories, so that `bind` can note what they are taken
    /// for. Other files are returned as they are.
    ///
    /// [`bind`](Self::bind) does the same by the schema alone, which does not show what a column
    /// of numbers holds. Call this after [`with_levels`](Self::with_levels).
    ///
    /// # Errors
    /// As [`ModelFile::select_columns`], and if the lists can be placed in several ways that give
    /// different predictions.
    pub fn with_levels_placed_by(mut self, table: &Table) -> Result<Self> {
        if self.format() == Format::CatboostJson {
            let positions = positions(self.columns(), table.schema(), self.format())?;
            let has_gaps = |&index: &usize| {
                matches!(self.columns()[index].takes, Takes::Text(_))
                    && table.values().column(positions[index]).iter().any(|cell| cell.is_nan())
            };
            self.contents.with_gaps = (0..positions.len()).filter(has_gaps).collect();
        }
        Ok(self.settled(table.schema(), Some(table.values()))?.into_owned())
    }

    pub(super) fn settled(
        &self,
        schema: &Schema,
        cells: Option<ArrayView2<'_, f64>>,
    ) -> Result<Cow<'_, Self>> {
        let Some(placements) = &self.contents.placements else { return Ok(Cow::Borrowed(self)) };
        let splits = self.contents.booster().into_iter().flat_map(|booster| booster.splits());
        let used: HashSet<usize> = splits.map(Split::column).collect();
        let positions = positions(self.columns(), schema, self.format())?;
        let evidence = |(index, position): (usize, usize)| Evidence {
            column: &schema.columns()[position],
            cells: cells.map(|cells| (cells.reborrow(), position)),
            values: OnceCell::new(),
            observed: placements.observed(index),
            stated: self.contents.stated_levels.get(&index).map(|levels| &**levels),
            is_used: used.contains(&index),
        };
        let columns = Vec::from_iter(positions.into_iter().enumerate().map(evidence));

        // The strongest evidence comes first, and later evidence only chooses among what it left.
        let mut ways = Placements::clone(placements);
        let open = |ways: &Placements| {
            let is_open = |&index: &usize| {
                let column = &columns[index];
                column.is_used && column.stated.is_none() && column.choice(ways, index).is_none()
            };
            Vec::from_iter((0..columns.len()).filter(is_open))
        };
        let names = |indices: &[usize]| {
            listed(&Vec::from_iter(indices.iter().map(|&index| columns[index].column.name())))
        };
        let mut file = self.clone();
        ways.narrow(|index, list| columns[index].is_stated_as(list));
        if ways.narrow(|index, list| !columns[index].is_used || columns[index].allows(list)) {
            ways.narrow(|index, list| columns[index].allows(list));
            ways.narrow(|index, list| columns[index].has_the_levels_of(list));
            let before = open(&ways);
            ways.narrow(|index, list| columns[index].is_within_training(list));
            if open(&ways) != before {
                file.contents.notes.push(format!(
                    "the file does not say which columns were pandas categories, so its lists of \
                     levels are placed to keep the values of {} within those of training",
                    names(&before)
                ));
            }
            ways.narrow(|index, list| list.is_none() && columns[index].is_stated_as_numbers());
        }
        let open = open(&ways);
        if let Some(&first) = open.first() {
            let list = ways.choices(first).into_iter().flatten().next();
            return Err(Error::Schema(format!(
                "{} may have been a pandas category, as the model file does not say whose \
                 its lists of levels are, such as [{}]; state the levels of the column that was \
                 one, in their order in training (--levels on the command line, or with_levels)",
                names(&open),
                listed(list.map_or(&[], |list| list.names()))
            )));
        }
        for (index, (input, column)) in file.contents.columns.iter_mut().zip(&columns).enumerate() {
            if column.stated.is_none() {
                let choice = column.choice(&ways, index);
                input.takes = choice.map_or(Takes::Undecided, |list| ways.takes(index, list));
            }
        }
        file.contents.placements = None;
        Ok(Cow::Owned(file))
    }
}

/// The code of `value` in `list`. A column of true and false is no sign of a list of 0 and 1.
fn code(list: &Levels, value: &str) -> Option<usize> {
    let is_truth = |name: &str| name.trim().to_ascii_lowercase().parse::<bool>().is_ok();
    list.code(value).filter(|&code| is_truth(&list.names()[code]) == is_truth(value))
}

/// What is known of one of the model's columns.
struct Evidence<'a> {
    column: &'a Column,
    /// The table's cells and this column's position among them, if there is more than a schema.
    cells: Option<(ArrayView2<'a, f64>, usize)>,
    values: OnceCell<Vec<Arc<str>>>,
    observed: Observed,
    stated: Option<&'a Levels>,
    is_used: bool,
}

impl Evidence<'_> {
    /// The names of the column's levels, or of its different numbers as far as they are known.
    fn values(&self) -> &[Arc<str>] {
        self.column.levels().unwrap_or_else(|| {
            self.values.get_or_init(|| {
                let cells = self.cells.iter().flat_map(|(cells, position)| cells.column(*position));
                let mut numbers = Vec::from_iter(cells.copied().filter(|cell| !cell.is_nan()));
                numbers.sort_unstable_by(f64::total_cmp);
                numbers.dedup();
                numbers.iter().map(|number| number.to_string().into()).collect()
            })
        })
    }

    fn is_stated_as(&self, list: Option<&Levels>) -> bool {
        let Some((stated, list)) = self.stated.zip(list) else { return false };
        stated.names().iter().map(|name| list.code(name)).eq((0..list.names().len()).map(Some))
    }

    /// Whether the stated levels are 0, 1, 2 and so on, which says that the cells are the codes.
    fn is_stated_as_numbers(&self) -> bool {
        self.stated.is_some_and(Levels::are_their_codes)
    }

    /// Whether the column could be read at all with this list, or with none.
    fn allows(&self, list: Option<&Levels>) -> bool {
        match (list, self.values()) {
            // Stated levels may be new names for those of any list.
            _ if self.stated.is_some() => true,
            (None, values) => values.iter().all(|value| number(value).is_some()),
            (Some(list), []) => {
                self.column.levels().is_some() || list.names().iter().any(|n| number(n).is_some())
            }
            (Some(list), values) => {
                // A reader of tables may yet mend the letter case, once it knows the levels.
                let loose = |name: &Arc<str>| name.trim().to_lowercase();
                let names: HashSet<String> = list.names().iter().map(loose).collect();
                values.iter().any(|v| code(list, v).is_some() || names.contains(&loose(v)))
            }
        }
    }

    /// Whether the column is categorical and has all of the list's levels, as it had in training.
    fn has_the_levels_of(&self, list: Option<&Levels>) -> bool {
        let Some((levels, list)) = self.column.levels().zip(list) else { return false };
        let codes: HashSet<usize> = levels.iter().filter_map(|level| code(list, level)).collect();
        self.stated.is_none() && codes.len() == list.names().len()
    }

    /// Whether every value would reach the model within the range that training saw.
    fn is_within_training(&self, list: Option<&Levels>) -> bool {
        let cell =
            |value: &str| list.map_or_else(|| number(value), |l| Some(l.code(value)? as f64));
        self.stated.is_some()
            || self
                .values()
                .iter()
                .all(|v| cell(v).is_some_and(|cell| self.observed.includes(cell)))
    }

    /// The column's list or lack of one, if all the `ways` that are left predict alike.
    fn choice<'w>(&self, ways: &'w Placements, index: usize) -> Option<Option<&'w Arc<Levels>>> {
        let choices = ways.choices(index);
        if let [only] = choices[..] {
            return Some(only);
        }
        // A list of 0, 1, 2 and so on changes only a number that it lacks, which becomes missing.
        // A split into sets sends such a number the way of missing ones in any case.
        let changes_nothing = |list: &&Arc<Levels>| {
            let has_all = || self.values().iter().all(|value| list.code(value).is_some());
            list.are_their_codes() && (self.observed.is_categorical || has_all())
        };
        let longest = choices.iter().flatten().copied().max_by_key(|list| list.names().len());
        let takes_names = self.observed.is_categorical && self.column.levels().is_some();
        choices.iter().flatten().all(changes_nothing).then(|| longest.filter(|_| takes_names))
    }
}
