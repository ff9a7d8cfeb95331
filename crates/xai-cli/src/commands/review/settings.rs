//! A review's settings as flags, which are made from the builders' own declarations.

use anyhow::Result;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use serde_json::Value;
use xai_core::internal::catalogue::Setting;
use xai_methods::review::ReviewRequest;

use crate::method::{value_of, with_flag_named};

/// The settings whose flags were given, by name.
pub struct Settings(Vec<(&'static str, Value)>);

impl Settings {
    /// The request with these settings, for every output or for one `class`.
    pub fn request(&self, class: Option<&str>) -> Result<ReviewRequest> {
        let target = class.map(|class| ("target", class.into()));
        let mut all = self.0.iter().cloned().chain(target);
        all.try_fold(ReviewRequest::default(), |request, (name, value)| request.with(name, value))
            .map_err(with_flag_named)
    }
}

impl Args for Settings {
    fn augment_args(command: Command) -> Command {
        command.next_help_heading("Settings").args(ReviewRequest::settings().into_iter().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Settings {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |Setting { name, .. }| Some((name, value_of(matches.get_one::<String>(name)?)));
        Ok(Self(ReviewRequest::settings().into_iter().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|settings| *self = settings)
    }
}

fn flag(Setting { name, help, default, unset, choices }: Setting) -> Arg {
    let default = if default.is_null() { unset.into() } else { default.to_string() };
    let help = format!("{} [default: {default}]", help.trim_end_matches('.'));
    let flag = Arg::new(name).long(name.replace('_', "-")).help(help);
    if choices.is_empty() {
        flag.value_name("N")
    } else {
        flag.value_name("NAME").value_parser(choices)
    }
}
