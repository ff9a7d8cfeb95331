//! Explains why a drawn traffic light is read as "stop", by all three methods, and writes an
//! overlay for each.
//!
//! `cargo run -p xai-report --features image --example traffic_light -- target/traffic-light`

use std::{error::Error, fs, path::PathBuf};

use xai_anchors::AnchorsBuilder;
use xai_lime::LimeBuilder;
use xai_report::{
    Explanation, ImageOverlay,
    image::{Channels, Fill, Image, ImageMasker},
};
use xai_shap::{InputFn, Outputs, ShapBuilder};

const SIDE: usize = 96;

fn colour_at(pixel: usize) -> [u8; 3] {
    let (x, y) = ((pixel % SIDE) as f64, (pixel / SIDE) as f64);
    let lamps = [(24.0, [240, 40, 30]), (46.0, [90, 80, 30]), (68.0, [30, 130, 60])];
    match lamps.into_iter().find(|(height, _)| (x - 42.0).hypot(y - height) < 8.5) {
        Some((_, colour)) => colour,
        None if (x - 42.0).abs() < 15.0 && (y - 46.0).abs() < 36.0 => [35, 35, 40],
        None => [110 + y as u8, 160 + y as u8 / 2, 235],
    }
}

/// The chance of "stop": red light speaks for it, and green light against.
fn stop(image: &Image) -> f64 {
    let count = |test: fn(&[u8]) -> bool| image.pixels().filter(|pixel| test(pixel)).count() as f64;
    let (red, green) = (count(|p| p[0] > 200 && p[1] < 80), count(|p| p[0] < 60 && p[1] > 100));
    1.0 / (1.0 + (0.5 + green / 200.0 - red / 70.0).exp())
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name a folder to write to")?);
    fs::create_dir_all(&folder)?;
    let image =
        Image::new(SIDE, SIDE, Channels::Rgb, (0..SIDE * SIDE).flat_map(colour_at).collect())?;
    let model = InputFn::new(Outputs::probabilities(["go", "stop"]), |images: &[Image]| {
        images.iter().map(stop).collect::<Vec<_>>()
    });
    // Each lamp is of one colour, so its own mean would not hide it.
    let masker = ImageMasker::builder().fill(Fill::Colour([128; 3])).build(&image)?;
    let results: [Explanation; 3] = [
        LimeBuilder::default().explain_masked(&model, &masker)?.into(),
        ShapBuilder::default().explain_masked(&model, &masker)?.into(),
        AnchorsBuilder::default().explain_masked(&model, &masker)?.into(),
    ];
    let overlay = ImageOverlay::new("Why this light means stop").top(5);
    for result in results {
        let path = folder.join(format!("{}.html", result.run().method));
        fs::write(&path, overlay.render(&image, &result)?)?;
        println!("{}", path.display());
    }
    Ok(())
}
