//! tool = "naga's front end"
//! summary = "It panics on a constant `select` of a vector that is built from another vector."
//! rule = "A vector's constructor may take vectors."
//! workaround = "Write the components one by one."
//! runners = ["strict"]
//! symptoms = ["crashed"]
//! needs = ["select"]
//! message = "unreachable code"
fn test(n: u32) -> vec3u { return n + select(vec3u(vec2u(1, 2), 3), vec3u(4, 5, 6), true); }
