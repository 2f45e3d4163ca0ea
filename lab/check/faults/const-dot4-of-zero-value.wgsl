//! tool = "naga's front end"
//! summary = "`dot4U8Packed` of `u32()` and a constant is refused."
//! rule = "`u32()` is `0u`."
//! workaround = "Write `0u`."
//! runners = ["strict"]
//! symptoms = ["refused"]
//! message = "Cannot apply math function to type"
fn test(n: u32) -> u32 { return n + dot4U8Packed(u32(), 1u); }
