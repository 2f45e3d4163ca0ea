//! Reads a shader that the command line names.

use std::path::{Path, PathBuf};

use anyhow::Result;
use fp64_lab_kernel::Stage;
use fp64_lab_source::{ShaderFile, ShaderText};

use crate::options::one_of;
use crate::output;

/// How a shader is read. The command's own argument for its files must have the id `file`.
#[derive(clap::Args)]
pub struct Reading {
    /// A name for the shader's conditions and macros; may be repeated
    #[arg(long = "define", short = 'D', value_name = "NAME[=VALUE]", requires = "file")]
    defines: Vec<String>,
    /// The string to read from a TypeScript, JavaScript or Rust file
    #[arg(long, value_name = "NAME", requires = "file")]
    pub export: Option<String>,
    /// Another folder under which imports and #include are looked for; may be repeated
    #[arg(long, short = 'I', value_name = "DIR", requires = "file")]
    include: Vec<PathBuf>,
    /// The stage of a GLSL shader whose name does not tell it: vertex or fragment
    #[arg(long, value_name = "STAGE", requires = "file", value_parser = one_of::<Stage>("stage"))]
    stage: Option<Stage>,
}

impl Reading {
    /// The file at `path`, to be read in this way.
    pub fn of(&self, path: &Path) -> ShaderFile {
        ShaderFile {
            path: path.to_owned(),
            export: self.export.clone(),
            defines: self.defines.clone(),
            include: self.include.clone(),
            stage: self.stage,
            ..ShaderFile::default()
        }
    }

    /// The shader at `path`.
    pub fn read(&self, path: &Path) -> Result<ShaderText> {
        Ok(self.of(path).read(output::note)?)
    }
}
