//! Takes a flavor's fence word from a uniform that the application already binds.

use fp64_lab_source::Diagnostic;

use crate::{FENCE_WORD, Flavor};

/// The uniform that luma.gl's `fp64arithmetic` module declares, and fills with 1 and 4097.
const LUMA_UNIFORM: &str = "fp64arithmetic";
const LUMA_DECLARATION: &str = "\
// As luma.gl binds it. ONE must be 1.0.
struct Fp64ArithmeticUniforms {
    ONE: f32,
    SPLIT: f32,
}

@group(0) @binding(2) var<uniform> fp64arithmetic: Fp64ArithmeticUniforms;
";

/// The flavor with `word`, a `u32` that is zero at run time, in place of its own fence uniform.
///
/// luma.gl's uniform is declared for a word that reads it. Any other name is the caller's to declare.
pub fn with_fence_word(mut flavor: Flavor, word: &str) -> Result<Flavor, Diagnostic> {
    let text = flavor.source.text();
    let read = format!("{FENCE_WORD}.x");
    let (Some(declared), Some(read_at)) =
        (text.find(&format!("var<uniform> {FENCE_WORD}:")), text.find(&read))
    else {
        return Err(Diagnostic::new(format!(
            "flavor `{}` has no fence word to replace",
            flavor.name
        )));
    };
    if word.contains([';', '{', '}', '\n']) || word.contains("//") || word.contains("/*") {
        return Err(Diagnostic::new("a fence word is one expression, with no comment"));
    }
    let start = text[..declared].rfind("\n\n").map_or(0, |blank| blank + 2);
    let end = text[declared..].find('\n').map_or(text.len(), |length| declared + length + 1);
    let reads_luma = word.contains(&format!("{LUMA_UNIFORM}."));
    let declaration = if reads_luma { LUMA_DECLARATION } else { "" };
    let mut edits =
        [(start..end, declaration.to_owned()), (read_at..read_at + read.len(), word.to_owned())];
    edits.sort_by_key(|(span, _)| span.start);
    let source = flavor.source.replaced(edits);
    if reads_luma {
        flavor.spec.uniforms.0.extend(
            [("ONE", 1.0), ("SPLIT", 4097.0)]
                .map(|(member, value)| (format!("{LUMA_UNIFORM}.{member}"), vec![value])),
        );
    }
    Ok(flavor.with_source(source))
}

/// Spells luma.gl's uniform in GLSL as luma.gl does there, since WebGL binds a block by its name.
pub(super) fn with_lumas_block(library: String) -> String {
    let declared = "uniform fp64arithmetic_block { Fp64ArithmeticUniforms fp64arithmetic; };";
    if !(library.contains(declared) && library.contains("float SPLIT;")) {
        return library;
    }
    library
        .replace(declared, "uniform fp64arithmeticUniforms { float ONE; float SPLIT; } fp64;")
        .replace("`fp64arithmetic_block`", "`fp64arithmeticUniforms`")
        .replace("fp64arithmetic.", "fp64.")
}
