//! Makes cost cells of a shader's rows.

use std::collections::HashSet;

use fp64_lab_cost::{Inspection, ShaderCost};
use fp64_lab_kernel::Backend;
use fp64_lab_results::{Baseline, CostCell, CostVerdict, ShaderInfo, Uncounted};

use super::code::translator_of;
use crate::lab::Lab;

/// A shader's cells, with the back ends of a function side by side. What has none goes in `shader`.
///
/// Cells that have grown keep their breakdowns, as do HLSL's and those that are `explained` or worse.
pub(super) fn cells(
    lab: &Lab,
    baseline: &Baseline,
    shader: &mut ShaderInfo,
    inspection: &Inspection,
    explained: CostVerdict,
) -> Vec<CostCell> {
    shader.uncounted = gaps(shader, inspection);
    let is_refused = |row: &ShaderCost| shader.is_refused(&row.entry_point, row.backend);
    let mut rows: Vec<&ShaderCost> = inspection.costs.iter().filter(|it| !is_refused(it)).collect();
    rows.sort_by_cached_key(|row| {
        (shader.functions.iter().position(|one| one.name == row.entry_point), row.backend)
    });
    shader.notes = rows.iter().flat_map(|row| row.notes.clone()).collect();
    let cells = rows.into_iter().map(|row| {
        let mut cell =
            CostCell::new(shader.subject(), &row.entry_point, row.backend, row.estimate.clone());
        cell.translator = translator_of(lab, inspection, row.backend);
        cell.recorded_size = baseline.cost(&cell);
        let has_grown = cell.recorded_size.is_some_and(|was| was < cell.inlined_size);
        if has_grown || cell.verdict >= explained || cell.backend == Backend::Hlsl {
            cell.breakdown = Some(row.breakdown.clone());
        }
        cell
    });
    cells.collect()
}

/// What a back end did not write or could not count.
///
/// `cost FILE` counts the SPIR-V in place of code that a translator refuses. Here that would hide
/// the refusal, which may be a browser's too.
fn gaps(shader: &ShaderInfo, inspection: &Inspection) -> Vec<Uncounted> {
    let unwritten = inspection.code.iter().filter_map(|code| {
        let own = shader.functions.iter().any(|function| function.name == code.entry_point);
        let entry_point = own.then_some(code.entry_point.as_str());
        Some(Uncounted::new(&shader.name, entry_point, code.backend, code.code.as_ref().err()?))
    });
    let mut named = HashSet::new();
    let gaps = inspection.uncounted.iter().cloned().chain(unwritten);
    gaps.filter(|gap| named.insert((gap.entry_point.clone(), gap.backend))).collect()
}
