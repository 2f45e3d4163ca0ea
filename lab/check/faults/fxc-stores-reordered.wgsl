//! tool = "FXC"
//! summary = "It merges two stores to a buffer, and moves them past a later store to the same place."
//! rule = "Statements run in order."
//! workaround = "Build the value in a variable, and store it once."
//! runners = ["fxc"]
//! symptoms = ["wrong-value"]
//! needs = ["storage", "struct or array or vec"]
struct S { v: vec3f, w: f32 }
@group(0) @binding(0) var<storage, read_write> s: S;
@compute @workgroup_size(1) fn main() {
    s.v = vec3(1.0);
    s.v.x = 2.0;
    s.w = 4.0;
}
