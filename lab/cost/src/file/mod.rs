//! Translates and counts every entry point of any WGSL or GLSL file.

mod glsl;
mod wgsl;

use fp64_lab_glsl::Glsl;
use fp64_lab_kernel::{Backend, Fault, Language, Stage, contain_panic};
use fp64_lab_source::{Diagnostic, ShaderFile, ShaderText, Source};
use fp64_lab_translate::{EntryPoint, Shader, Translation};
use rayon::prelude::*;

use crate::translation::call_graph;
use crate::{
    Budget, CallGraph, Judged, Origin, Root, ShaderCost, Translators, Uncounted, beyond_fxc,
};

/// How files are counted.
#[derive(Clone, Copy)]
pub struct Counting<'a> {
    /// What gives the verdicts.
    pub budget: Budget,
    /// The back ends to count on.
    pub backends: &'a [Backend],
    /// Where these cannot read HLSL or GLSL, the SPIR-V is counted in its place, with a note.
    pub translators: &'a dyn Translators,
}

/// One file.
pub struct File {
    /// Its path.
    pub name: String,
    /// Its text, with conditions resolved.
    pub source: Source,
    program: Program,
    /// If it has no entry point of its own, the functions that the one it was given calls.
    library: Option<Vec<String>>,
}

enum Program {
    Wgsl(Box<Shader>),
    Glsl(Box<Glsl>),
}

/// A file's code and costs.
#[derive(Clone, Debug, Default)]
pub struct Inspection {
    /// Each entry point on each back end. A library has the one that calls all of its functions.
    pub code: Vec<EntryCode>,
    /// The cost of each entry point on each back end or, in a library, of each function.
    pub costs: Vec<ShaderCost>,
    /// What has no cost, and why.
    pub uncounted: Vec<Uncounted>,
}

/// One entry point on one back end.
#[derive(Clone, Debug)]
pub struct EntryCode {
    /// Its name in the file.
    pub entry_point: String,
    /// Its stage, if it is one of the three usual ones.
    pub stage: Option<Stage>,
    /// The back end.
    pub backend: Backend,
    /// For GLSL, what wrote the code. WGSL goes through the translator under test.
    pub translator: Option<&'static str>,
    /// The code that was counted.
    pub code: Result<Translation, Fault>,
}

/// What translating an entry point gave.
enum Written {
    Code(Translation),
    /// No code, for this reason. The SPIR-V is counted in its place.
    Declined(String),
}

/// An entry point of either language, ready to be written on each back end.
trait Entry: Sync {
    fn entry_point(&self) -> &EntryPoint;

    /// Its graph, in which each call has its place in the file's text.
    fn lined(&self) -> Option<&CallGraph>;

    fn write(&self, backend: Backend) -> Result<Written, Fault>;

    /// The SPIR-V that is counted where another back end's code cannot be.
    fn stand_in(&self) -> Result<Written, Fault> {
        self.write(Backend::Spirv)
    }

    /// What a reader of its row must know.
    fn notes(&self, backend: Backend) -> Result<Vec<String>, Fault>;

    /// Counts what [`Entry::write`] gave.
    fn graph(&self, backend: Backend, code: &Translation) -> Result<CallGraph, Fault>;

    fn translator(&self, backend: Backend) -> Option<&'static str>;
}

/// Counts code with the compiler of `translators`.
fn count_with(
    translators: &dyn Translators,
    entry: &EntryPoint,
    backend: Backend,
    code: &Translation,
) -> Result<CallGraph, Fault> {
    let compile = |backend, stage, code: &_| translators.compile(backend, stage, code);
    call_graph(&compile, backend, entry.stage.unwrap_or(Stage::Compute), code)
}

impl File {
    /// Reads a file. `note` is told of anything in it that goes uncounted.
    pub fn read(file: &ShaderFile, note: impl Fn(String)) -> Result<Self, Diagnostic> {
        Self::of(&file.path.display().to_string(), &file.read(&note)?, note)
    }

    /// The same, for text that has been read. WGSL is validated now, and GLSL when it is inspected.
    pub fn of(name: &str, text: &ShaderText, note: impl Fn(String)) -> Result<Self, Diagnostic> {
        match text.language {
            Language::Wgsl => wgsl::read(name, text, note),
            Language::Glsl => glsl::read(name, text),
        }
    }

    /// Whether it has no entry point of its own.
    pub fn is_library(&self) -> bool {
        self.library.is_some()
    }

