// Double-single arithmetic with a fence after every float operation. No operation feeds another,
// so fast-math has nothing to reassociate, factor or contract. Errors are in u = 2^-24.
//
// A public function reads the two fence words once. It pins its arguments with y, since those may
// come from the caller's float code, and its results with x. The `fp64_` helpers take pinned
// arguments, and x as `word`.
//
// No value goes under one word twice, so an argument that was pinned is never returned. A test
// against zero can tell a compiler a word's low 31 bits, and then it knows that word + word is 0.

// The fence: x itself, by a route that the compiler cannot follow.
fn fp64_pin(x: f32, word: u32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) + word);
}

// The fence on both halves of a pair.
fn fp64_pin2(x: vec2f, word: u32) -> vec2f {
    return bitcast<vec2f>(bitcast<vec2u>(x) + vec2u(word));
}

// Fast2Sum (Dekker): the rounded sum and its error. Exact when |a| >= |b| or a is zero.
fn fp64_quick_two_sum(a: f32, b: f32, word: u32) -> vec2f {
    let sum = fp64_pin(a + b, word);
    return vec2f(sum, fp64_pin(b - fp64_pin(sum - a, word), word));
}

// Fast2Sum with its operands put in order. Exact. It needs half the fences of Knuth's TwoSum, and
// overflows only when the sum does.
fn fp64_two_sum(a: f32, b: f32, word: u32) -> vec2f {
    let swap = abs(a) < abs(b);
    return fp64_quick_two_sum(select(a, b, swap), select(b, a, swap), word);
}

// madd (Zhang and Aiken, 2025). Relative error about 2u², under cancellation too.
fn sum_fp64(a: vec2f, b: vec2f) -> vec2f {
    let words = fp64_fence_words();
    let word = words.x;
    let x = fp64_pin2(a, words.y);
    let y = fp64_pin2(b, words.y);
    let high = fp64_two_sum(x.x, y.x, word);
    let low = fp64_two_sum(x.y, y.y, word);
    let head = fp64_quick_two_sum(high.x, low.x, word);
    let errors = fp64_pin(fp64_pin(high.y + low.y, word) + head.y, word);
    return fp64_quick_two_sum(head.x, errors, word);
}

// Fast2Sum (Dekker). Exact when |a| >= |b| or a is zero.
fn quickTwoSum(a: f32, b: f32) -> vec2f {
    let words = fp64_fence_words();
    return fp64_quick_two_sum(fp64_pin(a, words.y), fp64_pin(b, words.y), words.x);
}

// TwoSum: the rounded sum and its error. Exact.
fn twoSum(a: f32, b: f32) -> vec2f {
    let words = fp64_fence_words();
    return fp64_two_sum(fp64_pin(a, words.y), fp64_pin(b, words.y), words.x);
}

// TwoProd: the rounded product and its error. Exact for normal operands, unless the error
// underflows.
fn twoProd(a: f32, b: f32) -> vec2f {
    let words = fp64_fence_words();
    return fp64_two_prod(fp64_pin(a, words.y), fp64_pin(b, words.y), words.x);
}

// A split by truncation into two halves of 12 bits. Exact, and never overflows.
fn split(a: f32) -> vec2f {
    let words = fp64_fence_words();
    let whole = fp64_pin(a, words.y);
    let low = fp64_pin(whole - bitcast<f32>(bitcast<u32>(whole) & 0xfffff000u), words.x);
    // The masked bits still hold the pinned argument's sign, so the high half is computed again.
    return vec2f(fp64_pin(whole - low, words.x), low);
}
