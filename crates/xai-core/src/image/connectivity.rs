//! From clusters, which may lie in many pieces, to connected segments.

use super::lab::{self, Blend, Colour};

/// Makes each connected piece a segment, and joins those of fewer than `least` pixels to the
/// neighbour that is nearest in colour, so that the edges between colours survive.
pub(super) fn enforce(
    clusters: &[usize],
    colours: &[Colour],
    width: usize,
    least: usize,
) -> Vec<usize> {
    let mut pieces = Sets::new(clusters.len());
    for (a, b) in neighbours(clusters.len(), width).filter(|&(a, b)| clusters[a] == clusters[b]) {
        pieces.join(a, b);
    }
    let mut labels = pieces.numbered();
    // Every small segment takes part in a join, so each round at least halves their number.
    while let Some(joined) = join_small(&labels, colours, width, least) {
        labels.iter_mut().for_each(|label| *label = joined[*label]);
    }
    labels
}

/// Each segment's new number, or `None` if none is small.
fn join_small(
    labels: &[usize],
    colours: &[Colour],
    width: usize,
    least: usize,
) -> Option<Vec<usize>> {
    let mut blends = vec![Blend::default(); labels.iter().max()? + 1];
    labels.iter().zip(colours).for_each(|(&label, &colour)| blends[label].add(colour));
    let mut nearest: Vec<Option<(f32, usize)>> = vec![None; blends.len()];
    for (a, b) in neighbours(labels.len(), width).map(|(a, b)| (labels[a], labels[b])) {
        for (small, other) in [(a, b), (b, a)] {
            if small != other && blends[small].pixels < least {
                let distance = lab::squared_distance(blends[small].mean(), blends[other].mean());
                if nearest[small].is_none_or(|(known, _)| distance < known) {
                    nearest[small] = Some((distance, other));
                }
            }
        }
    }
    let mut segments = Sets::new(blends.len());
    for (small, nearest) in nearest.iter().enumerate() {
        if let Some((_, other)) = nearest {
            segments.join(small, *other);
        }
    }
    nearest.iter().any(Option::is_some).then(|| segments.numbered())
}

/// Every pair of pixels that share a side.
fn neighbours(pixels: usize, width: usize) -> impl Iterator<Item = (usize, usize)> {
    let beside = (1..pixels).filter(move |pixel| pixel % width != 0);
    beside.map(|pixel| (pixel - 1, pixel)).chain((0..).zip(width..pixels))
}

/// Disjoint sets, each known by its lowest member.
struct Sets {
    parents: Vec<usize>,
}

impl Sets {
    fn new(members: usize) -> Self {
        Self { parents: (0..members).collect() }
    }

    fn lowest(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.lowest(a), self.lowest(b));
        self.parents[a.max(b)] = a.min(b);
    }

    /// Each member's set, numbered in the order in which they first appear.
    fn numbered(self) -> Vec<usize> {
        let (mut numbers, mut sets) = (Vec::with_capacity(self.parents.len()), 0);
        for (member, parent) in self.parents.into_iter().enumerate() {
            numbers.push(if parent == member { sets } else { numbers[parent] });
            sets += usize::from(parent == member);
        }
        numbers
    }
}
