//! ONNX image classifiers. The ignored tests need ONNX Runtime, at `ORT_DYLIB_PATH`.

use xai_models::{
    ImageClassifier, ImageClassifierBuilder, ImageLayout, ImageScores, InputModel, Normalisation,
    image::{Channels, Image},
};

use crate::fixture::{assert_refused, bytes, path};

const NCHW: &str = "images/nchw-logits.onnx";
const NHWC: &str = "images/nhwc-softmax.onnx";
const GREY: &str = "images/grey-one-logit.onnx";

/// Red is 20 times the column, and blue 30 times the row. So the graphs' top left block has a mean
/// red of 30 and blue of 45, and their bottom right one 190 and 165.
fn ramps() -> Image {
    let bytes = (0..96).flat_map(|pixel| [pixel % 12 * 20, 7, pixel / 12 * 30]).collect();
    Image::new(12, 8, Channels::Rgb, bytes).unwrap()
}

fn unit(scores: ImageScores) -> ImageClassifierBuilder {
    ImageClassifier::builder(scores, Normalisation::Unit)
}

#[track_caller]
fn assert_scores(builder: ImageClassifierBuilder, file: &str, image: Image, expected: &[f64]) {
    let scores = builder.open(path(file)).unwrap().predict(&vec![image; 3]).unwrap();
    assert_eq!(scores.dim(), (3, expected.len()));
    let mut pairs = scores.iter().zip(expected.iter().cycle());
    assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-5), "{scores} is not {expected:?}");
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn pixels_reach_the_graph_normalised_and_in_its_order() {
    let margins = |normalisation| ImageClassifier::builder(ImageScores::Margins, normalisation);
    let (red, blue) = (30.0 / 255.0, 165.0 / 255.0);
    for (normalisation, first, second) in [
        (Normalisation::Raw, 30.0, 165.0),
        (Normalisation::Unit, red, blue),
        (Normalisation::Signed, 2.0 * red - 1.0, 2.0 * blue - 1.0),
        (Normalisation::ImageNet, (red - 0.485) / 0.229, (blue - 0.406) / 0.225),
    ] {
        assert_scores(margins(normalisation), NCHW, ramps(), &[first, second, 0.0]);
    }
    assert_scores(margins(Normalisation::Raw).bgr(true), NCHW, ramps(), &[45.0, 190.0, 0.0]);
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn logits_become_the_probabilities_that_the_runtime_gives() {
    let softmax = unit(ImageScores::Probabilities).size(12, 8).open(path(NHWC)).unwrap();
    let expected = softmax.predict(&[ramps()]).unwrap();
    assert_scores(unit(ImageScores::Logits), NCHW, ramps(), expected.as_slice().unwrap());
    let white = Image::new(12, 8, Channels::Grey, vec![255; 96]).unwrap();
    assert!(softmax.predict(std::slice::from_ref(&white)).unwrap_err().to_string().contains("Rgb"));
    assert_scores(unit(ImageScores::Logits), GREY, white, &[1.0 / (1.0 + (-1.0_f64).exp())]);
}

#[test]
fn settings_that_are_missing_or_contradict_the_graph_are_refused() {
    let logits = || unit(ImageScores::Logits);
    let standardised = |std_dev| {
        let normalisation = Normalisation::Standardised { mean: vec![0.5], std_dev };
        ImageClassifier::builder(ImageScores::Logits, normalisation)
    };
    for (builder, file, cause) in [
        (logits(), NHWC, "size is not given"),
        (logits().size(12, 8), NHWC, "ends in a Softmax"),
        (logits().size(0, 8), NHWC, "from 1 to"),
        (logits().size(8, 12), NCHW, "size is 8x12"),
        (logits().layout(ImageLayout::Nhwc), NCHW, "[any, 3, 8, 12]"),
        (logits().classes(["a", "b"]), NCHW, "is 2, but must be 3"),
        (logits().bgr(true), GREY, "grey images"),
        (standardised(vec![0.0]), NCHW, "deviation is 0"),
        (standardised(vec![1.0; 3]), GREY, "channels is 3"),
        (logits(), "onnx-tensor/model.onnx", "not a batch of one image"),
    ] {
        assert_refused(builder.open(path(file)), cause);
    }
    assert_refused(logits().build(&bytes(NCHW)[..100]), "not a sound ONNX model");
}
