//! A segment's runs of pixels as SVG paths.

use std::{fmt::Write, ops::Range};

/// Where a segment is drawn, in pixels.
pub(super) struct Outline {
    pub area: String,
    pub border: String,
    /// A point well inside, for its label.
    pub middle: (f64, f64),
}

impl Outline {
    /// `runs` is not empty, and each lies within a row.
    pub fn of(runs: &[Range<usize>], width: usize) -> Self {
        let mut runs = runs.to_vec();
        runs.sort_by_key(|run| run.start);
        let holds = |pixel: usize| {
            let run = runs.get(runs.partition_point(|run| run.end <= pixel));
            run.is_some_and(|run| run.contains(&pixel))
        };
        let (mut area, mut border) = (String::new(), String::new());
        for run in &runs {
            let (x, y, length) = (run.start % width, run.start / width, run.len());
            // Writing to a string cannot fail.
            let _ = write!(area, "M{x} {y}h{length}v1h-{length}z");
            let _ = write!(border, "M{x} {y}v1m{length} 0v-1");
            let above = Vec::from_iter(run.clone().map(|p| y > 0 && holds(p - width)));
            let below = Vec::from_iter(run.clone().map(|p| holds(p + width)));
            for (y, covered) in [(y, above), (y + 1, below)] {
                let mut x = x;
                for stretch in covered.chunk_by(bool::eq) {
                    if !stretch[0] {
                        let _ = write!(border, "M{x} {y}h{}", stretch.len());
                    }
                    x += stretch.len();
                }
            }
        }
        Self { area, border, middle: middle(&runs, width) }
    }
}

/// The centre of the longest run in the row that halves the segment.
fn middle(runs: &[Range<usize>], width: usize) -> (f64, f64) {
    let pixels: usize = runs.iter().map(Range::len).sum();
    let y = runs.iter().cloned().flatten().nth(pixels / 2).unwrap_or(0) / width;
    let run = runs.iter().filter(|run| run.start / width == y).max_by_key(|run| run.len());
    let x = run.map_or(0.0, |run| (run.start % width) as f64 + run.len() as f64 / 2.0);
    (x, y as f64 + 0.5)
}
