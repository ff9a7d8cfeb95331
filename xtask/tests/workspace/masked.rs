//! All three methods on texts and images, with planted answers.

use std::{cell::Cell, ops::Range};

use xai_anchors::AnchorsBuilder;
use xai_core::{
    Anchor, Attribution, Explanation, InputFn, InputModel, Masker, Outputs, Result, Status,
    WarningKind,
    image::{Channels, Fill, Image, ImageMasker},
    text::TextMasker,
};
use xai_lime::{LimeBuilder, SurrogateKind};
use xai_shap::ShapBuilder;

fn by_each_method<K: Masker>(
    model: &impl InputModel<K::Input>,
    masker: &K,
) -> Result<(Attribution, Attribution, Anchor)> {
    Ok((
        ShapBuilder::default().explain_masked(model, masker)?,
        LimeBuilder::default().explain_masked(model, masker)?.attribution,
        AnchorsBuilder::default().explain_masked(model, masker)?,
    ))
}

fn rule_parts(anchor: &Anchor) -> Vec<&str> {
    assert_eq!(anchor.status, Status::Certified);
    let mut names = Vec::from_iter(anchor.effects.iter().map(|effect| &*effect.feature));
    names.sort_unstable();
    names
}

/// Positive with "not" and "bad" together, negative with "bad" alone, and else a little negative.
fn sentiment() -> impl InputModel<String> {
    InputFn::new(Outputs::probabilities(["negative", "positive"]), |texts: &[String]| {
        let positive = |text: &String| match (text.contains("not"), text.contains("bad")) {
            (true, true) => 0.9,
            (false, true) => 0.1,
            _ => 0.4,
        };
        Vec::from_iter(texts.iter().map(positive))
    })
}

#[test]
fn a_negation_is_found() {
    let text = "Déjà vu 🎬 but this film is not bad, 真的";
    let removing = TextMasker::builder();
    for settings in [removing.clone(), removing.mask_token("[MASK]")] {
        let masker = settings.build(text).unwrap();
        let (shap, lime, anchor) = by_each_method(&sentiment(), &masker).unwrap();
        assert_eq!(rule_parts(&anchor), ["bad", "not"]);
        for (shap, lime) in shap.features.iter().zip(&lime.features) {
            let word = &text[shap.spans[0].clone()];
            // The mean of what each adds when it comes first and when it comes second.
            let exact = match word {
                "not" => (0.0 + 0.8) / 2.0,
                "bad" => (-0.3 + 0.5) / 2.0,
                _ => 0.0,
            };
            assert!((shap.attribution - exact).abs() < 1e-9, "{shap:?}");
            let found =
                if exact > 0.0 { lime.attribution > 0.1 } else { lime.attribution.abs() < 0.03 };
            assert!(found && lime.spans == shap.spans, "{lime:?}");
        }
        assert_eq!(&*lime.ranked()[0].name, "not");
    }
}

#[test]
fn positions_tell_apart_the_occurrences_of_a_word() {
    let model = InputFn::new(Outputs::labels(["no", "yes"]), |texts: &[String]| {
        Vec::from_iter(texts.iter().map(|text| f64::from(text.ends_with("👍"))))
    });
    let masker = TextMasker::builder().by_position(true).build("👍 so so 👍").unwrap();
    let (shap, lime, anchor) = by_each_method(&model, &masker).unwrap();
    assert_eq!(rule_parts(&anchor), ["👍 [3]"]);
    assert_eq!(anchor.effects[0].spans.first(), Some(&(11..15)));
    for shares in [shap, lime] {
        let mut errors = shares.values().into_iter().zip([0.0, 0.0, 0.0, 1.0]).map(|(a, b)| a - b);
        assert!(errors.all(|error| error.abs() < 1e-9), "{shares}");
    }
}

#[test]
fn a_text_without_words_gets_a_clear_error() {
    for masker in ["", "!!!"].map(TextMasker::new) {
        let errors = [
            ShapBuilder::default().explain_masked(&sentiment(), &masker).unwrap_err(),
            LimeBuilder::default().explain_masked(&sentiment(), &masker).unwrap_err(),
            AnchorsBuilder::default().explain_masked(&sentiment(), &masker).unwrap_err(),
        ];
        assert!(errors.iter().all(|error| error.to_string().contains("no words")));
    }
}

#[test]
fn an_additive_surrogate_is_refused_with_the_reason() {
    let additive = LimeBuilder::default().surrogate(SurrogateKind::Additive);
    let refusal = additive.explain_masked(&sentiment(), &TextMasker::new("not bad")).unwrap_err();
    assert!(refusal.to_string().contains("only tables"), "{refusal}");
}

const SIDE: usize = 48;
const REGION: Range<usize> = 28..36;

fn region() -> impl Iterator<Item = usize> {
    REGION.flat_map(|y| REGION.map(move |x| y * SIDE + x))
}

