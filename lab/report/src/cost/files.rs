//! The costs of files' entry points, and the rows that have none.

use std::iter::once;

use fp64_lab_kernel::Backend;
use fp64_lab_results::{CostDetail, CostVerdict, Results, ShaderCost, Uncounted};

use super::blocks::Section;
use super::{causes, units};
use crate::order::{distinct, grouped};

/// The most entry points of one file that are explained.
const EXPLAINED: usize = 3;

/// A table for each file, and then the causes of its dearest entry points.
pub(super) fn sections(detail: &CostDetail) -> Vec<Section> {
    let files = grouped(&detail.shaders, |shader| &shader.name).into_iter();
    files.flat_map(|shaders| once(table(&shaders)).chain(explanations(shaders))).collect()
}

/// The rows of one file.
fn table(shaders: &[&ShaderCost]) -> Section {
    let mut section = Section::new(format!("Cost of {}", shaders[0].name));
    let or_dash = |text: Option<String>| text.unwrap_or("-".into());
    let row = |shader: &&ShaderCost| {
        let counts = &shader.estimate.counts;
        [
            shader.entry_point.clone(),
            or_dash(shader.stage.map(|stage| stage.to_string())),
            shader.backend.to_string(),
            shader.estimate.inlined_size.to_string(),
            counts.branches.to_string(),
            counts.loops.to_string(),
            counts.nesting.to_string(),
            or_dash(counts.temporaries.map(|count| count.to_string())),
            or_dash(counts.fxc_predicted_seconds.map(units::seconds)),
            shader.estimate.verdict.to_string(),
        ]
    };
    let header =
        "entry point|stage|back end|size|branches|loops|nesting|temporaries|FXC, predicted|verdict";
    section.table(header.split('|'), shaders.iter().map(row));
    section.list(distinct(shaders.iter().flat_map(|shader| shader.notes.clone())));
    section
}

fn explanations(mut shaders: Vec<&ShaderCost>) -> Vec<Section> {
    shaders.retain(|s| s.estimate.verdict != CostVerdict::Ok || !s.breakdown.advice.is_empty());
    shaders.sort_by_key(|shader| {
        let is_hlsl = shader.backend == Backend::Hlsl;
        std::cmp::Reverse((shader.estimate.verdict, is_hlsl, shader.estimate.inlined_size))
    });
    let explain = |rows: &Vec<&ShaderCost>| {
        let ShaderCost { entry_point, backend, estimate, breakdown, .. } = rows[0];
        causes::section(entry_point, *backend, estimate.inlined_size, breakdown)
    };
    grouped(shaders, |shader| &shader.entry_point).iter().take(EXPLAINED).map(explain).collect()
}

/// Each reason for a missing cost, with the back ends that it holds for.
pub(super) fn uncounted(results: &Results) -> Section {
    let mut section = Section::new("Not counted");
    let alike = grouped(results.uncounted(), |gap| {
        (&gap.name, &gap.entry_point, gap.verdict.to_string(), &gap.reason)
    });
    let rows = alike.iter().map(|gaps| {
        let Uncounted { name, entry_point, verdict, reason, .. } = gaps[0];
        let subject = entry_point.as_ref().map_or(name.clone(), |entry| format!("{name} {entry}"));
        let backends: Vec<String> = gaps.iter().map(|gap| gap.backend.to_string()).collect();
        [subject, backends.join(", "), verdict.to_string(), reason.clone()]
    });
    section.table(["shader", "back ends", "verdict", "why"], rows);
    section
}