    /// Translates each entry point to each back end, and counts it.
    pub fn inspect(&self, counting: Counting) -> Result<Inspection, Diagnostic> {
        let translators = counting.translators;
        let rows = match &self.program {
            Program::Wgsl(shader) => {
                let entries = shader.entry_points().into_par_iter();
                let prepared = entries.map(|entry| wgsl::Prepared::new(shader, entry, translators));
                prepared.flat_map(|entry| self.rows(counting, &entry)).collect()
            }
            Program::Glsl(glsl) => self.rows(counting, &glsl::Prepared::new(glsl, translators)?),
        };
        let mut inspection = Inspection::default();
        for (code, counted) in rows {
            match counted {
                Ok(costs) => inspection.costs.extend(costs),
                Err(fault) => {
                    let own = Some(code.entry_point.as_str()).filter(|_| !self.is_library());
                    let row = Uncounted::new(&self.name, own, code.backend, &fault);
                    inspection.uncounted.push(match (&self.program, &code.code) {
                        (Program::Wgsl(shader), Err(Fault::Panicked(_))) => {
                            wgsl::blame_naga(row, shader, &code.entry_point, &self.source)
                        }
                        _ => row,
                    });
                }
            }
            inspection.code.push(code);
        }
        Ok(inspection)
    }

    fn rows(
        &self,
        counting: Counting,
        entry: &dyn Entry,
    ) -> Vec<(EntryCode, Result<Vec<ShaderCost>, Fault>)> {
        let on = |&backend: &Backend| {
            let code = contain_panic(|| entry.write(backend));
            let count = || {
                let written = code.as_ref().map_err(Clone::clone)?;
                self.count(counting.budget, entry, backend, written)
            };
            let counted = contain_panic(count);
            let code = code.and_then(|written| match written {
                Written::Code(code) => Ok(code),
                Written::Declined(why) => Err(Fault::Unsupported(why)),
            });
            let EntryPoint { name: entry_point, stage } = entry.entry_point().clone();
            let translator = entry.translator(backend);
            (EntryCode { entry_point, stage, backend, translator, code }, counted)
        };
        counting.backends.par_iter().map(on).collect()
    }

    fn count(
        &self,
        budget: Budget,
        entry: &dyn Entry,
        backend: Backend,
        written: &Written,
    ) -> Result<Vec<ShaderCost>, Fault> {
        let EntryPoint { name, stage } = entry.entry_point();
        let subject = if self.is_library() { "the file".to_owned() } else { format!("`{name}`") };
        let mut notes = entry.notes(backend)?;
        let (graph, text) = match written {
            Written::Code(code) => (entry.graph(backend, code), code.text()),
            Written::Declined(why) => (Err(Fault::failed(why)), None),
        };
        let graph = graph.or_else(|fault| {
            // glslang does not read all that a translator writes.
            let stand_in = contain_panic(|| entry.stand_in());
            let Ok(Written::Code(stand_in)) = stand_in else { return Err(fault) };
            let why = fault.to_string();
            let why = why.lines().next().unwrap_or_default();
            notes.push(format!("{subject} is counted from its SPIR-V, not its {backend}: {why}"));
            entry.graph(Backend::Spirv, &stand_in)
        })?;
        let mut is_for_fxc = backend == Backend::Hlsl;
        if let Some(word) = text.filter(|_| is_for_fxc).and_then(beyond_fxc) {
            notes.push(format!("{subject} needs DXC for `{word}`, so only its size is judged"));
            is_for_fxc = false;
        }
        let origin = Origin::new(entry.lined(), &self.source, self.language());
        let row = |name: &String, stage, counted: Root, own: Option<Root>| {
            let Judged { estimate, breakdown, simulated, is_partial } =
                origin.judge(budget, counted, is_for_fxc.then(|| own.unwrap_or(counted)));
            let partial =
                format!("`{name}` was simulated only in part; FXC may take longer, or refuse it");
            ShaderCost {
                name: self.name.clone(),
                entry_point: name.clone(),
                stage,
                backend,
                estimate,
                breakdown,
                simulated,
                notes: notes.iter().cloned().chain(is_partial.then_some(partial)).collect(),
            }
        };
        let lined = entry.lined().filter(|_| is_for_fxc);
        let Some(functions) = &self.library else {
            return Ok(vec![row(
                name,
                *stage,
                graph.entry_point(),
                lined.map(CallGraph::entry_point),
            )]);
        };
        let of_function = |name: &String| {
            let own = lined.and_then(|lined| lined.function(name).ok());
            Ok(row(name, None, graph.function(name).map_err(Fault::failed)?, own))
        };
        functions.iter().map(of_function).collect()
    }

    /// Its declarations, if it is GLSL.
    pub fn glsl(&self) -> Option<&Glsl> {
        match &self.program {
            Program::Wgsl(_) => None,
            Program::Glsl(glsl) => Some(glsl),
        }
    }

    /// The language that it is written in.
    pub fn language(&self) -> Language {
        match self.program {
            Program::Wgsl(_) => Language::Wgsl,
            Program::Glsl(_) => Language::Glsl,
        }
    }
}
