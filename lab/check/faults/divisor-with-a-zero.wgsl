//! tool = "naga's front end"
//! summary = "A division by a vector with a literal 0 among run-time components is refused."
//! rule = "That is an error only if the divisor is a const-expression."
//! workaround = "Put the divisor in a `var`."
//! runners = ["strict"]
//! symptoms = ["refused"]
//! message = "Division by zero"
fn test(a: vec2u, n: u32) -> vec2u { return a / vec2u(n, 0); }
