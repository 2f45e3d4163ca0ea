//! Counts of naga's real output, on every back end.

#![cfg(test)]

mod fxc;
mod measurement;
mod prediction;
mod size;

use fp64_lab_cost::{CallGraph, Cost, analyse_msl, analyse_spirv};
use fp64_lab_kernel::{Backend, Stage};
use fp64_lab_khronos::{Language, compile};
use fp64_lab_translate::Shader;

const BACKENDS: [Backend; 4] = [Backend::Msl, Backend::Hlsl, Backend::Spirv, Backend::Glsl];

/// A shader that calls the library's `fn top(x: f32) -> f32`.
fn shader(library: &str) -> Shader {
    let entry_point =
        "@fragment fn run(@location(0) x: f32) -> @location(0) vec4f { return vec4f(top(x)); }";
    Shader::parse(&format!("{library}\n{entry_point}")).unwrap()
}

fn words(library: &str, backend: Backend) -> Vec<u32> {
    let code = shader(library).translate("run", backend.into()).unwrap();
    let language = if backend == Backend::Hlsl { Language::Hlsl } else { Language::Glsl };
    match code.text() {
        Some(text) => compile(text, language, Stage::Fragment, &code.entry_point).unwrap(),
        None => code.words().unwrap().to_vec(),
    }
}

fn graph(library: &str, backend: Backend) -> CallGraph {
    if backend == Backend::Msl {
        let code = shader(library).translate("run", backend.into()).unwrap();
        return analyse_msl(code.text().unwrap()).unwrap();
    }
    analyse_spirv(&words(library, backend)).unwrap()
}

fn cost(library: &str, backend: Backend) -> Cost {
    graph(library, backend).function("top").unwrap().cost()
}
