//! The shader that assertions are about.

use std::path::PathBuf;

use fp64_lab_source::{Language, ShaderFile, command_line};

use crate::failure::Failure;

/// GLSL needs glslang, which is C++ that a test should not have to build.
pub(crate) const ONLY_WGSL: &str = "these assertions take only WGSL, so check it with the \
    `fp64-lab` program, or under `[shaders.NAME]` in its configuration";

/// A WGSL module. It is read anew for each assertion.
#[derive(Clone, Debug)]
pub struct Shader {
    pub(crate) file: ShaderFile,
}

impl Shader {
    /// The WGSL in a file. Under `cargo test`, a relative path starts at the package's folder.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { file: ShaderFile { path: path.into(), ..ShaderFile::default() } }
    }

    /// WGSL that is in memory, such as a composer's output. Reports call it `name`.
    ///
    /// ```
    /// # use fp64_lab_assert::Shader;
    /// Shader::text("mask.wgsl", "fn low(n: u32) -> u32 { return n & 255u; }").assert_proved("low");
    /// ```
    pub fn text(name: impl Into<PathBuf>, wgsl: impl Into<String>) -> Self {
        Self { file: ShaderFile { text: Some(wgsl.into()), ..Self::file(name).file } }
    }

    /// The same, with `NAME` or `NAME=VALUE` set for its `#ifdef` and `#if`.
    ///
    /// A name that no condition tests fails the assertion, since other code was probably meant.
    #[must_use]
    pub fn define(mut self, define: impl Into<String>) -> Self {
        self.file.defines.push(define.into());
        self
    }

    /// Its file, unless that cannot be read or has a define that nothing tests.
    pub(crate) fn checked(&self) -> Result<&ShaderFile, Failure> {
        let (text, name) = (self.file.read(drop)?, self.file.path.display());
        if text.language != Language::Wgsl {
            return Err(Failure::unchecked(format!("{name} is GLSL; {ONLY_WGSL}")));
        }
        if let [idle, ..] = &text.idle_defines[..] {
            let why = format!("no condition in {name} tests `{idle}`; remove that define");
            return Err(Failure::unchecked(why));
        }
        Ok(&self.file)
    }

    /// The command that runs `subcommand` on it, as a line of a report.
    pub(crate) fn command(&self, subcommand: &str, options: &[&str]) -> String {
        let arguments = self.file.arguments();
        let words = arguments.iter().map(String::as_str).chain(options.iter().copied());
        let line = command_line([subcommand].into_iter().chain(words));
        let saved =
            if self.file.text.is_some() { "   # with the WGSL saved in that file" } else { "" };
        format!("    {line}{saved}\n")
    }
}
