//! SLIC superpixels (Achanta et al., 2012): k-means on colour and place, in which each centre
//! competes only for the pixels near it.

use super::{
    Image, connectivity,
    lab::{self, Blend, Colour},
};

const ITERATIONS: usize = 10;
/// A fragment smaller than this share of a grid cell joins a neighbour.
const LEAST_SHARE_OF_CELL: f32 = 0.25;

struct Centre {
    label: usize,
    colour: Colour,
    x: f32,
    y: f32,
}

/// Each pixel's superpixel. They are connected, and numbered from 0 in reading order.
pub(super) fn superpixels(image: &Image, wanted: usize, compactness: f64) -> Vec<usize> {
    let (width, height, colours) = (image.width(), image.height(), lab::colours(image));
    let (columns, rows) = grid(width, height, wanted);
    let cell_of = |pixel| pixel / width * rows / height * columns + pixel % width * columns / width;
    let mut labels = Vec::from_iter((0..colours.len()).map(cell_of));

    let (cell_width, cell_height) = (width as f32 / columns as f32, height as f32 / rows as f32);
    let cell_area = cell_width * cell_height;
    let place_weight = (compactness as f32).powi(2) / cell_area;
    let near = |centre: f32, reach: f32, size: usize| {
        (centre - reach) as usize..size.min((centre + reach) as usize + 2)
    };
    let mut nearest = vec![0.0; colours.len()];
    for _ in 0..ITERATIONS {
        nearest.fill(f32::INFINITY);
        for centre in centres(&labels, &colours, width, columns * rows) {
            for y in near(centre.y, cell_height, height) {
                for x in near(centre.x, cell_width, width) {
                    let pixel = y * width + x;
                    let apart = (x as f32 - centre.x).powi(2) + (y as f32 - centre.y).powi(2);
                    let distance =
                        lab::squared_distance(colours[pixel], centre.colour) + place_weight * apart;
                    if distance < nearest[pixel] {
                        (nearest[pixel], labels[pixel]) = (distance, centre.label);
                    }
                }
            }
        }
    }
    connectivity::enforce(&labels, &colours, width, (cell_area * LEAST_SHARE_OF_CELL) as usize)
}

/// The columns and rows of about `wanted` cells, as square as the image allows.
fn grid(width: usize, height: usize, wanted: usize) -> (usize, usize) {
    let (short, long) = (width.min(height), width.max(height));
    let across = (wanted as f64 * short as f64 / long as f64).sqrt().round() as usize;
    let across = across.clamp(1, short);
    let along = ((wanted as f64 / across as f64).round() as usize).clamp(1, long);
    if width < height { (across, along) } else { (along, across) }
}

/// The mean colour and place of each cluster that still has pixels.
fn centres(labels: &[usize], colours: &[Colour], width: usize, count: usize) -> Vec<Centre> {
    let mut sums = vec![(Blend::default(), 0_u64, 0_u64); count];
    for (pixel, (&label, &colour)) in labels.iter().zip(colours).enumerate() {
        let (blend, x, y) = &mut sums[label];
        blend.add(colour);
        *x += (pixel % width) as u64;
        *y += (pixel / width) as u64;
    }
    let centre = |(label, (blend, x, y)): (usize, (Blend, u64, u64))| {
        let mean = |sum| (sum as f64 / blend.pixels as f64) as f32;
        (blend.pixels > 0).then(|| Centre { label, colour: blend.mean(), x: mean(x), y: mean(y) })
    };
    sums.into_iter().enumerate().filter_map(centre).collect()
}
