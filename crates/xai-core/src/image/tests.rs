use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Channels, Fill, Image, ImageMasker, lab};
use crate::{Masker, Part, Result, WarningKind};

const ALL_CHANNELS: [Channels; 3] = [Channels::Grey, Channels::Rgb, Channels::Rgba];

fn noise(width: usize, height: usize, channels: Channels) -> Image {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let bytes = (0..width * height * channels.count()).map(|_| random.random()).collect();
    Image::new(width, height, channels, bytes).unwrap()
}

fn pixels_of(part: &Part) -> Vec<usize> {
    part.spans.iter().cloned().flatten().collect()
}

fn all_hidden(masker: &ImageMasker) -> Image {
    masker.render(&vec![false; masker.parts().len()])
}

fn is_connected(mut unreached: Vec<usize>, width: usize) -> bool {
    let mut frontier = Vec::from_iter(unreached.pop());
    while let Some(a) = frontier.pop() {
        let steps = |b: usize| (a % width).abs_diff(b % width) + (a / width).abs_diff(b / width);
        frontier.extend(unreached.extract_if(.., |b| steps(*b) == 1));
    }
    unreached.is_empty()
}

#[test]
fn colours_match_scikit_image() {
    // From skimage.color.rgb2lab, whose matrix differs in the fifth decimal place.
    let cases = [
        ([255, 0, 0], [53.241, 80.092, 67.203]),
        ([0, 0, 255], [32.296, 79.186, -107.857]),
        ([128, 128, 128], [53.585, -0.001, 0.003]),
        ([5, 9, 2], [2.096, -2.019, 2.281]),
        ([40, 125, 40], [46.003, -42.861, 37.745]),
    ];
    for (rgb, expected) in cases {
        let found = lab::colours(&Image::new(1, 1, Channels::Rgb, rgb.into()).unwrap())[0];
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.01), "{found:?}");
    }
}

#[test]
fn superpixels_follow_an_edge_that_no_grid_has() {
    let inside =
        |pixel: usize| ((pixel % 80) as f64 - 37.0).hypot((pixel / 80) as f64 - 28.0) < 19.0;
    let cases: [(Channels, [&[u8]; 2]); 3] = [
        (Channels::Grey, [&[60], &[190]]),
        // Equally light, so only hue tells them apart.
        (Channels::Rgb, [&[200, 70, 70], &[40, 125, 40]]),
        (Channels::Rgba, [&[0, 0, 0, 0], &[0, 0, 0, 240]]),
    ];
    for (channels, colours) in cases {
        let clean = (0..80 * 60).flat_map(|pixel| colours[usize::from(inside(pixel))]);
        let grain = noise(80, 60, channels);
        let bytes = clean.zip(grain.bytes()).map(|(level, grain)| level + grain % 8).collect();
        let masker = ImageMasker::new(&Image::new(80, 60, channels, bytes).unwrap());
        assert!((40..=60).contains(&masker.parts().len()), "{}", masker.parts().len());
        for pixels in masker.parts().iter().map(pixels_of) {
            assert!(pixels.iter().all(|&pixel| inside(pixel) == inside(pixels[0])), "{channels:?}");
        }
    }
}

#[test]
fn superpixels_of_any_shape_of_image_are_connected_and_cover_it_once() {
    for (width, height) in [(1, 1), (1, 300), (300, 1), (2, 3), (7, 90), (48, 40)] {
        for (channels, segments) in ALL_CHANNELS.into_iter().zip([1000, 20, 1]) {
            let image = noise(width, height, channels);
            let masker = ImageMasker::builder().segments(segments).build(&image).unwrap();
            assert!(masker.parts().iter().all(|part| is_connected(pixels_of(part), width)));
            let mut covered = Vec::from_iter(masker.parts().iter().flat_map(pixels_of));
            covered.sort_unstable();
            assert!(covered.into_iter().eq(0..width * height));
            assert_eq!(masker.render(&vec![true; masker.parts().len()]), image);
        }
    }
}

