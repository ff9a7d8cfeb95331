//! Turning the user's constraints into each feature's freedom, and refusing those that cannot hold.

use std::collections::{BTreeSet, HashMap};

use xai_core::{
    Column, ColumnKind, Error, Feature, Result, Table, Value,
    internal::{settings::out_of_range, text::level_of, weights},
};

use crate::{
    CounterfactualsBuilder,
    freedom::{Allowed, ColumnRule, Freedom, Listed},
    lattice::{Lattice, Step, power_of_ten_within},
    spread::Spread,
};

/// A default step is at most this share of the column's usual deviation. That adds little to a cost.
const STEP_SHARE: f64 = 1.0 / 200.0;
/// The most values that a step of the user's own may give to one column.
const MOST_VALUES: usize = 1_000_000;
/// A day, an hour, a minute and a second, in microseconds.
const TIME_STEPS: [f64; 4] = [86_400e6, 3600e6, 60e6, 1e6];

/// The freedom of each feature of the counted reference `data`. The numbers in the `coded` columns stand
/// for levels.
pub(crate) fn freedoms(
    settings: &CounterfactualsBuilder,
    data: &Table,
    coded: &BTreeSet<usize>,
) -> Result<Vec<Freedom>> {
    let reader = Reader { settings, data, coded };
    reader.require_known_names()?;
    data.schema().features().iter().map(|feature| reader.freedom(feature)).collect()
}

struct Reader<'a> {
    settings: &'a CounterfactualsBuilder,
    data: &'a Table,
    coded: &'a BTreeSet<usize>,
}

fn refusal(setting: &'static str, name: &str, allowed: impl std::fmt::Display) -> Error {
    out_of_range(setting, format!("set for {name:?}"), allowed)
}

