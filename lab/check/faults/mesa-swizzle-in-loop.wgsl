//! tool = "Mesa 22.3's Vulkan driver"
//! summary = "A vector that starts as a swizzle, and changes in a loop, is changed once too often."
//! rule = "`continuing` does not run after a `break`."
//! workaround = "None is known."
//! runners = ["vulkan"]
//! symptoms = ["wrong-value"]
//! needs = ["swizzle", "for or while or loop"]
fn test(start: vec4f, count: u32) -> vec2f {
    var v = start.yw;
    var i = 0u;
    loop {
        if i >= count { break; }
        continuing {
            i += 1u;
            v += 1;
        }
    }
    return v;
}
