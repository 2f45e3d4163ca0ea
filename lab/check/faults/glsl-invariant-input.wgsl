//! tool = "naga's GLSL back end"
//! summary = "`@invariant` on a fragment's `position` is written as GLSL that does not compile."
//! rule = "It is allowed there, and has no effect."
//! workaround = "Give the fragment shader an input without it."
//! runners = ["glsl-glslang"]
//! symptoms = ["refused"]
//! needs = ["invariant"]
@fragment fn main(@builtin(position) @invariant at: vec4f) -> @location(0) vec4f { return at; }
