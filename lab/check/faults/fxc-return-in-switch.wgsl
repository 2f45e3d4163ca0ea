//! tool = "FXC"
//! summary = "A `return` inside an `if`, in a `switch` in a loop, only leaves the `switch`."
//! rule = "`return` ends the function."
//! workaround = "Use `if` in place of the `switch`."
//! runners = ["fxc", "angle-fxc"]
//! symptoms = ["wrong-value"]
//! needs = ["switch", "for or while or loop"]
fn test(n: u32) -> u32 {
    for (var i = 0u; i < n; i++) {
        switch i % 2u {
            case 1u: { if i > 2u { return i; } }
            default: {}
        }
    }
    return 0u;
}
