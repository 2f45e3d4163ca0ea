//! A run's first step: which jobs there are, and what each one answers.

mod job;
mod output;
mod runnable;

use anyhow::{Result, ensure};
use fp64_lab_check::KnownFault;
use fp64_lab_flavors::emit::operations_with_fma;
use fp64_lab_flavors::{Facts, Flavor};
use fp64_lab_probes::Probe;
use fp64_lab_results::{ProbeInfo, Results};

pub use self::job::PlannedJob;
use self::job::PlannedTrial;
pub use self::output::Output;
pub(crate) use self::output::checked;
pub(crate) use self::runnable::{admits, may_run, require_configured, require_within_limits};
use crate::lab::Lab;
use crate::selection::Selection;
use crate::shader::Shader;
use crate::trials::{self, expressions};

/// The jobs of a run: one for each flavor and trial, and those that test a runner's facts.
///
/// A plan holds every probe's inputs and exact results, and names no runner. It holds no kernel
/// either, since [`PlannedJob::build`] is called only for a job whose cells are not in the cache.
pub struct Plan {
    selection: Selection,
    flavors: Vec<Flavor>,
    shaders: Vec<Shader>,
    faults: Vec<KnownFault>,
    trials: Vec<PlannedTrial>,
    facts: Vec<Facts>,
}

impl Plan {
    /// Plans the selected probes for the selected flavors, which by default include the controls.
    pub fn new(lab: &Lab, selection: &Selection) -> Result<Self> {
        Self::with(selection, lab.flavors_and_controls(selection)?, lab.probes(selection)?)
    }

    /// The same, with the selected shaders and known faults. Without flavors, it has no jobs.
    pub fn with_shaders(lab: &Lab, selection: &Selection) -> Result<Self> {
        let shaders = lab.shaders(selection)?;
        let faults = lab.faults(selection, lab.config.checks_faults())?;
        if lab.checks_flavors(selection) {
            return Ok(Self { shaders, faults, ..Self::new(lab, selection)? });
        }
        ensure!(selection.probes.is_empty(), "probes run flavors, not shaders; add --flavor");
        Ok(Self { shaders, faults, ..Self::of_expressions(selection, Vec::new(), Vec::new()) })
    }

    /// The same plan with the known faults, unless its selection or the configuration rules them out.
    pub(crate) fn with_faults(self, lab: &Lab) -> Result<Self> {
        let faults = lab.faults(&self.selection, lab.config.known_faults != Some(false))?;
        Ok(Self { faults, ..self })
    }

    /// Whether it has anything for a runner to do.
    pub(crate) fn needs_runners(&self) -> bool {
        !(self.flavors.is_empty() && self.faults.is_empty())
            || self.shaders.iter().any(|shader| shader.is_checked)
    }

    /// Plans these expression probes, and the other probes of `selection`, for these flavors.
    pub fn with(selection: &Selection, flavors: Vec<Flavor>, probes: Vec<Probe>) -> Result<Self> {
        runnable::require_runnable(&flavors)?;
        let others = trials::selected(&selection.probes)?;
        let mut plan = Self::of_expressions(selection, flavors, probes);
        plan.trials.extend(others.into_iter().map(PlannedTrial::other));
        if selection.takes(0) && (selection.probes.is_empty() || selection.names_facts()) {
            plan.facts = Facts::all()?.into();
        } else if plan.may_rely_on_fma() {
            // Whether such a failure is expected depends on the fact `fuses-fma`.
            let [habits, ..] = Facts::all()?;
            plan.facts = vec![habits];
        }
        Ok(plan)
    }

    /// Whether some probe may run code that its flavor says needs a fused `fma`.
    fn may_rely_on_fma(&self) -> bool {
        let assuming = self.flavors.iter().filter(|flavor| flavor.spec.needs_fused_fma());
        let mut ops = assuming.flat_map(operations_with_fma).map(|op| op.to_string());
        ops.any(|op| self.probes().any(|probe| probe.ops.is_empty() || probe.ops.contains(&op)))
    }

    /// Plans these expression probes and no others.
    pub(crate) fn of_expressions(
        selection: &Selection,
        flavors: Vec<Flavor>,
        probes: Vec<Probe>,
    ) -> Self {
        let trials = expressions::prepare(probes, &flavors);
        let trials = trials.into_iter().map(PlannedTrial::expressions).collect();
        Self {
            selection: selection.clone(),
            flavors,
            shaders: Vec::new(),
            faults: Vec::new(),
            trials,
            facts: Vec::new(),
        }
    }

    /// What it was planned from.
    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    /// Its flavors.
    pub fn flavors(&self) -> &[Flavor] {
        &self.flavors
    }

    /// Its shaders.
    pub fn shaders(&self) -> &[Shader] {
        &self.shaders
    }

    /// Its known faults.
    pub(crate) fn faults(&self) -> &[KnownFault] {
        &self.faults
    }

    /// Its probes.
    pub fn probes(&self) -> impl Iterator<Item = &ProbeInfo> {
        self.trials.iter().flat_map(|trial| &trial.probes)
    }

    /// Each flavor with its jobs, or with this shard's share of them.
    pub fn jobs(&self) -> Vec<(&Flavor, Vec<PlannedJob<'_>>)> {
        let of_flavor = |(row, flavor)| {
            // Each flavor starts one place later, so that no shard gets every job of a slow trial.
            let share = self.trials.iter().zip(row..).filter(|(_, at)| self.selection.takes(*at));
            (flavor, share.map(|(trial, _)| PlannedJob::new(flavor, trial)).collect())
        };
        self.flavors.iter().enumerate().map(of_flavor).collect()
    }

    /// The jobs that test a runner's facts, which are no flavor's.
    pub(crate) fn facts(&self) -> &[Facts] {
        &self.facts
    }

    /// Results that describe its flavors and probes, and have no cells yet.
    pub(crate) fn start_results(&self, lab: &Lab) -> Results {
        let probes = self.probes().cloned().collect();
        Results { probes, ..lab.start_results(&self.selection, &self.flavors) }
    }
}
