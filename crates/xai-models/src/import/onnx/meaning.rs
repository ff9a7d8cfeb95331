//! What a graph's outputs mean.
//!
//! ONNX does not say whether an output holds probabilities, or whose they are. Exporters call all
//! scores "probabilities", so the meaning is read from the operators that compute them.

use std::collections::HashSet;

use xai_core::{Error, Outputs, Result};

use super::{
    graph::{Label, Scores},
    label::Trail,
    proto::{DOUBLE, FLOAT, Graph, INT32, INT64, Node, Outlet, STRING},
    wiring::{LONGEST_WALK, Wiring},
};
use crate::import::{MAX_OUTPUTS, listed, numbered, unnamed_values, within_limit};

pub(super) struct Meaning {
    pub outputs: Outputs,
    pub scores: Option<Scores>,
    pub label: Option<Label>,
    pub why_no_class_scores: Option<String>,
}

impl Meaning {
    pub fn of(graph: &Graph) -> Result<Self> {
        let wiring = Wiring::new(graph);
        let is_discrete =
            |outlet: &&Outlet| matches!(outlet.element(), Some(INT32 | INT64 | STRING));
        let (discrete, others): (Vec<_>, Vec<_>) = graph.output.iter().partition(is_discrete);
        let (mut decision, mut class_list) = (None, None);
        for outlet in discrete.into_iter().take(LONGEST_WALK) {
            let trail = Trail::to(&outlet.name, &wiring);
            match trail.constant(&wiring) {
                Some(classes) => class_list = class_list.or(Some(classes)),
                None => decision = decision.or(Some((outlet, trail))),
            }
        }
        if let [outlet] = others[..] {
            return Self::of_scores(outlet, decision, class_list, &wiring);
        }
        let names = listed(&Vec::from_iter(graph.output.iter().map(|outlet| &outlet.name)));
        let fact = format!("{} outputs of scores among [{names}]", others.len());
        let label = decision.map(|(outlet, trail)| trail.label(&outlet.name, None));
        Self::of_labels(label, None, format!("the ONNX graph has {fact}")).ok_or_else(|| {
            Error::Unsupported(format!(
                "an ONNX model needs exactly one output of scores, or a label whose classes it \
                 lists, but this has {fact}"
            ))
        })
    }

    /// A graph whose scores are of no use as its classes', if its label has known classes.
    fn of_labels(label: Option<Label>, scores: Option<Scores>, why: String) -> Option<Self> {
        let classes = label.as_ref()?.classes.as_ref();
        let outputs = Outputs::labels(classes.filter(|c| (2..=MAX_OUTPUTS).contains(&c.len()))?);
        Some(Self { outputs, scores, label, why_no_class_scores: Some(why) })
    }

