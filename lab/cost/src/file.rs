//! Counts every entry point of any WGSL file.

use fp64_lab_kernel::{Backend, Fault, Kernel, Stage, contain_panic};
use fp64_lab_source::{Diagnostic, ShaderFile, ShaderText, Source};
use fp64_lab_translate::{EntryPoint, Shader, Signature, Translation};
use rayon::prelude::*;

use crate::translation::{Compile, call_graph, lined_graph, locator};
use crate::{Budget, CallGraph, Root, ShaderCost, Uncounted, beyond_fxc};

/// naga's GLSL and glslang spell out the zero of every element, so past this many registers the
/// SPIR-V is counted in their place.
const MOST_SPELT_TEMPORARIES: u64 = 1 << 16;
/// Each function of a library is counted alone, with a pass over the others.
const MAX_FUNCTIONS_AND_PARAMETERS: usize = 10_000;

/// How files are counted.
#[derive(Clone, Copy)]
pub struct Counting<'a> {
    /// What gives the verdicts.
    pub budget: Budget,
    /// The back ends to count on.
    pub backends: &'a [Backend],
    /// Where this fails, naga's SPIR-V is counted in place of its HLSL or GLSL, with a note.
    pub compile: Compile<'a>,
}

/// One valid file.
pub struct File {
    /// Its path.
    pub name: String,
    /// Its WGSL, with conditions resolved.
    pub source: Source,
    shader: Shader,
    /// If it has no entry point of its own, the functions that the one it was given calls.
    library: Option<Vec<String>>,
}

impl File {
    /// Reads and validates a file. `note` is told of anything in it that goes uncounted.
    pub fn read(file: &ShaderFile, note: impl Fn(String)) -> Result<Self, Diagnostic> {
        let name = file.path.display().to_string();
        let ShaderText { source: whole, defines, .. } = file.read(&note)?;
        let source = whole.preprocess(&defines)?.with_auto_bindings();
        let shader =
            Shader::parse(source.text()).map_err(|e| source.diagnostic(e.span, e.message))?;
        if !shader.entry_points().is_empty() {
            return Ok(Self { name, source, shader, library: None });
        }
        let (shader, functions) = with_entry_point(source.text(), &shader.functions(), note)
            .map_err(|why| Diagnostic::new(format!("{name} has no entry point: {why}")))?;
        Ok(Self { name, source, shader, library: Some(functions) })
    }

    /// The entry points that the file itself declares.
    pub fn entry_points(&self) -> Vec<EntryPoint> {
        if self.library.is_some() { Vec::new() } else { self.shader.entry_points() }
    }

    /// The cost of each entry point on each back end or, if it has none, of each function.
    pub fn costs(&self, counting: Counting) -> (Vec<ShaderCost>, Vec<Uncounted>) {
        let rows = self
            .shader
            .entry_points()
            .into_par_iter()
            .flat_map(|entry| self.rows(counting, &entry));
        let (mut shaders, mut uncounted) = (Vec::new(), Vec::new());
        for row in rows.collect::<Vec<_>>() {
            match row {
                Ok(counted) => shaders.extend(counted),
                Err(gap) => uncounted.push(gap),
            }
        }
        (shaders, uncounted)
    }

    fn rows(
        &self,
        counting: Counting,
        entry: &EntryPoint,
    ) -> Vec<Result<Vec<ShaderCost>, Uncounted>> {
        let lined = contain_panic(|| Ok(lined_graph(&self.shader, &entry.name))).ok().flatten();
        let on = |&backend: &Backend| {
            contain_panic(|| self.count(counting, entry, backend, lined.as_ref())).map_err(
                |fault| {
                    let entry_point = self.library.is_none().then_some(entry.name.as_str());
                    Uncounted::new(&self.name, entry_point, backend, &fault)
                },
            )
        };
        counting.backends.par_iter().map(on).collect()
    }

    fn count(
        &self,
        Counting { budget, compile, .. }: Counting,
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
        let graph = graph.and_then(|code| call_graph(compile, backend, stage, code));
        let graph = graph.or_else(|fault| {
            // glslang does not read all that naga writes.
            let Ok(stand_in) = self.translate(entry, Backend::Spirv) else { return Err(fault) };
            let why = fault.to_string();
            let why = why.lines().next().unwrap_or_default();
            notes.push(format!("{subject} is counted from its SPIR-V, not its {backend}: {why}"));
            call_graph(compile, Backend::Spirv, stage, &stand_in)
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
                estimate: budget.estimate(judged_as, &root.cost()),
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

/// Why a file of functions alone cannot be counted.
#[derive(Debug, thiserror::Error)]
enum Uncallable {
    #[error(
        "such a file has a limit of {MAX_FUNCTIONS_AND_PARAMETERS} functions and parameters; add an \
         entry point, or split it"
    )]
    TooLarge,
    #[error("there is no function to count alone")]
    NoFunction,
    #[error("no one stage can call all of its functions: {0}")]
    NoStage(fp64_lab_translate::Error),
}

/// A library with an entry point that calls its functions, and the names of those.
fn with_entry_point(
    library: &str,
    functions: &[Signature],
    note: impl Fn(String),
) -> Result<(Shader, Vec<String>), Uncallable> {
    let size: usize = functions.iter().map(|function| 1 + function.parameters.len()).sum();
    if size > MAX_FUNCTIONS_AND_PARAMETERS {
        return Err(Uncallable::TooLarge);
    }
    let prefix = Kernel::over(library).prefix;
    let (mut names, mut calls) = (Vec::new(), String::new());
    for function @ Signature { name, .. } in functions {
        if let Some(call) = function.placeholder_call(&prefix) {
            names.push(name.clone());
            calls += &call;
        } else {
            note(format!("note: `{name}` has a parameter that only a caller can supply"));
        }
    }
    if names.is_empty() {
        return Err(Uncallable::NoFunction);
    }
    let in_stage =
        |stage| Shader::parse_with(library, &format!("\n{stage} fn {prefix}main() {{\n{calls}}}"));
    let shader = in_stage("@compute @workgroup_size(1)").or_else(|_| in_stage("@fragment"));
    Ok((shader.map_err(Uncallable::NoStage)?, names))
}
