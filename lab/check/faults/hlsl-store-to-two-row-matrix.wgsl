//! tool = "naga's HLSL back end"
//! summary = "A store to a `matCx2` member of a local structure is lost."
//! rule = "An assignment stores its value."
//! workaround = "Assign the whole structure."
//! runners = ["hlsl-glslang", "fxc", "dxc"]
//! symptoms = ["wrong-value"]
//! needs = ["mat", "struct"]
struct S { m: mat4x2f }
fn test(x: f32) -> f32 {
    var s: S;
    s.m = mat4x2f(vec2(x), vec2(x), vec2(x), vec2(x));
    return s.m[0].x;
}
