//! One shader as the simulation sees it, and as the real FXC does.

use std::time::Duration;

use fp64_lab_cost::{Program, Route, Simulation};
use fp64_lab_fxc::{Compiled, Compiler, Error, Flags, Product};
use fp64_lab_glsl::{Glsl, Options};
use fp64_lab_kernel::{Backend, Stage, contain_panic};
use fp64_lab_source::{Defines, Source};
use fp64_lab_translate::Shader;

/// The CPU time after which FXC is stopped.
const PATIENCE: Duration = Duration::from_secs(20);

pub fn open_fxc() -> Compiler {
    let path = std::env::var_os("FP64_LAB_FXC").map(std::path::PathBuf::from);
    Compiler::open(Product::Fxc, path.as_deref(), PATIENCE * 30).unwrap().limit_cpu(PATIENCE)
}

/// A shader whose entry point is `main`.
pub enum Subject {
    Wgsl(Box<Shader>),
    Glsl(Box<Glsl>),
}

impl Subject {
    pub fn wgsl(text: &str) -> Option<Self> {
        // naga panics on a few valid programs.
        contain_panic(|| Ok(Shader::parse(text))).ok()?.ok().map(|shader| Self::Wgsl(shader.into()))
    }

    pub fn glsl(text: &str, stage: Stage) -> Option<Self> {
        let source = Source::from_text("shader.glsl".to_owned(), text);
        let options = Options { defines: &Defines::default(), include: &[], stage: Some(stage) };
        Glsl::read(&source, &options).ok().map(|glsl| Self::Glsl(glsl.into()))
    }

    /// Gives nothing if naga or glslang refuses it.
    pub fn simulate(&self) -> Option<Simulation> {
        let (words, text, route) = match self {
            Self::Wgsl(shader) => {
                (shader.spirv_with_lines("main").ok()?, shader.text(), Route::Naga)
            }
            Self::Glsl(glsl) => {
                let words = glsl.spirv("", &fp64_lab_khronos::compile_lifted).ok()?;
                (words, glsl.as_used.text(), Route::Angle)
            }
        };
        Some(Program::read(&words, text).unwrap().simulate(route, &[]))
    }

    /// Gives nothing if naga or ANGLE refuses it.
    pub fn compile(&self, fxc: &Compiler) -> Option<Result<Compiled, Error>> {
        Some(match self {
            Self::Wgsl(shader) => {
                let hlsl = contain_panic(|| Ok(shader.translate("main", Backend::Hlsl.into())))
                    .ok()?
                    .ok()?;
                let stage = shader.entry_points()[0].stage?;
                fxc.compile(hlsl.text()?, &hlsl.entry_point, stage, Flags::Wgpu)
            }
            Self::Glsl(glsl) => {
                let hlsl = fp64_lab_angle::to_hlsl(&glsl.calling_all(), glsl.stage).ok()?;
                fxc.compile_as_angle(&hlsl.text, glsl.stage)
            }
        })
    }
}

/// `ok`, the code of FXC's first error, `internal` for an error with no code, or `stopped`.
pub fn outcome(answer: &Result<Compiled, Error>) -> &str {
    match answer {
        Ok(_) => "ok",
        Err(Error::Refused { code, .. }) => code.as_deref().unwrap_or("internal"),
        Err(Error::Crashed { .. }) => "internal",
        Err(Error::Stopped(_)) => "stopped",
        Err(other) => panic!("{other}"),
    }
}
