//! glslang and SPIRV-Tools, kept in worker processes because they are C++ that can abort.

use std::io;
use std::num::NonZeroUsize;

use fp64_lab_device::wire;
use fp64_lab_kernel::{Backend, Code, Fault, Stage};
use fp64_lab_khronos::{self as khronos, Language, Passes};
use fp64_lab_translate::Translation;
use serde::{Deserialize, Serialize};

use crate::{Allowance, WorkerCommand, Workers};

#[derive(Serialize, Deserialize)]
enum Request {
    Validate { backend: Backend, stage: Stage, translation: Translation },
    Count { backend: Backend, stage: Stage, translation: Translation },
    Glsl { stage: Stage, translation: Translation },
    Optimize(Vec<u32>),
    Inline(Vec<u32>),
}

/// SPIR-V.
type Reply = Result<Vec<u32>, Fault>;

/// The Khronos tools.
pub struct Compilers {
    /// A worker's first GLSL takes as long as fifty more, so no other request may occupy these.
    for_glsl: Workers<Request, Reply>,
    for_the_rest: Workers<Request, Reply>,
}

impl Compilers {
    /// The tools behind `command`, which must call [`serve_compilers`].
    pub fn new(command: WorkerCommand, allowance: Allowance) -> Self {
        // GLSL workers take the most memory, for glslang's built-in symbols, and get the fewest requests.
        let half = NonZeroUsize::new(allowance.workers.get() / 2).unwrap_or(NonZeroUsize::MIN);
        Self {
            for_glsl: Workers::new(command.clone(), Allowance { workers: half, ..allowance }),
            for_the_rest: Workers::new(command, allowance),
        }
    }

    fn ask(&self, backend: Backend, request: &Request) -> Reply {
        let workers = if backend == Backend::Glsl { &self.for_glsl } else { &self.for_the_rest };
        workers.ask(request)?
    }

    /// The tool that validates a back end's output. Nothing here parses MSL.
    pub fn validator(backend: Backend) -> Option<&'static str> {
        match backend {
            Backend::Msl => None,
            Backend::Spirv => Some(khronos::SPIRV_TOOLS_VERSION),
            Backend::Hlsl | Backend::Glsl => Some(khronos::GLSLANG_VERSION),
        }
    }

    /// Validates SPIR-V, HLSL or GLSL, and gives it as unoptimised SPIR-V.
    pub fn validate(
        &self,
        backend: Backend,
        stage: Stage,
        translation: &Translation,
    ) -> Result<Vec<u32>, Fault> {
        self.ask(backend, &Request::Validate { backend, stage, translation: translation.clone() })
    }

    /// Validates GLSL, and gives it as SPIR-V with line numbers and the translation's bindings.
    ///
    /// [`khronos::globals`] lists the result's blocks and samplers, with offsets and types.
    pub fn glsl_to_spirv(
        &self,
        translation: &Translation,
        stage: Stage,
    ) -> Result<Vec<u32>, Fault> {
        self.ask(Backend::Glsl, &Request::Glsl { stage, translation: translation.clone() })
    }

    /// Runs the passes of `spirv-opt -O`, and validates both what goes in and what comes out.
    pub fn optimize(&self, words: &[u32]) -> Result<Vec<u32>, Fault> {
        self.ask(Backend::Spirv, &Request::Optimize(words.to_vec()))
    }

    /// Inlines every call with spirv-opt, and changes nothing else.
    pub fn inline(&self, words: &[u32]) -> Result<Vec<u32>, Fault> {
        self.ask(Backend::Spirv, &Request::Inline(words.to_vec()))
    }

    /// HLSL or GLSL as SPIR-V whose size is right, even where glslang gets a type wrong.
    pub fn for_counting(
        &self,
        backend: Backend,
        stage: Stage,
        translation: &Translation,
    ) -> Result<Vec<u32>, Fault> {
        self.ask(backend, &Request::Count { backend, stage, translation: translation.clone() })
    }
}

/// Serves [`Compilers`] until standard input closes.
pub fn serve_compilers() -> io::Result<()> {
    wire::serve(|request| answer(request).map_err(Fault::failed))
}

fn language(backend: Backend) -> Language {
    if backend == Backend::Hlsl { Language::Hlsl } else { Language::Glsl }
}

fn answer(request: Request) -> Result<Vec<u32>, khronos::Error> {
    match request {
        Request::Validate { backend, stage, translation } => match translation.code {
            Code::Words(words) => khronos::validate_spirv(&words).map(|()| words),
            Code::Text(text) => {
                khronos::compile(&text, language(backend), stage, &translation.entry_point)
            }
        },
        Request::Glsl { stage, translation } => {
            let source = translation.text().unwrap_or_default();
            khronos::compile_glsl_with_lines(source, stage, &translation.bindings)
        }
        Request::Inline(words) => khronos::optimize(&words, Passes::Inline),
        Request::Optimize(words) => {
            khronos::validate_spirv(&words)?;
            let optimised = khronos::optimize(&words, Passes::Performance)?;
            khronos::validate_spirv(&optimised).map(|()| optimised)
        }
        Request::Count { backend, stage, translation } => match translation.code {
            Code::Words(words) => Ok(words),
            Code::Text(text) => khronos::compile_for_counting(
                &text,
                language(backend),
                stage,
                &translation.entry_point,
            ),
        },
    }
}