#[test]
fn any_labels_make_segments_that_are_hidden_one_by_one() {
    let image = Image::new(3, 2, Channels::Grey, vec![10, 20, 31, 50, 70, 90]).unwrap();
    let masker = ImageMasker::builder().segment_map([9, 5, 9, -1, -1, 5]).build(&image).unwrap();
    let names = Vec::from_iter(masker.parts().iter().map(|part| &*part.name));
    assert_eq!(names, ["segment -1", "segment 5", "segment 9"]);
    assert_eq!(masker.render(&[false, true, true]).bytes(), [10, 20, 31, 60, 60, 90]);
    assert_eq!(masker.render(&[true, false, true]).bytes(), [10, 55, 31, 50, 70, 55]);
    assert_eq!(masker.render(&[true, true, false]).bytes(), [21, 20, 21, 50, 70, 90]);
    assert_eq!(masker.warnings(), []);
}

#[test]
fn fills_suit_each_kind_of_pixel() {
    let red: [&[u8]; 3] = [&[76], &[255, 0, 0], &[255, 0, 0, 255]];
    for (channels, red) in ALL_CHANNELS.into_iter().zip(red) {
        let builder = ImageMasker::builder().fill(Fill::Colour([255, 0, 0]));
        let hidden = all_hidden(&builder.build(&noise(5, 4, channels)).unwrap());
        assert!(hidden.pixels().all(|pixel| pixel == red));
    }
    let image = Image::new(2, 1, Channels::Rgba, vec![0, 10, 20, 255, 100, 30, 20, 55]).unwrap();
    let masker = ImageMasker::builder().segments(1).build(&image).unwrap();
    assert_eq!(all_hidden(&masker).bytes(), [50, 20, 20, 155].repeat(2));
}

#[test]
fn a_blur_is_the_gaussian_mean_over_the_whole_image() {
    let (image, sigma) = (noise(19, 13, Channels::Rgb), 1.7);
    let hidden = all_hidden(&ImageMasker::builder().fill(Fill::Blur(sigma)).build(&image).unwrap());
    for (byte, &found) in hidden.bytes().iter().enumerate() {
        let (mut sum, mut total) = (0.0, 0.0);
        for (other, pixel) in image.pixels().enumerate() {
            let (x, y) =
                ((byte / 3 % 19).abs_diff(other % 19), (byte / 3 / 19).abs_diff(other / 19));
            let weight = (-((x * x + y * y) as f64) / (2.0 * sigma * sigma)).exp();
            (sum, total) = (sum + weight * f64::from(pixel[byte % 3]), total + weight);
        }
        assert!((f64::from(found) - sum / total).abs() < 0.51);
    }
}

#[test]
fn a_fill_that_hides_nothing_is_warned_of() {
    for side in [1, 30] {
        let image =
            Image::new(side, side, Channels::Rgb, [9, 80, 200].repeat(side * side)).unwrap();
        for (fill, hides) in [
            (Fill::Mean, false),
            (Fill::Blur(3.0), false),
            (Fill::Colour([9, 80, 200]), false),
            (Fill::Colour([0; 3]), true),
        ] {
            let masker = ImageMasker::builder().fill(fill).build(&image).unwrap();
            assert_eq!(all_hidden(&masker) != image, hides);
            let kinds = Vec::from_iter(masker.warnings().iter().map(|warning| warning.kind));
            assert_eq!(kinds, Vec::from_iter((!hides).then_some(WarningKind::NotHidden)));
        }
    }
}

#[test]
fn bad_images_and_settings_are_refused() {
    fn assert_refused<T: std::fmt::Debug>(result: Result<T>, cause: &str) {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_refused(Image::new(0, 4, Channels::Grey, Vec::new()), "size is 0x4");
    assert_refused(Image::new(usize::MAX, 2, Channels::Rgb, Vec::new()), "from 1 to 16777216");
    assert_refused(Image::new(2, 2, Channels::Rgb, vec![0; 4]), "is 4, but must be 12");
    let (image, builder) = (noise(101, 100, Channels::Grey), ImageMasker::builder);
    assert_refused(builder().segments(0).build(&image), "segments is 0");
    assert_refused(builder().compactness(f64::NAN).build(&image), "compactness is NaN");
    assert_refused(builder().fill(Fill::Blur(0.0)).build(&image), "blur is 0");
    assert_refused(builder().segment_map([1, 2]).build(&image), "one label for each pixel");
    assert_refused(builder().segment_map(0..10_100).build(&image), "segments is 10100");
}
