//! `fp64-lab merge`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use fp64_lab_results::Baseline;
use fp64_lab_results::join::{Part, merge};
use fp64_lab_runners::Selector;

use super::{Status, conclude};
use crate::output;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::results_file;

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
        let required = self.required(lab);
        let parts = results_file::load_each(lab, &self.files, |path, results| Part {
            name: path.display().to_string(),
            results,
        })?;
        let targets = parts.iter().flat_map(|part| &part.results.targets);
        let baseline =
            Baseline::load(&lab.config.baseline(), targets).context("the baseline is unusable")?;
        let mut merged = merge(parts, &baseline)?;
        for selector in required.iter().rev() {
            merged.require(&selector.to_string(), |target| selector.matches(target));
        }
        if merged.is_empty() && !merged.has_regressions() {
            bail!("nothing ran in any of these files, so there is nothing to merge");
        }
        merged.save(&self.out)?;
        output::note(format!("wrote {}", self.out.display()));
        conclude(lab, &merged)
    }

    fn required(&self, lab: &Lab) -> Vec<Selector> {
        let mut required = self.require.clone();
        if self.nightly {
            required.extend(lab.config.nightly.required());
        }
        required.sort_by_key(Selector::to_string);
        required.dedup();
        required
    }
}
