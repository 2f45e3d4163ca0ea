//! tool = "spirv-opt"
//! summary = "`pack4xU8` and its like, of a constant vector, are folded to the first byte alone."
//! rule = "Each component gives one byte."
//! workaround = "Write the packed number."
//! runners = ["spirv-opt"]
//! symptoms = ["wrong-value"]
//! needs = ["pack4xU8 or pack4xI8 or pack4xU8Clamp or pack4xI8Clamp"]
fn test() -> u32 { return pack4xU8(vec4u(1)); }
