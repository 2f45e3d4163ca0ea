//! tool = "naga's GLSL back end"
//! summary = "Its `frexp` for ES 3.00 gives the wrong exponent for numbers below 1."
//! rule = "The fraction's magnitude is from 0.5 to 1."
//! workaround = "Take the exponent from the bits."
//! runners = ["glsl-glslang:es300", "angle-fxc", "chromium-webgl2"]
//! symptoms = ["wrong-value"]
//! needs = ["frexp"]
fn test(x: f32) -> i32 { return frexp(x).exp; }
