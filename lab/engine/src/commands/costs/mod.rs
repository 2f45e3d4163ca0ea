//! Counts what flavors or files cost to compile, and may time the real compilers on them.

mod timing;

use anyhow::{Result, anyhow, bail};
use fp64_lab_cost::{Counting, File};
use fp64_lab_flavors::Flavor;
use fp64_lab_probes::Op;
use fp64_lab_results::{CostVerdict, Finding, Gap, Results, ShaderCost};
use fp64_lab_source::{Defines, ShaderFile};
use rayon::prelude::*;

use self::timing::Subject;
pub use self::timing::cpu_seconds;
use crate::lab::Lab;
use crate::notes::note;
use crate::selection::Selection;
use crate::stages::{code, cost};

/// The costs of `ops`, or of every operation, against the baseline. Tools are timed `runs` times.
pub fn of_flavors(
    lab: &Lab,
    selection: &Selection,
    ops: &[Op],
    runs: Option<u32>,
) -> Result<Results> {
    let mut flavors = lab.flavors(selection)?;
    let mut results = lab.start_results(selection, &flavors);
    for flavor in &mut flavors {
        flavor.spec.ops.retain(|op, _| ops.is_empty() || ops.contains(op));
    }
    let code = code::generate(lab, selection, &flavors);
    cost::measure_and_explain(lab, selection, &code, CostVerdict::Ok, &mut results)?;
    if let Some(runs) = runs {
        let is_counted = |flavor: &&Flavor| {
            results.costs.iter().any(|cell| cell.subject.is_flavor(&flavor.name))
        };
        let subjects: Vec<_> =
            flavors.iter().filter(is_counted).flat_map(Subject::of_flavor).collect();
        timing::measure(lab, selection, &subjects, runs, &mut results)?;
    }
    results.assess(&lab.baseline(&results)?);
    Ok(results)
}

/// The same for files. They have no baseline, so each row that is over budget is a regression.
pub fn of_files(
    lab: &Lab,
    selection: &Selection,
    files: &[ShaderFile],
    runs: Option<u32>,
) -> Result<Results> {
    for file in files {
        Defines::try_from(file.defines.clone()).map_err(|why| anyhow!("--define {why}"))?;
    }
    let shared = files.par_iter().enumerate().filter(|(position, _)| selection.takes(*position));
    let files: Vec<_> = shared.map(|(_, file)| File::read(file, note)).collect();
    let files = files.into_iter().collect::<Result<Vec<File>, _>>()?;
    let counting = Counting {
        budget: lab.config.budget,
        backends: &selection.selected_backends(),
        compile: &|backend, stage, code| lab.tools.compilers.for_counting(backend, stage, code),
    };
    let mut results = lab.start_results(selection, &[]);
    cost::describe_budget(lab, selection, &mut results);
    let costs: Vec<_> = files.par_iter().map(|file| file.costs(counting)).collect();
    for (shaders, uncounted) in costs {
        results.cost_detail.shaders.extend(shaders);
        results.cost_detail.uncounted.extend(uncounted);
    }
    if let Some(runs) = runs {
        let subjects = files.iter().flat_map(|file| {
            let (entries, wgsl) = (file.entry_points().into_iter(), file.source.text().into());
            entries.filter_map(move |entry| Subject::of_file(&file.name, &wgsl, &entry))
        });
        timing::measure(lab, selection, &Vec::from_iter(subjects), runs, &mut results)?;
    }
    results.findings = results.cost_detail.shaders.iter().filter_map(finding).collect();
    Ok(results)
}

fn finding(shader: &ShaderCost) -> Option<Finding> {
    let subject = format!("{}/{}/{}", shader.name, shader.entry_point, shader.backend);
    Some(Finding::regression(subject, None, shader.excess()?))
}

/// Refuses results in which counting failed, or in which nothing was counted.
pub fn require_counted(results: &Results) -> Result<()> {
    let detail = &results.cost_detail;
    if let Some(gap) = detail.uncounted.iter().find(|gap| gap.verdict == Gap::Error) {
        bail!("cannot count `{}` on {}: {}", gap.name, gap.backend, gap.reason);
    }
    if results.costs.is_empty() && detail.shaders.is_empty() && results.shard.is_none() {
        bail!("nothing was counted; choose other flavors, operations or back ends");
    }
    Ok(())
}
