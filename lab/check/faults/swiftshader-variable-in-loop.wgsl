//! tool = "Tint or SwiftShader"
//! summary = "A `var` with no initial value, in a loop, keeps its value from the last pass."
//! rule = "It is zero each time that its declaration is reached."
//! workaround = "Give it a value."
//! runners = ["chromium-webgpu"]
//! symptoms = ["wrong-value"]
//! needs = ["for or while or loop", "no initial value"]
fn test(n: u32) -> u32 {
    var total = 0u;
    for (var i = 0; i < 3; i++) {
        var v: u32;
        v += 1u;
        total += v;
    }
    return total;
}
