//! tool = "naga's front end"
//! summary = "`mix`, `smoothstep` and `determinant` of literals with no suffix are refused."
//! rule = "They take abstract floats."
//! workaround = "Give one argument an `f` suffix."
//! runners = ["strict"]
//! symptoms = ["refused"]
//! message = "Abstract types may only appear"
fn test(x: f32) -> f32 { return x + mix(1.0, 3.0, 0.25); }
