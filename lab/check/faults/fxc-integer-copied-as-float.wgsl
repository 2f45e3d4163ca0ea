//! tool = "FXC"
//! summary = "An integer beside three floats is copied by adding zero to it as a float, which flushes it."
//! rule = "An integer keeps its bits."
//! workaround = "Keep floats and integers in separate vectors."
//! runners = ["fxc", "angle-fxc"]
//! symptoms = ["wrong-value"]
//! needs = ["float", "bitcast or struct or ptr or storage", "+ or - or *"]
fn test(v: vec3f, n: u32) -> vec4u { return vec4u(bitcast<vec3u>(v + 0.5), n); }
