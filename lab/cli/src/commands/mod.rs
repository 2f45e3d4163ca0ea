//! One file for each command.

mod accept;
mod audit;
mod bench;
mod bisect;
mod calibrate;
mod call;
mod capture;
mod check;
mod ci;
mod compare;
mod completions;
mod cost;
mod diff;
mod emit;
mod eval;
mod harden;
mod init;
mod merge;
mod page;
mod probe;
mod recommend;
mod reduce;
mod replay;
mod report;
mod run;
mod runners;
mod snapshot;
mod table;
mod worker;

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use clap::{ArgMatches, FromArgMatches, Subcommand};
use fp64_lab_report::terminal;
use fp64_lab_results::Results;

use crate::options::{Shared, selection, settings};
use crate::output;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::reports;

/// A parsed command line.
pub struct Cli {
    command: Command,
    /// What the command, or its step, was given.
    given: ArgMatches,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Snapshot(snapshot::Args),
    Probe(probe::Args),
    Accept(accept::Args),
    Cost(cost::Args),
    Eval(eval::Args),
    Call(call::Args),
    Capture(capture::Args),
    Check(check::Args),
    Reduce(reduce::Args),
    Audit(audit::Args),
    Harden(harden::Args),
    Emit(emit::Args),
    Bench(bench::Args),
    Recommend(recommend::Args),
    Diff(diff::Args),
    Merge(merge::Args),
    Report(report::Args),
    Compare(compare::Args),
    Bisect(bisect::Args),
    Page(page::Args),
    Init(init::Args),
    Ci(ci::Args),
    Calibrate(calibrate::Args),
    Runners(runners::Args),
    Completions(completions::Args),
    #[command(hide = true)]
    Worker(worker::Args),
}

/// How a command that could run came out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// Exit 0.
    AsExpected,
    /// Exit 1.
    Findings,
}

/// Every command, with its options.
fn grammar() -> clap::Command {
    let cli = Command::augment_subcommands(clap::Command::new("fp64-lab"))
        .about("A cross-compiler regression lab for emulated doubles in shaders")
        .version(env!("CARGO_PKG_VERSION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .after_help(
            "`fp64-lab <COMMAND> --help` shows a command's options and examples.
Exit status: 0 as expected, 1 a regression or a finding, 2 could not run.",
        );
    table::apply(cli)
}

impl Cli {
    /// Parses the arguments, or prints why not and exits.
    pub fn parse_from(arguments: impl Iterator<Item = OsString>) -> Self {
        let matches = grammar().get_matches_from(arguments);
        let command = Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        let mut given = &matches;
        while let Some((_, inner)) = given.subcommand() {
            given = inner;
        }
        Self { command, given: given.clone() }
    }

    /// Whether this process serves another, and so needs no thread pool.
    pub fn is_worker(&self) -> bool {
        matches!(self.command, Command::Worker(_))
    }

    /// Runs the command.
    pub fn run(self) -> Result<Status> {
        output::set_format(Shared::Format.value(&self.given).unwrap_or_default());
        // First of all, since even reading the configuration can fail.
        if let Some(folder) = self.command.results_folder() {
            reports::withdraw(folder);
        }
        let lab = || Lab::open(settings(&self.given));
        let selection = &selection(&self.given);
        match &self.command {
            Command::Run(args) => args.run(&lab()?, selection),
            Command::Snapshot(args) => args.run(&lab()?, selection),
            Command::Probe(args) => args.run(&lab()?, selection),
            Command::Accept(args) => args.run(&lab()?, selection),
            Command::Cost(args) => args.run(&lab()?, selection),
            Command::Eval(args) => args.run(&lab()?, selection),
            Command::Call(args) => args.run(&lab()?, selection),
            Command::Capture(args) => args.run(),
            Command::Check(args) => args.run(&lab()?, selection),
            Command::Reduce(args) => args.run(&lab()?, selection),
            Command::Audit(args) => args.run(&lab()?, selection),
            Command::Harden(args) => args.run(&lab()?),
            Command::Emit(args) => args.run(&lab()?),
            Command::Completions(args) => args.run(),
            Command::Bench(args) => args.run(&lab()?, selection),
            Command::Recommend(args) => args.run(&lab()?, selection),
            Command::Diff(args) => args.run(&lab()?),
            Command::Merge(args) => args.run(&lab()?),
            Command::Report(args) => args.run(&lab()?),
            Command::Compare(args) => args.run(&lab()?, selection),
            Command::Bisect(args) => args.run(&lab()?),
            Command::Page(args) => args.run(&lab()?, selection),
            Command::Init(args) => args.run(&lab()?),
            Command::Ci(args) => args.run(&lab()?),
            Command::Calibrate(args) => args.run(&lab()?, selection),
            Command::Runners(args) => args.run(&lab()?, selection),
            Command::Worker(args) => args.run(),
        }
    }
}

impl Command {
    /// Where it will write a results file and its reports, if it does.
    fn results_folder(&self) -> Option<&Path> {
        match self {
            Self::Run(args) => Some(&args.out),
            Self::Probe(args) => args.out.as_deref(),
            Self::Cost(args) => args.out.as_deref(),
            _ => None,
        }
    }
}

impl Status {
    fn of(results: &Results) -> Self {
        Self::findings_if(results.has_regressions())
    }

    fn findings_if(found: bool) -> Self {
        if found { Self::Findings } else { Self::AsExpected }
    }
}

/// Prints assessed results, and gives their status.
fn conclude(results: &Results) -> Result<Status> {
    output::answer(results, || terminal::report(results))?;
    Ok(Status::of(results))
}
