//! tool = "naga's front end"
//! summary = "A `const_assert` whose condition starts with a bracket is refused."
//! rule = "It takes any expression."
//! workaround = "Put brackets around the whole condition."
//! runners = ["strict"]
//! symptoms = ["refused"]
//! needs = ["const_assert"]
//! message = "expected , found"
const_assert (1 + 2) == 3;
fn test(n: u32) -> u32 { return n; }
