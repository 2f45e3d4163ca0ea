//! tool = "spirv-opt"
//! summary = "`|` of a partly assigned vector of `bool` and a constant loses a component."
//! rule = "It works on each component."
//! workaround = "Write the operation for each component."
//! runners = ["spirv-opt", "chromium-webgpu"]
//! symptoms = ["wrong-value"]
//! needs = ["| or &", "vec"]
fn test() -> vec2u {
    var a: vec2<bool>;
    a.x = true;
    return vec2u(a | vec2(true));
}
