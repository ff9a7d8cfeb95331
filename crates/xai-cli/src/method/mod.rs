//! The flags that choose a method, a scale and the method's settings.

mod constraints;
mod settings;

use anyhow::Result;
use clap::{
    ValueEnum,
    builder::{PossibleValue, PossibleValuesParser, TypedValueParser},
};
use xai_core::{Error, Monitor, Scale, Table, predict};
use xai_methods::{
    FrontEnd, Method, Prepared, Reference, Request, Subject, default_scale, offered_scales,
};
use xai_models::BoundModel;

pub use self::settings::{Settings, value_of};
use crate::{failure::usage, input::Inputs};

/// Reads the value of `--method`.
pub fn method_parser() -> impl TypedValueParser<Value = Method> {
    let names =
        Method::ALL.iter().map(|method| PossibleValue::new(method.name()).help(method.help()));
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum OutputScale {
    /// The sum of the trees, which for two classes is the log-odds
    Margin,
    /// A classifier's probability
    Probability,
    /// A regression's prediction in its own unit
    Value,
}

/// A file's model on its own scale, without any labels that it has apart from its scores.
pub fn scores(model: &BoundModel) -> Subject {
    Subject::new(model.clone(), model.ensemble().cloned())
        .with_combinations(model.combinations().cloned())
}

/// The same `model`, which a method may also read as a network.
pub fn with_graph(model: Subject, inputs: &Inputs) -> Subject {
    let (bound, reference) = (inputs.model.clone(), inputs.reference.clone());
    model.with_graph(move || bound.network(&reference))
}

/// The model on the scale that `--output` names, or else on the default one.
pub fn on_scale(model: &Subject, output: Option<OutputScale>) -> Result<Subject> {
    let (own, has_trees) = (model.outputs().scale(), model.has_trees());
    let scale = match output {
        Some(OutputScale::Margin) => Scale::Margin,
        Some(OutputScale::Probability) => Scale::Probability,
        Some(OutputScale::Value) => Scale::Value,
        None => default_scale(FrontEnd::CommandLine, &offered_scales(own, has_trees), has_trees)
            .unwrap_or(own),
    };
    model.on(scale).map_err(|cause| usage(format_args!("--output {scale} does not apply: {cause}")))
}

/// The explainer that `request` asks for. A fault in the request is put down to its flag.
pub fn prepare(
    request: &Request,
    subject: &Subject,
    reference: Reference<'_>,
    monitor: Monitor,
) -> Result<Prepared> {
    if let Some(obstacle) = request.obstacle(subject) {
        let method = request.method();
        return Err(usage(format_args!("--method {method} does not apply: {obstacle}")));
    }
    request.prepare(subject, reference, monitor).map_err(with_flag_named)
}

/// Each flag is named after the library's setting. A name with a space is no setting, and LIME's
/// `samples` has no flag.
pub fn with_flag_named(error: Error) -> anyhow::Error {
    if let Error::Setting { name, value, allowed } = &error
        && !name.contains(' ')
        && *name != "samples"
    {
        let flag = if *name == "target" { "class".into() } else { name.replace('_', "-") };
        return usage(format_args!("--{flag} is {value}, but must be {allowed}"));
    }
    error.into()
}

/// The `subject`, knowing whether its margins are the log-odds of the probabilities of `shipped`.
pub fn with_link_seen(subject: Subject, shipped: &Subject, reference: &Table) -> Result<Subject> {
    if !subject.may_be_log_odds() || shipped.scale() != Scale::Probability {
        return Ok(subject);
    }
    let rows =
        reference.select((0..reference.len()).step_by(reference.len().div_ceil(16).max(1)))?;
    let second =
        |model: &Subject| predict(&model.model(), &rows).map(|p| p.scores().column(1).to_vec());
    // A model that fails here fails again when it is explained, with an error that names the row.
    Ok(match (second(&subject), second(shipped)) {
        (Ok(margins), Ok(probabilities)) => subject.with_link_seen(&margins, &probabilities),
        _ => subject,
    })
}
