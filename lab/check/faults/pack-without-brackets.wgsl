//! tool = "naga's HLSL and GLSL back ends"
//! summary = "`pack4xU8` and its like are written as a chain of `|` with no brackets around it."
//! rule = "A call is one operand."
//! workaround = "Put the result in a `let` first."
//! runners = ["hlsl-glslang", "glsl-glslang", "fxc", "dxc", "angle-fxc", "gl", "chromium-webgl2"]
//! symptoms = ["wrong-value"]
//! needs = ["pack4xU8 or pack4xI8 or pack4xU8Clamp or pack4xI8Clamp"]
fn test(n: u32) -> u32 { return pack4xU8(vec4u(n, n, n, 1u)) - n; }
