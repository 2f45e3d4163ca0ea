//! `fp64-lab ci`. Each step prints the ordinary commands that it runs, so a log can be replayed.

mod conclude;
mod job;
mod plan;
mod recall;
mod trunk;

use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};
use fp64_lab_report::command_line;
use fp64_lab_results::write_atomically;

use super::Status;
use crate::options::Format;
use crate::output;
use fp64_lab_engine::lab::Lab;

/// Keeps results out of git, where a committed file would stand in for a job that left none.
const IGNORE: &str = "fp64-lab-out/.gitignore";
/// Where each job leaves a folder of its name. The workflows upload and download these three.
const JOBS: &str = "fp64-lab-out/jobs";
/// Where the night before is unpacked.
const PREVIOUS: &str = "fp64-lab-out/previous";
/// Where tonight leaves a folder for each configuration.
const NIGHT: &str = "fp64-lab-out/night";

/// The steps of the GitHub workflows, which also run on any machine
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab ci run pull-request
  fp64-lab ci plan")]
pub struct Args {
    #[command(subcommand)]
    step: Step,
}

#[derive(clap::Subcommand)]
enum Step {
    /// List the nightly jobs, and give them to GitHub as the output `jobs`
    #[command(after_help = "Example:\n  fp64-lab ci plan")]
    Plan,
    /// List what the action installs for a job
    #[command(after_help = "Example:\n  fp64-lab ci needs pull-request")]
    Needs {
        /// `pull-request`, or an id from `ci plan`
        job: String,
    },
    /// Run one job, into fp64-lab-out/jobs
    #[command(after_help = "Examples:
  fp64-lab ci run ubuntu
  fp64-lab ci run pull-request --base main")]
    Run {
        /// `pull-request`, or an id from `ci plan`
        job: String,
        /// Also say what has changed since this commit, even if it is accepted
        #[arg(long, value_name = "REV")]
        base: Option<String>,
    },
    /// Download the night before into fp64-lab-out/previous, with GitHub's `gh`
    #[command(after_help = "Example:\n  fp64-lab ci recall --branch main")]
    Recall(recall::Args),
    /// Merge the jobs into fp64-lab-out/night, and hold them against the last good night
    #[command(after_help = "Example:\n  fp64-lab ci conclude")]
    Conclude(conclude::Args),
}

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        if lab.options.narrows() {
            bail!("a job does what the configuration says; to narrow a run, use `fp64-lab run`");
        }
        match &self.step {
            Step::Plan => plan::print(lab),
            Step::Needs { job } => job::print_needs(lab, job),
            Step::Run { job, base } => job::run(lab, job, base.as_deref()),
            Step::Recall(args) => args.run(lab),
            Step::Conclude(args) => args.run(lab),
        }
    }
}

/// Runs another command of this program, with its output going straight to the log.
fn invoke(lab: &Lab, name: &str, arguments: &[String]) -> Result<Status> {
    let words = || std::iter::once(name).chain(arguments.iter().map(String::as_str));
    output::note(format!("$ {}", command_line(words())));
    let mut command = Command::new(&lab.tools.lab);
    command.envs(lab.options.fxc.iter().map(|dll| ("FP64_LAB_FXC", dll)));
    if output::format() == Format::Json {
        command.stdout(std::io::stderr());
    }
    let status = command.args(words()).status()?;
    match status.code() {
        Some(0) => Ok(Status::AsExpected),
        Some(1) => Ok(Status::Findings),
        _ => bail!("`fp64-lab {name}` could not run ({status})"),
    }
}

/// Makes an empty folder, so that nothing from an earlier run passes for this one's.
fn empty_folder(folder: &Path) -> Result<()> {
    write_atomically(Path::new(IGNORE), b"*\n")?;
    match std::fs::remove_dir_all(folder) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => std::fs::create_dir_all(folder),
    }
    .with_context(|| format!("cannot clear {}", folder.display()))
}
