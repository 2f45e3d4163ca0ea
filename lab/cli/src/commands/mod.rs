//! One file for each command.

mod accept;
mod audit;
mod bench;
mod bisect;
mod calibrate;
mod call;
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
mod report;
mod run;
mod runners;
mod snapshot;
mod worker;

use std::path::Path;

use anyhow::{Result, bail};
use clap::{Parser, Subcommand};
use fp64_lab_report::terminal;
use fp64_lab_results::Results;

use crate::options::Common;
use crate::output;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::reports;

/// A cross-compiler regression lab for emulated doubles in shaders.
#[derive(Parser)]
#[command(name = "fp64-lab", version)]
#[command(after_help = "Exit status: 0 as expected, 1 a regression or a finding, 2 could not run.")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Common,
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

impl Cli {
    /// Whether this process serves another, and so needs no thread pool.
    pub fn is_worker(&self) -> bool {
        matches!(self.command, Command::Worker(_))
    }

    /// Runs the command.
    pub fn run(self) -> Result<Status> {
        output::set_format(self.options.format);
        // First of all, since even reading the configuration can fail.
        if let Some(folder) = self.command.results_folder() {
            reports::withdraw(folder);
        }
        if self.options.names_wgsl() && !matches!(self.command, Command::Emit(_)) {
            bail!("`wgsl` is not a back end; only `emit` takes it");
        }
        let lab = || Lab::open(self.options.options());
        match &self.command {
            Command::Run(args) => args.run(&lab()?),
            Command::Snapshot(args) => args.run(&lab()?),
            Command::Probe(args) => args.run(&lab()?),
            Command::Accept(args) => args.run(&lab()?),
            Command::Cost(args) => args.run(&lab()?),
            Command::Eval(args) => args.run(&lab()?),
            Command::Call(args) => args.run(&lab()?),
            Command::Audit(args) => args.run(&lab()?),
            Command::Harden(args) => args.run(&lab()?),
            Command::Emit(args) => args.run(&lab()?),
            Command::Completions(args) => args.run(),
            Command::Bench(args) => args.run(&lab()?),
            Command::Recommend(args) => args.run(&lab()?),
            Command::Diff(args) => args.run(&lab()?),
            Command::Merge(args) => args.run(&lab()?),
            Command::Report(args) => args.run(&lab()?),
            Command::Compare(args) => args.run(&lab()?),
            Command::Bisect(args) => args.run(&lab()?),
            Command::Page(args) => args.run(&lab()?),
            Command::Init(args) => args.run(&lab()?),
            Command::Ci(args) => args.run(&lab()?),
            Command::Calibrate(args) => args.run(&lab()?),
            Command::Runners(args) => args.run(&lab()?),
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
        if results.has_regressions() { Self::Findings } else { Self::AsExpected }
    }
}

/// Prints assessed results, and gives their status.
fn conclude(lab: &Lab, results: &Results) -> Result<Status> {
    output::answer(results, || terminal::report(results))?;
    Ok(Status::of(results))
}
