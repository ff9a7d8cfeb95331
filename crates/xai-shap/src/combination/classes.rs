//! Sorting items into classes, by one attribute after another.

/// Some items in the order of an attribute, so that those with equal values are together.
pub(super) struct Attribute {
    /// Pairs of a value and an item.
    sorted: Vec<(u32, u32)>,
}

impl Attribute {
    /// `values` has a small whole number for each item.
    pub fn new(values: &[u32]) -> Self {
        let mut starts = vec![0; values.iter().max().map_or(0, |&largest| largest as usize + 2)];
        values.iter().for_each(|&value| starts[value as usize + 1] += 1);
        (1..starts.len()).for_each(|value| starts[value] += starts[value - 1]);
        let mut sorted = vec![(0, 0); values.len()];
        for (item, &value) in (0..).zip(values) {
            sorted[starts[value as usize]] = (value, item);
            starts[value as usize] += 1;
        }
        Self { sorted }
    }
}

/// A partition of some items.
pub(super) struct Classes {
    /// The class of each item.
    pub of_items: Vec<u32>,
    /// One item of each class.
    pub examples: Vec<u32>,
}

impl Classes {
    /// One class of all the items, of which there must be some.
    pub fn whole(items: usize) -> Self {
        Self { of_items: vec![0; items], examples: vec![0] }
    }

    pub fn count(&self) -> usize {
        self.examples.len()
    }

    /// The classes of items that share one of these classes, and a value of `attribute` too.
    pub fn split_by(&self, attribute: &Attribute) -> Self {
        let mut of_items = vec![0; self.of_items.len()];
        let mut examples = Vec::with_capacity(self.of_items.len());
        // For each old class, the last value that was seen in it, and the new class for that value.
        let mut latest = vec![(u32::MAX, 0); self.count()];
        for &(value, item) in &attribute.sorted {
            let latest = &mut latest[self.of_items[item as usize] as usize];
            if latest.0 != value {
                *latest = (value, examples.len() as u32);
                examples.push(item);
            }
            of_items[item as usize] = latest.1;
        }
        Self { of_items, examples }
    }

    /// For each class, the sum of its items' `weights`.
    pub fn totals(&self, weights: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut totals = vec![0.0; self.count()];
        (self.of_items.iter().zip(weights)).for_each(|(&class, w)| totals[class as usize] += w);
        totals
    }

    /// For each class, what `by_item` has for its example.
    pub fn pick<T: Copy>(&self, by_item: &[T]) -> Vec<T> {
        self.examples.iter().map(|&item| by_item[item as usize]).collect()
    }
}
