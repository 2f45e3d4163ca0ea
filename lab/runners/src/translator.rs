//! What turns WGSL into each back end's code.

use std::sync::Arc;

use fp64_lab_device::{TranslationReply, TranslationRequest};
use fp64_lab_kernel::{Fault, Language, Stage};
use fp64_lab_upstream::{Build, External};
use fp64_lab_translate::{BUILT_IN, Dialect, Layout, Shader, Translation};

use crate::device::DXC_LIBRARIES;
use crate::{Allowance, Task, Tools, WorkerCommand, Workers};

/// The translator under test.
#[derive(Clone)]
pub enum Translator {
    /// The naga that is compiled in.
    BuiltIn(Layout),
    /// Another naga, with the same options.
    Built(Arc<BuiltTranslator>),
    /// A command.
    External(External),
}

/// The workers that hold another naga.
pub struct BuiltTranslator {
    workers: Workers<TranslationRequest, TranslationReply>,
    /// Dropped last, since the workers' program may go with it.
    build: Build,
}

impl Default for Translator {
    fn default() -> Self {
        Self::BuiltIn(Layout::Wgpu)
    }
}

impl Translator {
    /// Its name and version, for every cell that it produces.
    pub fn name(&self) -> &str {
        match self {
            Self::BuiltIn(_) => BUILT_IN,
            Self::Built(built) => &built.build.name,
            Self::External(external) => external.name(),
        }
    }

    /// A task's kernel in one dialect, with its body in `stage`.
    pub fn translate(
        &self,
        task: &Task,
        stage: Stage,
        dialect: Dialect,
    ) -> Result<Translation, Fault> {
        let kernel = &task.job.kernel;
        // A GLSL kernel is its own translation, whichever translator is under test.
        if kernel.language == Language::Glsl || matches!(self, Self::BuiltIn(Layout::Wgpu)) {
            return task.translate(stage, dialect);
        }
        let shader = Shader::parse(&kernel.wgsl(stage)).map_err(Fault::failed)?;
        self.translate_shader(&shader, &kernel.entry_point(stage), stage, dialect)
    }

    /// An entry point of any shader. Only the built-in naga gets more than the shader's text.
    pub fn translate_shader(
        &self,
        shader: &Shader,
        entry_point: &str,
        stage: Stage,
        dialect: Dialect,
    ) -> Result<Translation, Fault> {
        match self {
            Self::BuiltIn(layout) => {
                shader.translate_with(entry_point, dialect, *layout).map_err(Fault::from)
            }
            Self::Built(built) => {
                let (wgsl, entry_point) = (shader.text().to_owned(), entry_point.to_owned());
                let request = TranslationRequest { wgsl, entry_point, dialect };
                built.workers.ask(&request)?.map_err(Fault::from)
            }
            Self::External(external) => external
                .translate(shader.text(), entry_point, stage, dialect)
                .map_err(|fault| match fault {
                    Fault::Failed(why) => fp64_lab_translate::Error::new(why).into(),
                    fault => fault,
                }),
        }
    }
}

impl Tools {
    /// These tools with another naga and wgpu.
    ///
    /// Both change together, so that no device can run one naga under the name of another.
    pub fn with_build(&self, build: Build) -> Self {
        // Windows looks for a library beside the program first. If this fails, the runner says so.
        for library in DXC_LIBRARIES {
            let [from, to] = [&self.lab, &build.program].map(|at| at.with_file_name(library));
            drop(std::fs::copy(from, to));
        }
        let command = |role: &str| WorkerCommand {
            program: build.program.clone(),
            arguments: vec![role.into()],
        };
        let allowance = Allowance { time: self.time_limit, workers: self.workers };
        let stack = Arc::new(Workers::new(command("stack"), allowance));
        let workers = Workers::new(command("translator"), allowance);
        let translator = Translator::Built(Arc::new(BuiltTranslator { workers, build }));
        Self { stack, translator, ..self.clone() }
    }
}
