//! tool = "glslang"
//! summary = "In HLSL, `dot` of integer vectors has a type that makes a later `%` or `/` ambiguous."
//! rule = "It is an integer."
//! workaround = "Put it in a `var` first."
//! runners = ["hlsl-glslang"]
//! symptoms = ["refused"]
//! message = "ambiguous best function"
fn test(a: vec2u, b: i32) -> u32 { return dot(a, a) % 5u + u32(b % 3); }
