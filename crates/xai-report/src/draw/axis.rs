//! From numbers to positions, with round ticks.

use super::{Canvas, Font, Ink, Justify, LEFT};

/// A linear scale over a range of finite numbers.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Axis {
    low: f64,
    high: f64,
    start: f64,
    end: f64,
    /// Whether the numbers are natural logarithms of what the ticks show.
    logarithms: bool,
}

impl Axis {
    /// A scale that puts the least of `values` at `start` and the greatest at `end`.
    pub fn spanning(values: impl IntoIterator<Item = f64>, start: f64, end: f64) -> Self {
        let range = values.into_iter().map(|x| (x, x)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (mut low, mut high) = range.unwrap_or_default();
        let size = low.abs().max(high.abs());
        // A range that is only rounding error would be magnified into a finding.
        if high - low <= (size * 1e-13).max(1e-300) {
            let pad = if size < 1e-290 { 1.0 } else { size / 10.0 };
            (low, high) = ((low - pad).max(f64::MIN), (high + pad).min(f64::MAX));
        }
        Self { low, high, start, end, logarithms: false }
    }

    /// The same scale, for the logarithms of finite numbers above 0. Ticks show those numbers.
    pub fn of_logarithms(self) -> Self {
        Self { logarithms: true, ..self }
    }

    pub fn at(&self, value: f64) -> f64 {
        self.start + (value / 2.0 - self.low / 2.0) / self.half_span() * (self.end - self.start)
    }

    /// Halved, because the span of two finite numbers can overflow.
    fn half_span(&self) -> f64 {
        self.high / 2.0 - self.low / 2.0
    }

    /// The positions and labels of round numbers, as many as have room.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        let magnitude = (self.half_span() / 5.0).log10().floor() as i32;
        let steps = (magnitude..magnitude + 3).flat_map(|power| [1, 2, 5].map(|m| (m, power)));
        let has_room = |ticks: &Vec<(f64, String)>| {
            ticks.windows(2).all(|pair| {
                let labels = Font::Small.width(&pair[0].1).max(Font::Small.width(&pair[1].1));
                (pair[1].0 - pair[0].0).abs() >= (labels + 12.0).max(40.0)
            })
        };
        if self.logarithms {
            return self.ratio_ticks().find(has_room).unwrap_or_default();
        }
        steps.map(|(digit, power)| self.multiples(digit, power)).find(has_room).unwrap_or_default()
    }

    /// Ever sparser sets of ticks: even steps if the range is narrow, then steps by a factor.
    fn ratio_ticks(&self) -> impl Iterator<Item = Vec<(f64, String)>> {
        let ratios = Self::spanning([self.low.exp(), self.high.exp()], self.start, self.end);
        let magnitude = (ratios.half_span() / 5.0).log10().floor() as i32;
        let powers = (magnitude..magnitude + 3).filter(|_| self.high - self.low < 2.5);
        let even =
            powers.flat_map(move |power| [1, 2, 5].map(|digit| ratios.multiples(digit, power)));
        let even = even.map(|ticks| ticks.into_iter().map(|(_, label)| label).collect());
        let factors = [(&[1, 2, 5][..], 1), (&[1, 3], 1)].into_iter();
        let factors = factors.chain([1, 2, 5, 10, 20, 50, 100].map(|decades| (&[1][..], decades)));
        let by_factor = factors.map(|(digits, decades)| {
            let powers = (-300..=300).step_by(decades);
            powers
                .flat_map(|power| digits.iter().map(move |digit| format!("{digit}e{power}")))
                .collect()
        });
        let place = |label: String| {
            let ratio: f64 = label.parse().ok()?;
            let label = if (1e-3..1e6).contains(&ratio) { ratio.to_string() } else { label };
            (self.low..=self.high).contains(&ratio.ln()).then(|| (self.at(ratio.ln()), label))
        };
        even.chain(by_factor)
            .map(move |labels: Vec<_>| labels.into_iter().filter_map(place).collect())
    }

    fn multiples(&self, digit: i64, power: i32) -> Vec<(f64, String)> {
        // Parsed, not multiplied, so that three tenths is 0.3 and prints as such.
        let multiple = |n: i64| format!("{}e{power}", n * digit).parse().unwrap_or(f64::NAN);
        let step = multiple(1);
        let counts = (self.low / step).floor() as i64..=(self.high / step).ceil() as i64;
        let size = self.low.abs().max(self.high.abs());
        let label = |x: f64| {
            let plain = x == 0.0 || (1e-4..1e7).contains(&size);
            if plain { x.to_string() } else { format!("{x:e}") }
        };
        let within = counts.map(multiple).filter(|x| (self.low..=self.high).contains(x));
        within.map(|x| (self.at(x), label(x))).collect()
    }

    /// Draws a grid line from `top` down to the canvas's end at each tick.
    pub fn draw_grid(&self, canvas: &mut Canvas, top: f64) {
        for (x, _) in self.ticks() {
            canvas.line(Ink::Grid, (x, top), (x, canvas.y));
        }
    }

    /// Adds the ticks' labels and the axis's title.
    pub fn draw_labels(&self, canvas: &mut Canvas, title: &str) {
        let style = (Font::Small, Ink::Muted, Justify::Middle);
        canvas.y += Font::Small.line_height();
        for (x, label) in self.ticks() {
            let half = Font::Small.width(&label) / 2.0;
            let centre = x.max(half + 2.0).min(canvas.right() + LEFT - half - 2.0);
            canvas.label((centre, canvas.y), style, f64::INFINITY, &label);
        }
        canvas.y += Font::Small.line_height();
        let (centre, room) = ((self.start + self.end) / 2.0, self.end - self.start);
        canvas.label((centre, canvas.y), (Font::Small, Ink::Plain, Justify::Middle), room, title);
    }
}

/// The area of a plot of one number against another.
pub(crate) struct Frame {
    pub y: Axis,
    pub top: f64,
    pub left: f64,
}

impl Frame {
    /// Keeps the outermost points off the edges.
    pub const INSET: f64 = 8.0;

    /// Adds an area of this height, before stretching, with a vertical axis that spans `values`.
    pub fn draw(
        canvas: &mut Canvas,
        height: f64,
        values: impl IntoIterator<Item = f64>,
        title: &str,
    ) -> Self {
        let (top, height) = (canvas.y + 10.0, canvas.stretched(height));
        canvas.y = top + height;
        let y = Axis::spanning(values, canvas.y - Self::INSET, top + Self::INSET);
        let ticks = y.ticks();
        let widest = ticks.iter().map(|(_, label)| Font::Small.width(label)).fold(0.0, f64::max);
        let left = LEFT + 22.0 + widest;
        for (at, label) in ticks {
            canvas.line(Ink::Grid, (left, at), (canvas.right(), at));
            let style = (Font::Small, Ink::Muted, Justify::End);
            canvas.label((left - 4.0, at + 4.5), style, f64::INFINITY, &label);
        }
        canvas.line(Ink::Muted, (left, top), (left, canvas.y));
        canvas.line(Ink::Muted, (left, canvas.y), (canvas.right(), canvas.y));
        canvas.upright_label((LEFT + 9.0, top + height / 2.0), height, title);
        Self { y, top, left }
    }
}
