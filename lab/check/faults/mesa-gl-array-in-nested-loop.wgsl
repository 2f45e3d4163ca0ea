//! tool = "Mesa 22.3's GL driver"
//! summary = "A store to an array at a computed index, in a loop within a loop, is lost."
//! rule = "An assignment stores its value."
//! workaround = "None is known."
//! runners = ["gl"]
//! symptoms = ["wrong-value"]
//! needs = ["array", "two loops"]
@fragment fn main() -> @location(0) f32 {
    var a: array<f32, 12u>;
    var b = 0u;
    while b < 12u {
        a[1] = 1;
        b++;
    }
    for (var i = 1u; i < b; i++) {
        var j = i;
        while j > 0u {
            a[j] = a[j - 1u];
            j--;
        }
    }
    return a[1];
}
