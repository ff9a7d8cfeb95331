//! Where a column's values lie, and how far apart they usually are.

/// A column's finite values, in a few numbers that outliers do not move.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Spread {
    pub least: f64,
    pub median: f64,
    pub most: f64,
    /// The median distance from the median, among the values that differ from it. Leaving the others
    /// out gives a column that is mostly zero the size of its other values, and not 0.
    pub deviation: Option<f64>,
}

impl Spread {
    /// It is `None` if no cell is finite. Each cell comes with its weight.
    pub fn of(cells: impl Iterator<Item = (f64, f64)>) -> Option<Self> {
        let mut values = Vec::from_iter(cells.filter(|(cell, _)| cell.is_finite()));
        let median = sort_for_median(&mut values)?;
        let (least, most) = (values[0].0, values[values.len() - 1].0);
        values.retain_mut(|(cell, _)| {
            *cell = (*cell - median).abs().min(f64::MAX);
            *cell > 0.0
        });
        Some(Self { least, median, most, deviation: sort_for_median(&mut values) })
    }
}

/// Sorts weighted values, and returns their median. With equal weights it is the usual one.
fn sort_for_median(values: &mut [(f64, f64)]) -> Option<f64> {
    values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let (half, mut below) = (values.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0, 0.0);
    let reaches_half = |(_, weight): &(f64, f64)| {
        below += weight;
        below >= half
    };
    let middle = values.iter().position(reaches_half)?;
    let next = values.get(middle + 1).filter(|_| below == half).unwrap_or(&values[middle]);
    Some(values[middle].0.midpoint(next.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn deviation(cells: &[f64]) -> Option<f64> {
        Spread::of(cells.iter().map(|&cell| (cell, 1.0)))?.deviation
    }

    #[test]
    fn the_deviation_is_not_moved_by_zeros_or_by_an_outlier() {
        assert_eq!(deviation(&[1.0, 2.0, 4.0, 6.0, 1e9, f64::NAN]), Some(2.5));
        assert_eq!(deviation(&[0.0, 0.0, 0.0, 0.0, 0.0, 300.0, 500.0, 9000.0]), Some(500.0));
        assert_eq!(deviation(&[7.0, 7.0]), None);
    }
}
