//! tool = "FXC"
//! summary = "A `switch` on a constant misses a clause that has two selectors."
//! rule = "A clause runs if any of its selectors matches."
//! workaround = "Give each clause one selector."
//! runners = ["fxc"]
//! symptoms = ["wrong-value"]
//! needs = ["switch", "case"]
fn test(n: u32) -> u32 {
    var a = n;
    if true {
        switch 1 {
            case 0, 1 { a += 1u; }
            default {}
        }
    }
    return a;
}
