//! tool = "naga's GLSL back end"
//! summary = "The divisor of an integer `/` or `%` is not guarded, and GLSL leaves a division by zero undefined."
//! rule = "`a / 0` is `a`, and `a % 0` is 0."
//! workaround = "Divide by `select(b, 1u, b == 0u)`."
//! runners = ["glsl-glslang", "angle-fxc", "gl", "chromium-webgl2"]
//! symptoms = ["wrong-value"]
//! needs = ["/ or %"]
fn test(a: u32, b: u32) -> u32 { return a / b; }
