//! The warnings about a row's own values.

use xai_core::{RowCheck, Table};

fn table(ages: &[f64], cities: &[Option<&str>]) -> Table {
    let builder = Table::builder().continuous("age", ages.iter().copied());
    builder.categorical("city", cities.iter().copied()).build().unwrap()
}

fn messages(data: &Table, age: f64, city: Option<&str>) -> Vec<String> {
    let warnings = RowCheck::new(data).warnings(&table(&[age], &[city])).unwrap().remove(0);
    warnings.into_iter().map(|warning| warning.message).collect()
}

#[test]
fn a_number_is_doubted_past_the_width_of_its_range_and_a_gap_where_there_is_none() {
    let ages = Vec::from_iter((20..=30).map(f64::from));
    let data = table(&ages, &[Some("Oslo"); 11]);
    for (age, doubts) in [(10.0, 0), (9.9, 1), (40.0, 0), (40.1, 1), (f64::NAN, 1)] {
        assert_eq!(messages(&data, age, Some("Oslo")).len(), doubts, "{age}");
    }
    assert!(messages(&data, 25.0, None)[0].starts_with("city is missing"));

    let with_gaps = table(&[&ages[..], &[f64::NAN]].concat(), &[Some("Oslo"), None].repeat(6));
    assert!(messages(&with_gaps, f64::NAN, None).is_empty());
    let too_few = data.select(0..9).unwrap();
    assert!(messages(&too_few, -999.0, None).is_empty());
}

#[test]
fn a_level_is_doubted_only_if_the_data_has_it_in_another_spelling_alone() {
    let cities = ["Oslo", "a", "A", " oslo", "Bern"].map(Some);
    let data = table(&[0.0; 5], &cities).select(0..3).unwrap();
    let doubts = cities.map(|city| messages(&data, 0.0, city).len());
    assert_eq!(doubts, [0, 0, 0, 1, 0]);
}
