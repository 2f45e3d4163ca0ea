//! Gives the functions in HLSL or MSL the names that they have in the GLSL.

use fp64_lab_kernel::Backend;
use rustc_hash::FxHashSet;

use crate::CallGraph;

impl CallGraph {
    /// Renames the functions of code that was translated to `backend` from `glsl`.
    pub fn named_as_in(mut self, glsl: &str, backend: Backend) -> Self {
        let tokens: Vec<&str> = fp64_lab_glsl::tokens(glsl).map(|token| token.text(glsl)).collect();
        let called = tokens.windows(2).filter(|pair| pair[1] == "(").map(|pair| pair[0]);
        let names: FxHashSet<&str> = called.collect();
        for function in &mut self.functions {
            let Some(name) = original(&function.name, backend, &names) else { continue };
            function.name = name.to_owned();
        }
        self
    }
}

/// The longest of `names` that `written` can be made of.
///
/// ANGLE writes `f_add`, `f_add_float4` or `f_addLod0`, and naga `add_` or `add_1`.
fn original<'a>(written: &str, backend: Backend, names: &FxHashSet<&'a str>) -> Option<&'a str> {
    let written = match backend {
        Backend::Hlsl => written.strip_prefix("f_")?,
        Backend::Msl => written,
        Backend::Spirv | Backend::Glsl => return None,
    };
    let plain = written.strip_suffix("Lod0").unwrap_or(written);
    let stems = plain.rmatch_indices('_').map(|(end, _)| &plain[..end]);
    [written, plain].into_iter().chain(stems).find_map(|stem| names.get(stem).copied())
}
