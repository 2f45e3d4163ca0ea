//! Merges and compares results files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use fp64_lab_results::join::{self, Diff, Part};
use fp64_lab_results::{Baseline, Results};
use fp64_lab_runners::Selector;

use crate::lab::Lab;
use crate::results_file;

/// The results of all `files` as one run, with a gap for each `required` runner that has none.
pub fn merge(lab: &Lab, files: &[PathBuf], mut required: Vec<Selector>) -> Result<Results> {
    required.sort_by_key(Selector::to_string);
    required.dedup();
    let parts = results_file::load_each(lab, files, |path, results| Part {
        name: path.display().to_string(),
        results,
    })?;
    let targets = parts.iter().flat_map(|part| &part.results.targets);
    let baseline =
        Baseline::load(&lab.config.baseline(), targets).context("the baseline is unusable")?;
    let mut merged = join::merge(parts, &baseline)?;
    for selector in required.iter().rev() {
        merged.require(&selector.to_string(), |target| selector.matches(target));
    }
    if merged.is_empty() && !merged.has_regressions() {
        bail!("nothing ran in any of these files, so there is nothing to merge");
    }
    Ok(merged)
}

/// What changed from the results in `old` to those in `new`.
pub fn diff(lab: &Lab, old: &Path, new: &Path) -> Result<Diff> {
    let runs = results_file::load_each(lab, &[old.into(), new.into()], |_, run| run)?;
    let diff = Diff::new(&runs[0], &runs[1]);
    if diff.compared == 0 && !diff.has_regressions() {
        let (old, new) = (old.display(), new.display());
        bail!("{old} and {new} have no cell in common, so there is nothing to compare");
    }
    Ok(diff)
}
