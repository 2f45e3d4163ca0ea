//! The parts of Metal that a kernel needs, and those that the stand-in leaves out.

use std::sync::LazyLock;

use fp64_lab_kernel::Fault;
use regex::Regex;

/// What the runner leaves out by design, each with the pattern that finds it.
const LEFT_OUT: [(&str, &str); 4] = [
    ("subgroup operations", r"metal::(simd_|simdgroup_|quad_)\w+|\[\[\w*simdgroup\w*"),
    ("ray queries", r"metal::raytracing"),
    ("binding arrays", r"NagaArgumentBufferWrapper"),
    // As plain C++, such a variable would be each invocation's own.
    ("workgroup memory that is not a parameter", r"(?m)^[ \t]+threadgroup [\w:<>, ]+(\[\d+\])?;"),
];

static PATTERNS: LazyLock<Result<Vec<Regex>, regex::Error>> = LazyLock::new(|| {
    LEFT_OUT.iter().map(|(_, pattern)| Regex::new(&format!("(?-u:{pattern})"))).collect()
});

/// Refuses MSL that needs one of them, and quotes the construct.
pub(crate) fn check(msl: &str) -> Result<(), Fault> {
    let patterns = PATTERNS.as_ref().map_err(Fault::failed)?;
    for ((what, _), pattern) in LEFT_OUT.iter().zip(patterns) {
        if let Some(found) = pattern.find(msl) {
            let construct = found.as_str().trim_start_matches([' ', '\t', '[']);
            let lack = format!("the stand-in for metal_stdlib has no {what} (`{construct}`)");
            return Err(Fault::Unsupported(lack));
        }
    }
    Ok(())
}

pub(crate) fn has_derivatives(msl: &str) -> bool {
    ["dfdx(", "dfdy(", "fwidth("].iter().any(|call| msl.contains(call))
}

pub(crate) fn has_barriers(msl: &str) -> bool {
    msl.contains("threadgroup_barrier")
}

/// Whether the MSL names Metal's library without `metal::`, as Tint's does and naga's does not.
pub(crate) fn opens_namespace(msl: &str) -> bool {
    msl.contains("using namespace metal")
}

/// The headers that the MSL needs besides the numeric ones. Each would slow every other compile.
pub(crate) fn headers(msl: &str) -> impl Iterator<Item = &'static str> {
    let mentions = |words: &[&str]| words.iter().any(|word| msl.contains(word));
    [
        ("atomics.h", mentions(&["atomic"])),
        ("invocations.h", has_derivatives(msl) || has_barriers(msl) || mentions(&["discard_"])),
        ("textures.h", mentions(&["access::", "sampler"])),
        ("utility.h", opens_namespace(msl)),
    ]
    .into_iter()
    .filter_map(|(header, is_needed)| is_needed.then_some(header))
}