    fn of_scores<'a>(
        outlet: &'a Outlet,
        decision: Option<(&'a Outlet, Trail<'a>)>,
        class_list: Option<Vec<String>>,
        wiring: &Wiring<'a>,
    ) -> Result<Self> {
        let zip_map = wiring.producer(&outlet.name).filter(|node| node.op_type == "ZipMap");
        let keys = zip_map.and_then(Node::classes);
        let tensor = zip_map.and_then(|node| node.input.first()).unwrap_or(&outlet.name);
        let stated = keys.as_ref().map(Vec::len).or_else(|| stated_width(outlet));
        let stated = stated.map(|width| within_limit(width, MAX_OUTPUTS, "outputs")).transpose()?;

        let decision =
            decision.filter(|(label, trail)| !is_multi_label(label, trail, tensor, wiring));
        let mut label = decision.as_ref().map(|(label, trail)| trail.label(&label.name, stated));
        let named = keys.clone().or(class_list);
        let conflict = label.as_mut().zip(named.as_ref()).and_then(|(l, named)| adopt(l, named));
        let classes = named.or_else(|| label.as_ref()?.classes.clone());
        let is_table =
            matches!(outlet.element(), Some(FLOAT | DOUBLE)) && outlet.sizes().len() <= 2;
        let width = stated.or(classes.as_ref().filter(|_| is_table).map(Vec::len)).ok_or_else(|| {
            Error::Unsupported(format!(
                "the ONNX output {:?} is neither a ZipMap nor rows of a stated number of floats",
                outlet.name
            ))
        })?;
        let mut scores = Scores {
            name: outlet.name.clone(),
            width: within_limit(width, MAX_OUTPUTS, "outputs")?,
            places: keys.map(|keys| keys.into_iter().zip(0..).collect()),
            is_negated: false,
            are_votes: are_votes(tensor, wiring),
        };

        let trail = decision.as_ref().map(|(_, trail)| trail);
        let machine = trail.and_then(|trail| trail.chooser).filter(|node| is_pairwise(node));
        let pairs = machine.and_then(|machine| read_machine(machine, tensor, &mut scores, wiring));
        if let Some(why) = conflict.or(pairs) {
            let meaning = Self::of_labels(label, Some(scores), why.clone());
            return meaning.ok_or(Error::Unsupported(why));
        }

        let are_margins =
            scores.are_votes || are_opposites(tensor, wiring) || are_unbounded(tensor, wiring);
        let last = wiring.producer(tensor).map_or("", |node| &node.op_type);
        let operator = trail.map_or("", Trail::operator);
        let classes = match classes {
            // The nearest cluster has the lowest distance, which is no score of a class.
            _ if operator == "ArgMin" => None,
            Some(classes) if classes.len() == width && width > 1 => Some(classes),
            // A lone number beside a label, as an outlier detector gives, is no class's score. The
            // exceptions are a classifier's own margin, and onnxmltools's export of binary:hinge,
            // which states one column and gives two.
            Some(classes) if (classes.len(), width) == (2, 1) => {
                let is_own = operator.ends_with("Classifier") && (are_margins || last == "Where");
                is_own.then_some(classes)
            }
            _ => (width > 1 && (last == "Softmax" || label.is_some()))
                .then(|| numbered(width).collect()),
        };
        let outputs = match classes {
            Some(classes) if are_margins => Outputs::margins(classes),
            Some(classes) => Outputs::probabilities(classes),
            None => unnamed_values(width),
        };
        // Classes that are not as many as the scores were misread, and must not name them.
        if let Some(label) = &mut label {
            label.classes.take_if(|classes| classes.len() != width.max(2));
        }
        Ok(Self { outputs, scores: Some(scores), label, why_no_class_scores: None })
    }
}

fn stated_width(outlet: &Outlet) -> Option<usize> {
    match (outlet.element()?, &outlet.sizes()[..]) {
        (FLOAT | DOUBLE, [_]) => Some(1),
        (FLOAT | DOUBLE, &[_, width]) => width,
        _ => None,
    }
}

/// Whether each score is decided by itself, so that a row has many labels and no one class.
fn is_multi_label<'a>(
    label: &Outlet,
    trail: &Trail<'a>,
    scores: &'a str,
    wiring: &Wiring<'a>,
) -> bool {
    let cut =
        trail.chooser.filter(|node| node.op_type == "Binarizer").and_then(|n| n.input.first());
    matches!(label.sizes()[..], [_, Some(2..)])
        || cut.is_some_and(|cut| wiring.original(cut) == wiring.original(scores))
}

/// Gives `label` the classes that the scores are `named` with, or says why they cannot be its own.
fn adopt(label: &mut Label, named: &[String]) -> Option<String> {
    if let Some(own) = label.classes.as_ref().filter(|own| *own != named) {
        let is_reordered = own.iter().collect::<HashSet<_>>() == named.iter().collect();
        if is_reordered || !own.iter().cloned().eq(numbered(named.len())) {
            let (own, named) = (listed(own), listed(named));
            return Some(format!(
                "the ONNX graph's label has the classes {own}, but its scores are named {named}"
            ));
        }
        label.is_position = true;
    }
    label.classes = Some(named.into());
    None
}

/// Whether `node` is a support vector machine that sets each class against each other.
fn is_pairwise(node: &Node) -> bool {
    node.op_type == "SVMClassifier" && node.attribute("vectors_per_class").is_some()
}

