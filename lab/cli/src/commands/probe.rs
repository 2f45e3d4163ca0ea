//! `fp64-lab probe`.

use std::path::PathBuf;

use anyhow::Result;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::selection::Selection;
use fp64_lab_engine::{reports, run};
use fp64_lab_report::terminal;

use super::Status;
use crate::output;

/// Run the numerical checks alone
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab probe --runner strict
  fp64-lab probe --flavor fenced --probe sweep")]
pub struct Args {
    /// Also write results.json and the reports to this folder
    #[arg(long, value_name = "DIR")]
    pub(super) out: Option<PathBuf>,
}

impl Args {
    pub fn run(&self, lab: &Lab, selection: &Selection) -> Result<Status> {
        let results = run::probes(lab, selection)?;
        if let Some(folder) = &self.out {
            reports::save(&results, folder)?;
        }
        let text = || [terminal::by_probe(&results), terminal::report(&results)].concat();
        output::answer(&results, text)?;
        Ok(Status::of(&results))
    }
}
