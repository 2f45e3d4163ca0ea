//! tool = "glslang"
//! summary = "In HLSL, an array of structures that end in an array of `vec3` gets the wrong stride in a uniform."
//! rule = "Each element has its own place."
//! workaround = "Use `vec4`."
//! runners = ["hlsl-glslang"]
//! symptoms = ["wrong-value"]
//! needs = ["uniform", "array", "struct"]
struct S { v: array<vec3u, 1> }
@group(0) @binding(0) var<uniform> all: array<S, 2>;
fn test() -> S { return all[1]; }
