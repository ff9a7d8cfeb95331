//! A graph as a model of a table's rows.

use std::{fmt, sync::Arc};

use ndarray::{Array2, ArrayView2, Axis};
use ort::{
    session::{OutputSelector, RunOptions, Session},
    value::{DynValue, Tensor},
};
use xai_core::{Error, Model, ModelError, Network, Outputs, Result, Scale, Schema, Table};

use super::{
    answers::{self, Classes},
    graph::{Graph, Input},
    network,
    proto::{BOOL, DOUBLE, FLOAT, INT32, INT64},
    runtime::Sessions,
};
use crate::import::matching::Source;

/// Whole numbers up to here are exact as `f64`.
const EXACT: f64 = (1_u64 << 53) as f64;

#[derive(Clone)]
pub(in crate::import) struct Runner {
    graph: Graph,
    schema: Schema,
    sources: Vec<Source>,
    outputs: Outputs,
    /// How to read the graph's label, if it has one and its classes are known.
    classes: Option<Classes>,
    sessions: Arc<Sessions>,
}

impl Runner {
    pub fn new(
        graph: &Graph,
        schema: &Schema,
        sources: Vec<Source>,
        outputs: &Outputs,
    ) -> Result<Self> {
        Ok(Self {
            graph: graph.clone(),
            schema: schema.clone(),
            sources,
            outputs: outputs.clone(),
            classes: graph.label.as_ref().and_then(|label| Classes::new(label, outputs)),
            sessions: Sessions::new(graph.bytes.clone())?.into(),
        })
    }

    /// The same graph as a model of its label output, if it has one.
    pub fn labels(&self) -> Option<Self> {
        Some(Self { outputs: Outputs::labels(self.classes.as_ref()?.names()), ..self.clone() })
    }

    /// The graph as a dense network, if it answers as ONNX Runtime does for the `reference` rows.
    pub fn network(&self, reference: &Table) -> Result<Network> {
        let network = network::read(&self.graph, &self.schema, &self.sources, &self.outputs)?;
        network::require_agreement(&network, self, reference).map(|()| network)
    }

    /// Appends the answers for `rows`.
    fn run(
        &self,
        session: &mut Session,
        rows: ArrayView2<'_, f64>,
        all: &mut Vec<f64>,
    ) -> Result<(), ModelError> {
        let (mut tensors, mut sources) = (Vec::new(), &self.sources[..]);
        for input in &self.graph.inputs {
            let own = sources.split_off(..input.columns()).expect("one for each column");
            tensors.push((input.name.as_str(), self.tensor(input, own, rows)?));
        }
        let scale = self.outputs.scale();
        let scores = self.graph.scores.as_ref().filter(|_| scale != Scale::Label);
        let classes = self.classes.as_ref().filter(|classes| classes.are_needed_on(scale));
        let wanted =
            scores.map(|scores| &*scores.name).into_iter().chain(classes.map(Classes::output));
        let selector = wanted.fold(OutputSelector::no_default(), |all, name| all.with(name));
        let options = RunOptions::new()?.with_outputs(selector);
        let answers = session.run_with_options(tensors, &options)?;
        let answer = |name: &str| answers.get(name).ok_or("it left out one of its outputs");

        let labels = classes.map(|classes| classes.read(answer(classes.output())?, rows.nrows()));
        let labels = labels.transpose()?;
        let Some(scores) = scores else {
            all.extend(labels.into_iter().flatten().map(|class| class as f64));
            return Ok(());
        };
        let mut numbers = answers::scores(answer(&scores.name)?, scores)?;
        if scores.is_negated && scale != Scale::Value {
            numbers.iter_mut().for_each(|score| *score = -*score);
        }
        if let (Some(classes), Some(labels)) = (classes, labels) {
            classes.require_agreement(&labels, &numbers, scores, scale)?;
        }
        all.extend(numbers);
        Ok(())
    }

