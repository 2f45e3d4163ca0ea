//! tool = "naga's GLSL back end"
//! summary = "The count of a shift is not masked, and GLSL leaves a count of 32 or more undefined."
//! rule = "The count is taken modulo 32."
//! workaround = "Mask it: `x << (n & 31u)`."
//! runners = ["glsl-glslang:es300"]
//! symptoms = ["wrong-value"]
//! needs = ["<< or >>"]
fn test(n: u32) -> u32 { return 3u << n; }
