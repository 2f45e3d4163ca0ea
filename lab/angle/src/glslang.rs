//! Respells what FXC takes from ANGLE but glslang refuses, so that the HLSL can be counted.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::{END_OF_RESOURCES, pattern};

/// The struct that the translator declares inside a constant buffer.
static NESTED_STRUCT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(cbuffer DriverConstants[^}]*?)( *struct SamplerMetadata[^}]*\};\n)")
});
/// A struct or an array whose constant scalars are in one list, with no inner braces.
static FLAT_LIST: LazyLock<Regex> = LazyLock::new(|| {
    let scalars = r"(?:[-+., \de]|true|false|_ANGLE_ZEROS_|asfloat\(\d+u\))*";
    pattern(&format!(r"(?-u)(\b(?:_|ss)\w+ \w+|\]) = \{{{scalars}\}}"))
});
/// The translator's `outerProduct`, which makes matrices of one row or column.
static OUTER_PRODUCT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"mul\(float([2-4])x1\(r\), float1x([2-4])\(c\)\)"));
/// A type of matrix, and perhaps a name that has it.
static MATRIX: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)\b(float[2-4]x[2-4])(?: (\w+))?"));
/// A comparison, with the name on each side that has one.
static EQUALITY: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)(\w*) == (?:(\w+)[()])?"));

/// HLSL that glslang reads and that has as many operations, if `hlsl` is ANGLE's.
///
/// It computes something else, so it must not be run.
pub fn for_counting(hlsl: &str) -> Option<String> {
    hlsl.contains(END_OF_RESOURCES).then(|| {
        let hlsl = NESTED_STRUCT.replace(hlsl, "$2$1");
        let hlsl = FLAT_LIST.replace_all(&hlsl, "$1 = {}");
        let hlsl = OUTER_PRODUCT.replace_all(&hlsl, |sizes: &Captures| {
            let rows = (0..sizes[1].parse().unwrap_or(0)).map(|row| format!("r[{row}] * c"));
            format!("float{}x{}({})", &sizes[1], &sizes[2], Vec::from_iter(rows).join(", "))
        });
        subtract_compared_matrices(&hlsl)
    })
}

/// glslang cannot take `all` of a comparison of matrices, but can of their difference.
fn subtract_compared_matrices(hlsl: &str) -> String {
    let words = MATRIX.captures_iter(hlsl).flat_map(|found| [found.get(1), found.get(2)]);
    let matrices: HashSet<&str> = words.flatten().map(|word| word.as_str()).collect();
    let subtract = |found: &Captures| {
        let mut sides = found.iter().skip(1).flatten();
        let is_matrix = sides.any(|side| matrices.contains(side.as_str()));
        found[0].replace("==", if is_matrix { "-" } else { "==" })
    };
    EQUALITY.replace_all(hlsl, subtract).into_owned()
}
