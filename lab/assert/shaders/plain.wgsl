fn two_sum(a: f32, b: f32) -> vec2f {
    let s = a + b;
    let v = s - a;
    return vec2f(s, (a - (s - v)) + (b - v));
}
