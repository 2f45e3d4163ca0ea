//! What shader model 5.1 cannot express.
//!
//! naga writes such HLSL whatever model it is asked for, because wgpu does not offer the features
//! that need it while it uses FXC. FXC would refuse it, or take a `half` for a `float`.

use fp64_lab_kernel::Fault;

/// Types, which may be followed by the size of a vector or a matrix, and what they are.
const TYPES: [(&[&str], &str); 3] = [
    (&["half", "float16_t"], "f16"),
    (&["int16_t", "uint16_t"], "16-bit integers"),
    (&["int64_t", "uint64_t"], "64-bit integers"),
];

/// The starts of other names, and what they belong to.
const PREFIXES: [(&[&str], &str); 3] = [
    (
        &["WaveActive", "WaveGetLane", "WaveIsFirst", "WavePrefix", "WaveRead", "QuadRead"],
        "subgroups",
    ),
    (&["RayQuery", "RaytracingAccelerationStructure"], "ray queries"),
    (&["SV_Barycentrics", "SV_ViewID"], "barycentrics or multiple views"),
];

/// Refuses HLSL that needs a later shader model than FXC's, and names the feature.
pub fn require_model_5(hlsl: &str) -> Result<(), Fault> {
    let mut names = hlsl.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    match names.find_map(later_feature) {
        Some(feature) => Err(Fault::Unsupported(format!("shader model 5.1 has no {feature}"))),
        None => Ok(()),
    }
}

fn later_feature(name: &str) -> Option<&'static str> {
    let is_size = |size: &str| {
        matches!(size.as_bytes(), [] | [b'1'..=b'4'] | [b'1'..=b'4', b'x', b'1'..=b'4'])
    };
    let is_type = |scalar: &&str| name.strip_prefix(scalar).is_some_and(is_size);
    let ty = TYPES.iter().find(|(scalars, _)| scalars.iter().any(is_type));
    let other = || PREFIXES.iter().find(|(starts, _)| starts.iter().any(|it| name.starts_with(it)));
    ty.or_else(other).map(|(_, feature)| *feature)
}
