@group(0) @binding(0) var<uniform> guard: vec2f;

fn keep(x: f32) -> f32 {
#ifdef LOOSE
    return x;
#else
    return bitcast<f32>(bitcast<u32>(x) | bitcast<u32>(guard.x));
#endif
}

// Knuth's exact sum of the high words, and a rounded sum of the rest.
fn plus(a: vec2f, b: vec2f) -> vec2f {
    let sum = keep(a.x + b.x);
    let b_kept = keep(sum - a.x);
    let lost = keep(keep(a.x - keep(sum - b_kept)) + keep(b.x - b_kept));
    return vec2f(sum, keep(lost + keep(a.y + b.y)));
}
