//! `xai explain --image`. The ignored tests need ONNX Runtime, at `ORT_DYLIB_PATH`.

use std::{fs, path::Path};

use image::{GrayImage, Rgb, RgbImage};
use serde_json::Value;

use crate::harness::{Folder, Outcome, assert_close, list, number};

const LOGITS: &str = "--model-returns logits --normalise unit";

/// The model's first logit is the mean red of the top left 4 x 4 of 12 x 8 pixels. The image is
/// `scale` times that size, and dark green but for that block.
fn folder(model: &str, scale: u32) -> Folder {
    let folder = Folder::empty();
    let models = Path::new(env!("CARGO_MANIFEST_DIR")).join("../xai-models/tests/fixtures/images");
    fs::copy(models.join(model).with_extension("onnx"), folder.path("model")).unwrap();
    let colour = |x: u32, y: u32| Rgb(if x.max(y) < 4 * scale { [255, 0, 0] } else { [0, 90, 30] });
    let image = RgbImage::from_fn(12 * scale, 8 * scale, colour);
    for name in ["image.png", "image.jpg"] {
        image.save(folder.path(name)).unwrap();
    }
    folder
}

fn explain(folder: &Folder, image: &str, flags: &str) -> Outcome {
    folder.xai(&format!("explain --model model --image {image} {flags}"))
}

fn record(folder: &Folder, flags: &str) -> Value {
    explain(folder, "image.png", &format!("--segments 6 --format jsonl {flags}")).lines().remove(0)
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn each_method_finds_the_block_that_the_model_reads() {
    let (folder, flags) = (folder("nchw-logits", 1), format!("{LOGITS} --fill 0,0,30"));
    let block = serde_json::to_value([0..4, 12..16, 24..28, 36..40]).unwrap();
    for method in ["shap", "kernel-shap", "sampling-shap", "lime"] {
        let record = record(&folder, &format!("{flags} --method {method}"));
        assert_eq!((&record["output"], &record["features"][0]["spans"]), (&"0".into(), &block));
        for feature in list(&record["features"]) {
            assert_close(number(&feature["attribution"]), f64::from(feature["spans"] == block));
        }
    }
    let anchor = record(&folder, &format!("{flags} --method anchors"));
    assert_eq!((&anchor["status"], list(&anchor["effects"]).len()), (&"certified".into(), 1));
    assert_eq!(anchor["effects"][0]["spans"], block);
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn probabilities_agree_from_logits_and_from_a_graph_of_another_layout() {
    let expected = 1_f64.exp() / (1_f64.exp() + (30.0_f64 / 255.0).exp() + 1.0);
    for (model, flags) in [
        ("nchw-logits", "--model-returns logits --output probability --mean 0 --std 1,1,1"),
        ("nhwc-softmax", "--model-returns probability --normalise unit --size 12x8 --layout nhwc"),
    ] {
        let record = record(&folder(model, 1), flags);
        assert_close(number(&record["prediction"]), expected);
        assert_eq!(record["warnings"][0]["kind"], "not_hidden");
    }
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn a_page_shows_the_overlay_and_says_what_was_done_to_the_image() {
    let folder = folder("nchw-logits", 8);
    let flags = format!("{LOGITS} --class-names red,blue,none --fill 0,0,0 --out page.html");
    explain(&folder, "image.jpg", &flags).succeeded();
    let page = folder.read("page.html");
    for text in
        ["data:image/png", "Raises the margin of red", "from 96x64 to 12x8", "the colour 0,0,0"]
    {
        assert!(page.contains(text), "{text}");
    }
}

#[test]
#[ignore = "needs ONNX Runtime"]
fn broken_and_oversized_images_and_false_declarations_are_refused() {
    let folder = folder("nchw-logits", 8);
    for name in ["image.png", "image.jpg"] {
        let whole = fs::read(folder.path(name)).unwrap();
        for length in [0, 20, whole.len() * 3 / 4] {
            folder.write("cut", &whole[..length]);
            explain(&folder, "cut", LOGITS).assert_fails(1, "cut: not a sound PNG or JPEG image");
        }
    }
    GrayImage::new(8001, 8000).save(folder.path("huge.png")).unwrap();
    explain(&folder, "huge.png", LOGITS).assert_fails(1, "8001x8000, which is over the limit");
    explain(&folder, "image.png", "--model-returns probability --normalise unit")
        .assert_fails(1, "probabilities");
}

#[test]
fn nothing_about_the_model_is_guessed_and_no_flag_is_ignored() {
    let folder = folder("nhwc-softmax", 1);
    explain(&folder, "image.png", "--normalise unit").assert_fails(2, "needs --model-returns");
    explain(&folder, "image.png", "--model-returns logits").assert_fails(2, "needs --normalise");
    for (flags, cause) in [
        ("", "--size is not given"),
        ("--size 12x8 --layout nchw", "--layout is nchw"),
        ("--fill 1,2", "a colour such as"),
        ("--out image.png", "one of the inputs"),
        ("--data data.csv", "cannot be used with"),
        ("--first 3", "cannot be used with"),
        ("--pick 3", "cannot be used with"),
        ("--ignore id", "cannot be used with"),
    ] {
        explain(&folder, "image.png", &format!("{LOGITS} {flags}")).assert_fails(2, cause);
    }
    folder.explain("--segments 9").assert_fails(2, "cannot be used with");
    folder.xai("explain --model model --segments 9").assert_fails(2, "--image");
    folder.xai("explain --model model").assert_fails(2, "--data");
}
