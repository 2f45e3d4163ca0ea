//! tool = "naga's GLSL back end"
//! summary = "`@align` and `@size` are ignored, so members are read from the wrong place."
//! rule = "They decide a member's offset."
//! workaround = "Declare members for the padding."
//! runners = ["glsl-glslang", "angle-fxc", "gl", "chromium-webgl2"]
//! symptoms = ["wrong-value"]
//! needs = ["align or size"]
struct S { a: u32, @align(16) b: u32 }
@group(0) @binding(0) var<uniform> s: S;
fn test() -> u32 { return s.b; }
