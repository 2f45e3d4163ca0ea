//! tool = "naga's SPIR-V back end"
//! summary = "A matrix of `f16` in a uniform has a stride that Vulkan allows only with an optional feature."
//! rule = "It is a valid uniform."
//! workaround = "Pass the columns as `vec4h` members."
//! runners = ["spirv-opt"]
//! symptoms = ["refused"]
//! needs = ["mat", "uniform", "f16"]
enable f16;
struct S { m: mat2x4h, x: f16 }
@group(0) @binding(0) var<uniform> s: S;
@group(0) @binding(1) var<storage, read_write> out: f32;
@compute @workgroup_size(1) fn main() { out = f32(s.m[1].x + s.x); }
