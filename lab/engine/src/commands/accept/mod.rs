//! Records results as the baseline.

mod narrow;
mod time_outs;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use fp64_lab_results::{Acceptance, Baseline, CellId, Declared, Results, Unchecked};

use crate::lab::Lab;
use crate::selection::Selection;
use crate::settings::{Policy, Retry};
use crate::{results_file, run};

/// What would be recorded, so that a caller can show it before any file is written.
pub struct Proposal {
    /// The results, whose regressions are what accepting them excuses.
    pub results: Results,
    /// The records of what the configuration no longer declares, which accepting removes.
    pub dropped: Vec<Unchecked>,
    /// The ids of the cells whose time-outs this machine could not try again.
    pub unconfirmed: BTreeSet<CellId>,
    /// Only a selection that names nothing clears out records.
    is_whole: bool,
}

impl Proposal {
    /// The selected part of a results file, or else of a run that is measured now.
    pub fn new(lab: &Lab, selection: &Selection, file: Option<&Path>) -> Result<Self> {
        let policy = Policy {
            retry: lab.settings.policy.retry.max(Retry::Recorded),
            // A file's time-outs have had their first try.
            confirms_timeouts: file.is_none(),
            ..lab.settings.policy
        };
        let mut results = match file {
            Some(path) => results_file::load(lab, path)?,
            None => run::measure_selection(lab, selection, policy)?,
        };
        narrow::to_selection(lab, selection, &mut results)?;
        // A fresh measurement has only what was asked for, but a file has its whole run's costs.
        if file.is_some() && narrow::names_only_numbers(selection) {
            results.costs.clear();
            results.flavors.iter_mut().for_each(|flavor| flavor.audit = None);
            results.shaders.clear();
        }
        let has_shaders = results.shaders.iter().any(|shader| !shader.counted_on.is_empty());
        if results.cells.is_empty()
            && results.costs.is_empty()
            && results.facts.is_empty()
            && !has_shaders
        {
            bail!("these results have no such cells, so nothing was accepted");
        }
        let baseline =
            Baseline::load_all(&lab.config.baseline()).context("the baseline is unusable")?;
        let unconfirmed = match file {
            Some(_) => time_outs::retry(lab, policy, &baseline, &mut results)?,
            None => BTreeSet::new(),
        };
        // Snapshots have a command of their own, so nothing about them is excused here.
        (results.code, results.orphans) = (Vec::new(), Vec::new());
        results.assess(&baseline);
        let (is_whole, declarations) = (!selection.narrows(), lab.declarations()?);
        let dropped = if is_whole { baseline.unchecked(&declarations) } else { Vec::new() };
        Ok(Self { results, dropped, unconfirmed, is_whole })
    }

    /// Writes the baseline, with `reason` beside each new failure, and gives the files that changed.
    pub fn record(&self, lab: &Lab, reason: Option<&str>) -> Result<Vec<PathBuf>> {
        let Self { results, unconfirmed, .. } = self;
        let declarations = lab.declarations()?;
        let keeps_only = self.is_whole.then_some(&declarations as &dyn Declared);
        Ok(Acceptance { results, reason, keeps_only, unconfirmed }
            .record(&lab.config.baseline())?)
    }
}
