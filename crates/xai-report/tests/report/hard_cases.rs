//! Inputs that strain a layout. The browser's test measures the same ones.

use unicode_width::UnicodeWidthStr;
use xai_core::{Condition, Rule, Status};
use xai_report::{
    Attribution, Explanation, Plot, Svg, Table, Terminal, Value, WarningKind, internal::Scatter,
};

use crate::{fixtures::*, picture::Picture};

const LONG: &str = "number_of_times_more_than_ninety_days_past_due_in_the_last_twenty_four_months";
const WIDE: &str = "過去二十四か月間に九十日を超えて延滞した回数と直近の年間総収入の比率";

fn attributions() -> Vec<Attribution> {
    let scaled = |unit: f64, base: f64| {
        let mut scaled = shares(&[("a", 3.0 * unit, Some(unit)), ("b", -1.2345 * unit, Some(0.0))]);
        (scaled.base, scaled.prediction) = (base, base + 1.7655 * unit);
        scaled.features[0].value = (unit * 1.23456789).into();
        scaled
    };
    let names: Vec<_> = (0..400).map(|index| format!("gene {index}")).collect();
    let many =
        names.iter().zip(1..).map(|(n, i)| (&**n, f64::from(i).sin() / f64::from(i), Some(0.002)));
    let capitals = "WM".repeat(200);
    let mut named = shares(&[
        (LONG, 0.2, Some(0.1)),
        (WIDE, -0.1, None),
        (MARKUP, 0.05, Some(0.0)),
        (&capitals, 0.02, Some(0.0)),
        ("\u{202e}\u{1b}[2J\0👩‍👩‍👧 e\u{301}", 0.01, Some(0.0)),
        ("", 0.0, Some(0.0)),
    ]);
    named.output = format!("{WIDE}{MARKUP}").into();
    (named.features[0].value, named.features[1].value) = (WIDE.into(), Value::Missing);
    vec![
        warned(named, WarningKind::UnseenValue),
        scaled(1e200, 0.0),
        scaled(1e-200, 0.0),
        scaled(1e7, 2.5e8),
        scaled(1e-3, 1e6),
        shares(&[("a", 0.0, Some(0.0)), ("b", -0.0, Some(0.0))]),
        shares(&many.collect::<Vec<_>>()),
    ]
}

pub fn explanations() -> Vec<Explanation> {
    let mut long = anchor(Status::NotReached);
    long.rule = Rule::new([Condition::above(LONG, 0.1 + 0.2), Condition::equals(WIDE, MARKUP)]);
    long.label = WIDE.into();
    let mut empty = anchor(Status::NoConditionNeeded);
    (empty.rule, empty.effects, empty.base_rate) = (Rule::default(), Vec::new(), 0.97);
    empty.label = "approved".into();
    let mut all: Vec<Explanation> = attributions().into_iter().map(Into::into).collect();
    all.extend(one_of_each_kind());
    all.extend([linear(-1e30).into(), tree(0.1).into(), long.into(), empty.into()]);
    all
}

fn scatter() -> Svg {
    let wave = |rate: f64| (0..2000).map(move |i| (f64::from(i) * rate).sin() * 1e5);
    let rows = Table::builder().continuous(LONG, wave(1.0)).continuous(WIDE, wave(0.377));
    let labels: Vec<_> = wave(1.0).map(|x| (x / 5e4 + 2.0) as usize).collect();
    Scatter::new(LONG, WIDE)
        .draw(&rows.build().unwrap(), &labels, &["0", MARKUP, LONG, WIDE])
        .unwrap()
}

pub fn pictures() -> Vec<Svg> {
    let plot = Plot::new();
    let mut pictures: Vec<_> =
        explanations().iter().map(|e| plot.explanation(e).unwrap()).collect();
    pictures.push(plot.waterfall(&linear(0.2).into()).unwrap());
    pictures.push(scatter());
    pictures.extend(crate::white_box::pictures());
    pictures.extend(
        plot.pick(&xai_lime::SubmodularPick::new(3).among(&attributions()).unwrap()).unwrap(),
    );
    let alone = attributions().into_iter().map(|attribution| records([attribution]));
    for records in alone.chain([records((0..3000).map(member))]) {
        let summary = summary(&records);
        pictures.extend([plot.summary(&summary).unwrap(), plot.beeswarm(&summary).unwrap()]);
        for feature in
            summary.importances().iter().take(if summary.row_count() > 1 { 3 } else { 1 })
        {
            pictures.push(plot.dependence(&summary, &feature.name).unwrap());
        }
    }
    pictures
}

#[test]
fn every_shape_is_inside_its_picture_and_no_name_becomes_markup() {
    for svg in pictures() {
        let picture = Picture::of(&svg);
        let size = picture.all("svg").next().unwrap().get("viewBox").split(' ');
        let [_, _, width, height] = size.map(|n| n.parse().unwrap()).collect::<Vec<f64>>()[..]
        else {
            panic!("{svg}")
        };
        let mut points = [picture.marks("dot"), picture.marks("outline")].concat();
        for rect in picture.all("rect").skip(1) {
            let (x, y) = (rect.number("x"), rect.number("y"));
            points.extend([(x, y), (x + rect.number("width"), y + rect.number("height"))]);
        }
        points.extend(picture.all("line").map(|line| (line.number("x2"), line.number("y2"))));
        let inside = |(x, y): &(f64, f64)| (0.0..width).contains(x) && (0.0..height).contains(y);
        assert!(points.iter().all(inside) && height < 900.0, "{svg}");
        assert_eq!(picture.all("b").count(), 0);
    }
}

#[test]
fn terminal_lines_fit_and_cannot_move_the_cursor() {
    for width in [40, 80, 200] {
        for explanation in explanations() {
            let text = Terminal::new().width(width).explanation(&explanation).unwrap();
            assert!(text.lines().all(|line| line.width() <= width), "{text}");
            assert!(!text.contains(['\u{1b}', '\0', '\u{202e}']), "{text}");
        }
    }
}

#[test]
fn hard_cases_in_the_terminal() {
    let text = |attribution: Attribution| Terminal::new().top(4).explanation(&attribution.into());
    let texts: Vec<_> = attributions().into_iter().map(|a| text(a).unwrap()).collect();
    insta::assert_snapshot!(texts.join("\n\n"));
}
