//! tool = "naga's SPIR-V back end"
//! summary = "A value of an alias of an array is not of the array's own type, which is invalid SPIR-V."
//! rule = "An alias is another name for the same type."
//! workaround = "Spell the type in one way."
//! runners = ["spirv-opt"]
//! symptoms = ["refused"]
//! needs = ["alias"]
alias One = array<f32, 1>;
fn zero() -> array<f32, 1> { return One(); }
fn test(x: f32) -> f32 { return zero()[0] + x; }
