//! Counts a library's `top`, in the SPIR-V that the test crate's `words` gives.

use fp64_lab_cost::{CallGraph, Cost, analyse_msl, analyse_spirv};
use fp64_lab_kernel::Backend;
use fp64_lab_translate::Shader;

use crate::words;

pub const BACKENDS: [Backend; 4] = [Backend::Msl, Backend::Hlsl, Backend::Spirv, Backend::Glsl];

/// A shader that calls the library's `fn top(x: f32) -> f32`.
pub fn shader(library: &str) -> Shader {
    let entry_point =
        "@fragment fn run(@location(0) x: f32) -> @location(0) vec4f { return vec4f(top(x)); }";
    Shader::parse(&format!("{library}\n{entry_point}")).unwrap()
}

pub fn graph(library: &str, backend: Backend) -> CallGraph {
    if backend == Backend::Msl {
        let code = shader(library).translate("run", backend.into()).unwrap();
        return analyse_msl(code.text().unwrap()).unwrap();
    }
    analyse_spirv(&words(library, backend)).unwrap()
}

pub fn cost(library: &str, backend: Backend) -> Cost {
    graph(library, backend).function("top").unwrap().cost()
}
