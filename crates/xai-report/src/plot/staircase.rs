//! A number's curve in an additive surrogate.

use crate::{
    card::Staircase,
    draw::{Canvas, Fill, Font, Frame, Ink, Justify, Marker},
};

/// A lower frame may have room for only one tick, and would then show no scale.
const HEIGHT: f64 = 216.0;
/// The least room between the labels of two edges.
const GAP: f64 = 8.0;

pub(super) fn draw(canvas: &mut Canvas, curve: &Staircase, unsound: bool) {
    let frame = Frame::draw(canvas, HEIGHT, curve.reach.iter().copied().chain([0.0]), "Adds");
    let (bottom, width) = (canvas.y, (canvas.right() - frame.left) / curve.stairs.len() as f64);
    let start = |stair: usize| frame.left + width * stair as f64;
    canvas.line(Ink::Muted, (frame.left, frame.y.at(0.0)), (canvas.right(), frame.y.at(0.0)));
    let band = if unsound { Fill::Hollow } else { Fill::Tint };
    for (at, stair) in curve.stairs.iter().enumerate() {
        let (left, right, y) = (start(at), start(at + 1), frame.y.at(stair.value));
        let ink = if stair.value > 0.0 { Ink::Raises } else { Ink::Lowers };
        if let Some(margin) = stair.margin {
            let [low, high] = [-margin, margin].map(|off| frame.y.at(stair.value + off));
            canvas.rect((ink, band), (left, low), (right, high));
        }
        canvas.rect((ink, Fill::Solid), (left, y - 1.0), (right, y + 1.0));
        if stair.is_missing {
            canvas.line(Ink::Muted, (left, frame.top), (left, bottom));
        } else if let Some(before) = at.checked_sub(1) {
            canvas.line(Ink::Neutral, (left, frame.y.at(curve.stairs[before].value)), (left, y));
        }
    }
    if let Some((stair, value)) = curve.row {
        let place = (start(stair) + width / 2.0, frame.y.at(value));
        canvas.cloud(&[((Marker::Diamond, Ink::Plain), place)]);
    }

    // The labels are placed from the right, so that the one for missing values always has room.
    canvas.y += Font::Small.line_height();
    let mut free_until = canvas.right() + GAP;
    for (at, stair) in curve.stairs.iter().enumerate().rev() {
        let (text, middle) = match &stair.edge {
            Some(edge) => (&edge[..], start(at + 1)),
            None if stair.is_missing => (
                "missing",
                (start(at) + width / 2.0).min(canvas.right() - Font::Small.width("missing") / 2.0),
            ),
            None => continue,
        };
        let half = Font::Small.width(text) / 2.0;
        if middle + half <= free_until && middle > half {
            if !stair.is_missing {
                canvas.line(Ink::Muted, (middle, bottom), (middle, bottom + 4.0));
            }
            let style = (Font::Small, Ink::Muted, Justify::Middle);
            canvas.label((middle, canvas.y), style, f64::INFINITY, text);
            free_until = middle - half - GAP;
        }
    }
    canvas.y += Font::Small.line_height();
    let (centre, room) = ((frame.left + canvas.right()) / 2.0, canvas.right() - frame.left);
    let style = (Font::Small, Ink::Plain, Justify::Middle);
    canvas.label((centre, canvas.y), style, room, &curve.axis_title);
    canvas.y += 4.0;
}
