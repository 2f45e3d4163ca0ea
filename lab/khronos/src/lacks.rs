//! Valid HLSL from naga that glslang misreads or refuses, and that no respelling mends.
//!
//! glslang is in no real route from HLSL to a device, so none of this is a fault of naga's.

use std::sync::LazyLock;

use regex::Regex;

use crate::hlsl::pattern;

type Patterns = LazyLock<Vec<(Regex, &'static str)>>;

fn compile(table: &[(&str, &'static str)]) -> Vec<(Regex, &'static str)> {
    table.iter().map(|&(source, name)| (pattern(source), name)).collect()
}

static MISREAD: Patterns = LazyLock::new(|| {
    compile(&[
        (r"(?-u:\b)half(?:[234](?:x[234])?)?[ (>]", "reads `half` as `float`"),
        (
            r"(?-u:\b)int [A-Za-z0-9_]+; [A-Za-z0-9_]+\.InterlockedM(?:in|ax)\(",
            "takes a signed atomic minimum or maximum in a buffer for an unsigned one",
        ),
    ])
});

static REFUSED: Patterns = LazyLock::new(|| {
    compile(&[
        (r"int(?:16|64)_t|Interlocked[A-Za-z]+64", "lacks integers of 16 and 64 bits"),
        (r"(?:Load|Store)<", "lacks templated loads and stores"),
        (r"\((?:float|__mat)[234]x2(?:_f32)?(?:\[[0-9]+\])+\)", "cannot cast an array of matrices"),
    ])
});

/// What spirv-val says of mistakes in glslang's SPIR-V that leave its meaning plain: an atomic's
/// operand of the other sign, a gather's depth given twice, and a built-in that is declared twice.
const HARMLESS: [&str; 4] = [
    "expected Value to be of type Result Type",
    "expected Comparator to be of type Result Type",
    "Image Operand Bias can only be used with ImplicitLod",
    "contains duplicate input variables",
];

fn first_in(patterns: &Patterns, source: &str) -> Option<String> {
    let found = patterns.iter().find(|(pattern, _)| pattern.is_match(source));
    found.map(|(_, name)| format!("glslang {name} in HLSL"))
}

/// What glslang would take from `source` and give another meaning, if anything.
pub fn misread_hlsl(source: &str) -> Option<String> {
    first_in(&MISREAD, source)
}

/// What glslang lacks that explains its refusal of `source`, if anything does.
pub fn lacked_hlsl(source: &str) -> Option<String> {
    first_in(&REFUSED, source)
}

/// Whether spirv-val's complaint about glslang's output leaves the evaluator able to run it.
pub fn is_harmless(complaint: &str) -> bool {
    HARMLESS.iter().any(|known| complaint.contains(known))
}
