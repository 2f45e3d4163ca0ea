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
    |error| source.diagnostic(error.span, error.message)
}
