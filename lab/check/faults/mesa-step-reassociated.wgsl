//! tool = "Mesa 22.3"
//! summary = "`step(e, x) + c` is computed as `(1 + c) - 1` where the step is 0."
//! rule = "`step` is correctly rounded."
//! workaround = "Use `select`."
//! runners = ["vulkan"]
//! symptoms = ["wrong-value"]
//! needs = ["step"]
fn test(edge: f32, x: f32) -> f32 { return step(edge, x) + 1e-3; }
