//! tool = "naga's front end"
//! summary = "A zero value such as `u32()` is refused in a constant splat."
//! rule = "`u32()` is `0u`."
//! workaround = "Write `0u`."
//! runners = ["strict"]
//! symptoms = ["refused"]
//! message = "Splat is defined only on scalar values"
fn test(n: u32) -> vec4u { return n + vec4u(vec2u(u32()), 1, 2); }
