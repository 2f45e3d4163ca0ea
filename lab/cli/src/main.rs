//! A cross-compiler regression lab for emulated doubles in shaders.

mod commands;
mod options;
mod other_translator;
mod output;
mod shader_file;

use std::ffi::OsString;
use std::process::ExitCode;

use fp64_lab_translate::STACK_BYTES;

use crate::commands::{Cli, Status};

fn main() -> ExitCode {
    let cli = Cli::parse_from(std::env::args_os().map(shield_negative_number));
    // A translator's panic becomes a cell's message, so its backtrace is only for those who ask.
    if !cli.is_worker() && std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    match run_on_large_stacks(cli) {
        Ok(Status::AsExpected) => ExitCode::SUCCESS,
        Ok(Status::Findings) => ExitCode::from(1),
        Err(error) => {
            output::error(&error);
            ExitCode::from(2)
        }
    }
}

/// clap takes `-1,2` or `-0x1p3` for an option. After a space it is a value, which parsers trim.
fn shield_negative_number(argument: OsString) -> OsString {
    let magnitude = argument.to_str().and_then(|text| text.strip_prefix('-'));
    match magnitude.filter(|rest| {
        rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') || rest.starts_with("inf")
    }) {
        Some(magnitude) => format!(" -{magnitude}").into(),
        None => argument,
    }
}

/// naga recurses on expressions, so every thread that may call it needs a deep stack.
fn run_on_large_stacks(cli: Cli) -> anyhow::Result<Status> {
    if !cli.is_worker() {
        rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global()?;
    }
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| cli.run())?;
    thread.join().map_err(|_| {
        anyhow::anyhow!("fp64-lab has a bug: it panicked; RUST_BACKTRACE=1 shows where")
    })?
}