    /// How many columns `count` answers for `rows` rows have.
    fn width(&self, count: usize, rows: usize) -> usize {
        let stated = self.graph.scores.as_ref().map_or(1, |scores| scores.width);
        match (self.outputs.scale(), self.outputs.names().len(), count.checked_div(rows)) {
            (Scale::Label, ..) => 1,
            // For two classes, exporters state one column where they give two, and the reverse.
            (Scale::Probability | Scale::Margin, 2, Some(found @ (1 | 2))) => found,
            _ => stated,
        }
    }

    fn tensor(
        &self,
        input: &Input,
        sources: &[Source],
        rows: ArrayView2<'_, f64>,
    ) -> Result<DynValue, ModelError> {
        let shape = Vec::from_iter([rows.nrows()].into_iter().chain(input.width));
        let whole = |x: f64| (x.fract() == 0.0 && x.abs() <= EXACT).then_some(x as i64);
        macro_rules! numbers {
            ($needs:literal, $convert:expr) => {
                Tensor::from_array((shape, self.cells(rows, sources, $needs, |x, _| $convert(x))?))?
                    .into_dyn()
            };
        }
        Ok(match input.element {
            FLOAT => numbers!("a 32-bit number", |x: f64| Some(x as f32)
                .filter(|narrow| narrow.is_infinite() == x.is_infinite())),
            DOUBLE => numbers!("a number", Some),
            INT64 => numbers!("a whole number", whole),
            INT32 => numbers!("a 32-bit whole number", |x| i32::try_from(whole(x)?).ok()),
            BOOL => numbers!("0 or 1", |x| (x == 0.0 || x == 1.0).then_some(x == 1.0)),
            _ => {
                let name =
                    |cell, source: &Source| Some(source.strings.get(level(cell)?)?.to_string());
                let names = self.cells(rows, sources, "a category", name)?;
                Tensor::from_string_array((shape, &names[..]))?.into_dyn()
            }
        })
    }

    /// The cells of `sources`, row after row. `convert` is given a cell and its source.
    fn cells<T>(
        &self,
        rows: ArrayView2<'_, f64>,
        sources: &[Source],
        needs: &str,
        convert: impl Fn(f64, &Source) -> Option<T>,
    ) -> Result<Vec<T>, ModelError> {
        let mut cells = Vec::with_capacity(rows.nrows() * sources.len());
        for row in rows.rows() {
            for source @ Source { column, recoding, .. } in sources {
                let cell = row[*column];
                let recoded = match recoding {
                    Some(codes) if !cell.is_nan() => {
                        level(cell).and_then(|l| codes.get(l).copied())
                    }
                    _ => Some(cell),
                };
                cells.push(recoded.and_then(|x| convert(x, source)).ok_or_else(|| {
                    let column = &self.schema.columns()[*column];
                    let (name, value) = (column.name(), column.value(cell));
                    format!(
                        "a cell of column {name:?} is {value}, but the ONNX graph needs {needs}"
                    )
                })?);
            }
        }
        Ok(cells)
    }
}

fn level(cell: f64) -> Option<usize> {
    (cell >= 0.0 && cell.fract() == 0.0).then_some(cell as usize)
}

impl Model for Runner {
    fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, ModelError> {
        let (expected, found) = (self.schema.columns().len(), rows.ncols());
        if found != expected {
            return Err(Error::WrongWidth { expected, found }.into());
        }
        let single_row = self.graph.inputs.iter().any(|input| input.single_row);
        let mut batches =
            rows.axis_chunks_iter(Axis(0), if single_row { 1 } else { rows.nrows().max(1) });
        let mut scores = Vec::new();
        self.sessions.with_one(|session| {
            batches.try_for_each(|batch| self.run(session, batch, &mut scores))
        })?;
        let count = scores.len();
        let shape = (rows.nrows(), self.width(count, rows.nrows()));
        let misshapen = |_| format!("it gave {count} scores for {} rows of {}", shape.0, shape.1);
        Ok(Array2::from_shape_vec(shape, scores).map_err(misshapen)?)
    }

    fn check_schema(&self, schema: &Schema) -> Result<()> {
        xai_core::internal::columns::require_same_columns(&self.schema, schema)
    }
}

impl fmt::Debug for Runner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runner").field("inputs", &self.graph.inputs).finish_non_exhaustive()
    }
}
