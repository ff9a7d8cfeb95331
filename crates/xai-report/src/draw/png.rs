//! A picture as pixels.
//!
//! The font is built in, so a machine without fonts draws the same file as any other. The machine's
//! own fonts are read only for characters that it lacks, such as Chinese ones.

use std::sync::{Arc, LazyLock};

use resvg::{
    tiny_skia::{Pixmap, Transform},
    usvg::{self, FontdbResolver, Group, Node, Tree, fontdb},
};
use xai_core::{Error, Result};

use super::{Svg, Theme};

/// The pixels to a unit of a picture that has no size of its own.
const SCALE: f64 = 2.0;
/// 256 MB of pixels, which is also the largest size that a plot can be given.
const MOST_PIXELS: f64 = 64e6;
/// This font is about as wide as Arial, for which the text is laid out.
const FONT: &str = r#"font-family: "DejaVu Sans"; font-stretch: semi-condensed"#;

static BUILT_IN: LazyLock<FontdbResolver> = LazyLock::new(|| FontdbResolver::new(built_in_fonts));

static WITH_INSTALLED: LazyLock<FontdbResolver> = LazyLock::new(|| {
    FontdbResolver::new(|| {
        let mut fonts = built_in_fonts();
        fonts.load_system_fonts();
        fonts
    })
});

fn built_in_fonts() -> fontdb::Database {
    let mut fonts = fontdb::Database::new();
    for font in [dejavu::sans_condensed::regular(), dejavu::sans_condensed::bold()] {
        fonts.load_font_source(fontdb::Source::Binary(Arc::new(font)));
    }
    fonts
}

impl Svg {
    /// The picture as a PNG file. It has the pixels of [`Plot::size`](crate::Plot::size), or else is
    /// 920 wide.
    ///
    /// # Errors
    /// If no font has one of its characters, or it would have more than 64 million pixels.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let natural = ((self.width * SCALE) as u32, (self.height * SCALE).ceil() as u32);
        let (across, down) = self.pixels.unwrap_or(natural);
        let too_large = || {
            let advice = "give the plot a lower `top`";
            Error::Unsupported(format!("{across} × {down} pixels are too many for a PNG; {advice}"))
        };
        if f64::from(across) * f64::from(down) > MOST_PIXELS {
            return Err(too_large());
        }
        let theme = if self.theme == Theme::Auto { Theme::Light } else { self.theme };
        let markup = Self { theme, pixels: Some((across, down)), ..self.clone() }.to_string();
        let tree = typeset(&markup, &BUILT_IN).or_else(|_| typeset(&markup, &WITH_INSTALLED))?;
        let mut pixels = Pixmap::new(across, down).ok_or_else(too_large)?;
        resvg::render(&tree, Transform::identity(), &mut pixels.as_mut());
        pixels.encode_png().map_err(|cause| Error::Format(format!("cannot write a PNG: {cause}")))
    }
}

fn typeset(markup: &str, font: &FontdbResolver) -> Result<Tree> {
    let options = usvg::Options {
        style_sheet: Some(format!("text {{ {FONT} }}")),
        ..usvg::Options::default()
    };
    let tree = Tree::from_str(markup, &options, &usvg::Resolvers { font, ..Default::default() })
        .map_err(|cause| Error::Format(format!("cannot draw the plot: {cause}")))?;
    // An empty box in place of each letter would make different names look alike.
    match without_glyph(tree.root()) {
        None => Ok(tree),
        Some(text) => Err(Error::Unsupported(format!(
            "no font on this machine has the character {text:?}; install one that does, such as \
             Noto Sans, or write the plot as SVG"
        ))),
    }
}

fn without_glyph(group: &Group) -> Option<String> {
    group.children().iter().find_map(|node| match node {
        Node::Group(inner) => without_glyph(inner),
        Node::Text(text) => {
            let mut glyphs = text.layouted().iter().flat_map(|span| &span.positioned_glyphs);
            glyphs.find(|glyph| glyph.id.0 == 0).map(|glyph| glyph.text.clone())
        }
        Node::Path(_) | Node::Image(_) => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::{Canvas, Font, Ink, RIGHT};

    fn markup_of(text: &str) -> String {
        let mut canvas = Canvas::new(text);
        for font in [Font::Strong, Font::Body, Font::Small] {
            canvas.paragraph(font, Ink::Plain, text);
        }
        Svg { theme: Theme::Light, pixels: None, ..canvas.finish() }.to_string()
    }

    #[test]
    fn the_built_in_font_has_every_sign_of_the_plots_and_keeps_within_the_margin() {
        let text = "Held-out R² is 0.98 ± 0.02 · 30 < âge <= 40 … доход, גיל, عمر, Δ = +1,250.75 and \
                    the shares add up to the surrogate's value, not to the model's prediction. ";
        let tree = typeset(&markup_of(&text.repeat(4)), &BUILT_IN).unwrap();
        let scale = f64::from(tree.size().width()) / (RIGHT + 14.0);
        let [Node::Group(picture)] = tree.root().children() else { panic!("not one picture") };
        let lines =
            Vec::from_iter(picture.children().iter().filter(|n| matches!(n, Node::Text(_))));
        assert!(lines.len() > 20);
        for line in lines {
            assert!(f64::from(line.abs_bounding_box().unwrap().right()) < (RIGHT + 10.0) * scale);
        }
    }

    #[test]
    fn a_character_that_no_font_has_is_an_error() {
        let error = typeset(&markup_of("年齢 = 40"), &BUILT_IN).unwrap_err().to_string();
        assert!(error.contains("no font on this machine has the character \"年\""), "{error}");
    }
}
