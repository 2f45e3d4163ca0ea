//! tool = "naga's SPIR-V and GLSL back ends"
//! summary = "`sample_mask` is written as a scalar, where both languages have an array."
//! rule = "It is a `u32` input of the fragment stage."
//! workaround = "None is known."
//! runners = ["glsl-glslang", "spirv-opt", "gl"]
//! symptoms = ["refused"]
//! needs = ["sample_mask"]
@fragment fn main(@builtin(sample_mask) mask: u32) -> @location(0) u32 { return mask; }
