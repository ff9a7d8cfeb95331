//! Drawing a table's samples, and reading them relative to one row.

use ndarray::Array2;
use rand::RngExt;
use rand_distr::StandardNormal;
use xai_core::{
    Error, Feature, Result, Schema, Table, Warning, WarningKind,
    internal::{
        bins::{SortedColumn, bin_of, readable_edges, summarise_columns},
        evaluator::Resources,
        lottery::Lottery,
        predicate::Predicate,
        random::Stream,
        settings::require,
        text::printable,
    },
};

use crate::{Sampling, SurrogateKind, encoding::Encoding, entropy::entropy_edges};

#[derive(Debug, Clone)]
struct ColumnSummary {
    /// Empty for categories and constants, which are compared by value.
    edges: Vec<f64>,
    mean: f64,
    std_dev: f64,
}

#[derive(Debug, Clone)]
pub(crate) struct Neighbourhood {
    data: Table,
    donors: Lottery,
    columns: Vec<ColumnSummary>,
    gaussian: bool,
    /// Whether a numeric column is read in standard deviations rather than by its bin.
    standardised: bool,
}

impl Neighbourhood {
    /// `labels` are needed for entropy bins alone.
    pub fn new(
        data: &Table,
        sampling: &Sampling,
        kind: SurrogateKind,
        usual_bins: usize,
        labels: &[usize],
    ) -> Result<Self> {
        let schema = data.schema();
        if let Sampling::Edges(given) = sampling {
            given.iter().try_for_each(|(name, edges)| check_edges(schema, name, edges))?;
        }
        let summarise = |index: usize, sorted: SortedColumn| {
            let column = &schema.columns()[index];
            let chosen = match sampling {
                _ if column.levels().is_some() => Some(Vec::new()),
                Sampling::Deciles => Some(sorted.quantile_edges(10)),
                Sampling::Edges(given) => given.get(column.name()).cloned(),
                Sampling::Entropy => {
                    let cells = data.rows().map(|row| row[index]);
                    Some(entropy_edges(cells, labels, data.weights())).filter(|e| !e.is_empty())
                }
                Sampling::Quartiles | Sampling::Gaussian => None,
            };
            // Times, and numbers among which one is infinite, have no use for a spread. Without one
            // they are always read by their bins.
            let is_infinite = |end: Option<&f64>| end.is_some_and(|cell| cell.is_infinite());
            let has_spread = column.time_kind().is_none()
                && !(is_infinite(sorted.values.first()) || is_infinite(sorted.values.last()));
            let (mean, variance) = if has_spread { sorted.mean_and_variance() } else { (0.0, 0.0) };
            // The population's, as the `lime` package has it.
            let variance = variance * (1.0 - 1.0 / sorted.total_weight().max(1.0));
            if !variance.is_finite() {
                let name = column.name();
                return Err(Error::Numeric(format!("the variance of column {name:?} overflows")));
            }
            let edges = chosen.unwrap_or_else(|| sorted.quantile_edges(usual_bins));
            let edges = readable_edges(column, &sorted.values, edges);
            Ok(ColumnSummary { edges, mean, std_dev: variance.sqrt() })
        };
        let columns = summarise_columns(data, summarise).into_iter().collect::<Result<_>>()?;
        let gaussian = *sampling == Sampling::Gaussian;
        let standardised = gaussian || kind == SurrogateKind::Tree;
        let donors = Lottery::new(data.len(), data.weights());
        Ok(Self { data: data.clone(), donors, columns, gaussian, standardised })
    }

    pub fn data(&self) -> &Table {
        &self.data
    }

    /// The edges between a column's bins. Categories and constants have none.
    pub fn edges(&self, column: usize) -> &[f64] {
        &self.columns[column].edges
    }

    /// Draws points, each feature independently of the others and of any explained row.
    pub fn draw(&self, count: usize, stream: &mut Stream) -> Array2<f64> {
        let mut points = Array2::zeros((count, self.columns.len()));
        self.fill(points.as_slice_mut().expect("a new array is contiguous"), stream);
        points
    }

