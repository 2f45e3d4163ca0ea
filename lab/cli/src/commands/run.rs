//! `fp64-lab run`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::selection::Selection;
use fp64_lab_engine::{reports, run};

use super::{Status, conclude};

/// Translate, validate, check snapshots, cost, audit and probe
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab run
  fp64-lab run --runner strict --runner vulkan --out lab-results")]
pub struct Args {
    /// The folder for results.json and the reports
    #[arg(long, value_name = "DIR", default_value = "fp64-lab-out")]
    pub(super) out: PathBuf,
}

impl Args {
    pub fn run(&self, lab: &Lab, selection: &Selection) -> Result<Status> {
        std::fs::create_dir_all(&self.out)
            .with_context(|| format!("cannot make {}", self.out.display()))?;
        let results = run::everything(lab, selection)?;
        reports::save(&results, &self.out)?;
        conclude(&results)
    }
}
