//! The names that the translator gives to resources and to local variables.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::{END_OF_RESOURCES, pattern};

/// A block of uniforms, or a sampler, which is an index into the textures.
static RESOURCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m-u)^cbuffer (\w+) : register\(b(\d+)\)|^static const uint _(\w+) = (\d+);")
});
/// A local variable with its id, as in `_sum1031`, or a temporary, as in `s40b`.
static NUMBERED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)\b(?:(_\w+)(\d{4})|s([0-9a-f]{3,5}))\b"));

/// The register of each block and sampler as FXC's listing spells it, by its name in the GLSL.
pub(crate) fn registers(hlsl: &str) -> BTreeMap<String, String> {
    // Constants of the shader's own come later, and may look like samplers.
    let header = hlsl.split(END_OF_RESOURCES).next().unwrap_or_default();
    let register = |found: Captures| match found.get(1) {
        Some(block) => (block.as_str().to_owned(), format!("cb{}", &found[2])),
        None => (found[3].to_owned(), format!("t{}", &found[4])),
    };
    RESOURCE.captures_iter(header).map(register).collect()
}

/// Writes ids as naga does, as in `_sum_1031`. They run across the whole shader, and a snapshot
/// takes out those of that form, so that one edit does not rename every later variable.
pub(crate) fn with_ids_apart(hlsl: &str) -> String {
    let apart = |found: &Captures| match found.get(3) {
        Some(id) => format!("s_{}", u32::from_str_radix(id.as_str(), 16).unwrap_or_default()),
        None => format!("{}_{}", &found[1], &found[2]),
    };
    NUMBERED.replace_all(hlsl, apart).into_owned()
}
