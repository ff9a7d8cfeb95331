//! Following a graph's nodes from its inputs to its scores.

use std::collections::{HashMap, HashSet};

use ndarray::Array2;
use xai_core::{Activation, Error, Result, TreeLink};

use super::{
    flow::{Flow, Stages, Step, Term},
    gates, no_network, tensor,
};
use crate::import::{
    damaged,
    onnx::{
        graph::Input,
        proto::{DOUBLE, FLOAT, Graph, Node},
        wiring::Wiring,
    },
};

/// The sets of operators that ONNX itself defines. Another set may use their names differently.
const STANDARD_DOMAINS: [&str; 3] = ["", "ai.onnx", "ai.onnx.ml"];

/// The operators whose inputs after the first are shapes, positions or switches.
const WITH_SETTINGS_AS_INPUTS: [&str; 6] =
    ["Reshape", "Squeeze", "Unsqueeze", "Dropout", "Gather", "ArrayFeatureExtractor"];

/// The flow that reaches the output named `scores`. `columns` has the table's column for each
/// column of the `inputs` in turn.
pub(super) fn follow(
    graph: &Graph,
    inputs: &[Input],
    mut columns: impl Iterator<Item = usize>,
    scores: &str,
    stages: &mut Stages,
) -> Result<Flow> {
    let mut values = HashMap::new();
    for input in inputs {
        let terms = columns.by_ref().take(input.columns()).map(Term::plain).collect();
        values.insert(input.name.as_str(), Value::Flow(Flow { stage: None, terms }));
    }
    let mut reader = Reader { wiring: Wiring::new(graph), values, stages };
    for node in nodes_behind(scores, graph) {
        let value = reader.result_of(node)?;
        reader.values.insert(&node.output[0], value);
    }
    match reader.value(scores)? {
        Value::Flow(flow) => Ok(flow),
        Value::Matrix(_) => Err(no_network("its scores do not depend on its inputs")),
    }
}

/// The nodes that `scores` are computed by, in the order of running. That leaves out those that
/// choose a label or work out a shape.
fn nodes_behind<'a>(scores: &'a str, graph: &'a Graph) -> impl Iterator<Item = &'a Node> {
    let (mut needed, mut nodes) = (HashSet::from([scores]), Vec::new());
    for node in graph.node.iter().rev().filter(|node| node.op_type != "Constant") {
        if node.output.iter().any(|name| !name.is_empty() && needed.contains(name.as_str())) {
            let has_settings = WITH_SETTINGS_AS_INPUTS.contains(&node.op_type.as_str());
            let count = if has_settings { 1 } else { node.input.len() };
            needed.extend(node.input.iter().take(count).map(String::as_str));
            nodes.push(node);
        }
    }
    nodes.into_iter().rev()
}

#[derive(Clone)]
enum Value {
    /// It depends on the row.
    Flow(Flow),
    /// It is the same for every row.
    Matrix(Array2<f64>),
}

struct Reader<'a> {
    wiring: Wiring<'a>,
    values: HashMap<&'a str, Value>,
    stages: &'a mut Stages,
}

impl<'a> Reader<'a> {
    fn result_of(&mut self, node: &'a Node) -> Result<Value> {
        if !STANDARD_DOMAINS.contains(&node.domain.as_str()) {
            return Err(refusal(node, &format!("is from {:?}", node.domain)));
        }
        let is_along_columns = |default| matches!(node.int_or("axis", default), 1 | -1);
        let flow = match node.op_type.as_str() {
            "Identity" | "ZipMap" => return self.input(node, 0),
            "Cast" if matches!(node.int_or("to", 0).try_into(), Ok(FLOAT | DOUBLE)) => {
                return self.input(node, 0);
            }
            "Cast" => return Err(refusal(node, "makes something other than floats or doubles")),
            "Transpose" if node.attribute("perm").is_none_or(|order| order.ints == [1, 0]) => {
                return Ok(Value::Matrix(self.matrix(node, 0)?.reversed_axes()));
            }
            "Flatten" | "Softmax" | "Concat" if !is_along_columns(1) => {
                return Err(refusal(node, "works across rows"));
            }
            "Flatten" | "Squeeze" | "Unsqueeze" => self.flow(node, 0)?,
            "Reshape" => self.reshaped(node)?,
            "Dropout" => self.without_dropout(node)?,
            "Concat" => self.concatenated(node)?,
            "Gather" if is_along_columns(0) => self.picked(node)?,
            "ArrayFeatureExtractor" => self.picked(node)?,
            "MatMul" | "Gemm" => self.product(node)?,
            "Add" | "Sub" | "Mul" | "Div" => self.arithmetic(node)?,
            "Neg" => self.flow(node, 0)?.affine(-1.0, 0.0),
            "Scaler" => self.scaled(node)?,
            "BatchNormalization" => self.normalised(node)?,
            "Softmax" => self.linked(node, Step::Link(TreeLink::Softmax, "Softmax"))?,
            "Exp" => self.linked(node, Step::Link(TreeLink::Exp, "Exp"))?,
            _ => self.activated(node)?,
        };
        Ok(Value::Flow(flow))
    }

