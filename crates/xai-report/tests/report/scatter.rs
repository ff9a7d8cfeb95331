use xai_report::{Error, Table, internal::Scatter};

use crate::picture::Picture;

fn table(x: &[f64], y: &[f64]) -> Table {
    Table::builder().continuous("x", x.to_vec()).continuous("y", y.to_vec()).build().unwrap()
}

#[test]
fn points_read_back_from_the_axes_at_any_size() {
    for unit in [1.0, 1e-200, 1e-7, 1e9, 4e307] {
        let (x, y) = ([-3.0, 0.5, 4.0].map(|x| x * unit), [2.0, -1.0, 0.25].map(|y| y * unit));
        let svg = Scatter::new("x", "y").draw(&table(&x, &y), &[0, 1, 2], &["a", "b", "c"]);
        let picture = Picture::of(&svg.unwrap());
        for class in 0..3 {
            let [_legend, point] = picture.marks(&format!("class{class}"))[..] else { panic!() };
            assert!((picture.read_x(point.0) - x[class]).abs() < 0.01 * unit, "{unit}");
            assert!((picture.read_y(point.1) - y[class]).abs() < 0.01 * unit, "{unit}");
        }
    }
}

#[test]
fn two_thousand_points_are_all_drawn_in_a_small_file() {
    let wave = |rate: f64| (0..2000).map(|i| (f64::from(i) * rate).sin()).collect::<Vec<_>>();
    let (x, y) = (wave(1.0), wave(0.377));
    let labels: Vec<_> = x.iter().zip(&y).map(|(x, y)| usize::from(x * y > 0.0)).collect();
    let svg = Scatter::new("x", "y").draw(&table(&x, &y), &labels, &["0", "1"]).unwrap();
    let (picture, ones) = (Picture::of(&svg), labels.iter().sum::<usize>());
    assert_eq!(picture.marks("class1").len(), ones + 1);
    assert_eq!(picture.marks("dot").len(), 2000 - ones + 1);
    assert!(svg.to_string().len() < 60_000);
}

#[test]
fn names_stay_text_and_missing_rows_are_counted() {
    let (rows, name) = (table(&[1.0, f64::NAN], &[5.0, 5.0]), "</script><b>x");
    let svg =
        Scatter::new("x", "y").title("a & b\0\u{ffff}").draw(&rows, &[0, 0], &[name]).unwrap();
    let words = Picture::of(&svg).words();
    assert!(words.contains(name) && words.contains("1 of 2 rows"), "{words}");
    insta::assert_snapshot!(svg.to_string().split("</style>").last().unwrap());
}

#[test]
fn bad_input_is_refused() {
    let (plot, rows) = (Scatter::new("x", "y"), table(&[1.0], &[2.0]));
    assert!(matches!(plot.draw(&table(&[], &[]), &[], &["a"]), Err(Error::NoRows { .. })));
    assert!(matches!(plot.draw(&rows, &[], &["a"]), Err(Error::Setting { .. })));
    assert!(matches!(plot.draw(&rows, &[1], &["a"]), Err(Error::Setting { .. })));
    assert!(matches!(plot.draw(&rows, &[1], &["a"; 57]), Err(Error::Setting { .. })));
    let absent = Scatter::new("x", "z").draw(&rows, &[0], &["a"]);
    assert!(matches!(absent, Err(Error::MissingColumn { .. })));
    let levels = Table::builder().categorical("x", ["a"]).continuous("y", [1.0]).build().unwrap();
    assert!(matches!(plot.draw(&levels, &[0], &["a"]), Err(Error::Unsupported(_))));
}
