//! The round numbers that a column may be changed to.
//!
//! Every search works on these alone, so no answer has to be rounded afterwards, and rounding cannot
//! carry a value back across a threshold.

/// Default steps grow tenfold at this many steps from the centre, and at each tenfold distance.
const STEPS_BEFORE_COARSER: f64 = 5000.0;
/// A larger multiple of a step has more digits than anyone would say, or than a float holds.
const LARGEST_MULTIPLE: f64 = 1e15;

/// Ascending numbers, held as runs of the multiples of a step.
#[derive(Debug, Clone, Default)]
pub(crate) struct Lattice {
    bands: Vec<Band>,
    len: usize,
}

#[derive(Debug, Clone)]
struct Band {
    /// The position in the lattice of its first value.
    start: usize,
    first_multiple: f64,
    step: Step,
}

/// A step as a whole number over a power of ten, so that three steps of 0.1 are exactly 0.3.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Step {
    whole: f64,
    divisor: f64,
}

impl Step {
    pub fn new(size: f64) -> Self {
        let text = format!("{size:e}");
        let (digits, exponent) = text.split_once('e').expect("the size is finite");
        let fraction = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        let places = fraction as i32 - exponent.parse::<i32>().expect("an exponent is whole");
        let divisor = power_of_ten(places.clamp(0, 300));
        Self { whole: if places > 0 { (size * divisor).round() } else { size }, divisor }
    }

    fn times(self, multiple: f64) -> f64 {
        multiple * self.whole / self.divisor + 0.0
    }

    fn nearest_multiple(self, value: f64) -> f64 {
        (value * self.divisor / self.whole).round()
    }

    pub fn divides(self, value: f64) -> bool {
        let nearest = self.times(self.nearest_multiple(value));
        stands_for(value, nearest)
    }
}

/// Whether a `cell` is this `decimal`, or what became of that when it was stored in 32 bits.
pub(crate) fn stands_for(cell: f64, decimal: f64) -> bool {
    cell == decimal
        || (f64::from(decimal as f32) == cell && decimal.fract() != 0.0 && cell.fract() != 0.0)
}

fn power_of_ten(exponent: i32) -> f64 {
    format!("1e{exponent}").parse().expect("it is a number")
}

/// The largest power of ten that is at most `size`.
pub(crate) fn power_of_ten_within(size: f64) -> f64 {
    power_of_ten((size.log10().floor() as i32).clamp(-280, 280))
}

impl Lattice {
    /// The multiples of `step` from `low` to `high`. It is `None` if there are more than `most`.
    pub fn regular(step: f64, [low, high]: [f64; 2], most: usize) -> Option<Self> {
        let is_sayable = low.abs().max(high.abs()) / step < LARGEST_MULTIPLE;
        ((high - low) / step < most as f64 && is_sayable).then(|| {
            let mut lattice = Self::default();
            lattice.extend(step, low, high);
            lattice
        })
    }

    /// The same with steps that grow away from `centre`, so that a long tail adds few values.
    pub fn graded(step: f64, centre: f64, [low, high]: [f64; 2]) -> Self {
        let step = step.max(power_of_ten_within(centre.abs() / LARGEST_MULTIPLE) * 100.0);
        let reach = (centre - low).max(high - centre).min(1e300);
        let levels = (reach / step / STEPS_BEFORE_COARSER).log10().ceil().clamp(0.0, 600.0) as i32;
        // Parsing keeps each step a round decimal, which multiplying would not.
        let text = format!("{step:e}");
        let (digits, exponent) = text.split_once('e').expect("the step is finite");
        let exponent: i32 = exponent.parse().expect("an exponent is whole");
        let size =
            |level: i32| format!("{digits}e{}", exponent + level).parse().unwrap_or(f64::MAX);
        let edge = |level: i32| if level < 0 { 0.0 } else { STEPS_BEFORE_COARSER * size(level) };
        let mut lattice = Self::default();
        // The ends keep the finest step, since a model may set its most extreme rows apart.
        let is_sayable = |end: f64| end.abs() / step < LARGEST_MULTIPLE;
        if is_sayable(low) {
            lattice.extend(step, low, high.min(low + step));
        }
        for level in (0..=levels).rev() {
            lattice.extend(size(level), low.max(centre - edge(level)), centre - edge(level - 1));
        }
        for level in 0..=levels {
            lattice.extend(size(level), centre + edge(level - 1), high.min(centre + edge(level)));
        }
        if is_sayable(high) {
            lattice.extend(step, low.max(high - step), high);
        }
        lattice
    }

