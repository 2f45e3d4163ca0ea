//! Where a fence's words come from, and how a flavor is given other ones.
//!
//! A fence is `bitcast<f32>(bitcast<u32>(x) + word)`. Channel x of the resource fences the results
//! of float operations, and channel y fences arguments, so that no value goes under one word twice.
//! A word of the application's own serves for both, and is therefore ORed in.

use std::ops::Range;

use fp64_lab_call::{FENCE_WORD, FenceHome};
use fp64_lab_source::Diagnostic;

use super::outline::{Grammar, Outline};
use crate::Flavor;

/// The uniform that luma.gl's `fp64arithmetic` module declares, and fills with 1 and 4097.
const LUMA_UNIFORM: &str = "fp64arithmetic";
/// What [`LUMA_DECLARATION`] declares.
pub(super) const LUMA_NAMES: [&str; 2] = ["Fp64ArithmeticUniforms", LUMA_UNIFORM];
/// The block and the instance that stand for it in GLSL.
pub(super) const LUMA_BLOCK: [&str; 2] = ["fp64arithmeticUniforms", "fp64"];
pub(super) const LUMA_DECLARATION: &str = "\
// As luma.gl binds it. ONE must be 1, and SPLIT 4097.
struct Fp64ArithmeticUniforms {
    ONE: f32,
    SPLIT: f32,
}

@group(0) @binding(2) var<uniform> fp64arithmetic: Fp64ArithmeticUniforms;
";

/// The bits of 1 and of 4097 cancel, which leaves a word for results and another for arguments.
const LUMA_WORDS: &str = "(bitcast<vec2u>(vec2f(fp64arithmetic.ONE, fp64arithmetic.SPLIT))
        ^ vec2u(0x3f800000u, 0x45800800u))";

/// `fp64_to_bits` in the form that is proved with a uniform word, which is a little slower.
pub(super) const UNIFORM_WORD_HELPERS: &str = include_str!("uniform-word.wgsl");

type Edit = (Range<usize>, String);

/// An edit for each place where `text` has `old`.
fn replacing(text: &str, old: &str, new: &str) -> Vec<Edit> {
    text.match_indices(old).map(|(at, _)| (at..at + old.len(), new.to_owned())).collect()
}

/// The flavor's fence resource, with the edits that make each read of it a read of the vector `new`.
fn redirected(
    flavor: &Flavor,
    new: &str,
) -> Result<(FenceHome, Range<usize>, Vec<Edit>), Diagnostic> {
    let text = flavor.source.text();
    let found = FenceHome::find(text, FENCE_WORD).map(|(home, declared)| {
        let reads = replacing(text, &format!("{}.x", home.read(FENCE_WORD)), &format!("{new}.x"));
        (home, declared, reads)
    });
    found.filter(|(.., reads)| !reads.is_empty()).ok_or_else(|| {
        Diagnostic::new(format!("flavor `{}` has no fence word to replace", flavor.name))
    })
}

/// The edit that gives `fenced`, or a copy of it, the [`UNIFORM_WORD_HELPERS`].
fn for_a_uniform(text: &str) -> Option<Edit> {
    let outline = Outline::of(text, Grammar::Wgsl);
    let has = |name| outline.functions().any(|own| own == name);
    let old = outline.declarations.iter().find(|one| one.names == ["fp64_to_bits"])?;
    let is_due = has("fp64_pin2") && has("fp64_fence_words") && !has("fp64_is_reversed");
    is_due.then(|| (old.span.clone(), format!("\n{UNIFORM_WORD_HELPERS}")))
}

fn edited(flavor: Flavor, mut edits: Vec<Edit>) -> Flavor {
    edits.sort_by_key(|(span, _)| span.start);
    let source = flavor.source.replaced(edits);
    flavor.with_source(source)
}

