//! tool = "Mesa 22.3's GL driver"
//! summary = "An index into a swizzle of a buffer's vector ignores the swizzle."
//! rule = "The swizzle makes a new vector."
//! workaround = "Index the vector itself."
//! runners = ["gl", "chromium-webgl2"]
//! symptoms = ["wrong-value"]
//! needs = ["swizzle", "uniform or storage"]
@group(0) @binding(0) var<uniform> v: vec3u;
fn test(n: u32) -> u32 { return v.zyy[n % 3u]; }
