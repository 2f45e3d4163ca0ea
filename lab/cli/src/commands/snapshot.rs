//! `fp64-lab snapshot`.

use anyhow::Result;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::run;
use fp64_lab_engine::selection::Selection;

use super::{Status, conclude};

/// Check, or accept, the generated code
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab snapshot
  fp64-lab snapshot --accept --flavor fenced")]
pub struct Args {
    /// Store the code as the snapshots, and remove orphaned ones
    #[arg(long)]
    accept: bool,
}

impl Args {
    pub fn run(&self, lab: &Lab, selection: &Selection) -> Result<Status> {
        conclude(&run::snapshots(lab, selection, self.accept)?)
    }
}
