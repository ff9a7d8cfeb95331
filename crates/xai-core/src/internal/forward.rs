//! A network's forward pass, which keeps what each layer computed so that Deep SHAP can read it.

use super::{
    lanes::{LANES, Lanes, Matrix},
    simd::Instructions,
};
use crate::{Error, Layer, Network, Result, Table};

/// What a network works out once from its layers.
#[derive(Debug)]
pub(crate) struct Plan {
    matrices: Vec<Matrix>,
    /// For each column, whether any weight reads it.
    is_read: Vec<bool>,
}

impl Plan {
    pub fn new(layers: &[Layer]) -> Self {
        let first = layers[0].weights();
        let is_read = first.rows().into_iter().map(|row| row.iter().any(|&weight| weight != 0.0));
        let matrices = layers.iter().map(|layer| Matrix::new(layer.weights()));
        Self { matrices: matrices.collect(), is_read: is_read.collect() }
    }
}

/// The values of one layer's units, before and after their activation.
#[derive(Debug, Clone, Default)]
pub struct Units {
    /// The weighted sums, with their biases.
    pub before: Vec<Lanes>,
    /// What the activation makes of them.
    pub after: Vec<Lanes>,
}

/// Every value inside a network, for up to [`LANES`] rows. Use it again to keep its memory.
#[derive(Debug)]
pub struct Pass<'a> {
    network: &'a Network,
    instructions: Instructions,
    /// The number that each column gives the first layer.
    pub inputs: Vec<Lanes>,
    /// From the first layer to the last.
    pub layers: Vec<Units>,
}

impl<'a> Pass<'a> {
    /// A pass that has seen no rows yet.
    pub fn new(network: &'a Network, instructions: Instructions) -> Self {
        let inputs = vec![[0.0; LANES]; network.schema().columns().len()];
        let layers = vec![Units::default(); network.layers().len()];
        Self { network, instructions, inputs, layers }
    }

    /// Runs from 1 to [`LANES`] rows, whose `cells` come one row after another. The spare lanes
    /// hold zeros as inputs, and their results mean nothing.
    ///
    /// # Errors
    /// If a cell that the network reads is missing, or is no level of its column.
    pub fn run(&mut self, cells: &[f64]) -> Result<()> {
        self.load(cells)?;
        let mut inputs = &self.inputs;
        let layers = self.network.layers().iter().zip(&self.network.plan().matrices);
        for ((layer, matrix), units) in layers.zip(&mut self.layers) {
            matrix.multiply(self.instructions, inputs, &mut units.before);
            for (sums, bias) in units.before.iter_mut().zip(layer.biases()) {
                sums.iter_mut().for_each(|sum| *sum += bias);
            }
            units.after.clone_from(&units.before);
            layer.activation().apply_to_all(self.instructions, units.after.as_flattened_mut());
            inputs = &units.after;
        }
        Ok(())
    }

    /// The raw sums of the row in `lane`, which are what the last layer gives the link.
    pub fn raw_sums(&self, lane: usize) -> impl Iterator<Item = f64> {
        self.layers[self.layers.len() - 1].after.iter().map(move |unit| unit[lane])
    }

    fn load(&mut self, cells: &[f64]) -> Result<()> {
        let (network, width) = (self.network, self.inputs.len());
        let read = self.inputs.iter_mut().enumerate().filter(|(c, _)| network.plan().is_read[*c]);
        for (column, input) in read {
            *input = [0.0; LANES];
            for (number, row) in input.iter_mut().zip(cells.chunks_exact(width)) {
                *number = row[column];
            }
            if let Some(values) = network.level_values(column) {
                for cell in input.iter_mut().filter(|cell| !cell.is_nan()) {
                    *cell = values.get(*cell as usize).copied().unwrap_or(f64::NAN);
                }
            }
            if input.iter().any(|number| number.is_nan()) {
                let name = network.schema().columns()[column].name();
                return Err(Error::Unsupported(format!(
                    "a cell of column {name:?} is missing, and the network needs a number"
                )));
            }
        }
        Ok(())
    }
}

/// Fails, naming the row, if `table` lacks a cell that `network` reads. Both have the same columns.
pub fn require_present(network: &Network, table: &Table) -> Result<()> {
    let values = table.values();
    let mut cells = values.indexed_iter();
    let missing =
        cells.find(|&((_, column), cell)| cell.is_nan() && network.plan().is_read[column]);
    missing.map_or(Ok(()), |((row, column), _)| {
        let column = table.schema().columns()[column].name().into();
        let cause = "it is missing, and the network needs a number".into();
        Err(Error::Cell { row, column, cause })
    })
}
