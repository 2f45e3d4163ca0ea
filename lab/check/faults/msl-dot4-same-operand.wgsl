//! tool = "naga's MSL back end"
//! summary = "`dot4U8Packed(a, a)` declares one variable twice."
//! rule = "It takes any two operands."
//! workaround = "Write one operand in another way, such as `a | 0u`."
//! runners = ["msl-llvm"]
//! symptoms = ["refused"]
//! message = "redefinition of"
fn test(a: u32) -> u32 { return dot4U8Packed(a, a); }
