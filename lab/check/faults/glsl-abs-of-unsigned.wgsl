//! tool = "naga's GLSL back end"
//! summary = "`abs` of a `u32` goes through a signed or a float `abs`."
//! rule = "It is the integer itself."
//! workaround = "Leave the `abs` out."
//! runners = ["hlsl-glslang", "glsl-glslang", "angle-fxc", "gl", "chromium-webgl2"]
//! symptoms = ["wrong-value"]
//! needs = ["abs"]
fn test(n: u32) -> u32 { return abs(n); }
