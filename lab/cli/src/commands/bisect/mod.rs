//! `fp64-lab bisect`.

mod cell;
mod reading;

use anyhow::{Context, Result, bail};
use fp64_lab_report::terminal::{plain, table};
use fp64_lab_toolchains::upstream::{Commit, Mark};
use serde::Serialize;

use self::cell::Watched;
use self::reading::Ends;
use super::Status;
use super::compare::side::{self, Upstream};
use crate::output;
use fp64_lab_engine::lab::Lab;

/// Find the commit of naga or wgpu that changed a cell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab bisect --good v31.0.1 --bad trunk --cell fenced/code/msl
  fp64-lab bisect --repo ../wgpu --good HEAD~20 --bad HEAD --cell integer/cost-div/hlsl

Exit status: 1 when the commit is found, 2 when the two ends do not differ.")]
pub struct Args {
    /// A revision from before the change
    #[arg(long, value_name = "REV")]
    good: String,
    /// A revision that has the change
    #[arg(long, value_name = "REV")]
    bad: String,
    /// FLAVOR/PROBE/RUNNER, FLAVOR/code/BACKEND or FLAVOR/cost-OP/BACKEND, as `compare` prints it
    #[arg(long, value_name = "ID")]
    cell: String,
    #[command(flatten)]
    upstream: Upstream,
}

/// One commit that was tried.
#[derive(Serialize)]
struct Step {
    commit: Commit,
    mark: Mark,
    outcome: String,
}

#[derive(Serialize)]
struct Answer<'a> {
    cell: &'a str,
    /// The first bad commit, or each that it may be where skipped ones hide it; the oldest first.
    suspects: Vec<Commit>,
    steps: Vec<Step>,
}

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        let cell = Watched::new(lab, &self.cell)?;
        let cache = side::open_cache()?;
        let resolve = |revision| cache.resolve(self.upstream.repository(), revision);
        let (good, bad) = (resolve(&self.good)?, resolve(&self.bad)?);
        if cache.is_in_history(&bad, &good)? {
            bail!("--bad does not come after --good; they may be swapped");
        }
        let read = |commit: &Commit| cache.build_commit(commit, cell.scope).map(|b| cell.read(b));
        let at_good = read(&good).context("cannot test --good")?;
        let at_bad = read(&bad).context("cannot test --bad")?;

        let mut steps = vec![
            Step { commit: good.clone(), mark: Mark::Good, outcome: at_good.summary.clone() },
            Step { commit: bad.clone(), mark: Mark::Bad, outcome: at_bad.summary.clone() },
        ];
        let ends = Ends::new(at_good, at_bad)?;
        let suspects = cache.bisect(&good, &bad, |commit| -> Result<Mark> {
            if let Some(step) = steps.iter().find(|step| step.commit == *commit) {
                return Ok(step.mark);
            }
            let (mark, outcome) = match read(commit) {
                Ok(reading) => (ends.mark(&reading), reading.summary),
                Err(error) if error.is_unbuildable() => {
                    error.to_string().lines().for_each(output::note);
                    (Mark::Skipped, "does not build".to_owned())
                }
                Err(error) => return Err(error.into()),
            };
            output::note(format!("{mark}: {commit}"));
            steps.push(Step { commit: commit.clone(), mark, outcome });
            Ok(mark)
        })?;
        let answer = Answer { cell: &self.cell, suspects, steps };
        output::answer(&answer, || answer.text())?;
        Ok(Status::Findings)
    }
}

impl Answer<'_> {
    fn text(&self) -> String {
        let row =
            |step: &Step| [step.commit.to_string(), step.mark.to_string(), step.outcome.clone()];
        let steps = table(["commit", "mark", self.cell], self.steps.iter().map(row));
        let lead = match self.suspects.len() {
            1 => "The first bad commit is",
            _ => "Skipped commits hide the first bad one, which is one of",
        };
        let line = |commit: &Commit| format!("  {} {}\n", commit.id, plain(&commit.subject));
        format!("{steps}\n{lead}\n{}", self.suspects.iter().map(line).collect::<String>())
    }
}
