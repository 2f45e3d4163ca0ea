// broken: two_sum
// The guard is 1.0 at run time, and arrives as a parameter.
fn two_sum(a: f32, b: f32, one: f32) -> vec2f {
    let s = a + b;
    let v = (s * one - a) * one; //~ error-term
    return vec2f(s, (a - (s - v) * one) * one + (b - v));
}
