//! tool = "naga's GLSL back end"
//! summary = "For ES 3.00 it calls functions that the language lacks, for `extractBits`, `insertBits`, `reverseBits`, `firstLeadingBit` and others."
//! rule = "They are core WGSL."
//! workaround = "Use shifts and masks."
//! runners = ["glsl-glslang:es300", "angle-fxc", "chromium-webgl2"]
//! symptoms = ["refused"]
//! message = "no matching overloaded function or not supported for this version"
fn test(n: u32) -> u32 { return extractBits(n, 4u, 8u); }
