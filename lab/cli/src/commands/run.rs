//! `fp64-lab run`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use fp64_lab_results::Results;

use super::{Status, conclude};
use crate::lab::Lab;
use crate::reports;
use crate::stages::snapshots::{self, Mode};
use crate::stages::{audits, code, cost, probe};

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
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        std::fs::create_dir_all(&self.out)
            .with_context(|| format!("cannot make {}", self.out.display()))?;
        let results = measure(lab)?;
        reports::save(&results, &self.out)?;
        conclude(lab, &results)
    }
}

/// Runs every stage, and holds the cells against the baseline.
pub fn measure(lab: &Lab) -> Result<Results> {
    let (flavors, probes, runners) = (lab.flavors_and_controls()?, lab.probes()?, lab.runners()?);
    probe::require_runnable(&flavors)?;
    let mut results = lab.start_results(&flavors);
    let is_under_test = |name| !lab.options.flavors.is_empty() || lab.subjects().contains_key(name);
    let under_test: Vec<_> = flavors.iter().filter(|flavor| is_under_test(&flavor.name)).collect();
    let code = code::generate(lab, under_test.iter().copied());
    snapshots::check(lab, &code, Mode::WhereKept, &mut results)?;
    cost::measure(lab, &code, &mut results)?;
    audits::run(lab, &under_test, &mut results)?;
    probe::run_runnable(lab, &flavors, &probes, &runners, &mut results)?;
    probe::require_evidence(lab, &results)?;
    results.assess(&lab.baseline(&results)?);
    Ok(results)
}
