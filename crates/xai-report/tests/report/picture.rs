//! Reading an SVG back, to measure what it shows.

/// A parsed SVG. Making one shows that it is well-formed and that its numbers are finite.
pub struct Picture(Vec<Element>);

pub struct Element {
    pub tag: String,
    pub text: String,
    attributes: Vec<(String, String)>,
}

impl Element {
    pub fn get(&self, name: &str) -> &str {
        self.attributes.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value)
    }

    pub fn number(&self, name: &str) -> f64 {
        self.get(name).parse().unwrap()
    }

    pub fn is(&self, class: &str) -> bool {
        self.get("class").split(' ').any(|own| own == class)
    }
}

impl Picture {
    pub fn of(svg: &xai_report::Svg) -> Self {
        let markup = svg.to_string();
        let document = roxmltree::Document::parse(&markup).unwrap();
        let elements = document.descendants().filter(|node| node.is_element()).map(|node| {
            let finite = |value: &str| !value.contains("NaN") && !value.contains("inf");
            assert!(node.attributes().all(|a| finite(a.value())), "{node:?}");
            Element {
                tag: node.tag_name().name().into(),
                text: node.text().unwrap_or_default().into(),
                attributes: node
                    .attributes()
                    .map(|a| (a.name().into(), a.value().into()))
                    .collect(),
            }
        });
        Self(elements.collect())
    }

    pub fn all(&self, tag: &str) -> impl Iterator<Item = &Element> {
        self.0.iter().filter(move |element| element.tag == tag)
    }

    /// All that is written on it, with lines joined by spaces.
    pub fn words(&self) -> String {
        self.all("text").map(|element| &*element.text).collect::<Vec<_>>().join(" ")
    }

    /// The ends of the bars of a class, as a reader would take them from the axis.
    pub fn bars(&self, class: &str) -> Vec<[f64; 2]> {
        let ends =
            |bar: &Element| [0.0, bar.number("width")].map(|w| self.read_x(bar.number("x") + w));
        self.all("rect").filter(|rect| rect.is(class)).map(ends).collect()
    }

    /// The same for the error bars.
    pub fn whiskers(&self) -> Vec<[f64; 2]> {
        let lines = self.all("line").filter(|l| l.is("plain") && l.get("y1") == l.get("y2"));
        lines.map(|line| ["x1", "x2"].map(|end| self.read_x(line.number(end)))).collect()
    }

    /// The centres of the marks of a class, those of the legend among them.
    pub fn marks(&self, class: &str) -> Vec<(f64, f64)> {
        let paths = self.all("path").filter(|path| path.is(class));
        let centre = |mark: &str| {
            let (x, y) = mark.split(char::is_alphabetic).next().unwrap().split_once(' ').unwrap();
            (x.parse().unwrap(), y.parse().unwrap())
        };
        paths.flat_map(|path| path.get("d").split('M').skip(1).map(centre)).collect()
    }

    /// The number that a reader would take from the horizontal axis at `x`.
    pub fn read_x(&self, x: f64) -> f64 {
        let lines = self.all("line").filter(|l| l.is("grid") && l.get("x1") == l.get("x2"));
        self.interpolate(lines.map(|line| line.number("x1")).collect(), "middle", x)
    }

    /// The same for the vertical axis.
    pub fn read_y(&self, y: f64) -> f64 {
        let lines = self.all("line").filter(|l| l.is("grid") && l.get("y1") == l.get("y2"));
        self.interpolate(lines.map(|line| line.number("y1")).collect(), "end", y)
    }

    fn interpolate(&self, lines: Vec<f64>, justified: &str, at: f64) -> f64 {
        let labels = self.all("text").filter(|t| t.is("small") && t.is("muted") && t.is(justified));
        let ticks: Vec<f64> = labels.filter_map(|label| label.text.parse().ok()).collect();
        // Of several axes, the first.
        let last = ticks.windows(2).take_while(|pair| pair[0] < pair[1]).count();
        let share = (at - lines[0]) / (lines[last] - lines[0]);
        ticks[0] * (1.0 - share) + ticks[last] * share
    }
}

#[track_caller]
pub fn assert_near(found: &[[f64; 2]], expected: &[[f64; 2]], tolerance: f64) {
    let mut pairs = found.as_flattened().iter().zip(expected.as_flattened());
    let near = found.len() == expected.len() && pairs.all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near, "{found:?} is not {expected:?}");
}
