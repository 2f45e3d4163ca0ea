//! Respells what FXC takes from ANGLE but glslang refuses, so that the HLSL can be counted.

use std::sync::LazyLock;

use regex::Regex;

use crate::pattern;

/// The struct that the translator declares inside a constant buffer.
static NESTED_STRUCT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?s)(cbuffer DriverConstants[^}]*?)( *struct SamplerMetadata[^}]*\};\n)")
});
/// A struct or an array whose constant scalars are in one list, with no inner braces.
static FLAT_LIST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?-u)(\b(?:_|ss)\w+ \w+|\]) = \{(?:[-+., \d]|\de|true|false|_ANGLE_ZEROS_\w*|asfloat\(0x\w+\))*\}")
});

/// HLSL that glslang reads and that has the same operations, if `hlsl` is ANGLE's.
///
/// Its constant structs and arrays hold zeros, so it must not be run.
pub fn for_counting(hlsl: &str) -> Option<String> {
    hlsl.contains(crate::END_OF_RESOURCES).then(|| {
        let hoisted = NESTED_STRUCT.replace(hlsl, "$2$1");
        FLAT_LIST.replace_all(&hoisted, "$1 = {}").into_owned()
    })
}
