//! tool = "naga's back ends, and Tint"
//! summary = "`pack4x8snorm` rounds a negative tie down."
//! rule = "A component is `floor(0.5 + 127 * x)`."
//! workaround = "Round with that formula, and use `pack4xI8`."
//! runners = ["strict", "fast-math", "msl-llvm", "hlsl-glslang", "glsl-glslang", "spirv-opt", "fxc", "dxc", "vulkan", "gl", "chromium-webgpu"]
//! symptoms = ["wrong-value"]
//! needs = ["pack4x8snorm or pack2x16snorm or pack4x8unorm or pack2x16unorm"]
fn test(x: f32) -> u32 { return pack4x8snorm(vec4(x)); }
