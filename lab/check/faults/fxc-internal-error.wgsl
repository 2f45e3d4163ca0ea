//! tool = "FXC"
//! summary = "It aborts on a store, inside a `switch`, to a component that is chosen at run time."
//! rule = "The shader is valid."
//! workaround = "Store the whole vector, with `select`."
//! runners = ["fxc"]
//! symptoms = ["refused"]
//! message = "compilation aborted unexpectedly"
fn test(n: u32, p: ptr<function, vec2f>) {
    switch n {
        case 1 { (*p)[n] = 1.0; }
        default {}
    }
}
