//! tool = "naga's GLSL back end"
//! summary = "A uniform block with a `matCx2` is larger than its buffer, so WebGL refuses to draw."
//! rule = "Its columns are 8 bytes apart."
//! workaround = "Pass the columns as `vec2f` members."
//! runners = ["chromium-webgl2"]
//! symptom = "refused"
//! needs = ["mat", "uniform"]
//! message = "drawing gave GL error"
@group(0) @binding(0) var<uniform> m: mat3x2f;
fn test() -> f32 { return m[1].x; }
