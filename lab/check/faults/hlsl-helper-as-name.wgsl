//! tool = "naga's HLSL back end"
//! summary = "A structure called `NagaBufferLength` clashes with naga's own helper."
//! rule = "It is an ordinary name in WGSL."
//! workaround = "Rename it."
//! runners = ["hlsl-glslang", "fxc"]
//! symptoms = ["refused"]
//! needs = ["NagaBufferLength"]
@group(0) @binding(0) var<storage> all: array<u32>;
struct NagaBufferLength { n: u32 }
fn test() -> u32 { return NagaBufferLength(arrayLength(&all)).n; }
