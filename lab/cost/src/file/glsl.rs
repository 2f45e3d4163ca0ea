//! GLSL ES, which reaches SPIR-V through glslang, HLSL through ANGLE and MSL through naga.

use std::collections::BTreeMap;

use fp64_lab_glsl::{Glsl, Options, Refusal};
use fp64_lab_kernel::{Backend, Code, Fault};
use fp64_lab_source::{Defines, Diagnostic, ShaderText, Source};
use fp64_lab_translate::{EntryPoint, Translation};
use rustc_hash::FxHashSet;

use super::{Entry, File, Program, Written, count_with};
use crate::{CallGraph, GlslTranslators, Translators, analyse_lined, analyse_spirv};

/// Each function of a library is counted alone, with a pass over the others.
const MAX_FUNCTIONS: usize = 2_000;

pub(super) fn read(name: &str, text: &ShaderText) -> Result<File, Diagnostic> {
    let glsl = Glsl::of(text)?;
    let mut seen = FxHashSet::default();
    let names = glsl.functions.iter().map(|function| &function.name);
    let library: Option<Vec<String>> =
        glsl.main().is_none().then(|| names.filter(|name| seen.insert(*name)).cloned().collect());
    let refuse = |why: &str| Err(Diagnostic::new(format!("{name} has no `main`: {why}")));
    match &library {
        Some(names) if names.is_empty() => refuse("there is no function to count alone"),
        Some(_) if glsl.functions.len() > MAX_FUNCTIONS => refuse(&format!(
            "such a file has a limit of {MAX_FUNCTIONS} functions; add a `main`, or split it"
        )),
        _ => {
            let (name, source) = (name.to_owned(), glsl.as_used.clone());
            Ok(File { name, source, program: Program::Glsl(Box::new(glsl)), library })
        }
    }
}

/// The shader, or the one that calls a library's functions, once glslang has taken it.
pub(super) struct Prepared<'a> {
    entry: EntryPoint,
    /// The text that a browser would get.
    whole: String,
    is_library: bool,
    spirv: Vec<u32>,
    lined: Option<CallGraph>,
    translators: &'a dyn Translators,
    tools: &'a dyn GlslTranslators,
}

impl<'a> Prepared<'a> {
    pub fn new(glsl: &Glsl, translators: &'a dyn Translators) -> Result<Self, Diagnostic> {
        let tools = translators.for_glsl().ok_or_else(|| {
            Diagnostic::new("counting GLSL takes glslang and ANGLE; use `fp64-lab cost`")
        })?;
        let compile = |lifted: &str, stage| tools.spirv(lifted, stage);
        let mut spirv = glsl.spirv("", &compile)?;
        let (lined, whole) = (analyse_lined(&spirv, glsl.as_used.text()).ok(), glsl.calling_all());
        let is_library = glsl.main().is_none();
        if is_library {
            let source = Source::from_text("<a shader that calls the library>".to_owned(), &whole);
            let (defines, stage) = (&Defines::default(), Some(glsl.stage));
            let caller = Glsl::read(&source, &Options { defines, include: &[], stage })?;
            spirv = caller.spirv("", &compile)?;
        }
        let entry = EntryPoint { name: "main".to_owned(), stage: Some(glsl.stage) };
        Ok(Self { entry, whole, is_library, spirv, lined, translators, tools })
    }

    /// A browser may refuse the same shader, so no count stands in for its HLSL. A library is still
    /// counted, since the lab wrote its `main`.
    fn refused(&self, Refusal { line, message }: Refusal) -> Result<Written, Fault> {
        // ANGLE's line is of the expanded text, so it is quoted.
        let code = line.and_then(|line| self.whole.lines().nth(line.checked_sub(1)?));
        let quoted = code.map(|code| format!(", in `{:.100}`", code.trim())).unwrap_or_default();
        let why = format!("ANGLE refuses it: {message}{quoted}");
        if self.is_library { Ok(Written::Declined(why)) } else { Err(Fault::Failed(why)) }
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
        let own = |code| {
            let entry_point = self.entry.name.clone();
            Written::Code(Translation { code, entry_point, bindings: BTreeMap::new() })
        };
        Ok(match (backend, self.entry.stage) {
            (Backend::Hlsl, Some(stage)) => (self.tools.hlsl(&self.whole, stage))
                .map(Written::Code)
                .or_else(|refusal| self.refused(refusal))?,
            (Backend::Msl, _) => (self.tools.msl(&self.spirv))
                .map_or_else(|fault| Written::Declined(fault.to_string()), Written::Code),
            (Backend::Spirv, _) => own(Code::Words(self.spirv.clone())),
            _ => own(Code::Text(self.whole.clone())),
        })
    }

    fn notes(&self, backend: Backend) -> Result<Vec<String>, Fault> {
        let name = self.tools.name(backend);
        Ok(match backend {
            Backend::Hlsl => vec![format!("GLSL's HLSL is from {name}")],
            Backend::Msl => {
                vec![format!("GLSL's MSL is from {name}, and not from ANGLE's Metal back end")]
            }
            Backend::Spirv | Backend::Glsl => Vec::new(),
        })
    }

    fn graph(&self, backend: Backend, code: &Translation) -> Result<CallGraph, Fault> {
        let graph = match backend {
            Backend::Glsl => analyse_spirv(&self.spirv).map_err(Fault::failed),
            _ => count_with(self.translators, &self.entry, backend, code),
        };
        Ok(graph?.named_as_in(&self.whole, backend))
    }

    fn translator(&self, backend: Backend) -> Option<&'static str> {
        Some(self.tools.name(backend))
    }
}
