//! A regression's weights or odds ratios, each as a point on its interval.

use xai_core::{Coefficient, Coefficients, Result, Scale, internal::settings::require_fraction};

use super::sheet;
use crate::{
    Svg, check,
    draw::{Axis, Canvas, Fill, Font, Ink, LEFT, RIGHT},
    verdict::Verdict,
    wording::{self, Digits, counted},
};

/// What the axis is read in. Positions are the weights in both, so that of ratios is logarithmic.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    Weights,
    OddsRatios,
}

pub(super) fn draw(fit: &Coefficients, reading: Reading, top: usize) -> Result<Svg> {
    check::top(top)?;
    require_fraction("confidence", fit.confidence)?;
    for term in &fit.terms {
        let ([low, value, high], what) = (points(term), format!("the weight of {:?}", term.column));
        check::numbers(&what, [low, value, high, term.importance()])?;
        check::within(&what, [value], low, high)?;
    }
    let output = wording::name(&fit.output);
    let (title, axis_title, none) = match reading {
        Reading::Weights => {
            (format!("Weights on {output} ({})", fit.scale), "Change in the output", 0)
        }
        Reading::OddsRatios => {
            fit.odds_ratios()?;
            (format!("Odds ratios of {output}"), "Factor on the odds (logarithmic scale)", 1)
        }
    };
    let statistic = if fit.scale == Scale::LogOdds { "|z|" } else { "|t|" };
    let ranked = fit.ranked();
    let shown = &ranked[..top.min(ranked.len())];
    let extent = shown.iter().flat_map(|term| points(term)).chain([0.0]);
    let axis = Axis::spanning(extent, LEFT + 6.0, RIGHT - 6.0);
    let axis = if reading == Reading::OddsRatios { axis.of_logarithms() } else { axis };

    let mut canvas = sheet::begin(&title, Verdict::of_warnings(&fit.warnings).as_ref());
    for term in shown {
        canvas.y += 7.0;
        draw_caption(&mut canvas, term, reading, statistic);
        draw_interval(&mut canvas, term, &axis);
    }
    axis.draw_labels(&mut canvas, axis_title);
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
    sheet::note(&mut canvas, &note);
    Ok(canvas.finish())
}

fn points(term: &Coefficient) -> [f64; 3] {
    [term.weight.interval.0, term.weight.value, term.weight.interval.1]
}

fn draw_caption(canvas: &mut Canvas, term: &Coefficient, reading: Reading, statistic: &str) {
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
    canvas.paragraph(Font::Body, Ink::Plain, &wording::name(&term.to_string()));
    let importance = Digits::of([term.importance()]).level(term.importance());
    canvas.paragraph(
        Font::Small,
        Ink::Muted,
        &format!("{value} ({low} to {high}), {statistic} = {importance}"),
    );
}

fn draw_interval(canvas: &mut Canvas, term: &Coefficient, axis: &Axis) {
    let (top, middle) = (canvas.y + 5.0, canvas.y + 13.0);
    canvas.y = middle + 8.0;
    canvas.line(Ink::Grid, (LEFT, middle), (RIGHT, middle));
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
