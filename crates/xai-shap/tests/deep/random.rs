//! Seeded networks and tables.

use rand::RngExt;
use xai_core::internal::random::{Stream, StreamKey};
use xai_shap::{Activation, Layer, Network, Outputs, Table, TreeLink, ndarray::Array2};

pub const SIGMOID: TreeLink = TreeLink::Sigmoid { scale: 1.0 };

pub struct Random(Stream);

impl Random {
    pub fn new(purpose: &str) -> Self {
        Self(StreamKey::new(0, purpose).stream())
    }

    pub fn matrix(&mut self, rows: usize, columns: usize) -> Array2<f64> {
        Array2::from_shape_simple_fn((rows, columns), || self.0.random_range(-1.0..1.0))
    }

    pub fn table(&mut self, rows: usize, columns: usize) -> Table {
        Table::from_array(self.matrix(rows, columns) * 2.0).unwrap()
    }

    /// A network of `data`'s columns with layers of these `widths`. The last has no activation.
    pub fn network(
        &mut self,
        data: &Table,
        widths: &[usize],
        activation: Activation,
        link: TreeLink,
    ) -> Network {
        let (mut inputs, mut layers) = (data.schema().columns().len(), Vec::new());
        for (index, &units) in widths.iter().enumerate() {
            let activation =
                if index + 1 < widths.len() { activation } else { Activation::Identity };
            let biases = self.matrix(1, units).into_iter().collect();
            layers.push(Layer::new(self.matrix(inputs, units), biases, activation).unwrap());
            inputs = units;
        }
        let names = |count: usize| (0..count).map(|output| output.to_string());
        let outputs = match (link, inputs) {
            (TreeLink::Softmax, _) => Outputs::probabilities(names(inputs)),
            (TreeLink::Sigmoid { .. }, 1) => Outputs::probabilities(names(2)),
            _ => Outputs::values(names(inputs)),
        };
        Network::new(data.schema().clone(), outputs, link, layers).unwrap()
    }
}

#[track_caller]
pub fn assert_close(ours: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(ours.len(), expected.len());
    let is_close = ours.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_close, "{ours:?} for {expected:?}");
}
