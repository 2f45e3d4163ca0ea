//! `fp64-lab run`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use fp64_lab_results::{Baseline, Results};

use super::{Status, conclude};
use fp64_lab_engine::lab::{Lab, is_runnable};
use fp64_lab_engine::reports;
use fp64_lab_engine::stages::snapshots::{self, Mode};
use fp64_lab_engine::stages::{audits, code, cost, probe};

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
        let mut results = measure(lab)?;
        note_unchecked(lab, &mut results)?;
        reports::save(&results, &self.out)?;
        conclude(lab, &results)
    }
}

/// Adds the records that the configuration no longer checks, on any runner.
fn note_unchecked(lab: &Lab, results: &mut Results) -> Result<()> {
    let baseline =
        Baseline::load_all(&lab.config.baseline()).context("the baseline is unusable")?;
    let mut unchecked = baseline.unchecked(&lab.declarations()?);
    // Of a flavor that did not run, only a whole run can say that it is gone and not left out.
    let is_gone = |name| !lab.known_flavors().any(|(known, _)| *known == name);
    unchecked.retain(|records| {
        results.flavor(&records.flavor).is_some()
            || (lab.options.flavors.is_empty() && is_gone(records.flavor.clone()))
    });
    results.note_unchecked(unchecked);
    if let Some(runners) = lab.config.runners.as_ref().filter(|_| lab.options.runners.is_empty()) {
        results.note_unselected(&baseline, |target| {
            !is_runnable(target) || runners.iter().any(|runner| runner.matches(target))
        });
    }
    Ok(())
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
    audits::run(lab, &under_test, &mut results);
    probe::run_runnable(lab, &flavors, &probes, &runners, &mut results)?;
    probe::require_evidence(lab, &results)?;
    results.assess(&lab.baseline(&results)?);
    Ok(results)
}
