//! Recognises a whole shader that the lab can read as it is.

use fp64_lab_engine::lab::Lab;
use fp64_lab_flavors::Library;
use fp64_lab_glsl::Glsl;
use fp64_lab_source::{Diagnostic, Language, ShaderText, wgsl_tokens};

use crate::search::Place;

/// A shader with an entry point.
#[derive(Clone, Debug)]
pub struct Shader {
    /// A name for its table.
    pub name: String,
    /// Where it is.
    pub place: Place,
}

/// Whether a text declares an entry point, in any branch of its conditions.
pub(crate) fn mentions_entry_point(text: &str) -> bool {
    let mut before = ["", ""];
    wgsl_tokens(text).any(|(_, token)| {
        let run = [before[0], before[1], token];
        before = [before[1], token];
        matches!(run, [_, "@", "vertex" | "fragment" | "compute"] | ["void", "main", "("])
    })
}

/// Refuses a shader that a run could not read. `library` is the same text, parsed.
pub(crate) fn check(lab: &Lab, text: &ShaderText, library: &Library) -> Result<(), Diagnostic> {
    if !library.has_entry_point {
        return Err(Diagnostic::new("it has no entry point until `defines` turn one on"));
    }
    fp64_lab_cost::File::of("shader", text, drop)?;
    if text.language == Language::Glsl {
        Glsl::of(text)?
            .spirv("", &|code, stage| lab.tools.compilers.compile_lifted(code, stage))?;
    }
    Ok(())
}