    /// The same points, in a way that can be cancelled, as on a wide table they take seconds.
    pub fn draw_unless_cancelled(
        &self,
        count: usize,
        stream: &mut Stream,
        resources: &Resources,
    ) -> Result<Array2<f64>> {
        const POINTS_AT_A_TIME: usize = 256;
        let mut points = Array2::zeros((count, self.columns.len()));
        let cells = points.as_slice_mut().expect("a new array is contiguous");
        for cells in cells.chunks_mut(POINTS_AT_A_TIME * self.columns.len()) {
            resources.check_cancelled()?;
            self.fill(cells, stream);
        }
        Ok(points)
    }

    fn fill(&self, cells: &mut [f64], stream: &mut Stream) {
        let (features, width) = (self.data.schema().features(), self.columns.len());
        let normal: Vec<_> = features
            .iter()
            .map(|feature| self.varying_number(feature).filter(|_| self.gaussian))
            .collect();
        let reference = self.data.values().to_slice().expect("a table's rows are contiguous");
        // A point's donors are drawn first, so that their cells are fetched from memory together.
        let mut sources = Vec::with_capacity(width);
        for point in cells.chunks_exact_mut(width) {
            for (feature, normal) in features.iter().zip(&normal) {
                if let Some(column) = *normal {
                    let ColumnSummary { mean, std_dev, .. } = self.columns[column];
                    point[column] = mean + std_dev * stream.sample::<f64, _>(StandardNormal);
                } else {
                    let donor = self.donors.draw(stream);
                    sources.extend(feature.columns().iter().map(|&column| (column, donor)));
                }
            }
            for (column, donor) in sources.drain(..) {
                point[column] = reference[donor * width + column];
            }
        }
    }

    /// How each feature is read for this row.
    pub fn encodings(&self, row: &[f64]) -> Vec<Encoding> {
        let encode = |feature: &Feature| match self.varying_number(feature) {
            Some(column) if self.standardised && row[column].is_finite() => {
                let ColumnSummary { mean, std_dev, .. } = self.columns[column];
                Encoding::Standardised { column, mean, std_dev }
            }
            _ => {
                let bins =
                    feature.columns().iter().flat_map(|&column| self.bin(column, row[column]));
                Encoding::Holds(bins.collect())
            }
        };
        self.data.schema().features().iter().map(encode).collect()
    }

    /// The warning for a feature whose `bin` holds no reference row.
    pub fn unseen(&self, feature: &Feature, bin: &[Predicate]) -> Option<Warning> {
        let is_seen = self.data.rows().any(|row| bin.iter().all(|test| test.holds(row.cells())));
        (!is_seen).then(|| {
            let message = format!("no reference row has this row's {}", printable(feature.name()));
            Warning::new(WarningKind::UnseenValue, message)
        })
    }

    fn bin(&self, column: usize, cell: f64) -> Vec<Predicate> {
        let edges = &self.columns[column].edges;
        if cell.is_nan() || edges.is_empty() {
            vec![Predicate::same_as(column, cell)]
        } else {
            bin_of(column, edges, cell).collect()
        }
    }

    /// The feature's column, if it is a single numeric one that is not constant.
    fn varying_number(&self, feature: &Feature) -> Option<usize> {
        let [column] = *feature.columns() else { return None };
        let numeric = self.data.schema().columns()[column].levels().is_none();
        (numeric && self.columns[column].std_dev > 0.0).then_some(column)
    }
}

fn check_edges(schema: &Schema, name: &str, edges: &[f64]) -> Result<()> {
    if schema.columns()[schema.index_of(name)?].levels().is_some() {
        return Err(Error::Schema(format!(
            "column {name:?} holds categories, so it has no bin edges"
        )));
    }
    let finite = edges.iter().all(|edge| edge.is_finite());
    let valid = finite && !edges.is_empty() && edges.is_sorted_by(|a, b| a < b);
    let shown = format_args!("{edges:?} for {name:?}");
    require(valid, "a list of bin edges", shown, "one or more finite, ascending numbers")
}
