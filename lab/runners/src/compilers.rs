//! glslang, SPIRV-Tools and ANGLE, kept in worker processes because they are C++ that can abort.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroUsize;

use fp64_lab_device::wire;
use fp64_lab_glsl::Refusal;
use fp64_lab_kernel::{Backend, Code, Fault, Stage, contain_panic};
use fp64_lab_khronos::{self as khronos, Language, Passes};
use fp64_lab_msl::Uniforms;
use fp64_lab_translate::Translation;
use serde::{Deserialize, Serialize};

use crate::{Allowance, WorkerCommand, Workers};

#[derive(Serialize, Deserialize)]
enum Request {
    Khronos(Khronos),
    Lifted { stage: Stage, text: String },
    Angle { stage: Stage, glsl: String },
    Msl { uniforms: Uniforms, words: Vec<u32> },
}

/// The requests that give SPIR-V, or a fault in the tool's words.
#[derive(Serialize, Deserialize)]
enum Khronos {
    Validate { backend: Backend, stage: Stage, translation: Translation },
    Count { backend: Backend, stage: Stage, translation: Translation },
    Glsl { stage: Stage, translation: Translation },
    Optimize(Vec<u32>),
    Inline(Vec<u32>),
}

#[derive(Serialize, Deserialize)]
enum Answer {
    Words(Vec<u32>),
    Hlsl(fp64_lab_angle::Hlsl),
    Msl(Translation),
    /// A refusal whose line the caller needs.
    Refused(Refusal),
}

type Reply = Result<Answer, Fault>;

/// The Khronos tools, and the translators of GLSL.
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

    fn send(&self, backend: Backend, request: &Request) -> Reply {
        let workers = if backend == Backend::Glsl { &self.for_glsl } else { &self.for_the_rest };
        workers.ask(request)?
    }

    fn ask(&self, backend: Backend, request: Khronos) -> Result<Vec<u32>, Fault> {
        match self.send(backend, &Request::Khronos(request))? {
            Answer::Words(words) => Ok(words),
            _ => Err(mismatch()),
        }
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
        self.ask(backend, Khronos::Validate { backend, stage, translation: translation.clone() })
    }

    /// Validates GLSL, and gives it as SPIR-V with line numbers and the translation's bindings.
    ///
    /// [`khronos::globals`] lists the result's blocks and samplers, with offsets and types.
    pub fn glsl_to_spirv(
        &self,
        translation: &Translation,
        stage: Stage,
    ) -> Result<Vec<u32>, Fault> {
        self.ask(Backend::Glsl, Khronos::Glsl { stage, translation: translation.clone() })
    }

    /// Runs the passes of `spirv-opt -O`, and validates both what goes in and what comes out.
    pub fn optimize(&self, words: &[u32]) -> Result<Vec<u32>, Fault> {
        self.ask(Backend::Spirv, Khronos::Optimize(words.to_vec()))
    }

    /// Inlines every call with spirv-opt, and changes nothing else.
    pub fn inline(&self, words: &[u32]) -> Result<Vec<u32>, Fault> {
        self.ask(Backend::Spirv, Khronos::Inline(words.to_vec()))
    }

    /// HLSL or GLSL as SPIR-V whose size is right, even where glslang gets a type wrong.
    pub fn for_counting(
        &self,
        backend: Backend,
        stage: Stage,
        translation: &Translation,
    ) -> Result<Vec<u32>, Fault> {
        self.ask(backend, Khronos::Count { backend, stage, translation: translation.clone() })
    }

    /// The [`fp64_lab_glsl::Compile`] that runs glslang in a worker.
    pub fn compile_lifted(&self, text: &str, stage: Stage) -> Result<Vec<u32>, Refusal> {
        match self.send(Backend::Glsl, &Request::Lifted { stage, text: text.to_owned() }) {
            Ok(Answer::Words(words)) => Ok(words),
            other => Err(refusal(other)),
        }
    }

    /// A kernel's GLSL ES 3.00 on one back end: HLSL by ANGLE, SPIR-V by glslang, and MSL from that.
    pub fn translate_glsl(
        &self,
        glsl: &Translation,
        stage: Stage,
        backend: Backend,
    ) -> Result<Translation, Fault> {
        let spirv = || self.glsl_to_spirv(glsl, stage);
        match backend {
            Backend::Glsl => Ok(glsl.clone()),
            Backend::Spirv => Ok(Translation { code: Code::Words(spirv()?), ..glsl.clone() }),
            Backend::Msl => self.spirv_to_msl(&spirv()?, Uniforms::Repacked),
            Backend::Hlsl => (self.angle(glsl.text().unwrap_or_default(), stage, &glsl.bindings))
                .map_err(|refusal| Fault::Failed(format!("ANGLE: {}", refusal.message))),
        }
    }

    /// ANGLE's HLSL. Its bindings are those of `named`, by register in place of name.
    pub(crate) fn angle(
        &self,
        glsl: &str,
        stage: Stage,
        named: &BTreeMap<String, u32>,
    ) -> Result<Translation, Refusal> {
        let hlsl = match self.send(Backend::Hlsl, &Request::Angle { stage, glsl: glsl.into() }) {
            Ok(Answer::Hlsl(hlsl)) => hlsl,
            other => return Err(refusal(other)),
        };
        let bound = |(name, register)| Some((register, *named.get::<String>(&name)?));
        let bindings = hlsl.registers.into_iter().filter_map(bound).collect();
        Ok(Translation { code: Code::Text(hlsl.text), entry_point: "main".to_owned(), bindings })
    }

    /// The MSL of SPIR-V that glslang made of GLSL ES.
    pub fn spirv_to_msl(&self, words: &[u32], uniforms: Uniforms) -> Result<Translation, Fault> {
        match self.send(Backend::Msl, &Request::Msl { uniforms, words: words.to_vec() })? {
            Answer::Msl(msl) => Ok(msl),
            _ => Err(mismatch()),
        }
    }
}