    /// A copy of the value with this name. Every copy counts towards the limit on memory.
    fn value(&mut self, name: &'a str) -> Result<Value> {
        let value = match (self.values.get(name), self.wiring.constant(name)) {
            (Some(value), _) => value.clone(),
            (None, Some(constant)) => Value::Matrix(tensor::matrix(constant)?),
            (None, None) => {
                return Err(no_network(format!("{name:?} is no tensor, and no earlier result")));
            }
        };
        match &value {
            Value::Flow(flow) => self.stages.reserve(flow.width(), size_of::<Term>() / 8)?,
            Value::Matrix(matrix) => self.stages.reserve(matrix.nrows(), matrix.ncols())?,
        }
        Ok(value)
    }

    fn input(&mut self, node: &'a Node, place: usize) -> Result<Value> {
        let absent = || damaged(format!("the ONNX operator {} lacks an input", node.op_type));
        self.value(given(node, place).ok_or_else(absent)?)
    }

    fn flow(&mut self, node: &'a Node, place: usize) -> Result<Flow> {
        match self.input(node, place)? {
            Value::Flow(flow) => Ok(flow),
            Value::Matrix(_) => Err(refusal(node, "is given a constant in place of the rows")),
        }
    }

    fn matrix(&mut self, node: &'a Node, place: usize) -> Result<Array2<f64>> {
        match self.input(node, place)? {
            Value::Matrix(matrix) => Ok(matrix),
            Value::Flow(_) => Err(refusal(node, "is given the rows in place of a constant")),
        }
    }

    fn per_column(&mut self, node: &'a Node, place: usize, width: usize) -> Result<Vec<f64>> {
        tensor::for_each_column(&self.matrix(node, place)?, width).ok_or_else(|| misfit(node))
    }

    /// The number that an input holds throughout, or `default` if it is left out.
    fn number_or(&mut self, node: &'a Node, place: usize, default: f64) -> Result<f64> {
        if given(node, place).is_none() {
            return Ok(default);
        }
        let numbers = self.matrix(node, place)?;
        let first = numbers[[0, 0]];
        let varies = || refusal(node, "has a setting of its own for each unit");
        numbers.iter().all(|&number| number == first).then_some(first).ok_or_else(varies)
    }

