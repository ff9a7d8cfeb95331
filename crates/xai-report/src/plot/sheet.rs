//! The parts that all plots of explanations share: title, verdict and notes.

use xai_core::{Result, internal::settings::require_between};

use super::{Plot, bars, staircase};
use crate::{
    Svg,
    card::{Block, Card},
    draw::{Canvas, Fill, Font, Ink, LEFT, fitted},
    verdict::{Tone, Verdict},
};

impl Plot {
    /// A picture with this plot's size, title and theme. Every plot is drawn through this.
    ///
    /// `body` may be called many times, on canvases of different widths, so it must take its right
    /// edge from [`Canvas::right`].
    pub(crate) fn figure(
        &self,
        title: &str,
        verdict: Option<&Verdict>,
        body: impl Fn(&mut Canvas),
    ) -> Result<Svg> {
        let heading = self.title.as_deref().unwrap_or(title);
        let below_heading = |canvas: &mut Canvas| {
            // The plot's own title says what is shown, and on which scale, so it is never lost.
            if heading != title {
                canvas.paragraph(Font::Body, Ink::Muted, title);
            }
            if let Some(verdict) = verdict {
                banner(canvas, verdict);
            }
        };
        let body = |canvas: &mut Canvas| {
            body(canvas);
            self.footnote.iter().for_each(|text| note(canvas, text));
        };
        let Some(size) = self.size else {
            let mut canvas = Canvas::new(heading);
            below_heading(&mut canvas);
            body(&mut canvas);
            return Ok(canvas.finish().with_theme(self.theme));
        };
        require_between("the width", size.0, 200, 8000)?;
        require_between("the height", size.1, 200, 8000)?;
        let head = |canvas: &mut Canvas| {
            canvas.heading(heading);
            below_heading(canvas);
        };
        Ok(fitted(size, head, body)?.with_theme(self.theme))
    }

    pub(crate) fn card(&self, card: &Card) -> Result<Svg> {
        self.figure(&card.title, card.verdict.as_ref(), |canvas| draw_blocks(canvas, card))
    }
}

fn draw_blocks(canvas: &mut Canvas, card: &Card) {
    let mut follows_heading = false;
    for block in &card.blocks {
        if !follows_heading {
            canvas.allow_break();
        }
        follows_heading = matches!(block, Block::Strong(_));
        match block {
            Block::Text(text) => paragraph(canvas, Font::Body, Ink::Plain, text),
            Block::Strong(text) => paragraph(canvas, Font::Strong, Ink::Plain, text),
            Block::Note(text) => note(canvas, text),
            Block::Bars(bars) => bars::draw(canvas, bars, card.is_unsound()),
            Block::Staircase(curve) => staircase::draw(canvas, curve, card.is_unsound()),
        }
    }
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
    let (top, edges) = (canvas.y + 8.0, LEFT + 8.0..canvas.right() - 8.0);
    canvas.y = top;
    let text = |canvas: &mut Canvas| {
        canvas.lines(Font::Strong, lettering, edges.clone(), &verdict.headline);
        for detail in &verdict.details {
            canvas.lines(Font::Small, lettering, edges.clone(), detail);
        }
        canvas.y += 10.0;
    };
    canvas.layered(text, |canvas| canvas.rect(paint, (LEFT, top), (canvas.right(), canvas.y)));
    canvas.y += 2.0;
}
