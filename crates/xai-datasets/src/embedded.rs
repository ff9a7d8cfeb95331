//! Real data sets that smartcore compiles in.

use smartcore::dataset as source;
use xai_core::{Schema, Table};

use crate::{Dataset, Result};

/// Breast Cancer Wisconsin (Diagnostic): 30 measurements of the cell nuclei of 569 tumours.
/// Class 0 is `malignant` and class 1 is `benign`. Names, order and values are scikit-learn's.
///
/// Collected by William H. Wolberg, W. Nick Street and Olvi L. Mangasarian.
pub fn breast_cancer() -> Dataset {
    convert("breast cancer", source::breast_cancer::load_dataset(), &["malignant", "benign"])
        .expect("the embedded data is valid")
}

/// Iris: four measurements of 150 flowers, of the species `setosa`, `versicolor` and `virginica`.
/// Names, order and values are scikit-learn's.
///
/// Published by Ronald Fisher in 1936.
pub fn iris() -> Dataset {
    let mut flowers = source::iris::load_dataset();
    // smartcore repeats two misprinted rows, which scikit-learn has corrected.
    for (row, cells) in [(34, [4.9, 3.1, 1.5, 0.2]), (37, [4.9, 3.6, 1.4, 0.1])] {
        flowers.data[row * cells.len()..][..cells.len()].copy_from_slice(&cells);
    }
    convert("iris", flowers, &["setosa", "versicolor", "virginica"])
        .expect("the embedded data is valid")
}

fn convert(name: &str, data: source::Dataset<f32, u32>, classes: &[&str]) -> Result<Dataset> {
    let cells: Vec<f64> = data.data.into_iter().map(short_decimal).collect();
    let schema = Schema::continuous(&data.feature_names)?;
    let table = Table::from_rows(schema, cells.chunks(data.num_features))?;
    let labels = data.target.into_iter().map(|label| label as usize).collect();
    Dataset::new(name, table, labels, classes)
}

/// Widening 5.1 as a float would give 5.099999904632568.
fn short_decimal(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}
