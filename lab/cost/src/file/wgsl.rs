//! WGSL, which reaches every back end through one translator.

use fp64_lab_kernel::{Backend, Code, Fault, Kernel, contain_panic};
use fp64_lab_source::{Diagnostic, ShaderText, Source, enabled_extensions, wgsl_tokens};
use fp64_lab_translate::{DefectKind, EntryPoint, Shader, Signature, Translation};

use super::{Entry, File, Program, Written, count_with};
use crate::{CallGraph, Gap, Translators, Uncounted, lined_graph};

/// naga's GLSL and glslang spell out the zero of every element, so past this many registers the
/// SPIR-V is counted in their place.
const MOST_SPELT_TEMPORARIES: u64 = 1 << 16;
/// Each function of a library is counted alone, with a pass over the others.
const MAX_FUNCTIONS_AND_PARAMETERS: usize = 10_000;

pub(super) fn read(
    name: &str,
    text: &ShaderText,
    note: impl Fn(String),
) -> Result<File, Diagnostic> {
    let source = text.source.preprocess(&text.defines)?.with_auto_bindings();
    let mut shader =
        Shader::parse(source.text()).map_err(|error| match error.is_unknown_name() {
            true => source.unknown_name(error.span, error.message),
            false => source.diagnostic(error.span, error.message),
        })?;
    let mut library = None;
    if shader.entry_points().is_empty() {
        let mut own = shader.functions();
        own.retain(|function| !source.is_imported(function.span.start));
        let (caller, functions) = with_entry_point(source.text(), &own, note)
            .map_err(|why| Diagnostic::new(format!("{name} has no entry point: {why}")))?;
        (shader, library) = (caller, Some(functions));
    }
    Ok(File { name: name.to_owned(), source, program: Program::Wgsl(Box::new(shader)), library })
}

/// The row for an entry point on which naga panicked, at the line that is the cause if that is known.
pub(super) fn blame_naga(
    row: Uncounted,
    shader: &Shader,
    entry: &str,
    source: &Source,
) -> Uncounted {
    let known = shader.defects(Some(entry)).into_iter().find(|_| row.backend == Backend::Spirv);
    let (offset, reason) = match known {
        Some(defect) => (defect.span.start, defect.kind.to_string()),
        None => {
            let tokens = Vec::from_iter(wgsl_tokens(source.text()));
            let name = tokens.windows(2).find(|pair| [pair[0].1, pair[1].1] == ["fn", entry]);
            let reason =
                format!("the WGSL is valid, but naga's {} writer {}", row.backend, row.reason);
            (name.or(tokens.get(..2)).map_or(0, |pair| pair[1].0), reason)
        }
    };
    Uncounted { verdict: Gap::Unsupported, reason, naga_panics_at: source.locate(offset), ..row }
}

/// One entry point of a valid module.
pub(super) struct Prepared<'a> {
    shader: &'a Shader,
    entry: EntryPoint,
    lined: Option<CallGraph>,
    translators: &'a dyn Translators,
}

impl<'a> Prepared<'a> {
    pub fn new(shader: &'a Shader, entry: EntryPoint, translators: &'a dyn Translators) -> Self {
        let lined = contain_panic(|| Ok(lined_graph(shader, &entry.name))).ok().flatten();
        Self { shader, entry, lined, translators }
    }
}

impl Entry for Prepared<'_> {
    fn entry_point(&self) -> &EntryPoint {
        &self.entry
    }

    fn lined(&self) -> Option<&CallGraph> {
        self.lined.as_ref()
    }

    fn write(&self, backend: Backend) -> Result<Written, Fault> {
        // An entry point that cannot be cut from its module is an error on every back end.
        self.shader.unset_overrides(&self.entry.name).map_err(Fault::failed)?;
        let temporaries = self.lined().and_then(|graph| graph.entry_point().cost().temporaries);
        if matches!(backend, Backend::Hlsl | Backend::Glsl)
            && temporaries > Some(MOST_SPELT_TEMPORARIES)
        {
            return Ok(Written::Declined("its local arrays are too large to write out".to_owned()));
        }
        if let Err(excess) = self.shader.check_size(&self.entry.name, backend.into()) {
            return Ok(Written::Declined(excess.to_string()));
        }
        let has = |kind| self.shader.defects(Some(&self.entry.name)).iter().any(|x| x.kind == kind);
        match contain_panic(|| self.translators.translate(self.shader, &self.entry, backend)) {
            Ok(code) => Ok(Written::Code(code)),
            // naga refuses `f64` arithmetic by panicking.
            Err(Fault::Panicked(_))
                if backend == Backend::Msl
                    && enabled_extensions(self.shader.text()).contains(&"wgpu_f64") =>
            {
                Err(Fault::Unsupported("Metal has no 64-bit floats".to_owned()))
            }
            // The check of capabilities stops this one just before the writer would panic.
            Err(refusal @ (Fault::Untranslated(_) | Fault::Unsupported(_)))
                if backend == Backend::Spirv && has(DefectKind::ExternalTexture) =>
            {
                Err(Fault::Panicked(refusal.to_string()))
            }
            Err(refusal @ Fault::Untranslated(_)) => {
                Err(Fault::Unsupported(format!("naga: {refusal}")))
            }
            Err(other) => Err(other),
        }
    }

    fn stand_in(&self) -> Result<Written, Fault> {
        contain_panic(|| self.write(Backend::Spirv)).or_else(|_| {
            let code = Code::Words(self.shader.spirv_for_analysis(&self.entry.name)?);
            let entry_point = self.entry.name.clone();
            Ok(Written::Code(Translation { code, entry_point, bindings: Default::default() }))
        })
    }

    fn notes(&self, _: Backend) -> Result<Vec<String>, Fault> {
        let unset = self.shader.unset_overrides(&self.entry.name).map_err(Fault::failed)?;
        let assumed = |name| format!("override `{name}` has no default, and is taken to be 1");
        Ok(unset.iter().map(assumed).collect())
    }

    fn graph(&self, backend: Backend, code: &Translation) -> Result<CallGraph, Fault> {
        count_with(self.translators, &self.entry, backend, code)
    }

    fn translator(&self, _: Backend) -> Option<&'static str> {
        None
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
