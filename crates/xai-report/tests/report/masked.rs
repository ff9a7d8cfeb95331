//! Highlighted texts and image overlays.

use base64::{Engine, engine::general_purpose::STANDARD};
use roxmltree::Document;
use xai_anchors::AnchorsBuilder;
use xai_report::{
    Attribution, Explanation, HighlightedText, HtmlReport, ImageOverlay, Record, Summary,
    image::{Channels, Fill, Image, ImageMasker},
    text::TextMasker,
};
use xai_shap::{InputFn, InputModel, Outputs, ShapBuilder};

const TEXT: &str = "<b>Café</b> & good\n👍 but slow \u{202e}";

fn reviewer() -> impl InputModel<String> {
    InputFn::new(Outputs::margins(["bad", "<good>"]), |texts: &[String]| {
        let weights = [("good", 2.0), ("👍", 0.5), ("slow", -1.0), ("but", 0.01)];
        let score = |text: &String| weights.map(|(w, x)| x * f64::from(text.contains(w)));
        Vec::from_iter(texts.iter().map(|text| score(text).iter().sum::<f64>() - 0.8))
    })
}

fn review_shares() -> Attribution {
    ShapBuilder::default().explain_masked(&reviewer(), &TextMasker::new(TEXT)).unwrap()
}

/// The first element that begins with `start` and ends with `end`, which must be sound XML.
fn element<'a>(page: &'a str, start: &str, end: &str) -> Document<'a> {
    let rest = &page[page.find(start).unwrap()..];
    Document::parse(&rest[..rest.find(end).unwrap() + end.len()]).unwrap()
}

/// The passage as it is read, and each mark's side and words.
fn highlights(explanation: impl Into<Explanation>) -> (String, Vec<String>) {
    let page = HighlightedText::new("<i>").render(TEXT, &explanation.into()).unwrap();
    assert!(["<i>", "<b>", "<good>"].iter().all(|tag| !page.contains(tag)));
    let passage = element(&page, "<p class=\"passage\"", "</p>");
    let text = passage.descendants().filter(|node| node.is_text()).filter_map(|node| node.text());
    let marks = passage.descendants().filter(|node| node.has_tag_name("mark"));
    let marks = marks.map(|m| format!("{} {}", m.attribute("class").unwrap(), m.text().unwrap()));
    (text.collect(), marks.collect())
}

#[test]
fn words_that_matter_are_marked_and_the_text_stays_text() {
    let (text, marks) = highlights(review_shares());
    assert_eq!(text, TEXT.replace('\u{202e}', "\\u{202e}"));
    assert_eq!(marks, ["for good", "for 👍", "against slow"]);
    let anchor = AnchorsBuilder::default().explain_masked(&reviewer(), &TextMasker::new(TEXT));
    let anchor = Explanation::from(anchor.unwrap());
    let page = HighlightedText::new("").render(TEXT, &anchor).unwrap();
    assert!(page.contains("Coverage: 50.0% of the ways") && !page.contains("real rows"));
    assert_eq!(highlights(anchor).1, ["in-rule good"]);
}

#[test]
fn a_share_whose_sign_is_in_doubt_is_not_marked() {
    let mut shares = review_shares();
    shares.features.iter_mut().for_each(|feature| feature.margin_of_error = Some(1.5));
    assert_eq!(highlights(shares).1, ["for good"]);
}

#[test]
fn spans_that_do_not_fit_the_text_are_an_error() {
    let refusal = |text: &str, shares: Attribution| {
        HighlightedText::new("").render(text, &shares.into()).unwrap_err().to_string()
    };
    assert!(refusal("short", review_shares()).contains("no part of 5 bytes"));
    assert!(refusal(&TEXT.replace("good", "poor"), review_shares()).contains("is not the text"));
    for (span, cause) in
        [(Some(3..7), "is not the text"), (Some(1..4), "overlaps"), (None, "no spans")]
    {
        let mut shares = review_shares();
        shares.features[1].spans = Vec::from_iter(span);
        assert!(refusal(TEXT, shares).contains(cause), "{cause}");
    }
}

/// Of 3 x 2 pixels, segment 7 raises the output and segment 9 lowers it.
fn explained_image(fill: Fill) -> (Image, Explanation) {
    let image = Image::new(3, 2, Channels::Grey, vec![200, 200, 50, 200, 100, 100]).unwrap();
    let masker = ImageMasker::builder().segment_map([7, 7, 8, 7, 9, 9]).fill(fill).build(&image);
    let model = InputFn::new(Outputs::regression("score"), |images: &[Image]| {
        Vec::from_iter(images.iter().map(|i| f64::from(i.bytes()[0]) - f64::from(i.bytes()[5])))
    });
    (image, ShapBuilder::default().explain_masked(&model, &masker.unwrap()).unwrap().into())
}

#[test]
fn an_overlay_holds_the_image_and_cuts_out_each_side() {
    let (image, explanation) = explained_image(Fill::Colour([0; 3]));
    let page = ImageOverlay::new("").render(&image, &explanation).unwrap();
    let definitions = element(&page, "<svg class=\"definitions\"", "</svg>");
    let defined = |id: &str, attribute| {
        let node = definitions.descendants().find(|node| node.attribute("id") == Some(id));
        node.unwrap().attribute(attribute).unwrap()
    };
    let cut_out = |side| {
        let clip = element(&page, &format!("<clipPath id=\"{side}\""), "</clipPath>");
        let hrefs = clip.descendants().filter_map(|node| node.attribute("href"));
        Vec::from_iter(hrefs.map(|href| defined(&href[1..], "d")))
    };
    assert_eq!(cut_out("for"), ["M0 0h2v1h-2zM0 1h1v1h-1z"]);
    assert_eq!(cut_out("against"), ["M1 1h2v1h-2z"]);

    let file = STANDARD.decode(defined("image", "href").split_once(',').unwrap().1).unwrap();
    let mut pixels = [0; 6];
    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    assert_eq!(reader.next_frame(&mut pixels).unwrap().width, 3);
    assert_eq!(pixels, image.bytes());
}

#[test]
fn a_warning_comes_before_the_picture() {
    let (image, explanation) = explained_image(Fill::Mean);
    let page = ImageOverlay::new("").render(&image, &explanation).unwrap();
    assert!(page.find("barely changes 3 of 3").unwrap() < page.find("<figure").unwrap());
    assert_eq!(page.matches("(none)").count(), 2);
}

#[test]
fn an_image_of_another_size_is_an_error() {
    let explanation = explained_image(Fill::Mean).1;
    for (width, height, cause) in
        [(3, 1, "no part of 3"), (3, 3, "covers 6"), (1, 6, "across rows")]
    {
        let other = Image::new(width, height, Channels::Grey, vec![0; width * height]).unwrap();
        let error = ImageOverlay::new("").render(&other, &explanation).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn texts_share_a_page_and_are_never_averaged() {
    let mut report = HtmlReport::new("Reviews");
    for (row, text) in (0..).zip(["good but slow", "slow but good", "good"]) {
        let shares = ShapBuilder::default().explain_masked(&reviewer(), &TextMasker::new(text));
        let record = Record::new(row, shares.unwrap());
        assert!(Summary::new().push(&record).unwrap_err().to_string().contains("one text"));
        report.push(&record).unwrap();
    }
    let page = report.render().unwrap();
    assert!(page.matches("<summary>Row ").count() == 3 && !page.contains("What moves"));
}
