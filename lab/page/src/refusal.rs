//! Tells what a browser's WebGPU lacks from what its compiler fails at, by Dawn's and Tint's words.

use fp64_lab_kernel::{BindingKind, DeviceJob, Dimension, Fault};
use fp64_lab_source::{enabled_extensions, wgsl_tokens};

/// How a refusal says that the adapter lacks something, or that only wgpu's WGSL has it.
const LACKS: [&str; 12] = [
    "not allowed in the current environment",
    "compatibility mode",
    "exceeds the maximum",
    "must be less than 65536",
    "access mode cannot be used by vertex pipeline stage",
    "unresolved type 'i64'",
    "unresolved type 'u64'",
    "unresolved call target 'i64'",
    "unresolved call target 'u64'",
    "unresolved value 'atomic'",
    "expected '<' for 'atomic'",
    "unresolved value 'r64uint'",
];

/// Dawn reports these failures of Tint's writers and of a GL driver as errors of validation.
const COMPILER_FAILURES: [&str; 3] = ["while generating", "compilation failed", "link failed"];

/// Refuses a shader that enables one of wgpu's own extensions, or has one of its 64-bit literals.
pub(crate) fn require_standard_wgsl(wgsl: &str) -> Result<(), Fault> {
    if enabled_extensions(wgsl).iter().any(|extension| extension.starts_with("wgpu_")) {
        let why = "browsers have none of wgpu's extensions, such as f64";
        return Err(Fault::Unsupported(why.to_owned()));
    }
    let is_number = |token: &&str| token.starts_with(|first: char| first.is_ascii_digit());
    let mut numbers = wgsl_tokens(wgsl).map(|(_, token)| token).filter(is_number);
    if numbers.any(|number| number.ends_with("li") || number.ends_with("lu")) {
        return Err(Fault::Unsupported("browsers have no 64-bit integers".to_owned()));
    }
    Ok(())
}

/// Refuses what compatibility mode lacks, and yet hands on to a GL driver that cannot take it.
pub(crate) fn require_compatible(job: &DeviceJob) -> Result<(), Fault> {
    let is_cube_array = |kind| match kind {
        BindingKind::Texture(texture) => texture.dimension == Dimension::CubeArray,
        _ => false,
    };
    if job.bindings.iter().any(|binding| is_cube_array(binding.kind)) {
        return Err(Fault::Unsupported("compatibility mode has no cube arrays".to_owned()));
    }
    Ok(())
}

/// What the page reported, as a lack or as a failure.
pub(crate) fn classified(fault: Fault) -> Fault {
    let (Fault::Failed(message) | Fault::Unsupported(message)) = &fault else { return fault };
    if let Some(at) = COMPILER_FAILURES.iter().find_map(|words| message.find(words)) {
        // The whole of the GLSL comes before a driver's log.
        let line_start = message[..at].rfind('\n').map_or(0, |end| end + 1);
        return Fault::failed(&message[line_start..]);
    }
    // Later lines quote the shader, and say which call was being checked.
    let first = message.lines().next().unwrap_or_default();
    if matches!(fault, Fault::Unsupported(_)) || LACKS.iter().any(|words| first.contains(words)) {
        return Fault::Unsupported(first.to_owned());
    }
    fault
}
