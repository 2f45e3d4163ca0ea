//! tool = "spirv-opt"
//! summary = "An operation on a swizzle of a zero vector is folded wrongly."
//! rule = "A swizzle picks components."
//! workaround = "None is known."
//! runners = ["spirv-opt", "chromium-webgpu", "chromium-webgl2"]
//! symptoms = ["wrong-value"]
//! needs = ["vec", "swizzle"]
fn test() -> vec2u {
    var a: vec2u;
    return a.xx ^ vec2(1);
}
