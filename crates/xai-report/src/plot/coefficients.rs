//! A regression's weights or odds ratios, each as a point on its interval.

use xai_core::{Coefficient, Coefficients, Result, Scale, internal::settings::require_fraction};

use super::{Plot, sheet};
use crate::{
    Svg, check,
    draw::{Axis, Canvas, Fill, Font, Ink, Justify, LEFT},
    verdict::Verdict,
    wording::{self, Digits, counted},
};

/// What the axis is read in. Positions are the weights in both, so that of ratios is logarithmic.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    Weights,
    OddsRatios,
}

pub(super) fn draw(plot: &Plot, fit: &Coefficients, reading: Reading) -> Result<Svg> {
    let top = plot.top;
    check::top(top)?;
    require_fraction("confidence", fit.confidence)?;
    for term in &fit.terms {
        let ([low, value, high], what) = (points(term), format!("the weight of {:?}", term.column));
        check::numbers(&what, [low, value, high, term.importance()])?;
        check::within(&what, [value], low, high)?;
    }
    let output = wording::class(&fit.output);
    let (title, axis_title, none) = match reading {
        Reading::Weights => (
            format!("Weights on {}", wording::quantity(&fit.output, fit.scale)),
            "Change in the output",
            0,
        ),
        Reading::OddsRatios => {
            fit.odds_ratios()?;
            (format!("Odds ratios of {output}"), "Factor on the odds (logarithmic scale)", 1)
        }
    };
    let statistic = if fit.scale == Scale::LogOdds { "|z|" } else { "|t|" };
    let ranked = fit.ranked();
    let shown = &ranked[..top.min(ranked.len())];
    let confidence = (fit.confidence * 1e6).round() / 1e4;
    let mut note = format!(
        "Whiskers: {confidence}% confidence intervals, from {}; a point is hollow if its interval \
         includes {none}. Each is for one unit of its column with the others held, so sizes depend \
         on units. The order is by {statistic}, a weight over its standard error.",
        counted(fit.rows as u64, "row")
    );
    if ranked.len() > shown.len() {
        note +=
            &format!(" Not shown: {}.", counted((ranked.len() - shown.len()) as u64, "other term"));
    }
    plot.figure(&title, Verdict::of_warnings(&fit.warnings).as_ref(), |canvas| {
        draw_terms(canvas, shown, reading, statistic).draw_labels(canvas, axis_title);
        sheet::note(canvas, &note);
    })
}

fn draw_terms(
    canvas: &mut Canvas,
    terms: &[&Coefficient],
    reading: Reading,
    statistic: &str,
) -> Axis {
    let captions = Vec::from_iter(terms.iter().map(|term| caption(term, reading, statistic)));
    let name_end = canvas.end_of_labels(captions.iter().map(|[name, _]| Font::Body.width(name)));
    let figures =
        captions.iter().map(|[_, figures]| Font::Small.width(figures)).fold(0.0, f64::max);
    let is_beside = canvas.is_wide() && name_end + figures < canvas.right() * 0.7;
    let left = if is_beside { name_end + figures + 24.0 } else { LEFT };
    let extent = terms.iter().flat_map(|term| points(term)).chain([0.0]);
    let axis = Axis::spanning(extent, left + 6.0, canvas.right() - 6.0);
    let axis = if reading == Reading::OddsRatios { axis.of_logarithms() } else { axis };
    canvas.y += if is_beside { 7.0 } else { 0.0 };
    for (term, [name, figures]) in terms.iter().zip(&captions) {
        let mut top = canvas.y;
        if is_beside {
            let baseline = canvas.side_label(Font::Body, name_end, canvas.stretched(26.0), name);
            let style = (Font::Small, Ink::Muted, Justify::Start);
            canvas.label((name_end + 12.0, baseline), style, f64::INFINITY, figures);
        } else {
            canvas.y += 7.0;
            canvas.paragraph(Font::Body, Ink::Plain, name);
            canvas.paragraph(Font::Small, Ink::Muted, figures);
            top = canvas.y + 5.0;
            canvas.y = top + canvas.stretched(16.0);
        }
        draw_interval(canvas, term, &axis, (left, top));
    }
    axis
}

fn points(term: &Coefficient) -> [f64; 3] {
    [term.weight.interval.0, term.weight.value, term.weight.interval.1]
}

/// A term's name, and its figures.
fn caption(term: &Coefficient, reading: Reading, statistic: &str) -> [String; 2] {
    let [low, value, high] = match reading {
        Reading::Weights => {
            let digits = Digits::of([points(term)[2] - points(term)[0]]);
            points(term).map(|weight| digits.level(weight))
        }
        Reading::OddsRatios => {
            let [low, ratio, high] = points(term).map(f64::exp);
            [low, ratio, high].map(|x| Digits::of([x.min(high - low)]).level(x))
        }
    };
    let importance = Digits::of([term.importance()]).level(term.importance());
    let figures = format!("{value} ({low} to {high}), {statistic} = {importance}");
    [wording::name(&term.to_string()), figures]
}

fn draw_interval(canvas: &mut Canvas, term: &Coefficient, axis: &Axis, (left, top): (f64, f64)) {
    let middle = (top + canvas.y) / 2.0;
    canvas.line(Ink::Grid, (left, middle), (canvas.right(), middle));
    axis.draw_grid(canvas, top);
    canvas.line(Ink::Muted, (axis.at(0.0), top), (axis.at(0.0), canvas.y));
    let [low, value, high] = points(term).map(|weight| axis.at(weight));
    let paint = match term.weight.interval {
        (low, _) if low > 0.0 => (Ink::Raises, Fill::Solid),
        (_, high) if high < 0.0 => (Ink::Lowers, Fill::Solid),
        _ => (Ink::Muted, Fill::Tint),
    };
    canvas.rect(paint, (value - 4.5, middle - 4.5), (value + 4.5, middle + 4.5));
    canvas.line(Ink::Plain, (low, middle), (high, middle));
    for end in [low, high] {
        canvas.line(Ink::Plain, (end, middle - 3.5), (end, middle + 3.5));
    }
}
