//! Respells naga's code for a whole entry point, so that glslang's SPIR-V connects as the real API
//! would connect it. Only code that is to be run needs this.

use std::sync::LazyLock;

use regex::Regex;

use crate::hlsl::pattern;

/// A member or a parameter with the semantic that naga gives to a `@location`.
static LOCATED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:[A-Za-z0-9_]+ )+: LOC([0-9]+)"));
/// The loose uniform that holds the immediates.
static IMMEDIATES: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^uniform ([^;\n]* _immediates_binding_[^;\n]*;)"));

/// The storage block in which [`glsl_for_running`] puts the immediates.
pub const IMMEDIATES_BLOCK: &str = "naga_immediates_block";

/// HLSL whose inputs and outputs keep their locations, and in which `discard` calls `demotion`.
///
/// glslang numbers them in the order of their declarations. It also ends an invocation at `discard`,
/// where Direct3D keeps it running, so that is left to a function that an executor can recognise.
pub fn hlsl_for_running(source: &str, demotion: &str) -> String {
    let located = LOCATED.replace_all(source, "[[vk::location($1)]] $0");
    if !located.contains(" discard;") {
        return located.into_owned();
    }
    let calling = located.replace(" discard;", &format!(" {demotion}();"));
    format!("void {demotion}() {{ discard; }} {calling}")
}

/// GLSL without the loose uniforms that wgpu sets by name: the first instance, which is 0, and the
/// immediates, which become the block [`IMMEDIATES_BLOCK`]. GLSL ES 3.00 has no such blocks.
pub fn glsl_for_running(source: &str) -> String {
    let block = format!("layout(std430) readonly buffer {IMMEDIATES_BLOCK} {{ $1 }};");
    IMMEDIATES
        .replace_all(source, block)
        .replace("uniform uint naga_vs_first_instance;", "const uint naga_vs_first_instance = 0u;")
}
