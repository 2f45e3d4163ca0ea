//! tool = "naga's GLSL back end"
//! summary = "A `matCx2` in a uniform gets GLSL's layout, with columns 16 bytes apart."
//! rule = "Its columns are 8 bytes apart."
//! workaround = "Pass the columns as `vec2f` members."
//! runners = ["glsl-glslang", "angle-fxc", "gl", "chromium-webgl2"]
//! symptoms = ["wrong-value", "refused"]
//! needs = ["mat", "uniform"]
@group(0) @binding(0) var<uniform> m: mat3x2f;
fn test() -> f32 { return m[1].x; }
