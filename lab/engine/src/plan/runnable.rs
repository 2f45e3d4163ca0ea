//! Whether a flavor can run at all, and on which runners.

use anyhow::{Context, Result, anyhow};
use fp64_lab_evaluator::{Error, Program, Semantics, run};
use fp64_lab_flavors::{Flavor, FlavorSpec};
use fp64_lab_kernel::Job;
use fp64_lab_results::Target;
use fp64_lab_runners::{Selector, Task};
use rayon::prelude::*;

/// Refuses a task that is past one of the evaluator's limits, before any compiler gets it.
pub fn require_within_limits(task: &Task) -> Result<()> {
    let Ok(spirv) = task.spirv() else { return Ok(()) };
    match Program::lower(spirv).and_then(|program| run(&program, &task.job, Semantics::default())) {
        Err(error @ (Error::TooLarge { .. } | Error::EndlessLoop)) => Err(error.into()),
        _ => Ok(()),
    }
}

/// Refuses a flavor that is too large or never ends, by calling each of its operations once.
pub fn require_runnable(flavors: &[Flavor]) -> Result<()> {
    flavors.par_iter().try_for_each(|flavor| {
        let kernel = flavor.catalogue();
        let lane = flavor.spec.format.encode(1.5).repeat(kernel.input_words / 2);
        require_within_limits(&Task::new(Job::new(kernel, [lane])))
            .with_context(|| format!("flavor `{}`", flavor.name))
    })
}

/// Refuses a flavor with a uniform that is not set, or with a mistyped name among its `runners`.
pub fn require_configured(flavors: &[Flavor], targets: &[Target]) -> Result<()> {
    for flavor in flavors {
        flavor.resources()?;
        for name in flavor.spec.runners.iter().flatten() {
            let selector = name.parse::<Selector>().and_then(|named| named.spelt_as_in(targets));
            selector.map_err(|why| anyhow!("flavor `{}`: {why}", flavor.name))?;
        }
    }
    Ok(())
}

/// Whether a flavor's `runners` admit a target.
pub fn may_run(flavor: &Flavor, target: &Target) -> bool {
    admits(&flavor.spec, target)
}

/// The same, for a flavor that has not been loaded.
pub fn admits(spec: &FlavorSpec, target: &Target) -> bool {
    let selects = |name: &String| name.parse().is_ok_and(|only: Selector| only.matches(target));
    spec.runners.as_ref().is_none_or(|names| names.iter().any(selects))
}
