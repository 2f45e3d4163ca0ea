//! tool = "glslang"
//! summary = "Its HLSL `frexp` keeps the sign, which Microsoft's drops and naga multiplies back in."
//! rule = "`x` is `fract` times a power of two."
//! workaround = "Take `sign(x) * abs(frexp(x).fract)`."
//! runners = ["hlsl-glslang"]
//! symptoms = ["wrong-value"]
//! needs = ["frexp"]
fn test(x: f32) -> f32 { return frexp(x).fract; }
