//! `fp64-lab ci`.

use anyhow::Result;
use fp64_lab_ci::{self as ci, Log};
use fp64_lab_engine::lab::Lab;
use fp64_lab_report::terminal::{self, plain};
use serde_json::json;

use super::Status;
use crate::options::Format;
use crate::output;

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
    Recall {
        /// The branch whose nights count
        #[arg(long, value_name = "NAME", env = "GITHUB_REF_NAME")]
        branch: String,
        /// Only nights before this workflow run
        #[arg(long, value_name = "RUN", env = "GITHUB_RUN_ID")]
        before: Option<u64>,
    },
    /// Merge the jobs into fp64-lab-out/night, and hold them against the last good night
    #[command(after_help = "Example:\n  fp64-lab ci conclude")]
    Conclude {
        /// Accept what has changed since the last good night. The baseline still has to hold
        #[arg(long, env = "FP64_LAB_ACCEPT_NIGHT")]
        accept: bool,
    },
}

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        let log = if output::format() == Format::Json { Log::Error } else { Log::Output };
        match &self.step {
            Step::Plan => {
                let (jobs, matrix) = ci::plan(lab)?;
                let rows = jobs.iter().map(|job| {
                    let runners: Vec<String> =
                        job.runners.iter().map(ToString::to_string).collect();
                    [job.id.clone(), job.os.clone(), runners.join(" ")]
                });
                let text = || terminal::table(["job", "machine", "runners"], rows);
                output::answer(&json!({ "jobs": matrix }), text)?;
            }
            Step::Needs { job } => {
                let needs = ci::needs(lab, job)?;
                let text = || needs.iter().map(|need| plain(need) + "\n").collect();
                output::answer(&json!({ "needs": needs }), text)?;
            }
            Step::Run { job, base } => {
                let outcome = ci::run_job(lab, log, job, base.as_deref())?;
                output::answer(&outcome, String::new)?;
                return Ok(Status::findings_if(!outcome.passed));
            }
            Step::Recall { branch, before } => {
                let run = ci::recall(branch, *before)?;
                output::answer(&json!({ "run": run }), || match run {
                    Some(run) => format!("the night before is run {run}\n"),
                    None => "this branch has no earlier night\n".to_owned(),
                })?;
            }
            Step::Conclude { accept } => {
                let nights = ci::conclude(lab, log, *accept)?;
                let text = || nights.iter().map(|night| plain(&night.verdict()) + "\n").collect();
                output::answer(&json!({ "configurations": nights }), text)?;
                return Ok(Status::findings_if(nights.iter().any(|one| !one.faults.is_empty())));
            }
        }
        Ok(Status::AsExpected)
    }
}
