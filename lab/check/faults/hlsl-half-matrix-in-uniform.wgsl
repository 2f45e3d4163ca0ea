//! tool = "naga's HLSL back end, or DXC"
//! summary = "A matrix of `f16` in a uniform is read from the wrong place."
//! rule = "A `mat2x4h` has its columns 8 bytes apart."
//! workaround = "Pass the columns as `vec4h` members."
//! runners = ["dxc"]
//! symptoms = ["wrong-value"]
//! needs = ["mat", "uniform", "f16"]
enable f16;
struct S { m: mat2x4h, x: f16 }
@group(0) @binding(0) var<uniform> s: S;
@group(0) @binding(1) var<storage, read_write> out: f32;
@compute @workgroup_size(1) fn main() { out = f32(s.m[1].x + s.x); }