/// A ramp, with a red chequer in the region.
fn scene() -> Image {
    let ramp = (0..SIDE * SIDE).flat_map(|p| [20, (p % SIDE * 4) as u8, (p / SIDE * 4) as u8]);
    let mut bytes = Vec::from_iter(ramp);
    for pixel in region() {
        bytes[pixel * 3..][..3].copy_from_slice(&[255 - 20 * (pixel % 2) as u8, 0, 0]);
    }
    Image::new(SIDE, SIDE, Channels::Rgb, bytes).unwrap()
}

#[test]
fn the_one_region_that_a_classifier_reads_is_found_under_each_fill() {
    // The share of the region that is nearly pure red, which each fill takes from a half to none.
    let model = InputFn::new(Outputs::probabilities(["plain", "marked"]), |images: &[Image]| {
        let reds = |image: &Image| region().filter(|p| image.bytes()[p * 3] > 250).count() as f64;
        Vec::from_iter(images.iter().map(|image| 0.1 + 1.6 * reds(image) / 64.0))
    });
    for fill in [Fill::Mean, Fill::Colour([128; 3]), Fill::Blur(4.0)] {
        let masker = ImageMasker::builder().segments(25).fill(fill).build(&scene()).unwrap();
        let is_region = |spans: &[Range<usize>]| spans.iter().cloned().flatten().eq(region());
        let planted = masker.parts().iter().find(|part| is_region(&part.spans)).unwrap();
        let (shap, lime, anchor) = by_each_method(&model, &masker).unwrap();
        assert_eq!(rule_parts(&anchor), [&*planted.name]);
        for feature in shap.features.iter().chain(&lime.features) {
            let exact = 0.8 * f64::from(is_region(&feature.spans));
            assert!((feature.attribution - exact).abs() < 1e-9, "{fill:?}: {feature:?}");
        }
    }
}

fn brightness() -> impl InputModel<Image> {
    InputFn::new(Outputs::probabilities(["dark", "light"]), |images: &[Image]| {
        Vec::from_iter(images.iter().map(|image| f64::from(image.bytes()[0]) / 255.0))
    })
}

#[test]
fn one_pixel_or_one_colour_is_explained_by_a_colour_and_warned_of_with_the_mean() {
    for side in [1, 12] {
        let image = Image::new(side, side, Channels::Grey, vec![255; side * side]).unwrap();
        let settings = ImageMasker::builder().segments(4);
        let (shap, lime, anchor) =
            by_each_method(&brightness(), &settings.build(&image).unwrap()).unwrap();
        assert!(shap.values().iter().chain(&lime.values()).all(|share| share.abs() < 1e-9));
        for explanation in [Explanation::from(shap), lime.into(), anchor.into()] {
            assert!(explanation.run().has_warning(WarningKind::NotHidden));
        }

        let masker = settings.fill(Fill::Colour([0; 3])).build(&image).unwrap();
        let (shap, lime, anchor) = by_each_method(&brightness(), &masker).unwrap();
        assert_eq!(rule_parts(&anchor), ["segment 0"]);
        for shares in [shap, lime] {
            assert!((shares.values()[0] - 1.0).abs() < 1e-9 && shares.run.warnings.is_empty());
        }
    }
}

#[test]
fn a_thousand_samples_of_a_large_image_are_never_in_memory_at_once() {
    const BYTES: usize = 224 * 224 * 3;
    let image = Image::new(224, 224, Channels::Rgb, vec![255; BYTES]).unwrap();
    let bands = (0..224 * 224).map(|pixel| pixel / (224 * 14));
    let masker = ImageMasker::builder().segment_map(bands).fill(Fill::Colour([0; 3]));
    let masker = masker.build(&image).unwrap();
    let (largest, total, inner) = (Cell::new(0), Cell::new(0), brightness());
    let model = InputFn::new(inner.outputs().clone(), |images: &[Image]| {
        largest.set(largest.get().max(images.len()));
        total.set(total.get() + images.len());
        inner.predict(images).unwrap()
    });
    let assert_within = |memory: usize| {
        let (largest, total) = (largest.take(), total.take());
        assert!(total >= 1000 && largest * BYTES <= memory, "{largest} of {total}");
    };
    LimeBuilder::default().samples(1000).explain_masked(&model, &masker).unwrap();
    assert_within(64 << 20);
    let memory = 4 << 20;
    LimeBuilder::default()
        .samples(1000)
        .batch_memory(memory)
        .explain_masked(&model, &masker)
        .unwrap();
    assert_within(memory);
    ShapBuilder::default().batch_memory(memory).explain_masked(&model, &masker).unwrap();
    assert_within(memory);
    AnchorsBuilder::default().batch_memory(memory).explain_masked(&model, &masker).unwrap();
    assert_within(memory);
}
