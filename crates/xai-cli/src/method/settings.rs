//! The methods' settings as flags, which are made from the builders' own declarations.

use anyhow::Result;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use serde_json::Value;
use xai_core::{
    Target,
    internal::catalogue::{Setting, read},
};
use xai_methods::{Method, Request};

use super::with_flag_named;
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
        for (name, _) in self.0.iter().filter(|(name, _)| !also_uses.contains(name)) {
            let (flag, users) = (name.replace('_', "-"), users_of(name));
            let fault =
                format!("--{flag} does not apply to {}; it is for {}", list(methods), list(&users));
            require_usage(methods.iter().any(|method| users.contains(method)), fault)?;
        }
        Ok(())
    }

    /// The request to explain `target` by `method`, with those settings that the method has.
    pub fn request(&self, method: Method, target: &Target) -> Result<Request> {
        let target = ("target", serde_json::to_value(target)?);
        let own = self.0.iter().filter(|(name, _)| method.flags().contains(name));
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
            _ => matches.get_one::<String>(name).map(|text| (name, value_of(text))),
        };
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

fn flag(setting: &Setting) -> Arg {
    let (name, users) = (setting.name, users_of(setting.name));
    let mut help = setting.help.trim_end_matches('.').to_string();
    if users != users_of("seed") {
        help = format!("{}: {}{}", list(&users), help[..1].to_lowercase(), &help[1..]);
    }
    let flag = Arg::new(name).long(name.replace('_', "-"));
    let default = match &setting.default {
        Value::Bool(_) => return flag.action(ArgAction::SetTrue).help(help),
        Value::Null => setting.unset.into(),
        Value::String(word) => word.clone(),
        number => number.to_string(),
    };
    if !default.is_empty() {
        help += &format!(" [default: {default}]");
    }
    let flag = flag.help(help).value_name(name.rsplit('_').next().unwrap_or(name).to_uppercase());
    match &setting.choices[..] {
        [] if name == "target_error" => flag.value_parser(positive),
        [] => flag,
        choices => flag.value_parser(choices.to_vec()),
    }
}

/// Text that is no number stays text, and the setting then says what it takes.
fn value_of(text: &str) -> Value {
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
