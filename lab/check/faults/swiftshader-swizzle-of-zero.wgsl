//! tool = "Tint or SwiftShader"
//! summary = "A swizzle of a `let` that is a zero vector compares wrongly."
//! rule = "A swizzle picks components."
//! workaround = "Leave the swizzle out."
//! runners = ["chromium-webgpu", "chromium-webgl2"]
//! symptoms = ["wrong-value"]
//! needs = ["vec", "swizzle"]
fn test(n: u32) -> bool {
    let zero = vec4i(0);
    return any(vec4i(1) != zero.xwyx);
}
