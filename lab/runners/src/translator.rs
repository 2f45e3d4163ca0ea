//! What turns WGSL into each back end's code.

use std::sync::Arc;

use fp64_lab_device::{TranslationReply, TranslationRequest};
use fp64_lab_kernel::{BindingKind, EntryJob, Fault, Language, Stage, TextureClass, contain_panic};
use fp64_lab_translate::{BUILT_IN, Dialect, Layout, Shader, Translation};
use fp64_lab_upstream::{Build, External, Resources};

use crate::{EntryTask, Task, Workers};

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
    pub(crate) workers: Workers<TranslationRequest, TranslationReply>,
    /// Dropped last, since the workers' program may go with it.
    pub(crate) build: Build,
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

    /// Whether it is a command, which cannot be asked for GLSL ES.
    pub fn is_command(&self) -> bool {
        matches!(self, Self::External(_))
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
        if kernel.language == Language::Glsl || matches!(self, Self::BuiltIn(_)) {
            return task.translate(stage, dialect);
        }
        let shader = Shader::parse(&kernel.wgsl(stage)).map_err(Fault::failed)?;
        self.translate_to_run(&shader, &kernel.entry_point(stage), stage, dialect, Some(1))
    }

    /// A task's entry point in one dialect.
    pub fn translate_entry(
        &self,
        task: &EntryTask,
        dialect: Dialect,
    ) -> Result<Translation, Fault> {
        let (job, levels) = (&task.job, common_levels(&task.job));
        contain_panic(|| {
            self.translate_to_run(&task.shader, &job.entry_point, job.stage, dialect, levels)
        })
    }

    /// An entry point with slots for its resources, and with the binding behind each.
    fn translate_to_run(
        &self,
        shader: &Shader,
        entry_point: &str,
        stage: Stage,
        dialect: Dialect,
        levels: Option<u32>,
    ) -> Result<Translation, Fault> {
        let external = match self {
            Self::BuiltIn(_) => return Ok(shader.translate(entry_point, dialect)?),
            Self::Built(_) => return self.translate_shader(shader, entry_point, stage, dialect),
            Self::External(external) => external,
        };
        let bindings = shader.globals(entry_point)?.into_iter().map(|it| (it.name, it.binding));
        let resources = Resources { bindings: bindings.collect(), levels };
        let mut translation = external
            .translate_to_run(shader.text(), entry_point, stage, dialect, resources)
            .map_err(refusal)?;
        if naga_sizes(&translation).is_some() {
            // naga numbers the sizes after its own variables, so only the same struct means the same.
            let own = shader.translate(entry_point, dialect)?;
            if naga_sizes(&own) != naga_sizes(&translation) {
                let why = "the lab cannot tell which buffer each of `_mslBufferSizes` belongs to";
                return Err(Fault::Uncovered(why.to_owned()));
            }
            let sizes = own.bindings.into_iter().filter(|(name, _)| name.starts_with("size"));
            translation.bindings.extend(sizes);
        }
        Ok(translation)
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
            _ => self.translate_text(shader.text(), entry_point, stage, dialect),
        }
    }

    /// An entry point of a text, which the built-in naga need not accept unless it is this one.
    pub fn translate_text(
        &self,
        wgsl: &str,
        entry_point: &str,
        stage: Stage,
        dialect: Dialect,
    ) -> Result<Translation, Fault> {
        match self {
            Self::BuiltIn(_) => contain_panic(|| {
                let shader = Shader::parse(wgsl).map_err(Fault::failed)?;
                self.translate_shader(&shader, entry_point, stage, dialect)
            }),
            Self::Built(built) => {
                let (wgsl, entry_point) = (wgsl.to_owned(), entry_point.to_owned());
                let request = TranslationRequest { wgsl, entry_point, dialect };
                built.workers.ask(&request)?.map_err(Fault::from)
            }
            Self::External(external) => {
                external.translate(wgsl, entry_point, stage, dialect).map_err(refusal)
            }
        }
    }
}

/// The number of levels, or of samples, that all of a job's sampled textures have.
fn common_levels(job: &EntryJob) -> Option<u32> {
    let mut counts = job.bindings.iter().filter_map(|binding| match binding.kind {
        BindingKind::Texture(it)
            if matches!(it.class, TextureClass::Sampled | TextureClass::Depth) =>
        {
            Some(it.levels.max(it.samples))
        }
        _ => None,
    });
    counts.next().filter(|first| counts.all(|count| count == *first))
}

/// A command that ends badly has refused the shader.
fn refusal(fault: Fault) -> Fault {
    match fault {
        Fault::Unsupported(_) | Fault::Uncovered(_) | Fault::TimedOut(_) => fault,
        refusal => fp64_lab_translate::Error::new(refusal.to_string()).into(),
    }
}

/// The members of the struct in which naga's MSL gets the sizes of buffers.
fn naga_sizes(translation: &Translation) -> Option<&str> {
    translation.text()?.split_once("struct _mslBufferSizes {")?.1.split('}').next()
}
