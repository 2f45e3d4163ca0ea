//! A job, with the work on it that several runners need done once.

use std::sync::OnceLock;

use fp64_lab_cost::analyse_spirv;
use fp64_lab_evaluator::{Program, Semantics};
use fp64_lab_kernel::contain_panic;
use fp64_lab_kernel::{Code, Fault, Job, Kernel, Language, Stage};
use fp64_lab_khronos::compile_glsl_with_lines;
use fp64_lab_translate::{Dialect, Shader, Translation, with_ieee_inequality};

/// A job, and its translations by the built-in naga.
pub struct Task {
    /// The job.
    pub job: Job,
    compute_shader: OnceLock<Result<Shader, Fault>>,
    spirv: OnceLock<Result<Vec<u32>, Fault>>,
    glsl_vertex: OnceLock<Result<Translation, Fault>>,
    program: OnceLock<Result<Program, Fault>>,
    reference: OnceLock<Result<Program, Fault>>,
    inlined_size: OnceLock<u64>,
}

pub(crate) fn once<T>(
    slot: &OnceLock<Result<T, Fault>>,
    make: impl FnOnce() -> Result<T, Fault>,
) -> Result<&T, Fault> {
    slot.get_or_init(|| contain_panic(make)).as_ref().map_err(Clone::clone)
}

/// A GLSL kernel as its own translation.
pub fn verbatim(kernel: &Kernel) -> Translation {
    Translation {
        code: Code::Text(kernel.glsl()),
        entry_point: "main".to_owned(),
        bindings: kernel.glsl_bindings(),
    }
}

impl Task {
    /// A task on which nothing has been done yet.
    pub fn new(job: Job) -> Self {
        Self {
            job,
            compute_shader: OnceLock::new(),
            spirv: OnceLock::new(),
            glsl_vertex: OnceLock::new(),
            program: OnceLock::new(),
            reference: OnceLock::new(),
            inlined_size: OnceLock::new(),
        }
    }

    /// The fault of a runner that cannot take a GLSL library.
    pub fn glsl_only() -> Fault {
        Fault::Unsupported(
            "a GLSL library runs only as a GLSL ES fragment or vertex shader".to_owned(),
        )
    }

    /// The kernel in one dialect, with its body in `stage`.
    pub fn translate(&self, stage: Stage, dialect: Dialect) -> Result<Translation, Fault> {
        let kernel = &self.job.kernel;
        if kernel.language == Language::Glsl {
            return match (stage, dialect) {
                (Stage::Fragment, Dialect::GlslEs300) => Ok(verbatim(kernel)),
                (Stage::Vertex, Dialect::GlslEs300) => self.glsl_vertex(),
                _ => Err(Self::glsl_only()),
            };
        }
        let shader = match stage {
            Stage::Compute => self.compute_shader()?,
            _ => &self.parse(stage)?,
        };
        shader.translate(&kernel.entry_point(stage), dialect).map_err(Fault::from)
    }

    fn parse(&self, stage: Stage) -> Result<Shader, Fault> {
        Shader::parse(&self.job.kernel.wgsl(stage)).map_err(Fault::failed)
    }

    fn compute_shader(&self) -> Result<&Shader, Fault> {
        once(&self.compute_shader, || self.parse(Stage::Compute))
    }

    /// A GLSL kernel's vertex shader, unless its library is valid only in a fragment shader.
    fn glsl_vertex(&self) -> Result<Translation, Fault> {
        let check = || {
            let kernel = &self.job.kernel;
            let source = kernel.glsl_vertex();
            if let Err(why) =
                compile_glsl_with_lines(&source, Stage::Vertex, &kernel.glsl_bindings())
            {
                self.spirv()?;
                let why = format!("the library is valid only in a fragment shader: {why}");
                return Err(Fault::Unsupported(why));
            }
            Ok(Translation { code: Code::Text(source), ..verbatim(kernel) })
        };
        once(&self.glsl_vertex, check).cloned()
    }

    /// The kernel as SPIR-V: naga's compute shader, or glslang's fragment shader for GLSL.
    pub fn spirv(&self) -> Result<&[u32], Fault> {
        let kernel = &self.job.kernel;
        let translate = || match kernel.language {
            Language::Wgsl => Ok(self
                .compute_shader()?
                .spirv_for_analysis(&kernel.entry_point(Stage::Compute))?),
            Language::Glsl => {
                compile_glsl_with_lines(&kernel.glsl(), Stage::Fragment, &kernel.glsl_bindings())
                    .map_err(Fault::failed)
            }
        };
        once(&self.spirv, translate).map(Vec::as_slice)
    }

    /// The kernel's size after inlining, or 0 if it does not translate.
    pub fn inlined_size(&self) -> u64 {
        *self.inlined_size.get_or_init(|| {
            let graph = self.spirv().ok().and_then(|words| analyse_spirv(words).ok());
            graph.map_or(0, |graph| graph.entry_point().cost().inlined.size())
        })
    }

    /// The job's output under IEEE arithmetic with no rewrites.
    pub fn run_strict(&self) -> Result<Vec<u32>, Fault> {
        let run =
            |program: &Program| fp64_lab_evaluator::run(program, &self.job, Semantics::default());
        Ok(match run(self.program()?) {
            Err(fp64_lab_evaluator::Error::Unsupported { .. }) => {
                run(&Program::lower_entry_point(&with_ieee_inequality(self.spirv()?))?)?
            }
            outcome => outcome?,
        })
    }

    /// The SPIR-V in the evaluator's form.
    pub fn program(&self) -> Result<&Program, Fault> {
        once(&self.program, || Ok(Program::lower(&with_ieee_inequality(self.spirv()?))?))
    }

    /// The program from which [`fp64_lab_evaluator::expect_lanes`] tells what the language allows.
    pub fn reference(&self) -> Result<&Program, Fault> {
        let kernel = &self.job.kernel;
        once(&self.reference, || {
            let spirv = match kernel.language {
                Language::Wgsl => &self
                    .compute_shader()?
                    .spirv_for_reference(&kernel.entry_point(Stage::Compute))?,
                Language::Glsl => self.spirv()?,
            };
            Ok(Program::lower_entry_point(&with_ieee_inequality(spirv))?)
        })
    }
}
