//! Counts every entry point of any WGSL file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use fp64_lab_cost::{CallGraph, Root, beyond_fxc};
use fp64_lab_kernel::{Backend, Fault, Kernel, Stage};
use fp64_lab_results::{Finding, Results, ShaderCost, Uncounted};
use fp64_lab_runners::contain_panic;
use fp64_lab_source::{Defines, Source};
use fp64_lab_translate::{EntryPoint, Shader, Signature, Translation};
use rayon::prelude::*;

use super::timing::Subject;
use crate::output;
use crate::shader_file;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::stages::cost::{call_graph, describe_budget, lined_graph, locator, uncounted};

/// naga's GLSL and glslang spell out the zero of every element, so past this many registers the
/// SPIR-V is counted in their place.
const MOST_SPELT_TEMPORARIES: u64 = 1 << 16;
/// Each function of a library is counted alone, with a pass over the others.
const MAX_FUNCTIONS_AND_PARAMETERS: usize = 10_000;

/// One valid file.
struct File {
    name: String,
    source: Source,
    shader: Shader,
    /// If it has no entry point of its own, the functions that the one it was given calls.
    library: Option<Vec<String>>,
}

/// The files' costs, and their entry points for timing.
pub fn count(
    lab: &Lab,
    paths: &[PathBuf],
    export: Option<&str>,
    defines: &[String],
) -> Result<(Results, Vec<Subject>)> {
    let defines = Defines::try_from(defines.to_vec()).map_err(|why| anyhow!("--define {why}"))?;
    let shared = paths.par_iter().enumerate().filter(|(position, _)| lab.options.takes(*position));
    let files: Vec<_> = shared.map(|(_, path)| File::read(path, export, &defines)).collect();
    let files = files.into_iter().collect::<Result<Vec<File>>>()?;
    let entry_points: Vec<(&File, EntryPoint)> = (files.iter())
        .flat_map(|file| file.shader.entry_points().into_iter().map(move |entry| (file, entry)))
        .collect();
    let rows = entry_points.par_iter().flat_map(|(file, entry)| file.rows(lab, entry));

    let mut results = lab.start_results(&[]);
    describe_budget(lab, &mut results);
    for row in rows.collect::<Vec<_>>() {
        match row {
            Ok(shaders) => results.cost_detail.shaders.extend(shaders),
            Err(gap) => results.cost_detail.uncounted.push(gap),
        }
    }
    let subjects = files.iter().filter(|file| file.library.is_none()).flat_map(|file| {
        let (entries, wgsl) = (file.shader.entry_points(), file.source.text().into());
        entries.into_iter().filter_map(move |entry| Subject::of_file(&file.name, &wgsl, &entry))
    });
    Ok((results, subjects.collect()))
}

/// A regression for each row that is over budget. Files have no baseline to excuse one.
pub fn findings(results: &Results) -> Vec<Finding> {
    results.cost_detail.shaders.iter().filter_map(finding).collect()
}

fn finding(shader: &ShaderCost) -> Option<Finding> {
    let subject = format!("{}/{}/{}", shader.name, shader.entry_point, shader.backend);
    Some(Finding::regression(subject, None, shader.excess()?))
}

impl File {
    fn read(path: &Path, export: Option<&str>, defines: &Defines) -> Result<Self> {
        let name = path.display().to_string();
        let whole = shader_file::load(path, export, defines)?;
        let source = whole.preprocess(defines)?.with_auto_bindings();
        let shader =
            Shader::parse(source.text()).map_err(|e| source.diagnostic(e.span, e.message))?;
        if !shader.entry_points().is_empty() {
            return Ok(Self { name, source, shader, library: None });
        }
        let (shader, functions) = with_entry_point(source.text(), &shader.functions())
            .with_context(|| format!("{name} has no entry point"))?;
        Ok(Self { name, source, shader, library: Some(functions) })
    }

    fn rows(&self, lab: &Lab, entry: &EntryPoint) -> Vec<Result<Vec<ShaderCost>, Uncounted>> {
        let lined = contain_panic(|| Ok(lined_graph(&self.shader, &entry.name))).ok().flatten();
        let on = |backend: Backend| {
            contain_panic(|| self.count(lab, entry, backend, lined.as_ref())).map_err(|fault| {
                let entry_point = self.library.is_none().then_some(entry.name.as_str());
                uncounted(&self.name, entry_point, backend, &fault)
            })
        };
        lab.options.selected_backends().into_par_iter().map(on).collect()
    }

