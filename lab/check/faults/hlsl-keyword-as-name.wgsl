//! tool = "naga's HLSL back end"
//! summary = "A variable called `sampler2D` keeps its name, which is a keyword in HLSL."
//! rule = "It is an ordinary name in WGSL."
//! workaround = "Rename it."
//! runners = ["hlsl-glslang", "fxc"]
//! symptoms = ["refused"]
//! needs = ["sampler2D"]
fn test(n: u32) -> u32 { var sampler2D = n; return sampler2D; }
