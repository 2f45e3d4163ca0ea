//! `fp64-lab merge`.

use std::path::PathBuf;

use anyhow::Result;
use fp64_lab_engine::join;
use fp64_lab_engine::lab::Lab;
use fp64_lab_runners::Selector;

use super::{Status, conclude};
use crate::output;

/// Join the results of shards and machines, and fail if any is missing
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab merge shard-*/results.json -o results.json
  fp64-lab merge linux.json mac.json -o night.json --require vulkan --require metal")]
pub struct Args {
    /// Results files from one commit
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The results file to write
    #[arg(short, long, value_name = "OUT")]
    out: PathBuf,
    /// Fail unless this runner has results; may be repeated
    #[arg(long, value_name = "RUNNER")]
    require: Vec<Selector>,
    /// Require every runner of the configuration's [nightly] jobs
    #[arg(long)]
    nightly: bool,
}

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        let mut required = self.require.clone();
        if self.nightly {
            required.extend(lab.config.nightly.required());
        }
        let merged = join::merge(lab, &self.files, required)?;
        merged.save(&self.out)?;
        output::note(format!("wrote {}", self.out.display()));
        conclude(&merged)
    }
}
