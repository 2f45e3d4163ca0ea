//! The parts of Metal that the stand-in leaves out.

use std::sync::LazyLock;

use fp64_lab_kernel::Fault;
use regex::Regex;

/// Each with the pattern that finds it. The list is closed: any other unknown name is naga's fault,
/// and must be an error instead of a skip.
const LEFT_OUT: [(&str, &str); 6] = [
    ("atomics", r"metal::atomic_\w+"),
    ("workgroup memory or barriers", r"\bthreadgroup\b|metal::threadgroup_barrier"),
    ("subgroup operations", r"metal::(simd_|simdgroup_|quad_)\w+"),
    ("ray queries", r"metal::raytracing"),
    (
        "samplers, or textures other than a sampled 2D one",
        r"metal::(sampler|depth\w+|texture(1d|2d_|3d|cube)\w*|access::(read|write)\w*)",
    ),
    ("f16 arithmetic", r"\b(metal::)?half([234](x[234])?)?&? \w+|\b[0-9][0-9.]*h\b"),
];

static PATTERNS: LazyLock<Result<Vec<Regex>, regex::Error>> = LazyLock::new(|| {
    LEFT_OUT.iter().map(|(_, pattern)| Regex::new(&format!("(?-u){pattern}"))).collect()
});

/// Refuses MSL that needs one of them, and quotes the construct.
pub(crate) fn check(msl: &str) -> Result<(), Fault> {
    let patterns = PATTERNS.as_ref().map_err(Fault::failed)?;
    for ((what, _), pattern) in LEFT_OUT.iter().zip(patterns) {
        if let Some(found) = pattern.find(msl) {
            return Err(unsupported(&format!("{what} (`{}`)", found.as_str())));
        }
    }
    Ok(())
}

pub(crate) fn unsupported(construct: &str) -> Fault {
    Fault::Unsupported(format!("the stand-in for metal_stdlib has no {construct}"))
}
