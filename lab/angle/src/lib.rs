//! ANGLE's translator from GLSL ES to HLSL, which is how WebGL reaches FXC on Windows.
//!
//! The translator leaves gaps for the code that links two stages. [`to_hlsl`] fills them, so its
//! result compiles alone.

mod ffi;
mod glslang;
mod link;
mod names;

use std::collections::BTreeMap;

use fp64_lab_kernel::Stage;
use regex::Regex;
use serde::{Deserialize, Serialize};

pub use self::glslang::for_counting;

/// The translator that is compiled in. Later releases of mozangle need libclang to build.
pub const VERSION: &str = "ANGLE 5814bb8 (mozangle 0.3.5)";

/// The line that follows the translator's declarations of resources.
const END_OF_RESOURCES: &str = "#ifdef ANGLE_ENABLE_LOOP_FLATTEN\n";

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// A shader as FXC gets it. Its entry point is `main`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hlsl {
    /// The code. An author's function `add` is `f_add` there, perhaps with its parameters' types.
    pub text: String,
    /// The register of each block of uniforms and each sampler, such as `cb2` or `t0`, by its name
    /// in the GLSL.
    pub registers: BTreeMap<String, String>,
}

/// A refusal, in ANGLE's own words.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("ANGLE: {}{message}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct Error {
    /// Its first complaint.
    pub message: String,
    /// The line of the source, from 1, where it names one.
    pub line: Option<usize>,
}

impl Error {
    fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), line: None }
    }

    /// Takes the first error of a log whose lines read `ERROR: 0:12: 'x' : undeclared identifier`.
    fn from_log(log: &str) -> Self {
        let first = log.lines().find_map(|line| line.strip_prefix("ERROR: ")).unwrap_or(log).trim();
        let located = || {
            let (place, message) = first.split_once(": ")?;
            let line = place.split_once(':')?.1.parse().ok()?;
            Some(Self { line: Some(line), ..Self::new(message) })
        };
        located().unwrap_or_else(|| Self::new(first))
    }
}

/// Translates a whole vertex or fragment shader of GLSL ES 1.00 or 3.00.
pub fn to_hlsl(glsl: &str, stage: Stage) -> Result<Hlsl, Error> {
    let hlsl = ffi::translate(glsl, stage)?;
    let linked = if stage == Stage::Vertex { link::vertex(&hlsl) } else { link::fragment(&hlsl) };
    Ok(Hlsl { text: names::with_ids_apart(&linked), registers: names::registers(&hlsl) })
}