    /// The whole numbers of a constant input.
    fn whole_numbers(
        &self,
        node: &'a Node,
        place: usize,
    ) -> Option<impl Iterator<Item = i64> + use<'a>> {
        self.wiring.constant(given(node, place)?)?.whole_numbers()
    }

    /// A shape that is worked out while the graph runs is taken to keep the rows as they are. The
    /// comparison with the runtime shows whether it does.
    fn reshaped(&mut self, node: &'a Node) -> Result<Flow> {
        let flow = self.flow(node, 0)?;
        let Some(shape) = self.whole_numbers(node, 1) else { return Ok(flow) };
        let width = flow.width() as i64;
        let keeps_rows = match Vec::from_iter(shape.take(3))[..] {
            [_] => width == 1,
            [rows, columns] => columns == width || columns == 0 || (columns == -1 && rows >= 0),
            _ => false,
        };
        keeps_rows.then_some(flow).ok_or_else(|| refusal(node, "changes the number of columns"))
    }

    fn without_dropout(&mut self, node: &'a Node) -> Result<Flow> {
        let is_off = |switch| {
            let names = self.wiring.constant(switch).and_then(|constant| constant.names());
            names.is_some_and(|names| names == ["0"])
        };
        if !given(node, 2).is_none_or(is_off) {
            return Err(refusal(node, "is in training mode"));
        }
        self.flow(node, 0)
    }

    fn concatenated(&mut self, node: &'a Node) -> Result<Flow> {
        let mut all = self.flow(node, 0)?;
        for place in 1..node.input.len() {
            let next = self.flow(node, place)?;
            if next.stage != all.stage {
                return Err(refusal(node, "joins two branches"));
            }
            all.terms.extend(next.terms);
        }
        Ok(all)
    }

    fn picked(&mut self, node: &'a Node) -> Result<Flow> {
        let flow = self.flow(node, 0)?;
        let term = |index: i64| {
            let index = if index < 0 { index + flow.width() as i64 } else { index };
            flow.terms.get(usize::try_from(index).ok()?).copied()
        };
        let terms = self.whole_numbers(node, 1).and_then(|indices| indices.map(term).collect());
        let terms = terms.filter(|terms: &Vec<Term>| !terms.is_empty());
        let terms = terms.ok_or_else(|| refusal(node, "does not pick fixed columns"))?;
        self.stages.reserve(terms.len(), size_of::<Term>() / 8)?;
        Ok(Flow { terms, ..flow })
    }

    /// MatMul is a Gemm without attributes or a bias.
    fn product(&mut self, node: &'a Node) -> Result<Flow> {
        if node.int_or("transA", 0) != 0 {
            return Err(refusal(node, "transposes the rows"));
        }
        let (input, weights) = (self.flow(node, 0)?, self.matrix(node, 1)?);
        // A vector of weights was read as a row, but MatMul takes it for a column.
        let is_vector = weights.nrows() == 1 && input.width() > 1;
        let is_transposed = node.int_or("transB", 0) != 0 || is_vector;
        let weights = if is_transposed { weights.reversed_axes() } else { weights };
        if weights.nrows() != input.width() {
            return Err(misfit(node));
        }
        let units = weights.ncols();
        let biases = match given(node, 2) {
            Some(_) => self.per_column(node, 2, units)?,
            None => vec![0.0; units],
        };
        let (alpha, beta) = (node.float_or("alpha", 1.0), node.float_or("beta", 1.0));
        let sums = self.stages.push(input, Step::Product(weights));
        Ok(sums.mapped(biases.into_iter().map(|bias| (alpha, beta * bias))))
    }

    fn arithmetic(&mut self, node: &'a Node) -> Result<Flow> {
        let (flow, numbers, flow_is_first) = match (self.input(node, 0)?, self.input(node, 1)?) {
            (Value::Flow(flow), Value::Matrix(numbers)) => (flow, numbers, true),
            (Value::Matrix(numbers), Value::Flow(flow)) => (flow, numbers, false),
            (Value::Flow(first), Value::Flow(second)) => return self.joined(node, first, second),
            (Value::Matrix(_), Value::Matrix(_)) => {
                return Err(refusal(node, "is given a constant in place of the rows"));
            }
        };
        let scale_and_shift: fn(f64) -> (f64, f64) = match (node.op_type.as_str(), flow_is_first) {
            ("Add", _) => |number| (1.0, number),
            ("Sub", true) => |number| (1.0, -number),
            ("Sub", false) => |number| (-1.0, number),
            ("Mul", _) => |number| (number, 0.0),
            (_, true) => |number| (1.0 / number, 0.0),
            (_, false) => return Err(refusal(node, "divides by a value that depends on the row")),
        };
        let numbers =
            tensor::for_each_column(&numbers, flow.width()).ok_or_else(|| misfit(node))?;
        Ok(flow.mapped(numbers.into_iter().map(scale_and_shift)))
    }

    /// Arithmetic on two values that both depend on the row, which only a gate may do.
    fn joined(&mut self, node: &Node, first: Flow, second: Flow) -> Result<Flow> {
        let mut gated = |value, gate| gates::product(value, gate, self.stages);
        let is_product = node.op_type == "Mul";
        let gated = is_product.then(|| gated(&first, &second).or_else(|| gated(&second, &first)));
        gated.flatten().ok_or_else(|| refusal(node, "joins two branches"))
    }

    fn scaled(&mut self, node: &'a Node) -> Result<Flow> {
        let flow = self.flow(node, 0)?;
        let per_column = |name| match node.floats(name) {
            &[only] => Ok(vec![only; flow.width()]),
            each if each.len() == flow.width() => Ok(each.to_vec()),
            _ => Err(misfit(node)),
        };
        let pairs = per_column("scale")?.into_iter().zip(per_column("offset")?);
        let pairs = pairs.map(|(scale, offset)| (f64::from(scale), f64::from(offset)));
        Ok(flow.mapped(pairs.map(|(scale, offset)| (scale, -offset * scale))))
    }

    fn normalised(&mut self, node: &'a Node) -> Result<Flow> {
        if node.int_or("training_mode", 0) != 0 || node.output.len() > 1 {
            return Err(refusal(node, "is in training mode"));
        }
        let flow = self.flow(node, 0)?;
        let (width, epsilon) = (flow.width(), node.float_or("epsilon", 1e-5));
        let mut list = |place| self.per_column(node, place, width);
        let (gains, biases, means, variances) = (list(1)?, list(2)?, list(3)?, list(4)?);
        Ok(flow.mapped((0..width).map(|column| {
            let scale = gains[column] / (variances[column] + epsilon).sqrt();
            (scale, biases[column] - scale * means[column])
        })))
    }

    fn linked(&mut self, node: &'a Node, link: Step) -> Result<Flow> {
        let input = self.flow(node, 0)?;
        Ok(self.stages.push(input, link))
    }

    /// Some activations are another one between two linear steps, which the flows take in.
    fn activated(&mut self, node: &'a Node) -> Result<Flow> {
        let alpha_or = |default| node.float_or("alpha", default);
        let (mut before, mut gain) = ((1.0, 0.0), 1.0);
        let activation = match node.op_type.as_str() {
            "Relu" => Activation::Relu,
            "LeakyRelu" => Activation::LeakyRelu { slope: alpha_or(0.01) },
            "PRelu" => Activation::LeakyRelu { slope: self.number_or(node, 1, 0.0)? },
            "Abs" => Activation::LeakyRelu { slope: -1.0 },
            "Sigmoid" => Activation::Sigmoid,
            "Tanh" => Activation::Tanh,
            "Erf" => Activation::Erf,
            "Softsign" => Activation::Softsign,
            "Softplus" => Activation::Softplus,
            "Elu" => Activation::Elu { alpha: alpha_or(1.0) },
            "Gelu" if node.attribute("approximate").is_some_and(|way| way.text == b"tanh") => {
                Activation::GeluTanh
            }
            "Gelu" => Activation::Gelu,
            // The bounds were attributes until version 11 of the operators.
            "Clip" => Activation::Clip {
                least: self.number_or(node, 1, node.float_or("min", f64::MIN).max(f64::MIN))?,
                most: self.number_or(node, 2, node.float_or("max", f64::MAX).min(f64::MAX))?,
            },
            "Selu" => {
                gain = node.float_or("gamma", 1.050_701_022_148_132_3);
                Activation::Elu { alpha: alpha_or(1.673_263_192_176_818_8) }
            }
            "Celu" => {
                (before, gain) = ((1.0 / alpha_or(1.0), 0.0), alpha_or(1.0));
                Activation::Elu { alpha: 1.0 }
            }
            "Swish" => {
                (before, gain) = ((alpha_or(1.0), 0.0), 1.0 / alpha_or(1.0));
                Activation::Silu
            }
            "HardSigmoid" => {
                before = (alpha_or(0.2), node.float_or("beta", 0.5));
                Activation::Clip { least: 0.0, most: 1.0 }
            }
            _ => return Err(refusal(node, "is not among those that can be read")),
        };
        let input = self.flow(node, 0)?.affine(before.0, before.1);
        Ok(self.stages.activate(input, activation).affine(gain, 0.0))
    }
}

/// The name of an input, unless it is an optional one that was left out.
fn given(node: &Node, place: usize) -> Option<&str> {
    node.input.get(place).map(String::as_str).filter(|name| !name.is_empty())
}

fn refusal(node: &Node, fault: &str) -> Error {
    no_network(format!("its operator {} {fault}", node.op_type.escape_debug()))
}

fn misfit(node: &Node) -> Error {
    refusal(node, "has a constant whose shape does not fit the columns")
}
