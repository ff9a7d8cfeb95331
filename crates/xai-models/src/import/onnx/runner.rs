//! A graph as a model of a table's rows.

use std::fmt;

use ndarray::{Array2, ArrayView2, Axis};
use ort::{
    session::{OutputSelector, RunOptions, Session},
    value::{DynValue, DynValueTypeMarker, Tensor, TensorElementType, ValueType},
};
use xai_core::{Error, Model, ModelError, Outputs, Result, Schema};

use super::{
    graph::{Graph, Input, Scores},
    proto::{BOOL, DOUBLE, FLOAT, INT32, INT64},
    runtime::Sessions,
};
use crate::import::matching::Source;

/// Whole numbers up to here are exact as `f64`.
const EXACT: f64 = (1_u64 << 53) as f64;

pub(in crate::import) struct Runner {
    graph: Graph,
    schema: Schema,
    sources: Vec<Source>,
    outputs: Outputs,
    sessions: Sessions,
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
            sessions: Sessions::new(graph.bytes.clone())?,
        })
    }

    /// Appends the scores of `rows`.
    fn run(
        &self,
        session: &mut Session,
        rows: ArrayView2<'_, f64>,
        scores: &mut Vec<f64>,
    ) -> Result<(), ModelError> {
        let (mut tensors, mut sources) = (Vec::new(), &self.sources[..]);
        for input in &self.graph.inputs {
            let own = sources.split_off(..input.columns()).expect("one for each column");
            tensors.push((input.name.as_str(), self.tensor(input, own, rows)?));
        }
        let wanted = &self.graph.scores;
        let selector = OutputSelector::no_default().with(&wanted.name);
        let options = RunOptions::new()?.with_outputs(selector);
        let answers = session.run_with_options(tensors, &options)?;
        extract(answers.get(&wanted.name).ok_or("it gave no scores")?, wanted, scores)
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
            FLOAT => numbers!("a 32-bit number", |x| Some(x as f32).filter(|x| !x.is_infinite())),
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

fn extract(answer: &DynValue, wanted: &Scores, scores: &mut Vec<f64>) -> Result<(), ModelError> {
    let Some(places) = &wanted.places else {
        match answer.dtype().tensor_type() {
            Some(TensorElementType::Float64) => {
                scores.extend(answer.try_extract_tensor::<f64>()?.1)
            }
            _ => scores.extend(answer.try_extract_tensor::<f32>()?.1.iter().map(|&x| f64::from(x))),
        }
        return Ok(());
    };
    for map in answer.try_extract_sequence::<DynValueTypeMarker>()? {
        let pairs = match map.dtype() {
            ValueType::Map { key: TensorElementType::String, .. } => {
                map.try_extract_key_values::<String, f32>()?
            }
            _ => {
                let pairs = map.try_extract_key_values::<i64, f32>()?;
                pairs.into_iter().map(|(class, score)| (class.to_string(), score)).collect()
            }
        };
        // A map is sorted by its keys, which the classes need not be.
        let start = scores.len();
        scores.resize(start + wanted.width, f64::NAN);
        for (class, score) in pairs {
            scores[start + places.get(&class).ok_or("it gave an unknown class")?] = score.into();
        }
    }
    Ok(())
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
        let (count, shape) = (scores.len(), (rows.nrows(), self.graph.scores.width));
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
