//! From an error to a message and an exit code.

use std::{fmt, io, process::ExitCode};

use anyhow::{Error, Result};

use crate::console;

/// A fault in the command as it was typed, and not in a file.
#[derive(Debug)]
struct Usage(String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

pub fn usage(message: impl fmt::Display) -> Error {
    Usage(message.to_string()).into()
}

pub fn require_usage(valid: bool, message: impl fmt::Display) -> Result<()> {
    if valid { Ok(()) } else { Err(usage(message)) }
}

/// Puts a library's refusal of a flag's value down to that flag.
pub fn in_flag<E: fmt::Display>(flag: &str) -> impl Fn(E) -> Error {
    move |error| usage(format_args!("{flag}: {error}"))
}

pub fn report(error: &Error) -> ExitCode {
    let is_closed_pipe = |cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe;
    if error.downcast_ref().is_some_and(is_closed_pipe) {
        return ExitCode::SUCCESS;
    }
    console::say("error", format_args!("{error:#}"));
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}
