// Multiplies that differ from classic.wgsl's only in how they treat the cross terms.

fn protect(cross_term: f32) -> f32 {
#if defined(TIMES_ONE)
    return cross_term * fp64_one();
#elif defined(BITCAST)
    return bitcast<f32>(bitcast<u32>(cross_term));
#elif defined(INTEGER_ADD)
    return bitcast<f32>(bitcast<u32>(cross_term) + fp64_fence_words().x);
#else
    return cross_term;
#endif
}

// Dekker's product, renormalised once.
fn mul_protected(a: vec2f, b: vec2f) -> vec2f {
    let product = twoProd(a.x, b.x);
    return quickTwoSum(product.x, product.y + protect(a.x * b.y) + protect(a.y * b.x));
}
