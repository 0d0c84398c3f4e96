//! What the examples share.

#![allow(dead_code, reason = "each example uses a part of it")]

use std::io::{IsTerminal, stderr};
use std::process::ExitCode;

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Prints an error as a message, which returning it from `main` would not.
pub fn finish(outcome: Outcome) -> ExitCode {
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Fails with that message unless the check holds.
pub fn ensure(holds: bool, message: impl Into<String>) -> Outcome {
    if holds { Ok(()) } else { Err(message.into().into()) }
}

/// Shows on a terminal how far the work has come, and clears the line at its end.
pub fn progress(work: &str, done: usize, total: usize) {
    if stderr().is_terminal() {
        eprint!(
            "\r\x1b[K{}",
            if done < total { format!("{work}: {done} of {total}") } else { String::new() }
        );
    }
}
