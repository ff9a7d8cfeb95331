//! Fetches the divorce data into the cache, where `divorce::find` looks for it.

use std::process::ExitCode;

fn main() -> ExitCode {
    match xai_datasets::divorce::download() {
        Ok(_) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
