//! tool = "naga's GLSL back end"
//! summary = "A float is not clamped before it becomes an integer, and GLSL leaves one that does not fit undefined."
//! rule = "The result is the nearest value that both types can hold."
//! workaround = "Clamp it first."
//! runners = ["glsl-glslang", "angle-fxc", "gl", "chromium-webgl2"]
//! symptoms = ["wrong-value"]
//! needs = ["i32 or u32 or integer vector", "float"]
fn test(x: f32) -> i32 { return i32(x); }
