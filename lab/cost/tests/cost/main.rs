//! Counts of naga's real output, on every back end.
//!
//! naga's SPIR-V stands in for its HLSL and GLSL, as it does wherever there is no glslang.
//! The `khronos` crate runs `size` and `temporaries` again on what glslang makes of those.

#![cfg(test)]

mod counting;
mod measurement;
mod prediction;
mod simulation;
mod size;
mod temporaries;

use fp64_lab_kernel::Backend;

fn words(library: &str, _: Backend) -> Vec<u32> {
    let code = counting::shader(library).translate("run", Backend::Spirv.into()).unwrap();
    code.words().unwrap().to_vec()
}
