//! The parts that all plots of explanations share: title, verdict and notes.

use super::{bars, staircase};
use crate::{
    Svg,
    card::{Block, Card},
    draw::{Canvas, Fill, Font, Ink, LEFT, RIGHT},
    verdict::{Tone, Verdict},
};

pub(super) fn draw(card: &Card) -> Svg {
    let mut canvas = begin(&card.title, card.verdict.as_ref());
    for block in &card.blocks {
        match block {
            Block::Text(text) => paragraph(&mut canvas, Font::Body, Ink::Plain, text),
            Block::Strong(text) => paragraph(&mut canvas, Font::Strong, Ink::Plain, text),
            Block::Note(text) => note(&mut canvas, text),
            Block::Bars(bars) => bars::draw(&mut canvas, bars, card.is_unsound()),
            Block::Staircase(curve) => staircase::draw(&mut canvas, curve, card.is_unsound()),
        }
    }
    canvas.finish()
}

pub(super) fn begin(title: &str, verdict: Option<&Verdict>) -> Canvas {
    let mut canvas = Canvas::new(title);
    if let Some(verdict) = verdict {
        banner(&mut canvas, verdict);
    }
    canvas
}

pub(super) fn note(canvas: &mut Canvas, text: &str) {
    paragraph(canvas, Font::Small, Ink::Muted, text);
}

fn paragraph(canvas: &mut Canvas, font: Font, ink: Ink, text: &str) {
    canvas.y += 3.0;
    canvas.paragraph(font, ink, text);
}

/// An unsound verdict is a solid block, so that it stands out without colour too.
fn banner(canvas: &mut Canvas, verdict: &Verdict) {
    let (paint, lettering) = match verdict.tone {
        Tone::Sound => ((Ink::Good, Fill::Tint), Ink::Plain),
        Tone::Caution => ((Ink::Caution, Fill::Tint), Ink::Plain),
        Tone::Unsound => ((Ink::Bad, Fill::Solid), Ink::Paper),
    };
    let (top, edges) = (canvas.y + 8.0, LEFT + 8.0..RIGHT - 8.0);
    canvas.y = top;
    let text = |canvas: &mut Canvas| {
        canvas.lines(Font::Strong, lettering, edges.clone(), &verdict.headline);
        for detail in &verdict.details {
            canvas.lines(Font::Small, lettering, edges.clone(), detail);
        }
        canvas.y += 10.0;
    };
    canvas.layered(text, |canvas| canvas.rect(paint, (LEFT, top), (RIGHT, canvas.y)));
    canvas.y += 2.0;
}
