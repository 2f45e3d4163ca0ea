//! Reads a shader that the command line names.

use std::path::Path;

use anyhow::Result;
use fp64_lab_source::{Defines, ShaderFile, Source};

use crate::output;

/// How a source file is read.
#[derive(clap::Args)]
pub struct Reading {
    /// A name for the file's #ifdef and #if; may be repeated
    #[arg(long = "define", value_name = "NAME[=VALUE]", requires = "file")]
    defines: Vec<String>,
    /// The string that the script exports
    #[arg(long, value_name = "NAME", requires = "file")]
    pub export: Option<String>,
}

impl Reading {
    /// The file at `path`, to be read in this way.
    pub fn of(&self, path: &Path) -> ShaderFile {
        let (export, defines) = (self.export.clone(), self.defines.clone());
        ShaderFile { path: path.to_owned(), export, defines, text: None }
    }

    /// The source as it is written, and the names for its conditions.
    pub fn read(&self, path: &Path) -> Result<(Source, Defines)> {
        Ok(self.of(path).read(output::note)?)
    }
}
