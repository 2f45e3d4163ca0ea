//! tool = "naga's SPIR-V back end"
//! summary = "In a shader with an override, it panics on a constant component of a `let`."
//! rule = "The shader is valid."
//! workaround = "Declare the vector with `const`."
//! runners = ["strict"]
//! symptoms = ["crashed"]
//! needs = ["override"]
//! message = "is not cached!"
override k: f32 = 2.0;
@group(0) @binding(0) var<storage, read_write> out: f32;
@compute @workgroup_size(1) fn main() {
    out += k;
    let v = vec4f(0.5);
    if out > 1 { out += clamp(v.z, -3f, 3f); }
}
