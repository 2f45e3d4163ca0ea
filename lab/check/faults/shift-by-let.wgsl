//! tool = "naga's front end"
//! summary = "A shift by a `let` of 32 or more is refused."
//! rule = "That is an error only for a const-expression, which a `let` is not."
//! workaround = "Mask the count."
//! runners = ["strict"]
//! symptoms = ["refused"]
//! message = "Shift amount exceeds"
fn test(n: u32) -> u32 { let count = 33u; return n << count; }
