//! `fp64-lab snapshot`.

use anyhow::Result;
use fp64_lab_results::Baseline;

use super::{Status, conclude};
use crate::output;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::stages::code;
use fp64_lab_engine::stages::snapshots::{self, Mode};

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
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        let flavors = lab.flavors()?;
        let code = code::generate(lab, &flavors);
        if self.accept {
            for path in snapshots::accept(lab, &code)? {
                output::note(format!("removed {}", path.display()));
            }
        }
        let mut results = lab.start_results(&flavors);
        snapshots::check(lab, &code, Mode::Review, &mut results)?;
        results.assess(&Baseline::default());
        conclude(lab, &results)
    }
}