fn mismatch() -> Fault {
    Fault::failed("the worker answered another question")
}

fn refusal(reply: Reply) -> Refusal {
    match reply {
        Ok(Answer::Refused(refusal)) => refusal,
        other => Refusal { line: None, message: other.err().unwrap_or_else(mismatch).to_string() },
    }
}

/// Serves [`Compilers`] until standard input closes.
pub fn serve_compilers() -> io::Result<()> {
    wire::serve(|request| contain_panic(|| answer(request)))
}

fn answer(request: Request) -> Reply {
    match request {
        Request::Khronos(request) => spirv(request).map(Answer::Words).map_err(Fault::failed),
        Request::Lifted { stage, text } => {
            Ok(khronos::compile_lifted(&text, stage).map_or_else(Answer::Refused, Answer::Words))
        }
        Request::Angle { stage, glsl } => Ok(match fp64_lab_angle::to_hlsl(&glsl, stage) {
            Ok(hlsl) => Answer::Hlsl(hlsl),
            Err(fp64_lab_angle::Error { line, message }) => {
                Answer::Refused(Refusal { line, message })
            }
        }),
        Request::Msl { uniforms, words } => match fp64_lab_msl::from_spirv(&words, uniforms) {
            Ok(msl) => Ok(Answer::Msl(msl)),
            Err(lack @ fp64_lab_msl::Error::Layout) => Err(Fault::Unsupported(lack.to_string())),
            Err(error) => Err(Fault::failed(error)),
        },
    }
}

fn language(backend: Backend) -> Language {
    if backend == Backend::Hlsl { Language::Hlsl } else { Language::Glsl }
}

fn spirv(request: Khronos) -> Result<Vec<u32>, khronos::Error> {
    match request {
        Khronos::Validate { backend, stage, translation } => match translation.code {
            Code::Words(words) => khronos::validate_spirv(&words).map(|()| words),
            Code::Text(text) => {
                khronos::compile(&text, language(backend), stage, &translation.entry_point)
            }
        },
        Khronos::Glsl { stage, translation } => {
            let source = translation.text().unwrap_or_default();
            khronos::compile_glsl_with_lines(source, stage, &translation.bindings)
        }
        Khronos::Inline(words) => khronos::optimize(&words, Passes::Inline),
        Khronos::Optimize(words) => {
            khronos::validate_spirv(&words)?;
            let optimised = khronos::optimize(&words, Passes::Performance)?;
            khronos::validate_spirv(&optimised).map(|()| optimised)
        }
        Khronos::Count { backend, stage, translation } => match translation.code {
            Code::Words(words) => Ok(words),
            Code::Text(text) => khronos::compile_for_counting(
                &fp64_lab_angle::for_counting(&text).unwrap_or(text),
                language(backend),
                stage,
                &translation.entry_point,
            ),
        },
    }
}
