//! Parses a kernel, with errors at the lines of the library that it calls.

use fp64_lab_kernel::{Kernel, Stage};
use fp64_lab_source::{Diagnostic, Source};
use fp64_lab_translate::{Error, Shader};

/// A WGSL kernel's compute shader. An error points into the library's `source`.
pub fn parse_kernel(kernel: &Kernel, source: &Source) -> Result<Shader, Diagnostic> {
    Shader::parse(&kernel.wgsl(Stage::Compute)).map_err(located(source))
}

/// Points one of naga's errors at the user's own line.
pub fn located(source: &Source) -> impl Fn(Error) -> Diagnostic + Copy {
    |error| match error.is_unknown_name() {
        true => source.unknown_name(error.span, error.message),
        false => source.diagnostic(error.span, error.message),
    }
}

/// What naga cannot write as SPIR-V in an entry point, or else in a whole shader, at the user's lines.
pub fn defects(shader: &Shader, entry_point: Option<&str>, source: &Source) -> Vec<Diagnostic> {
    let found = shader.defects(entry_point).into_iter();
    found.map(|defect| source.diagnostic(Some(defect.span), defect.kind.to_string())).collect()
}
