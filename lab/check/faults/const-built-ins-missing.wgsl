//! tool = "naga's front end"
//! summary = "`bitcast`, `mix`, `ldexp`, the packing functions and others are refused in a `const`."
//! rule = "They are `@const` functions."
//! workaround = "Compute the value in a `let`."
//! runners = ["strict"]
//! symptoms = ["refused"]
//! message = "Not implemented as constant expression"
const one = bitcast<f32>(0x3f800000u);
fn test(x: f32) -> f32 { return x + one; }