    fn count(
        &self,
        lab: &Lab,
        entry: &EntryPoint,
        backend: Backend,
        lined: Option<&CallGraph>,
    ) -> Result<Vec<ShaderCost>, Fault> {
        let subject = match self.library {
            Some(_) => "the file".to_owned(),
            None => format!("`{}`", entry.name),
        };
        let unset = self.shader.unset_overrides(&entry.name).map_err(Fault::failed)?;
        let assumed = |name| format!("override `{name}` has no default, and is taken to be 1");
        let mut notes: Vec<String> = unset.iter().map(assumed).collect();
        let temporaries = lined.and_then(|graph| graph.entry_point().cost().temporaries);
        let is_vast = matches!(backend, Backend::Hlsl | Backend::Glsl)
            && temporaries > Some(MOST_SPELT_TEMPORARIES);
        let code = match self.shader.check_size(&entry.name, backend.into()) {
            _ if is_vast => Err(Fault::failed("its local arrays are too large to write out")),
            Err(excess) => Err(Fault::failed(excess)),
            Ok(()) => Ok(self.translate(entry, backend)?),
        };
        let stage = entry.stage.unwrap_or(Stage::Compute);
        let graph = code.as_ref().map_err(Clone::clone);
        let graph = graph.and_then(|code| call_graph(lab, backend, stage, code));
        let graph = graph.or_else(|fault| {
            // glslang does not read all that naga writes.
            let Ok(stand_in) = self.translate(entry, Backend::Spirv) else { return Err(fault) };
            let why = fault.to_string();
            let why = why.lines().next().unwrap_or_default();
            notes.push(format!("{subject} is counted from its SPIR-V, not its {backend}: {why}"));
            call_graph(lab, Backend::Spirv, stage, &stand_in)
        })?;
        let mut judged_as = backend;
        let hlsl =
            code.as_ref().ok().and_then(Translation::text).filter(|_| backend == Backend::Hlsl);
        if let Some(word) = hlsl.and_then(beyond_fxc) {
            notes.push(format!("{subject} needs DXC for `{word}`, so only its size is judged"));
            judged_as = Backend::Spirv;
        }
        let locate = locator(lined, &self.source);
        let row = |name: &String, stage, root: Root| {
            let mut breakdown = root.breakdown(judged_as);
            locate(&mut breakdown);
            ShaderCost {
                name: self.name.clone(),
                entry_point: name.clone(),
                stage,
                backend,
                estimate: lab.config.budget.estimate(judged_as, &root.cost()),
                breakdown,
                notes: notes.clone(),
            }
        };
        let Some(functions) = &self.library else {
            return Ok(vec![row(&entry.name, entry.stage, graph.entry_point())]);
        };
        let of_function = |name| Ok(row(name, None, graph.function(name).map_err(Fault::failed)?));
        functions.iter().map(of_function).collect()
    }

    fn translate(&self, entry: &EntryPoint, backend: Backend) -> Result<Translation, Fault> {
        // naga refuses some things by panicking, such as `f64` arithmetic in MSL.
        contain_panic(|| self.shader.translate(&entry.name, backend.into()).map_err(Fault::failed))
            .map_err(|refusal| Fault::Unsupported(format!("naga: {refusal}")))
    }
}

/// A library with an entry point that calls its functions, and the names of those.
fn with_entry_point(library: &str, functions: &[Signature]) -> Result<(Shader, Vec<String>)> {
    let size: usize = functions.iter().map(|function| 1 + function.parameters.len()).sum();
    ensure!(
        size <= MAX_FUNCTIONS_AND_PARAMETERS,
        "such a file has a limit of {MAX_FUNCTIONS_AND_PARAMETERS} functions and parameters; add an entry point, or split it"
    );
    let prefix = Kernel::over(library).prefix;
    let (mut names, mut calls) = (Vec::new(), String::new());
    for function @ Signature { name, .. } in functions {
        if let Some(call) = function.placeholder_call(&prefix) {
            names.push(name.clone());
            calls += &call;
        } else {
            output::note(format!("note: `{name}` has a parameter that only a caller can supply"));
        }
    }
    ensure!(!names.is_empty(), "there is no function to count alone");
    let in_stage =
        |stage| Shader::parse_with(library, &format!("\n{stage} fn {prefix}main() {{\n{calls}}}"));
    let shader = in_stage("@compute @workgroup_size(1)").or_else(|_| in_stage("@fragment"));
    Ok((shader.context("no one stage can call all of its functions")?, names))
}
