//! tool = "naga's front end"
//! summary = "In a constant, `vec2u()` counts as one component, so the wrong one is picked. Every route of naga's shares this, so only Tint shows it."
//! rule = "`vec2u()` is `vec2u(0, 0)`."
//! workaround = "Write `vec2u(0)`."
//! runners = ["chromium-webgpu"]
//! symptoms = ["wrong-value"]
//! needs = ["vec", "zero value"]
fn test(n: u32) -> u32 { return n + vec4(2u, vec2u(), 7u).z; }
