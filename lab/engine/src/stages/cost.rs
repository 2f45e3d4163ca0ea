//! Sizes flavors' operations and shaders' entry points after inlining, and holds them against the budget.

use std::cell::LazyCell;

use anyhow::{Context, Result};
use fp64_lab_cost::{
    CallGraph, GlslTranslators, Model, Origin, analyse_lined, analyse_msl, analyse_spirv,
    lined_graph,
};
use fp64_lab_kernel::{Backend, Fault, Language, Stage};
use fp64_lab_probes::Op;
use fp64_lab_results::{Baseline, CostCell, CostVerdict, Growth, Results, Subject, Uncounted};
use fp64_lab_translate::Translation;
use rayon::prelude::*;

use super::code::{Code, Generated, Valid};
use super::shader_costs;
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
        if let Some(info) = results.shaders.iter_mut().find(|it| it.name == shader.info.name) {
            info.counted_on = selection.selected_backends().into_iter().collect();
            results.costs.extend(shader_costs::cells(lab, &baseline, info, inspection, explained));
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
    let compilers = lab.tools.compilers.as_ref();
    let (source, translator) = match flavor.glsl() {
        Some(glsl) => (&glsl.as_used, compilers.name(backend)),
        None => (&flavor.source, lab.tools.translator.name()),
    };
    let lined = LazyCell::new(|| match flavor.glsl() {
        Some(glsl) => {
            let compile = |text: &str, stage| compilers.compile_lifted(text, stage);
            analyse_lined(&glsl.spirv("", &compile).ok()?, glsl.as_used.text()).ok()
        }
        None => lined_graph(flavor.catalogue_shader()?, &kernel.entry_point(Stage::Compute)),
    });
    let origin = LazyCell::new(|| Origin::new(lined.as_ref(), source, flavor.language));
    let (mut cells, mut costs) = (Vec::new(), Vec::new());
    for (&op, function) in &flavor.spec.ops {
        let wrapper = format!("{}{op}", kernel.prefix);
        let root = graph.function(&wrapper)?;
        let cost = root.cost();
        let (mut estimate, mut breakdown, mut fxc) = (budget.estimate(&cost, None), None, None);
        // FXC may yet find HLSL slow, and the page opens every figure to these causes.
        if estimate.verdict >= explained || backend == Backend::Hlsl {
            let own = (backend == Backend::Hlsl).then(|| {
                // A GLSL library's own graph has no wrappers.
                let find = |name| lined.as_ref()?.function(name).ok();
                find(&wrapper).or_else(|| find(function)).unwrap_or(root)
            });
            let judged = origin.judge(budget, root, own);
            (estimate, breakdown, fxc) =
                (judged.estimate, Some(judged.breakdown), judged.simulated);
        }
        let mut cell =
            CostCell::new(Subject::flavor(&flavor.name), &op.to_string(), backend, estimate);
        cell.translator = translator.to_owned();
        cell.recorded_size = baseline.cost(&cell);
        cells.push(CostCell { breakdown, ..cell });
        costs.push((op, (cost, fxc)));
    }
    let is_in_trees = |op: &Op| matches!(op, Op::Add | Op::Mul);
    if costs.iter().any(|(op, _)| is_in_trees(op)) {
        costs.retain(|(op, _)| is_in_trees(op));
    }
    let (ops, costs): (Vec<_>, Vec<_>) =
        costs.into_iter().map(|(op, cost)| (op.to_string(), cost)).unzip();
    let levels = budget.growth(&costs);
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
