use xai_core::Status;
use xai_report::{Attribution, Error, Plot, Record, Scale, Summary};

use crate::{
    fixtures::*,
    picture::{Picture, assert_near},
};

fn population(rows: u64) -> Summary {
    summary(&records((0..rows).map(member)))
}

#[test]
fn bars_are_means_over_every_row_not_over_the_sample() {
    let summary = population(5000);
    let mean = (0..5000).map(|row| 2.0 * f64::from(row).sin().abs()).sum::<f64>() / 5000.0;
    assert!((summary.importances()[0].mean_absolute - mean).abs() < 1e-12);
    let picture = Picture::of(&Plot::new().top(2).summary(&summary).unwrap());
    assert_near(&picture.bars("neutral"), &[[0.0, mean], [0.0, 2.0 / 3.0]], 2e-3);
    assert_near(&picture.whiskers(), &[[mean - 0.1, mean + 0.1]], 2e-3);
    insta::assert_snapshot!(picture.words());
}

#[test]
fn totals_do_not_lose_small_rows_among_large_ones() {
    let summary = summary(&records([1e20, 3.0, -1e20].map(|x| shares(&[("a", x, None)]))));
    assert_eq!(
        (summary.importances()[0].mean, summary.importances()[0].mean_margin_of_error),
        (1.0, None)
    );
}

#[test]
fn a_beeswarm_puts_points_at_their_attribution_and_colours_them_by_value() {
    let picture = Picture::of(&Plot::new().top(1).beeswarm(&population(300)).unwrap());
    let read = |class| -> Vec<f64> {
        // Past the legend.
        picture.marks(class).iter().skip(1).map(|point| picture.read_x(point.0)).collect()
    };
    assert!(read("heat0").iter().all(|x| (-2.01..-1.1).contains(x)) && read("heat0").len() > 50);
    assert!(read("heat4").iter().all(|x| (1.1..2.01).contains(x)) && read("heat4").len() > 50);
    assert_eq!(picture.marks("dot").len(), 300 + 3);
    insta::assert_snapshot!(picture.words());
}

#[test]
fn dependence_shows_value_against_attribution_with_the_missing_apart() {
    let picture = Picture::of(&Plot::new().dependence(&population(100), "gappy").unwrap());
    let (present, missing) = (picture.marks("dot"), picture.marks("outline"));
    assert_eq!((present.len(), missing.len()), (80, 20));
    assert!(
        present.iter().all(|&(x, y)| (picture.read_x(x) / 4.0 - picture.read_y(y)).abs() < 2e-3)
    );
    assert!(
        missing
            .iter()
            .all(|&(x, y)| picture.read_x(x) > 1.1 && (picture.read_y(y) - 0.75).abs() < 2e-3)
    );
}

#[test]
fn dependence_on_a_category_names_the_commonest_levels_and_pools_the_rest() {
    let picture = Picture::of(&Plot::new().top(2).dependence(&population(31), "level").unwrap());
    let at = |share: f64| {
        picture.marks("dot").iter().filter(|p| (picture.read_x(p.0) - share).abs() < 0.01).count()
    };
    assert_eq!([at(-1.0), at(0.0), at(1.0)], [11, 10, 10]);
    let expected = format!("low (11 rows) {MARKUP} (10 rows) 1 other level (10 rows)");
    assert!(picture.words().contains(&expected), "{}", picture.words());
}

#[test]
fn the_sample_is_bounded_even_and_the_same_in_any_order() {
    let mut records = records((0..10_000).map(|row| shares(&[("a", f64::from(row), Some(0.0))])));
    let svg = Plot::new().dependence(&summary(&records), "a").unwrap();
    records.reverse();
    assert_eq!(svg, Plot::new().dependence(&summary(&records), "a").unwrap());
    let picture = Picture::of(&svg);
    let mut fifths = [0; 5];
    for (_, y) in picture.marks("dot") {
        fifths[((picture.read_y(y) / 2000.0) as usize).min(4)] += 1;
    }
    assert_eq!(fifths.iter().sum::<i32>(), 1000);
    assert!(fifths.iter().all(|count| (160..240).contains(count)), "{fifths:?}");
    assert!(picture.words().contains("A random 1,000 of 10,000 rows"));
}

#[test]
fn poor_fits_are_counted_on_every_global_plot() {
    let (plot, summary) = (Plot::new(), summary(&records([0.9, 0.1, 0.8].map(linear))));
    for svg in [plot.summary(&summary), plot.beeswarm(&summary), plot.dependence(&summary, "age")] {
        assert!(Picture::of(&svg.unwrap()).words().contains("POOR FIT in 1 of 3 rows"));
    }
}

#[test]
fn features_are_matched_by_name_and_unlike_records_are_never_averaged() {
    let mut reversed = applicant();
    reversed.features.reverse();
    let mut both = summary(&records([applicant(), reversed]));
    let changes: [fn(&mut Attribution); 5] = [
        |other| other.output = "approved".into(),
        |other| other.scale = Scale::LogOdds,
        |other| other.run.method = "lime".into(),
        |other| other.features[4].name = "new".into(),
        |other| other.features.truncate(4),
    ];
    for change in changes {
        let mut other = applicant();
        change(&mut other);
        assert!(both.push(&Record::new(2, other)).is_err());
    }
    assert!(both.push(&Record::new(2, anchor(Status::Certified))).is_err());
    assert_eq!(both.importances(), summary(&records([applicant()])).importances());
}

#[test]
fn no_rows_or_an_unknown_feature_is_an_error() {
    let (plot, empty) = (Plot::new(), Summary::new());
    for refused in [plot.summary(&empty), plot.beeswarm(&empty), plot.dependence(&empty, "x")] {
        assert!(matches!(refused, Err(Error::NoRows { .. })));
    }
    assert!(matches!(plot.dependence(&population(1), "y"), Err(Error::MissingColumn { .. })));
}
