//! Counts what flavors or files cost to compile, and may time the real compilers on them.

mod repeat;
mod timing;

use anyhow::{Context, Result, anyhow, bail};
use fp64_lab_cost::{File, Inspection, Uncounted};
use fp64_lab_probes::Op;
use fp64_lab_results::{CostVerdict, Finding, Gap, Results, ShaderCost};
use fp64_lab_source::{Defines, Diagnostic, ShaderFile};
use rayon::prelude::*;

pub use self::repeat::{averaged, cpu_seconds};
use crate::lab::Lab;
use crate::notes::note;
use crate::selection::Selection;
use crate::settings::Policy;
use crate::shader_input::ShaderInput;
use crate::stages::entries::Entry;
use crate::stages::statistics::{self, Usual};
use crate::stages::{code, cost, fxc};

/// How much is asked of the real compilers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// FXC's time is predicted, even if FXC is here.
    Predict,
    /// FXC is asked once if it is here, and its answers are cached.
    Ask,
    /// Every tool is timed this many times.
    Measure(u32),
}

impl Effort {
    fn spend(
        self,
        lab: &Lab,
        selection: &Selection,
        entries: &[Entry],
        files: &[&File],
        results: &mut Results,
    ) -> Result<()> {
        match self {
            Self::Predict => Ok(()),
            Self::Ask => fxc::ask(lab, selection, lab.settings.policy, entries, results)
                .context("cannot ask FXC; mend --fxc or FP64_LAB_FXC, or add --predict"),
            Self::Measure(runs) => timing::measure(lab, selection, entries, runs, results),
        }?;
        let (usual, policy) = match self {
            Self::Predict => (Usual::Nothing, lab.settings.policy),
            Self::Ask if selection.flavors.is_empty() => {
                (Usual::AllForShaders, lab.settings.policy)
            }
            Self::Ask => (Usual::All, lab.settings.policy),
            Self::Measure(_) => (Usual::All, Policy { no_cache: true, ..lab.settings.policy }),
        };
        statistics::gather(lab, usual, policy, entries, files, results)
    }
}

/// The costs of `ops`, or of every operation, against the baseline.
pub fn of_flavors(lab: &Lab, selection: &Selection, ops: &[Op], effort: Effort) -> Result<Results> {
    let (mut flavors, mut shaders) = lab.flavors_and_shaders(selection)?;
    // Only flavors have operations.
    shaders.retain(|_| ops.is_empty());
    let mut results = lab.start_results(selection, &flavors);
    for flavor in &mut flavors {
        flavor.spec.ops.retain(|op, _| ops.is_empty() || ops.contains(op));
    }
    let code = code::generate(lab, selection, &flavors);
    let code = code.with_shaders(lab, selection, &shaders, &mut results)?;
    cost::measure_and_explain(lab, selection, &code, CostVerdict::Ok, &mut results)?;
    let entries = Entry::of_code(&code, &results);
    effort.spend(lab, selection, &entries, &code.files(), &mut results)?;
    results.assess(&lab.baseline(&results)?);
    Ok(results)
}

/// The same for files and captures. They have no baseline, so each row that is over budget is a regression.
pub fn of_files(
    lab: &Lab,
    selection: &Selection,
    files: &[ShaderFile],
    effort: Effort,
) -> Result<Results> {
    for file in files {
        Defines::try_from(file.defines.clone()).map_err(|why| anyhow!("--define {why}"))?;
    }
    let inputs = ShaderInput::all(files)?;
    let shared = inputs.par_iter().enumerate().filter(|(position, _)| selection.takes(*position));
    let files: Vec<_> = shared.map(|(_, input)| File::read(&input.file, note)).collect();
    let files = files.into_iter().collect::<Result<Vec<File>, _>>()?;
    let backends = selection.selected_backends();
    let mut results = lab.start_results(selection, &[]);
    cost::describe_budget(lab, selection, &mut results);
    let count = |file: &File| {
        let Inspection { code, costs, uncounted } = code::inspect(lab, file, &backends)?;
        Ok::<_, Diagnostic>((costs, uncounted, Entry::of_file(file, &code)))
    };
    let mut entries = Vec::new();
    for counted in files.par_iter().map(count).collect::<Vec<_>>() {
        let (costs, uncounted, own) = counted?;
        results.cost_detail.shaders.extend(costs);
        results.cost_detail.uncounted.extend(uncounted);
        entries.extend(own);
    }
    effort.spend(lab, selection, &entries, &Vec::from_iter(&files), &mut results)?;
    results.findings = results.cost_detail.shaders.iter().filter_map(finding).collect();
    results.findings.extend(results.cost_detail.uncounted.iter().filter_map(naga_panic));
    Ok(results)
}

fn finding(shader: &ShaderCost) -> Option<Finding> {
    let subject = format!("{}/{}/{}", shader.name, shader.entry_point, shader.backend);
    let advice = shader.breakdown.advice.first();
    let message = shader.excess()? + &advice.map(|it| format!("; {it}")).unwrap_or_default();
    let location = advice.and_then(|advice| advice.location.clone());
    Some(Finding { location, ..Finding::regression(subject, None, message) })
}

/// A panic on valid WGSL is a finding about naga.
fn naga_panic(row: &Uncounted) -> Option<Finding> {
    let names = [Some(row.name.clone()), row.entry_point.clone(), Some(row.backend.to_string())];
    let subject = Vec::from_iter(names.into_iter().flatten()).join("/");
    let location = Some(row.naga_panics_at.clone()?);
    Some(Finding { location, ..Finding::regression(subject, None, row.reason.clone()) })
}

/// Refuses results in which counting failed, or in which nothing was counted.
pub fn require_counted(results: &Results) -> Result<()> {
    let detail = &results.cost_detail;
    if let Some(gap) = detail.uncounted.iter().find(|gap| gap.verdict == Gap::Error) {
        bail!("cannot count `{}` on {}: {}", gap.name, gap.backend, gap.reason);
    }
    let is_empty = results.costs.is_empty() && detail.shaders.is_empty();
    if is_empty && results.findings.is_empty() && results.shard.is_none() {
        bail!("nothing was counted; choose other flavors, operations or back ends");
    }
    Ok(())
}
