//! Sizes flavors' operations and shaders' entry points after inlining, and holds them against the budget.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::{Context, Result};
use fp64_lab_cost::{
    CallGraph, Inspection, Model, analyse_msl, analyse_spirv, lined_graph, locator,
};
use fp64_lab_kernel::{Backend, Fault, Language, Stage};
use fp64_lab_probes::Op;
use fp64_lab_results::{
    Baseline, CostCell, CostVerdict, Growth, Results, ShaderInfo, Subject, Uncounted,
};
use fp64_lab_translate::{Shader, Translation};
use rayon::prelude::*;

use super::code::{Code, Generated, Valid, translator_of};
use crate::lab::Lab;
use crate::selection::Selection;

/// Adds the cost of each operation to the results, and explains those that are not `ok`.
pub fn measure(lab: &Lab, selection: &Selection, code: &Code, results: &mut Results) -> Result<()> {
    measure_and_explain(lab, selection, code, CostVerdict::Slow, results)
}

/// Does the same, and explains every cell whose verdict is `explained` or worse.
pub fn measure_and_explain(
    lab: &Lab,
    selection: &Selection,
    code: &Code,
    explained: CostVerdict,
    results: &mut Results,
) -> Result<()> {
    let baseline = lab.baseline(results)?;
    let count = |generated: &Generated| {
        let Generated { flavor, backend, code, .. } = generated;
        let counted = code.as_ref().ok().map(|code| {
            cells(lab, &baseline, generated, code, explained)
                .with_context(|| format!("cannot size `{}` on {backend}", flavor.name))
        });
        counted.transpose()
    };
    for counted in code.flavors.par_iter().map(count).collect::<Vec<_>>() {
        if let Some((cells, growth)) = counted? {
            results.costs.extend(cells);
            results.cost_detail.growth.extend(growth);
        }
    }
    results.cost_detail.uncounted.extend(code.flavors.iter().filter_map(|generated| {
        let fault = generated.code.as_ref().err()?;
        Some(Uncounted::new(&generated.flavor.name, None, generated.backend, fault))
    }));
    for (shader, inspection) in &code.shaders {
        let cells = shader_cells(lab, &baseline, &shader.info, inspection, explained);
        results.costs.extend(cells);
        if let Some(info) = results.shaders.iter_mut().find(|it| it.name == shader.info.name) {
            info.counted_on = selection.selected_backends().into_iter().collect();
            info.uncounted = inspection.uncounted.clone();
        }
    }
    describe_budget(lab, selection, results);
    Ok(())
}

/// Puts the budget in the results, with the model of FXC if HLSL was counted.
pub fn describe_budget(lab: &Lab, selection: &Selection, results: &mut Results) {
    let has_hlsl = selection.selected_backends().contains(&Backend::Hlsl);
    results.cost_detail.budget = Some(lab.config.budget);
    results.cost_detail.fxc_model = has_hlsl.then(|| Model::built_in().clone());
}

/// A shader's cells, with the back ends of a function side by side.
fn shader_cells(
    lab: &Lab,
    baseline: &Baseline,
    shader: &ShaderInfo,
    inspection: &Inspection,
    explained: CostVerdict,
) -> Vec<CostCell> {
    let mut rows: Vec<_> = inspection.costs.iter().collect();
    // GLSL's overloads share a name, under which the largest is held.
    rows.sort_by_key(|row| Reverse(row.estimate.inlined_size));
    let mut named = HashSet::new();
    rows.retain(|row| named.insert((&row.entry_point, row.backend)));
    rows.sort_by_cached_key(|row| {
        (shader.functions.iter().position(|one| one.name == row.entry_point), row.backend)
    });
    let cells = rows.into_iter().map(|row| {
        let mut cell =
            CostCell::new(shader.subject(), &row.entry_point, row.backend, row.estimate.clone());
        cell.translator = translator_of(lab, inspection, row.backend);
        cell.recorded_size = baseline.cost(&cell);
        let has_grown = cell.recorded_size.is_some_and(|was| was < cell.inlined_size);
        cell.breakdown = (has_grown || cell.verdict >= explained).then(|| row.breakdown.clone());
        cell
    });
    cells.collect()
}

fn cells(
    lab: &Lab,
    baseline: &Baseline,
    generated: &Generated,
    code: &Valid,
    explained: CostVerdict,
) -> Result<(Vec<CostCell>, Option<Growth>)> {
    let &Generated { flavor, ref kernel, backend, .. } = generated;
    let budget = lab.config.budget;
    let graph = match &code.spirv {
        Some(words) => analyse_spirv(words)?,
        None => analyse_msl(code.translation.text().unwrap_or_default())?,
    };
    let graph = match flavor.language {
        Language::Wgsl => graph,
        Language::Glsl => graph.named_as_in(&kernel.glsl(), backend),
    };
    let lined = LazyCell::new(|| {
        let shader = Shader::parse(&kernel.wgsl(Stage::Compute)).ok()?;
        lined_graph(&shader, &kernel.entry_point(Stage::Compute))
    });
    let (mut cells, mut costs) = (Vec::new(), Vec::new());
    for &op in flavor.spec.ops.keys() {
        let wrapper = format!("{}{op}", kernel.prefix);
        let root = graph.function(&wrapper)?;
        let cost = root.cost();
        let estimate = budget.estimate(backend, &cost);
        let mut cell =
            CostCell::new(Subject::flavor(&flavor.name), &op.to_string(), backend, estimate);
        cell.translator = lab.tools.translator.name().to_owned();
        cell.recorded_size = baseline.cost(&cell);
        if cell.verdict >= explained {
            let mut breakdown = root.breakdown(backend);
            breakdown.functions.retain(|share| share.name != wrapper);
            breakdown.calls.retain(|share| share.caller != wrapper);
            locator(lined.as_ref(), &flavor.source, flavor.language)(&mut breakdown);
            cell.breakdown = Some(breakdown);
        }
        cells.push(cell);
        costs.push((op, cost));
    }
    let is_in_trees = |op: &Op| matches!(op, Op::Add | Op::Mul);
    if costs.iter().any(|(op, _)| is_in_trees(op)) {
        costs.retain(|(op, _)| is_in_trees(op));
    }
    let (ops, costs): (Vec<_>, Vec<_>) =
        costs.into_iter().map(|(op, cost)| (op.to_string(), cost)).unzip();
    let levels = budget.growth(backend, &costs);
    let growth = Growth { flavor: flavor.name.clone(), backend, ops, levels };
    Ok((cells, Some(growth).filter(|growth| !growth.levels.is_empty())))
}

/// Counts the functions of one back end's code, with glslang in a worker.
pub fn call_graph(
    lab: &Lab,
    backend: Backend,
    stage: Stage,
    code: &Translation,
) -> Result<CallGraph, Fault> {
    let compile = |backend, stage, code: &_| lab.tools.compilers.for_counting(backend, stage, code);
    fp64_lab_cost::call_graph(&compile, backend, stage, code)
}
