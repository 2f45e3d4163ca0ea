//! Tells what a browser's WebGPU lacks from what its compiler fails at, by Dawn's and Tint's words.

use fp64_lab_kernel::Fault;
use fp64_lab_translate::enabled_extensions;

/// How a refusal says that the adapter lacks something, or that only wgpu's WGSL has it.
const LACKS: [&str; 9] = [
    "not allowed in the current environment",
    "compatibility mode",
    "exceeds the maximum",
    "unresolved type 'i64'",
    "unresolved type 'u64'",
    "unresolved call target 'i64'",
    "unresolved call target 'u64'",
    "unresolved value 'atomic'",
    "unresolved value 'r64uint'",
];

/// Dawn reports these failures of Tint's writers and of a GL driver as errors of validation.
const COMPILER_FAILURES: [&str; 3] = ["while generating", "compilation failed", "link failed"];

/// Refuses a shader that enables one of wgpu's own extensions.
pub(crate) fn require_standard_extensions(wgsl: &str) -> Result<(), Fault> {
    if enabled_extensions(wgsl).iter().any(|extension| extension.starts_with("wgpu_")) {
        let why = "browsers have none of wgpu's extensions, such as f64";
        return Err(Fault::Unsupported(why.to_owned()));
    }
    Ok(())
}

/// What the page reported, as a lack or as a failure.
pub(crate) fn classified(fault: Fault) -> Fault {
    let (Fault::Failed(message) | Fault::Unsupported(message)) = &fault else { return fault };
    if COMPILER_FAILURES.iter().any(|words| message.contains(words)) {
        return Fault::Failed(message.clone());
    }
    // Later lines quote the shader, and say which call was being checked.
    let first = message.lines().next().unwrap_or_default();
    if matches!(fault, Fault::Unsupported(_)) || LACKS.iter().any(|words| first.contains(words)) {
        return Fault::Unsupported(first.to_owned());
    }
    fault
}
