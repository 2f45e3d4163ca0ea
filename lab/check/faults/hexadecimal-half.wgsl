//! tool = "naga's front end"
//! summary = "A hexadecimal float literal that ends in `h` is refused."
//! rule = "It is an `f16` literal."
//! workaround = "Write `f16(0x1p-1)`."
//! runners = ["strict"]
//! symptoms = ["refused"]
//! message = "numeric literal not representable"
enable f16;
fn test(x: f32) -> f32 { return f32(f16(x) * 0x1p-1h); }
