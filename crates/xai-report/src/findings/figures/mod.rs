//! Findings as pictures.

mod levels;
mod line;
mod surface;

use xai_core::{
    Error, Result, Scale,
    review::{AccumulatedEffects, Finding, Grid, Measure, PartialDependence, Scope},
};

use super::{cards, find_output, words};
use crate::{
    Plot, Svg, check,
    draw::{Canvas, Font, Ink},
    wording::{heading, name, percent},
};

/// A point counts as unrealistic if it makes more than this share of the rows so.
const MOSTLY: f64 = 0.5;

/// One output of a partial dependence on one feature, or of accumulated effects.
struct Curve<'a> {
    grid: &'a Grid,
    values: Vec<Measure>,
    row_shares: &'a [f64],
    /// Whether each point mostly asks about rows that do not occur.
    is_doubtful: Vec<bool>,
    individual: Vec<Vec<f64>>,
    /// Whether the values are accumulated effects. Those are distances from the average, so 0 is marked.
    is_accumulated: bool,
    is_probability: bool,
    axis_title: String,
}

impl Plot {
    /// The main picture of one part of a review.
    ///
    /// It is about the `output` of this name. By default that is the second of two classes, or else the
    /// first output.
    pub fn finding(&self, finding: &Finding, output: Option<&str>) -> Result<Svg> {
        super::check(finding)?;
        check::top(self.top)?;
        let output = find_output(finding.scope(), output)?;
        match finding {
            Finding::PartialDependence(own) => self.partial_dependence(own, output),
            Finding::AccumulatedEffects(own) => self.accumulated_effects(own, output),
            Finding::Importance(own) => self.card(&cards::importance(own, self.top)),
            Finding::InteractionStrength(own) => self.card(&cards::pairs(own, self.top)),
            Finding::GroupGap(own) => self.card(&cards::gap(own, output, self.top)),
            Finding::ModelChange(own) => self.card(&cards::change(own, output, self.top)),
            Finding::Review(own) => self.card(&cards::totals(&own.interaction_strength, self.top)),
            _ => Err(unknown_kind()),
        }
    }

    pub(crate) fn partial_dependence(&self, own: &PartialDependence, output: usize) -> Result<Svg> {
        let values = Vec::from_iter(own.values.iter().map(|point| point[output]));
        let is_doubtful =
            Vec::from_iter(own.unrealistic_shares.iter().map(|&share| share > MOSTLY));
        let (title, quantity) = (dependence_title(own), words::quantity(&own.scope, output));
        let [grid] = &own.grids[..] else {
            return self.curve_figure(&title, &own.scope, output, |canvas| {
                surface::draw(canvas, own, &values, &is_doubtful, &quantity);
                note_other_values(canvas, &own.row_shares);
            });
        };
        let individual =
            own.individual.iter().map(|row| row.values.iter().map(|point| point[output]).collect());
        let curve = Curve {
            grid,
            values,
            row_shares: &own.row_shares,
            is_doubtful,
            individual: individual.collect(),
            is_accumulated: false,
            is_probability: matches!(own.scope.scale, Scale::Probability | Scale::Label),
            axis_title: heading(&quantity),
        };
        let meaning =
            format!("The mean of {quantity} if every row had the same {}.", name(&grid.feature));
        self.curve_figure(&title, &own.scope, output, |canvas| {
            self.draw_curve(canvas, &curve, &meaning)
        })
    }

    pub(crate) fn accumulated_effects(
        &self,
        own: &AccumulatedEffects,
        output: usize,
    ) -> Result<Svg> {
        let curve = Curve {
            grid: &own.grid,
            values: own.values.iter().map(|point| point[output]).collect(),
            row_shares: &own.row_shares,
            is_doubtful: vec![false; own.values.len()],
            individual: Vec::new(),
            is_accumulated: true,
            is_probability: false,
            axis_title: "Effect, from the average".into(),
        };
        let quantity = words::quantity(&own.scope, output);
        let meaning = format!(
            "The effect on {quantity}, from moving each row only to values next to its own."
        );
        self.curve_figure(&accumulated_title(own), &own.scope, output, |canvas| {
            self.draw_curve(canvas, &curve, &meaning)
        })
    }

    fn draw_curve(&self, canvas: &mut Canvas, curve: &Curve<'_>, meaning: &str) {
        note(canvas, Ink::Plain, meaning);
        match curve.grid.positions.iter().flatten().count() > 2 {
            true => line::draw(canvas, curve),
            false => levels::draw(canvas, curve, self.top),
        }
        note_other_values(canvas, curve.row_shares);
        if curve.is_doubtful.contains(&true) {
            note(canvas, Ink::Muted, "A hollow point mostly rests on rows that do not occur.");
        }
    }

    fn curve_figure(
        &self,
        title: &str,
        scope: &Scope,
        output: usize,
        body: impl Fn(&mut Canvas),
    ) -> Result<Svg> {
        self.figure(title, words::verdict(scope).as_ref(), |canvas| {
            body(canvas);
            let notes =
                words::others_left_out(scope, output).into_iter().chain([words::grounds(scope)]);
            note(canvas, Ink::Muted, &Vec::from_iter(notes).join(" "));
        })
    }
}

pub(super) fn dependence_title(own: &PartialDependence) -> String {
    let names = Vec::from_iter(own.grids.iter().map(|grid| name(&grid.feature)));
    format!("Partial dependence on {}", names.join(" and "))
}

pub(super) fn accumulated_title(own: &AccumulatedEffects) -> String {
    format!("Accumulated effects of {}", name(&own.grid.feature))
}

pub(super) fn unknown_kind() -> Error {
    Error::Unsupported("this kind of finding cannot be shown".into())
}

fn note(canvas: &mut Canvas, ink: Ink, text: &str) {
    canvas.y += 3.0;
    canvas.paragraph(Font::Small, ink, text);
}

/// Says how many rows have a level, or a missing value, that is not on the grid.
fn note_other_values(canvas: &mut Canvas, row_shares: &[f64]) {
    let elsewhere = 1.0 - row_shares.iter().sum::<f64>();
    if elsewhere > 1e-9 {
        note(
            canvas,
            Ink::Muted,
            &format!("{} of the rows have values that are not shown.", percent(elsewhere)),
        );
    }
}

/// A measure's value and the ends of its interval.
fn reach(measure: &Measure) -> [f64; 3] {
    let (low, high) = measure.interval.unwrap_or((measure.value, measure.value));
    [low, measure.value, high]
}

/// A point of a curve, which is hollow if it `is_doubtful`.
fn point(canvas: &mut Canvas, (x, y): (f64, f64), is_doubtful: bool) {
    let diamond = |size: f64| [(x - size, y), (x, y - size), (x + size, y), (x, y + size)];
    canvas.area(Ink::Class(0), 1.0, &diamond(if is_doubtful { 5.5 } else { 4.5 }));
    if is_doubtful {
        canvas.area(Ink::Paper, 1.0, &diamond(3.8));
    }
}
