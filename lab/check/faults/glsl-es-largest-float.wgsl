//! tool = "naga's GLSL back end, and glslang"
//! summary = "The largest `f32` is printed as a decimal above it, which ES 3.00 reads as infinity. glslang does that to any literal from 2^127 up."
//! rule = "A literal that an `f32` can hold keeps its value."
//! workaround = "Use a smaller limit, such as `1e38`."
//! runners = ["glsl-glslang:es300", "angle-fxc", "chromium-webgl2"]
//! symptoms = ["wrong-value"]
//! needs = ["extreme float"]
fn test(x: f32) -> bool { return x == 0x1.fffffep127f; }