/// The flavor with its fence words in `home`.
pub fn with_fence_home(flavor: Flavor, home: FenceHome) -> Result<Flavor, Diagnostic> {
    let (old, declared, mut edits) = redirected(&flavor, &home.read(FENCE_WORD))?;
    edits.extend(replacing(flavor.source.text(), old.contents(), home.contents()));
    edits.push((declared, home.declaration(FENCE_WORD)));
    edits.extend(for_a_uniform(flavor.source.text()).filter(|_| home == FenceHome::Uniform));
    let flavor = edited(flavor, edits);
    flavor.resources()?;
    Ok(flavor)
}

/// The flavor with `word`, a `u32` that is zero at run time, in place of its own fence resource.
///
/// luma.gl's uniform is declared for a word that reads it. Any other name is the caller's to declare.
pub fn with_fence_word(flavor: Flavor, word: &str) -> Result<Flavor, Diagnostic> {
    let (_, declared, mut edits) = redirected(&flavor, &format!("vec4u({word})"))?;
    if word.contains([';', '{', '}', '\n']) || word.contains("//") || word.contains("/*") {
        return Err(Diagnostic::new("a fence word is one expression, with no comment"));
    }
    let text = flavor.source.text();
    // One word now fences results and arguments alike. OR may be applied twice, and + may not.
    for bits in ["u32", "vec2u", "vec3u", "vec4u"] {
        let addend = if bits == "u32" { "word".to_owned() } else { format!("{bits}(word)") };
        let [added, ored] = ['+', '|'].map(|sign| format!("(bitcast<{bits}>(x) {sign} {addend})"));
        edits.extend(replacing(text, &added, &ored));
    }
    edits.extend(for_a_uniform(text));
    Ok(without_resource(flavor, declared, edits, word.contains(&format!("{LUMA_UNIFORM}."))))
}

/// The flavor with its two fence words, if it has any, taken from luma.gl's uniform.
pub fn with_lumas_words(flavor: Flavor) -> Flavor {
    match redirected(&flavor, LUMA_WORDS) {
        Ok((_, declared, edits)) => without_resource(flavor, declared, edits, true),
        Err(_) => flavor,
    }
}

/// The flavor after `edits`, without the resource at `declared` and its comment.
fn without_resource(
    mut flavor: Flavor,
    declared: Range<usize>,
    mut edits: Vec<Edit>,
    reads_luma: bool,
) -> Flavor {
    let text = flavor.source.text();
    let start = text[..declared.start].rfind("\n\n").map_or(0, |blank| blank + 2);
    let end = text[declared.end..].find('\n').map_or(text.len(), |rest| declared.end + rest + 1);
    edits.retain(|(span, _)| !(start..end).contains(&span.start));
    edits.push((start..end, if reads_luma { LUMA_DECLARATION } else { "" }.to_owned()));
    if reads_luma {
        flavor.spec.uniforms.0.extend(
            [("ONE", 1.0), ("SPLIT", 4097.0)]
                .map(|(member, value)| (format!("{LUMA_UNIFORM}.{member}"), vec![value])),
        );
    }
    edited(flavor, edits)
}

/// Spells luma.gl's uniform in GLSL as luma.gl does there, since WebGL binds a block by its name.
/// luma.gl's assembler reads a block only if each member has a line of its own.
pub(super) fn with_lumas_block(library: String) -> String {
    let declared = "uniform fp64arithmetic_block { Fp64ArithmeticUniforms fp64arithmetic; };";
    if !(library.contains(declared) && library.contains("float SPLIT;")) {
        return library;
    }
    let lumas = "uniform fp64arithmeticUniforms {\n    float ONE;\n    float SPLIT;\n} fp64;";
    library
        .replace("struct Fp64ArithmeticUniforms {\n    float ONE;\n    float SPLIT;\n};\n", "")
        .replace(declared, lumas)
        .replace("`fp64arithmetic_block`", "`fp64arithmeticUniforms`")
        .replace("fp64arithmetic.", "fp64.")
}