    /// Adds the multiples from `low` to `high` that are above those it has.
    fn extend(&mut self, size: f64, low: f64, high: f64) {
        let step = Step::new(size);
        let low = self.len.checked_sub(1).map_or(low, |last| low.max(self.value(last).next_up()));
        let (mut first, mut last) = (step.nearest_multiple(low), step.nearest_multiple(high));
        let is_end = |multiple, end| stands_for(end, step.times(multiple));
        first += f64::from(step.times(first) < low && !(self.len == 0 && is_end(first, low)));
        last -= f64::from(step.times(last) > high && !is_end(last, high));
        if first <= last {
            self.bands.push(Band { start: self.len, first_multiple: first, step });
            self.len += (last - first) as usize + 1;
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn value(&self, position: usize) -> f64 {
        let band = &self.bands[self.bands.partition_point(|band| band.start <= position) - 1];
        band.step.times(band.first_multiple + (position - band.start) as f64)
    }

    /// The number of values for which `holds` is true, if it is so for the lowest ones alone.
    pub fn count_while(&self, holds: impl Fn(f64) -> bool) -> usize {
        let (mut low, mut high) = (0, self.len);
        while low < high {
            let middle = low.midpoint(high);
            (low, high) =
                if holds(self.value(middle)) { (middle + 1, high) } else { (low, middle) };
        }
        low
    }

    pub fn values(&self) -> impl Iterator<Item = f64> {
        (0..self.len).map(|position| self.value(position))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn multiples_are_the_decimals_that_a_person_would_write() {
        let values =
            |step, ends| Vec::from_iter(Lattice::regular(step, ends, 99).unwrap().values());
        assert_eq!(values(0.1, [-0.1, 0.35]), [-0.1, 0.0, 0.1, 0.2, 0.3]);
        assert_eq!(values(0.25, [0.3, 1.0]), [0.5, 0.75, 1.0]);
        assert_eq!(values(6.0, [6.0, 23.0]), [6.0, 12.0, 18.0]);
        assert_eq!(values(6.0, [7.0, 11.0]), [0.0; 0]);
        assert!(Lattice::regular(0.001, [0.0, 1.0], 99).is_none());
    }

    #[test]
    fn a_graded_lattice_ascends_within_its_ends_and_stays_small() {
        for (step, centre, ends) in [
            (1.0, 2320.0, [250.0, 18424.0]),
            (0.001, 0.0, [-1e30, 7.0]),
            (1e-9, 1e12, [1e12 - 1.0, 1e12 + 1.0]),
            (1.0, 0.0, [f64::MIN, f64::MAX]),
        ] {
            let lattice = Lattice::graded(step, centre, ends);
            let values = Vec::from_iter(lattice.values());
            assert!(values.is_sorted_by(|a, b| a < b), "{ends:?}");
            assert!(ends[0] <= values[0] && values[values.len() - 1] <= ends[1], "{ends:?}");
            assert!(values.len() < 3_000_000 && values.contains(&centre));
        }
        let amounts = Vec::from_iter(Lattice::graded(1.0, 2320.0, [250.0, 18424.0]).values());
        assert!(
            amounts.contains(&7319.0) && amounts.contains(&7330.0) && !amounts.contains(&7331.0)
        );
        assert_eq!(amounts.last(), Some(&18424.0));
    }
}
