//! tool = "naga's HLSL back end"
//! summary = "A structure called `ret` clashes with the variable in naga's own constructor."
//! rule = "It is an ordinary name in WGSL."
//! workaround = "Rename it."
//! runners = ["fxc", "dxc"]
//! symptoms = ["refused"]
//! needs = ["ret"]
struct ret { value: u32 }
fn test(n: u32) -> u32 { return ret(n).value; }
