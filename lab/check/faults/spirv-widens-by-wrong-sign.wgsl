//! tool = "naga's SPIR-V back end"
//! summary = "`i64(n)` of a `u32` extends its top bit as a sign."
//! rule = "`i64` is wgpu's extension. Its other back ends keep the value."
//! workaround = "Write `i64(u64(n))`."
//! runners = ["strict", "spirv-opt", "vulkan"]
//! symptoms = ["wrong-value"]
//! needs = ["i64 or u64"]
fn test(n: u32) -> i64 { return i64(n); }