impl Reader<'_> {
    /// Each setting that constrains or prices a feature, with the names that it lists.
    fn named(&self) -> [(&'static str, Vec<&String>); 8] {
        let settings = self.settings;
        [
            ("fixed", settings.fixed.iter().collect()),
            ("increase_only", settings.increase_only.iter().collect()),
            ("decrease_only", settings.decrease_only.iter().collect()),
            ("ranges", settings.ranges.keys().collect()),
            ("allowed_levels", settings.allowed_levels.keys().collect()),
            ("level_order", settings.level_order.keys().collect()),
            ("steps", settings.steps.keys().collect()),
            ("scales", settings.scales.keys().collect()),
        ]
    }

    fn require_known_names(&self) -> Result<()> {
        let schema = self.data.schema();
        let known = || {
            let columns = schema.columns().iter().map(Column::name);
            columns.chain(schema.features().iter().map(Feature::name))
        };
        for (setting, names) in self.named() {
            if let Some(name) = names.iter().find(|name| !known().any(|own| own == **name)) {
                let alike = known().find(|own| own.trim().eq_ignore_ascii_case(name.trim()));
                let hint = alike.map(|own| format!(", such as {own:?}")).unwrap_or_default();
                return Err(refusal(setting, name, format!("for a column or a group{hint}")));
            }
        }
        Ok(())
    }

    /// Fails if one of these `settings` lists `name`.
    fn forbid(&self, settings: &[&str], name: &str, allowed: &str) -> Result<()> {
        let lists_it = |(setting, names): &(&str, Vec<&String>)| {
            settings.contains(setting) && names.iter().any(|own| *own == name)
        };
        let found = self.named().into_iter().find(lists_it);
        found.map_or(Ok(()), |(setting, _)| Err(refusal(setting, name, allowed)))
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = f64> + Clone {
        self.data.rows().map(move |row| row[column])
    }

    fn freedom(&self, feature: &Feature) -> Result<Freedom> {
        let (name, described) = (feature.name(), self.data.schema().columns());
        if let [column] = *feature.columns()
            && described[column].levels().is_none()
            && !self.coded.contains(&column)
        {
            let spread = self.spread(column);
            let rule = self.rule(feature, column, spread)?;
            let lattice = self.lattice(column, &rule, spread)?;
            return Ok(Freedom::Numbers { column, rule, lattice });
        }
        let columns = feature.columns().to_vec();
        let rules = columns.iter().map(|&column| self.rule(feature, column, self.spread(column)));
        let rules = rules.collect::<Result<Vec<_>>>()?;
        let mut entries = self.combinations(&columns);
        let mut level_cost = None;
        if let ([_], [ColumnRule { allowed: Allowed::Levels { allowed, .. }, .. }]) =
            (&columns[..], &rules[..])
        {
            // A level that the user allows need not occur in the reference data.
            let allowed = (0..allowed.len()).filter(|&level| allowed[level]);
            let absent = allowed.map(|level| vec![level as f64]);
            let absent = Vec::from_iter(absent.filter(|entry| !entries.contains(entry)));
            entries.extend(absent);
        } else if columns.len() == 1 {
            level_cost = Some(1.0 / self.scale(name)?.unwrap_or(1.0));
        } else if entries.iter().all(|entry| self.hot_column(&columns, entry).is_some()) {
            let ordered = ["increase_only", "decrease_only", "ranges", "level_order", "steps"];
            self.forbid(&ordered, name, "for a column, and that is a one-hot group")?;
            self.keep_allowed_columns(feature, &mut entries)?;
            level_cost = Some(1.0 / self.scale(name)?.unwrap_or(1.0));
        } else if columns.iter().all(|&column| described[column].name() != name) {
            let of_columns = ["ranges", "allowed_levels", "level_order", "steps", "scales"];
            self.forbid(&of_columns, name, "for one of that group's columns")?;
        }
        if rules.iter().all(|rule| !rule.may_rise && !rule.may_fall) {
            entries.clear();
        }
        Ok(Freedom::Listed(Listed { columns, rules, cells: entries.concat(), level_cost }))
    }

    fn spread(&self, column: usize) -> Option<Spread> {
        Spread::of(self.cells(column).zip(weights::each(self.data)))
    }

    fn scale(&self, name: &str) -> Result<Option<f64>> {
        match self.settings.scales.get(name) {
            Some(&scale) if !(1e-100..=1e100).contains(&scale) => {
                Err(out_of_range("scales", format!("{scale} for {name:?}"), "a number above 0"))
            }
            scale => Ok(scale.copied()),
        }
    }

    fn rule(&self, feature: &Feature, column: usize, spread: Option<Spread>) -> Result<ColumnRule> {
        let (settings, described) = (self.settings, &self.data.schema().columns()[column]);
        let name = described.name();
        let lists = |names: &[String]| names.iter().any(|own| own == name || own == feature.name());
        let (is_fixed, only_rises, only_falls) = (
            lists(&settings.fixed),
            lists(&settings.increase_only),
            lists(&settings.decrease_only),
        );
        if only_rises && only_falls {
            let allowed = "for a feature that is not in decrease_only too; use fixed for that";
            return Err(refusal("increase_only", name, allowed));
        }
        if is_fixed {
            let freeing = ["increase_only", "decrease_only", "ranges", "allowed_levels", "steps"];
            let allowed = "for a feature that is not in fixed too";
            self.forbid(&freeing, name, allowed)?;
            if settings.fixed.iter().any(|own| own == feature.name()) {
                self.forbid(&freeing, feature.name(), allowed)?;
            }
        }
        let (allowed, usual_scale) = match described.levels() {
            Some(_) => (self.levels(column, only_rises || only_falls)?, None),
            None => (self.numbers(described, spread)?, spread.and_then(|own| own.deviation)),
        };
        Ok(ColumnRule {
            may_rise: !is_fixed && !only_falls,
            may_fall: !is_fixed && !only_rises,
            scale: self.scale(name)?.or(usual_scale).unwrap_or(1.0),
            allowed,
        })
    }

    fn levels(&self, column: usize, is_one_way: bool) -> Result<Allowed> {
        let described = &self.data.schema().columns()[column];
        let (name, levels) = (described.name(), described.levels().unwrap_or_default());
        self.forbid(&["ranges", "steps"], name, "for a column of numbers, and that has levels")?;
        let names = Vec::from_iter(levels.iter().map(|level| &**level));
        let (mut allowed, mut places) = (vec![false; levels.len()], vec![None; levels.len()]);
        let mut occurs = allowed.clone();
        self.cells(column)
            .filter(|cell| !cell.is_nan())
            .for_each(|level| occurs[level as usize] = true);
        match self.settings.allowed_levels.get(name) {
            Some(listed) => positions_among("allowed_levels", name, listed, &names)?
                .into_iter()
                .for_each(|level| allowed[level] = true),
            None => allowed.clone_from(&occurs),
        }
        if let Some(order) = self.settings.level_order.get(name) {
            for (place, level) in
                positions_among("level_order", name, order, &names)?.into_iter().enumerate()
            {
                places[level].get_or_insert(place);
            }
            if let Some(level) = (0..levels.len())
                .find(|&own| (occurs[own] || allowed[own]) && places[own].is_none())
            {
                return Err(refusal(
                    "level_order",
                    name,
                    format!("a list of all its levels, and {:?} is missing", names[level]),
                ));
            }
        } else if is_one_way {
            let allowed = "for a column of numbers, or one whose levels are listed in level_order";
            self.forbid(&["increase_only", "decrease_only"], name, allowed)?;
        }
        Ok(Allowed::Levels { allowed, places })
    }

    fn numbers(&self, described: &Column, spread: Option<Spread>) -> Result<Allowed> {
        let name = described.name();
        self.forbid(
            &["allowed_levels", "level_order"],
            name,
            "for a column of levels, and that has numbers",
        )?;
        if described.time_kind().is_some() {
            let allowed = "for a column of numbers, and that has times";
            self.forbid(&["ranges", "steps", "scales"], name, allowed)?;
        }
        let [low, high] = self.settings.ranges.get(name).copied().unwrap_or_default();
        let is_given = low.is_some() || high.is_some();
        let low = low.or(spread.map(|own| own.least)).unwrap_or(f64::NAN);
        let high = high.or(spread.map(|own| own.most)).unwrap_or(f64::NAN);
        if is_given && !(low <= high && low.is_finite() && high.is_finite()) {
            let given = format!("{} to {} for {name:?}", Value::from(low), Value::from(high));
            let allowed = "from a finite number up to another; an open end is the reference data's";
            return Err(out_of_range("ranges", given, allowed));
        }
        let step = self.settings.steps.get(name).copied();
        let is_whole = *described.kind() == ColumnKind::Integer;
        if let Some(step) = step
            && !((1e-100..=1e100).contains(&step) && (!is_whole || step.fract() == 0.0))
        {
            let allowed = if is_whole {
                "a whole number above 0, as the column holds whole numbers"
            } else {
                "a number above 0"
            };
            return Err(out_of_range("steps", format!("{step} for {name:?}"), allowed));
        }
        Ok(Allowed::Numbers { ends: [low, high], step: step.map(Step::new) })
    }

    fn lattice(&self, column: usize, rule: &ColumnRule, spread: Option<Spread>) -> Result<Lattice> {
        let described = &self.data.schema().columns()[column];
        let (name, &Allowed::Numbers { ends, .. }) = (described.name(), &rule.allowed) else {
            unreachable!("the column has numbers");
        };
        let [low, high] = ends;
        if !(rule.may_rise || rule.may_fall) || low.is_nan() {
            return Ok(Lattice::default());
        }
        let given_step = self.settings.steps.get(name).copied();
        let lattice = match given_step {
            Some(step) => Lattice::regular(step, ends, MOST_VALUES).ok_or_else(|| {
                let allowed =
                    format!("large enough to leave at most a million values from {low} to {high}");
                out_of_range("steps", format!("{step} for {name:?}"), allowed)
            })?,
            None => {
                let centre = spread.map_or(low, |own| own.median).clamp(low, high);
                Lattice::graded(self.default_step(column, spread, ends), centre, ends)
            }
        };
        let has_range = self.settings.ranges.contains_key(name);
        if let Some(step) = given_step.filter(|_| lattice.len() == 0 && !has_range) {
            let allowed = format!("small enough to have a multiple from {low} to {high}");
            return Err(out_of_range("steps", format!("{step} for {name:?}"), allowed));
        }
        if lattice.len() == 0 && has_range {
            let step = given_step.unwrap_or_else(|| self.default_step(column, spread, ends));
            let given = format!("{low} to {high} for {name:?}");
            return Err(out_of_range(
                "ranges",
                given,
                format!("wide enough to hold a multiple of its step, {step}"),
            ));
        }
        Ok(lattice)
    }

    fn default_step(&self, column: usize, spread: Option<Spread>, [low, high]: [f64; 2]) -> f64 {
        let described = &self.data.schema().columns()[column];
        let fine =
            STEP_SHARE * spread.and_then(|own| own.deviation).unwrap_or(f64::MAX).min(high - low);
        let divides_all =
            |step: f64| self.cells(column).filter(|c| c.is_finite()).all(|c| c % step == 0.0);
        match described.kind() {
            ColumnKind::Time(_) => TIME_STEPS
                .into_iter()
                .find(|&step| step <= fine || divides_all(step))
                .unwrap_or(1.0),
            _ if divides_all(1.0) => power_of_ten_within(fine).max(1.0),
            // A range of one value allows just that value.
            _ if low == high => {
                if low == 0.0 {
                    1.0
                } else {
                    low.abs()
                }
            }
            _ => power_of_ten_within(fine),
        }
    }

    /// The distinct cells that these columns have together, the commonest first.
    fn combinations(&self, columns: &[usize]) -> Vec<Vec<f64>> {
        let mut totals = HashMap::<Vec<u64>, f64>::new();
        for (row, weight) in self.data.rows().zip(weights::each(self.data)) {
            let bits = columns.iter().map(|&column| row[column].to_bits()).collect();
            *totals.entry(bits).or_default() += weight;
        }
        let mut totals = Vec::from_iter(totals);
        totals.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        totals.into_iter().map(|(bits, _)| bits.into_iter().map(f64::from_bits).collect()).collect()
    }

    /// If these cells are all off but for at most one that is on, the column of that one.
    fn hot_column(&self, columns: &[usize], cells: &[f64]) -> Option<Option<usize>> {
        let is = |&(&column, &cell): &(&usize, &f64), number: f64, word: &str| match self
            .data
            .schema()
            .columns()[column]
            .value(cell)
        {
            Value::Text(level) => level.eq_ignore_ascii_case(word),
            value => value == Value::Number(number),
        };
        let mut set = columns.iter().zip(cells).filter(|own| !is(own, 0.0, "false"));
        match (set.next(), set.next()) {
            (None, _) => Some(None),
            (Some(only), None) if is(&only, 1.0, "true") => Some(Some(*only.0)),
            _ => None,
        }
    }

    fn keep_allowed_columns(&self, group: &Feature, entries: &mut Vec<Vec<f64>>) -> Result<()> {
        let Some(listed) = self.settings.allowed_levels.get(group.name()) else { return Ok(()) };
        let (columns, described) = (group.columns(), self.data.schema().columns());
        let names = Vec::from_iter(columns.iter().map(|&column| described[column].name()));
        // A level may be given as it is printed, without the group's name before it.
        let in_full = |level: &String| {
            let own = names
                .iter()
                .find(|own| *own == level)
                .or_else(|| names.iter().find(|own| level_of(group.name(), own) == level));
            own.map_or_else(|| level.clone(), ToString::to_string)
        };
        let listed = Vec::from_iter(listed.iter().map(in_full));
        let allowed = positions_among("allowed_levels", group.name(), &listed, &names)?;
        let is_allowed = |hot: usize| allowed.iter().any(|&own| columns[own] == hot);
        entries.retain(|entry| self.hot_column(columns, entry).flatten().is_some_and(is_allowed));
        Ok(())
    }
}

/// The position among the `known` levels of a feature of each one that a `setting` lists.
fn positions_among(
    setting: &'static str,
    feature: &str,
    listed: &[String],
    known: &[&str],
) -> Result<Vec<usize>> {
    const SHOWN: usize = 10;
    if listed.is_empty() {
        let allowed = "one level or more; use fixed for a feature that may not change";
        return Err(out_of_range(setting, format!("empty for {feature:?}"), allowed));
    }
    let position = |level: &String| {
        known.iter().position(|own| own == level).ok_or_else(|| {
            let more = if known.len() > SHOWN { " and others" } else { "" };
            let allowed = format!("among its levels, {:?}{more}", &known[..known.len().min(SHOWN)]);
            out_of_range(setting, format!("{level:?} for {feature:?}"), allowed)
        })
    };
    listed.iter().map(position).collect()
}
