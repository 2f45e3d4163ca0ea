//! tool = "Mesa 22.3"
//! summary = "`unpack2x16float` of a constant gives 0 for the least normal `f16`."
//! rule = "Only a subnormal may be flushed."
//! workaround = "Write the `f32` itself."
//! runners = ["vulkan"]
//! symptoms = ["wrong-value"]
//! needs = ["unpack2x16float"]
fn test() -> vec2f { return unpack2x16float(0x04000400u); }
