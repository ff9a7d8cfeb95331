//! The methods' settings as flags, which are made from the builders' own declarations.

use std::collections::HashSet;

use anyhow::Result;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, error::ErrorKind};
use serde_json::Value;
use xai_core::{
    Target,
    internal::catalogue::{Setting, read},
};
use xai_methods::{Method, Request};

use super::{constraints, with_flag_named};
use crate::failure::require_usage;

/// The settings whose flags were given, by name.
#[derive(Default)]
pub struct Settings(Vec<(&'static str, Value)>);

impl Settings {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().find_map(|(given, value)| (*given == name).then_some(value))
    }

    pub fn seed(&self) -> Result<u64> {
        self.get("seed").map_or(Ok(0), |seed| read("seed", seed, "")).map_err(with_flag_named)
    }

    /// Refuses a setting that none of `methods` has, unless the command itself `also_uses` it.
    pub fn require_use_by(&self, methods: &[Method], also_uses: &[&str]) -> Result<()> {
        for (name, value) in self.0.iter().filter(|(name, _)| !also_uses.contains(name)) {
            let (mut flag, mut users) = (name.replace('_', "-"), users_of(name));
            if methods.iter().any(|method| users.contains(method)) {
                flag += &format!(" {}", value.as_str().unwrap_or_default());
            }
            users.retain(|&method| takes(method, name, value));
            let fault =
                format!("--{flag} does not apply to {}; it is for {}", list(methods), list(&users));
            require_usage(methods.iter().any(|method| users.contains(method)), fault)?;
        }
        Ok(())
    }

    /// The request to explain `target` by `method`, with those settings that the method has.
    pub fn request(&self, method: Method, target: &Target) -> Result<Request> {
        let target = ("target", serde_json::to_value(target)?);
        let own = self.0.iter().filter(|(name, value)| takes(method, name, value));
        let mut settings = own.chain((!method.explains_decision()).then_some(&target));
        settings
            .try_fold(Request::new(method), |request, (name, value)| {
                request.with(name, value.clone())
            })
            .map_err(with_flag_named)
    }
}

impl Args for Settings {
    fn augment_args(command: Command) -> Command {
        command.next_help_heading("Method settings").args(flags().iter().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Settings {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |Setting { name, default, .. }| match default {
            Value::Bool(_) => matches.get_flag(name).then_some((name, true.into())),
            Value::Array(_) => {
                matches.get_many::<String>(name).map(|names| (name, names.cloned().collect()))
            }
            Value::Object(_) => matches
                .get_many::<(String, Value)>(name)
                .map(|entries| (name, entries.cloned().collect())),
            _ if name == "target_range" => {
                matches.get_one::<Value>(name).map(|ends| (name, ends.clone()))
            }
            _ => matches.get_one::<String>(name).map(|text| (name, value_of(text))),
        };
        for Setting { name, .. } in flags().iter().filter(|own| own.default.is_object()) {
            let mut columns = HashSet::new();
            let mut entries = matches.get_many::<(String, Value)>(name).into_iter().flatten();
            if let Some((column, _)) = entries.find(|(column, _)| !columns.insert(column)) {
                let fault = format!("--{} is given twice for {column:?}", name.replace('_', "-"));
                return Err(clap::Error::raw(ErrorKind::ArgumentConflict, fault));
            }
        }
        Ok(Self(flags().into_iter().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|settings| *self = settings)
    }
}

/// Each setting that has a flag, as the first method that takes it declares it.
fn flags() -> Vec<Setting> {
    let of_method = |&method: &Method| {
        let settings = method.settings().into_iter();
        settings.filter(move |setting| users_of(setting.name).first() == Some(&method))
    };
    Method::ALL.iter().flat_map(of_method).collect()
}

fn users_of(name: &str) -> Vec<Method> {
    Method::ALL.iter().copied().filter(|method| method.flags().contains(&name)).collect()
}

/// A method's own declaration of a setting, if it has a flag for it.
fn declared_by(method: Method, name: &str) -> Option<Setting> {
    method.settings().into_iter().find(|own| own.name == name && method.flags().contains(&name))
}

/// Two methods may share a flag and not its choices, as with `--sampling`.
fn takes(method: Method, name: &str, value: &Value) -> bool {
    declared_by(method, name)
        .is_some_and(|own| own.choices.is_empty() || own.choices.iter().any(|word| value == word))
}

fn flag(setting: &Setting) -> Arg {
    let name = setting.name;
    let declared = Vec::from_iter(
        users_of(name).into_iter().filter_map(|method| Some((method, declared_by(method, name)?))),
    );
    let meanings = Vec::from_iter(declared.chunk_by(|a, b| a.1.choices == b.1.choices));
    let helps = meanings
        .iter()
        .map(|alike| help(&alike[0].1, &Vec::from_iter(alike.iter().map(|own| own.0))));
    let flag = Arg::new(name).long(name.replace('_', "-")).help(Vec::from_iter(helps).join("; "));
    let value_name = name.rsplit('_').next().unwrap_or(name).to_uppercase();
    let choices = Vec::from_iter(meanings.iter().flat_map(|alike| alike[0].1.choices.clone()));
    match setting.default {
        Value::Bool(_) => flag.action(ArgAction::SetTrue),
        Value::Array(_) => flag.action(ArgAction::Append).value_name("NAME"),
        Value::Object(_) => flag
            .action(ArgAction::Append)
            .value_name(constraints::value_name(name))
            .value_parser(move |text: &str| constraints::entry(name, text)),
        _ if name == "target_range" => {
            flag.value_name("LOW..HIGH").allow_hyphen_values(true).value_parser(constraints::range)
        }
        _ if name == "target_error" => flag.value_name(value_name).value_parser(positive),
        _ if choices.is_empty() => flag.value_name(value_name),
        _ => flag.value_name(value_name).value_parser(choices),
    }
}

fn help(setting: &Setting, users: &[Method]) -> String {
    let mut help = setting.help.trim_end_matches('.').to_string();
    if users != users_of("seed") {
        help = format!("{}: {}{}", list(users), help[..1].to_lowercase(), &help[1..]);
    }
    let default = match &setting.default {
        Value::Bool(_) => String::new(),
        Value::Array(_) | Value::Object(_) => return help + "; may be repeated",
        Value::Null => setting.unset.into(),
        Value::String(word) => word.clone(),
        number => number.to_string(),
    };
    if default.is_empty() { help } else { format!("{help} [default: {default}]") }
}

/// Text that is no number stays text, and the setting then says what it takes.
pub fn value_of(text: &str) -> Value {
    let fraction = text.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::from);
    text.parse::<u64>().ok().map(Value::from).or(fraction).unwrap_or_else(|| text.into())
}

/// A target error is checked here, because exact values never pass it to a builder.
fn positive(text: &str) -> Result<String, &'static str> {
    let is_positive = value_of(text).as_f64().is_some_and(|number| number > 0.0);
    is_positive.then(|| text.into()).ok_or("expected a number above 0")
}

fn list(methods: &[Method]) -> String {
    Vec::from_iter(methods.iter().map(|method| method.name())).join(", ")
}
