//! tool = "naga's SPIR-V back end"
//! summary = "It panics on a pointer to a member or an element as an argument."
//! rule = "Such a pointer is a valid argument."
//! workaround = "Pass a variable of its own, and copy it back."
//! runners = ["spirv-opt", "vulkan"]
//! symptoms = ["crashed"]
//! needs = ["ptr"]
//! message = "is not cached!"
fn bump(p: ptr<function, u32>) { *p += 1u; }
fn test(n: u32) -> u32 {
    var both = array(n, n);
    bump(&both[1]);
    return both[1];
}
