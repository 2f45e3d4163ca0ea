//! tool = "naga's GLSL back end"
//! summary = "For ES 3.00, `countLeadingZeros` is built from `log2`, which rounds."
//! rule = "It counts the zero bits exactly."
//! workaround = "Count with a loop or with comparisons."
//! runners = ["glsl-glslang:es300", "angle-fxc", "chromium-webgl2"]
//! symptoms = ["wrong-value"]
//! needs = ["countLeadingZeros"]
fn test(x: u32) -> u32 { return countLeadingZeros(x); }
