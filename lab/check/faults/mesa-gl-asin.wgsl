//! tool = "Mesa 22.3's GL driver"
//! summary = "`asin` is wrong by 2e-4."
//! rule = "The error is at most 6.81e-5, or that of `atan2(x, sqrt(1 - x * x))`."
//! workaround = "Write that `atan2`."
//! runners = ["gl", "chromium-webgpu", "chromium-webgl2"]
//! symptoms = ["wrong-value"]
//! needs = ["asin or acos"]
fn test(x: f32) -> f32 { return asin(x); }