/// Corrects `scores` if they are those of the `machine` that decides the label, or says why they
/// are not the classes' own.
fn read_machine<'a>(
    machine: &'a Node,
    tensor: &'a str,
    scores: &mut Scores,
    wiring: &Wiring<'a>,
) -> Option<String> {
    // skl2onnx's option `raw_scores` negates whatever the machine gives, even probabilities.
    let negated = negated(tensor, wiring);
    let (tensor, is_negated) = (negated.unwrap_or(tensor), negated.is_some());
    if wiring.original(tensor) != machine.output.get(1)? {
        return None;
    }
    let classes = machine.classes()?.len();
    if !machine.floats("prob_a").is_empty() {
        scores.is_negated = is_negated;
    } else if classes > 2 {
        scores.width = classes * (classes - 1) / 2;
        return Some(
            "the ONNX graph's scores compare pairs of classes, one against one, and are not the \
             classes' own (scikit-learn exports those with decision_function_shape=\"ovr\")"
                .into(),
        );
    } else if machine.is_untransformed() {
        // ONNX Runtime puts the score that speaks for the first class in the second column.
        scores.is_negated = !is_negated;
    } else {
        return Some("the ONNX graph's scores are a transform of the other class's".into());
    }
    None
}

/// The value that `value` is the negation of, if it is one.
fn negated<'a>(value: &'a str, wiring: &Wiring<'a>) -> Option<&'a str> {
    let is_minus_one = |name| wiring.constant(name).is_some_and(|c| c.fractions().eq([-1.0]));
    let node = wiring.producer(value)?;
    match (node.op_type.as_str(), &node.input[..]) {
        ("Neg", [source]) => Some(source),
        ("Mul", [source, factor]) if is_minus_one(factor) => Some(source),
        _ => None,
    }
}

/// Whether `scores` are a number's negation beside that number, as the margins of two classes are.
fn are_opposites<'a>(scores: &'a str, wiring: &Wiring<'a>) -> bool {
    let pair = wiring.producer(scores).filter(|node| node.op_type == "Concat");
    let Some([first, second]) = pair.map(|node| &node.input[..]) else { return false };
    negated(first, wiring).is_some_and(|source| wiring.original(source) == wiring.original(second))
}

/// Whether `scores` are votes plus a scaled confidence, as skl2onnx sums up contests of pairs.
fn are_votes<'a>(scores: &'a str, wiring: &Wiring<'a>) -> bool {
    let operator = |value: &'a String| wiring.producer(value).map_or("", |node| &node.op_type);
    let sum = wiring.producer(scores).filter(|node| node.op_type == "Add");
    sum.is_some_and(|sum| sum.input.iter().map(operator).eq(["Concat", "Div"]))
}

/// Whether a sum with weights of either sign reaches `scores` with nothing on the way to bound it.
fn are_unbounded<'a>(scores: &'a str, wiring: &Wiring<'a>) -> bool {
    let has_negative = |name: &'a String| {
        wiring.constant(name).is_some_and(|weights| weights.fractions().any(|weight| weight < 0.0))
    };
    let (mut waiting, mut seen) = (vec![scores], HashSet::new());
    while let Some(value) = waiting.pop() {
        let Some(node) = wiring.producer(value) else { continue };
        if !seen.insert(node.output.first()) {
            continue;
        }
        let is_sum = match node.op_type.as_str() {
            "Add" | "Sub" | "Mul" | "Neg" | "Sum" | "Concat" | "ReduceMean" | "ReduceSum" => {
                waiting.extend(node.input.iter().map(String::as_str));
                false
            }
            "Slice" | "ArrayFeatureExtractor" => {
                waiting.extend(node.input.first().map(String::as_str));
                false
            }
            "MatMul" | "Gemm" => node.input.iter().any(has_negative),
            "LinearClassifier" => true,
            "SVMClassifier" => node.floats("prob_a").is_empty(),
            "TreeEnsembleClassifier" => node.floats("class_weights").iter().any(|&leaf| leaf < 0.0),
            _ => false,
        };
        if is_sum && node.is_untransformed() {
            return true;
        }
    }
    false
}
