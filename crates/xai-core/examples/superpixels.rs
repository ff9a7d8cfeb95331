//! Prints each pixel's superpixel, for `tests/compare_slic.py`.
//!
//! `superpixels WIDTH HEIGHT SEGMENTS < RGB_BYTES`

use std::{env, error::Error, io::Read, time::Instant};

use xai_core::{
    Masker,
    image::{Channels, Image, ImageMasker},
};

fn main() -> Result<(), Box<dyn Error>> {
    let numbers: Vec<usize> = env::args().skip(1).map(|n| n.parse()).collect::<Result<_, _>>()?;
    let [width, height, segments] = numbers[..] else {
        return Err("usage: superpixels WIDTH HEIGHT SEGMENTS < RGB_BYTES".into());
    };
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    let image = Image::new(width, height, Channels::Rgb, bytes)?;

    let start = Instant::now();
    let masker = ImageMasker::builder().segments(segments).build(&image)?;
    eprintln!("{} superpixels in {:.0?}", masker.parts().len(), start.elapsed());
    let mut labels = vec![0; width * height];
    for (label, part) in masker.parts().iter().enumerate() {
        part.spans.iter().for_each(|span| labels[span.clone()].fill(label));
    }
    println!("{labels:?}");
    Ok(())
}
