//! tool = "naga's HLSL and GLSL back ends"
//! summary = "`unpack4x8snorm` of the byte 0x80 is below -1."
//! rule = "A component is `max(v / 127, -1)`."
//! workaround = "Take the `max` with -1."
//! runners = ["hlsl-glslang", "glsl-glslang:es300", "fxc", "dxc", "angle-fxc", "chromium-webgl2"]
//! symptoms = ["wrong-value"]
//! needs = ["unpack4x8snorm or unpack2x16snorm"]
fn test(n: u32) -> vec4f { return unpack4x8snorm(n); }
