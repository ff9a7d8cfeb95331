//! A small tree, drawn as boxes that are indented by depth, which leaves a long question room.

mod ensemble;
mod surrogate;

pub(super) use self::{
    ensemble::draw as of_ensemble,
    surrogate::{draw as of_surrogate, draw_global as of_global_surrogate},
};
use super::sheet;
use crate::{
    Svg,
    draw::{Canvas, Fill, Font, Ink, LEFT, RIGHT},
    verdict::Verdict,
    wording::{counted, grouped},
};

const MOST_BOXES: usize = 40;
const MOST_DEPTH: usize = 8;
const INDENT: f64 = 22.0;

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
    fn draw(&self, title: &str, verdict: Option<&Verdict>, note: &str) -> Svg {
        let mut canvas = sheet::begin(title, verdict);
        let ((deepest, drawn), all) = (self.extent(), self.children.len());
        if drawn < all {
            let (depth, all) = (counted(deepest as u64, "split"), grouped(all as u64));
            canvas.y += 3.0;
            canvas.paragraph(
                Font::Strong,
                Ink::Plain,
                &format!("Cut after {depth}: {drawn} of {all} nodes are drawn."),
            );
        }
        canvas.y += 4.0;
        // The bottom of the latest box at each depth, which is where its children's lines start.
        let mut bottoms = [0.0; MOST_DEPTH + 1];
        let mut waiting = vec![(0, 0, "")];
        while let Some((node, depth, answer)) = waiting.pop() {
            let (left, top) = (LEFT + depth as f64 * INDENT, canvas.y + 6.0);
            if depth > 0 {
                let corner = (left - INDENT / 2.0, top + 14.0);
                canvas.line(Ink::Muted, (corner.0, bottoms[depth - 1]), corner);
                canvas.line(Ink::Muted, corner, (left, corner.1));
            }
            self.draw_box(&mut canvas, node, (left, top), answer, depth == deepest);
            bottoms[depth] = canvas.y;
            if let Some([yes, no]) = self.children[node].filter(|_| depth < deepest) {
                waiting.extend([(no, depth + 1, "No: "), (yes, depth + 1, "Yes: ")]);
            }
        }
        canvas.y += 2.0;
        sheet::note(&mut canvas, note);
        canvas.finish()
    }

    fn draw_box(
        &self,
        canvas: &mut Canvas,
        node: usize,
        corner: (f64, f64),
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
        let edges = corner.0 + 7.0..RIGHT - 7.0;
        canvas.y = corner.1;
        let text = |canvas: &mut Canvas| {
            canvas.lines(font, Ink::Plain, edges.clone(), &format!("{answer}{heading}"));
            canvas.lines(Font::Small, Ink::Plain, edges.clone(), &detail);
            canvas.y += 7.0;
        };
        canvas.layered(text, |canvas| canvas.rect((ink, fill), corner, (RIGHT, canvas.y)));
    }

    /// The greatest depth down to which every node has room, and the number of those nodes.
    fn extent(&self) -> (usize, usize) {
        let (mut level, mut drawn) = (vec![0], 1);
        for depth in 0..MOST_DEPTH {
            level = level.iter().filter_map(|&node| self.children[node]).flatten().collect();
            if drawn + level.len() > MOST_BOXES {
                return (depth, drawn);
            }
            drawn += level.len();
        }
        (MOST_DEPTH, drawn)
    }
}
