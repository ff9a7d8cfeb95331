//! A small tree, drawn as boxes. On narrow paper they are indented by depth, which leaves a long
//! question room. On wide paper each depth has a column.

mod ensemble;
mod surrogate;

pub(super) use self::{
    ensemble::draw as of_ensemble,
    surrogate::{draw as of_surrogate, draw_global as of_global_surrogate},
};
use xai_core::Result;

use super::{Plot, sheet};
use crate::{
    Svg,
    draw::{Canvas, Fill, Font, Ink, LEFT},
    verdict::Verdict,
    wording::{counted, grouped},
};

const MOST_BOXES: usize = 40;
const MOST_DEPTH: usize = 8;
const INDENT: f64 = 22.0;
/// A box that is narrower than this would break most questions into many lines.
const NARROWEST_BOX: f64 = 150.0;

/// A tree of any origin.
struct Outline<F> {
    /// Each node's children for yes and for no. They follow it, and have no other parent.
    children: Vec<Option<[usize; 2]>>,
    /// A node's question or value, and a line of detail.
    describe: F,
    /// The nodes that an explained row passes.
    path: Vec<usize>,
}

impl<F: Fn(usize) -> [String; 2]> Outline<F> {
    fn draw(&self, plot: &Plot, title: &str, verdict: Option<&Verdict>, note: &str) -> Result<Svg> {
        let ((deepest, drawn), all) = (self.extent(), self.children.len());
        plot.figure(title, verdict, |canvas| {
            if drawn < all {
                let (depth, all) = (counted(deepest as u64, "split"), grouped(all as u64));
                let cut = format!("Cut after {depth}: {drawn} of {all} nodes are drawn.");
                canvas.y += 3.0;
                canvas.paragraph(Font::Strong, Ink::Plain, &cut);
            }
            canvas.y += 4.0;
            let column = (canvas.right() - LEFT + INDENT) / (deepest + 1) as f64;
            let column = (canvas.is_wide() && column - INDENT >= NARROWEST_BOX).then_some(column);
            self.draw_branch(canvas, (0, ""), (0, deepest), column);
            canvas.y += 2.0;
            sheet::note(canvas, note);
        })
    }

    /// Adds a node, after the `answer` that leads to it, and all that is below it.
    fn draw_branch(
        &self,
        canvas: &mut Canvas,
        (node, answer): (usize, &str),
        (depth, deepest): (usize, usize),
        column: Option<f64>,
    ) {
        let (before, top) = (canvas.y, canvas.y + canvas.stretched(6.0));
        let step = column.unwrap_or(INDENT);
        let left = LEFT + depth as f64 * step;
        let right = column.map_or(canvas.right(), |column| left + column - INDENT);
        self.draw_box(canvas, node, ((left, top), right), answer, depth == deepest);
        let Some([yes, no]) = self.children[node].filter(|_| depth < deepest) else { return };
        let (bottom, trunk) = (canvas.y, left + step - INDENT / 2.0);
        let mut start = bottom;
        if column.is_some() {
            (canvas.y, start) = (before, top + 14.0);
            canvas.line(Ink::Muted, (right, start), (trunk, start));
        }
        for child in [(yes, "Yes: "), (no, "No: ")] {
            let corner = (trunk, canvas.y + canvas.stretched(6.0) + 14.0);
            canvas.line(Ink::Muted, (trunk, start), corner);
            canvas.line(Ink::Muted, corner, (left + step, corner.1));
            self.draw_branch(canvas, child, (depth + 1, deepest), column);
        }
        canvas.y = canvas.y.max(bottom);
    }

    fn draw_box(
        &self,
        canvas: &mut Canvas,
        node: usize,
        (corner, right): ((f64, f64), f64),
        answer: &str,
        is_deepest: bool,
    ) {
        let [heading, mut detail] = (self.describe)(node);
        let (is_leaf, on_path) = (self.children[node].is_none(), self.path.contains(&node));
        let is_cut = is_deepest && !is_leaf;
        detail.extend(on_path.then_some(" · this row"));
        detail.extend(is_cut.then_some(" · continues, not drawn"));
        let font = if is_leaf { Font::Strong } else { Font::Body };
        let ink = if on_path { Ink::Raises } else { Ink::Neutral };
        let fill = if is_cut { Fill::Hollow } else { Fill::Tint };
        let edges = corner.0 + 7.0..right - 7.0;
        canvas.y = corner.1;
        let text = |canvas: &mut Canvas| {
            canvas.lines(font, Ink::Plain, edges.clone(), &format!("{answer}{heading}"));
            canvas.lines(Font::Small, Ink::Plain, edges.clone(), &detail);
            canvas.y += 7.0;
        };
        canvas.layered(text, |canvas| canvas.rect((ink, fill), corner, (right, canvas.y)));
    }

    /// The greatest depth down to which every node has room, and the number of those nodes.
    fn extent(&self) -> (usize, usize) {
        let (mut level, mut drawn) = (vec![0], 1);
        for depth in 0..MOST_DEPTH {
            level = level.iter().filter_map(|&node| self.children[node]).flatten().collect();
            if level.is_empty() || drawn + level.len() > MOST_BOXES {
                return (depth, drawn);
            }
            drawn += level.len();
        }
        (MOST_DEPTH, drawn)
    }
}
