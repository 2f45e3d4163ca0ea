//! tool = "naga's front end"
//! summary = "The exponent from `frexp` of an `f16` is an `i16`."
//! rule = "It is an `i32`."
//! workaround = "Take `frexp` of an `f32`."
//! runners = ["strict"]
//! symptoms = ["refused"]
//! needs = ["frexp"]
//! message = "expected , found"
enable f16;
fn test(x: f32) -> i32 { return frexp(f16(x)).exp + 1i; }
