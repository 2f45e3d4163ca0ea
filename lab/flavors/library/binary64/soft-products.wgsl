// A double with its top bit at bit 61. Zero becomes a number so small that it underflows again.
fn fp64_double_align(a: vec2u) -> Fp64Unpacked {
    let x = fp64_double_unpack(a);
    let places = fp64_u64_leading_zeros(x.significand) - 2u;
    let significand = fp64_u64_up(x.significand, places) | vec2u(0x20000000u, 0u);
    let lowered = x.exponent - i32(places);
    let exponent = select(lowered, -FP64_DOUBLE_HUGE, places == 61u);
    return Fp64Unpacked(x.sign_bit, exponent, significand, x.is_nan);
}

// Rounds a value with any exponent, underflowing gradually. Its top bit is bit 61, 62 or 63.
fn fp64_double_fit(a: Fp64Unpacked) -> vec2u {
    let exponent = max(a.exponent + i32(min(a.significand.x >> 30u, 2u)), 1);
    let significand = fp64_u64_down(a.significand, u32(exponent - a.exponent));
    return fp64_double_round(Fp64Unpacked(a.sign_bit, exponent, significand, a.is_nan));
}

// An aligned significand as four digits of 14 bits, the highest first.
fn fp64_double_digits(a: vec2u) -> vec4u {
    return vec4u(a.x >> 16u, a.x >> 2u, (a.x << 12u) | (a.y >> 20u), a.y >> 6u) & vec4u(0x3fffu);
}

// A value whose significand goes on for 64 more bits.
struct Fp64Product {
    head: Fp64Unpacked,
    tail: vec2u,
}

// The exact product, by the schoolbook method. No column can overflow.
fn fp64_double_product(a: vec2u, b: vec2u) -> Fp64Product {
    let p = fp64_double_align(a);
    let q = fp64_double_align(b);
    let x = fp64_double_digits(p.significand);
    let y = fp64_double_digits(q.significand);
    let column6 = x.w * y.w;
    let column5 = x.z * y.w + x.w * y.z + (column6 >> 14u);
    let column4 = x.y * y.w + x.z * y.z + x.w * y.y + (column5 >> 14u);
    let column3 = x.x * y.w + x.y * y.z + x.z * y.y + x.w * y.x + (column4 >> 14u);
    let column2 = x.x * y.z + x.y * y.y + x.z * y.x + (column3 >> 14u);
    let column1 = x.x * y.y + x.y * y.x + (column2 >> 14u);
    let head = vec2u(
        ((x.x * y.x) << 3u) + (column1 >> 11u),
        (column1 << 21u) | ((column2 & 0x3fffu) << 7u) | ((column3 & 0x3fffu) >> 7u),
    );
    let tail = vec2u(
        (column3 << 25u) | ((column4 & 0x3fffu) << 11u) | ((column5 & 0x3fffu) >> 3u),
        (column5 << 29u) | ((column6 & 0x3fffu) << 15u),
    );
    let is_zero_times_infinity = abs(p.exponent - q.exponent) > FP64_DOUBLE_HUGE * 3 / 2;
    let is_nan = p.is_nan | q.is_nan | is_zero_times_infinity;
    let exponent = p.exponent + q.exponent - 1023;
    return Fp64Product(Fp64Unpacked(p.sign_bit ^ q.sign_bit, exponent, head, is_nan), tail);
}

// a + b, correctly rounded.
fn sum_fp64(a: vec2u, b: vec2u) -> vec2u {
    return fp64_double_round(fp64_double_sum(a, b));
}

// a - b, correctly rounded.
fn sub_fp64(a: vec2u, b: vec2u) -> vec2u {
    return sum_fp64(a, fp64_double_negated(b));
}

// a * b, correctly rounded.
fn mul_fp64(a: vec2u, b: vec2u) -> vec2u {
    let product = fp64_double_product(a, b);
    let p = product.head;
    let significand = p.significand | vec2u(0u, min(product.tail.x | product.tail.y, 1u));
    return fp64_double_fit(Fp64Unpacked(p.sign_bit, p.exponent, significand, p.is_nan));
}

// The sum, modulo 2^128.
fn fp64_u128_add(a: vec4u, b: vec4u) -> vec4u {
    let low = fp64_u64_add(a.zw, b.zw);
    let carry = vec2u(0u, u32(fp64_u64_less(low, a.zw)));
    return vec4u(fp64_u64_add(fp64_u64_add(a.xy, b.xy), carry), low);
}

// Moves down by any number of places. The last bit is sticky.
fn fp64_u128_down(a: vec4u, places: u32) -> vec4u {
    let count = min(places, 127u);
    let by_half = vec4u(0u, 0u, a.x, a.y | min(a.z | a.w, 1u));
    let halves = select(a, by_half, count >= 64u);
    let by_word = vec4u(0u, halves.xy, halves.z | min(halves.w, 1u));
    let words = select(halves, by_word, (count & 32u) != 0u);
    let spilt = (words << vec4u(1u)) << vec4u(~count & 31u);
    return (words >> vec4u(count & 31u)) | vec4u(0u, spilt.xy, spilt.z | min(spilt.w, 1u));
}

// a * b + c, rounded once.
fn fma_fp64(a: vec2u, b: vec2u, c: vec2u) -> vec2u {
    let product = fp64_double_product(a, b);
    let p = product.head;
    let q = fp64_double_align(c);
    let swap = p.exponent < q.exponent;
    let top = max(p.exponent, q.exponent);
    let x = vec4u(p.significand, product.tail);
    // A zero addend must not leave a sticky bit, which would break a tie.
    let widened = vec4u(q.significand, 0u, 0u);
    let y = select(widened, vec4u(), q.exponent == -FP64_DOUBLE_HUGE);
    let addend = fp64_u128_down(select(y, x, swap), u32(abs(p.exponent - q.exponent)));

    // ~x + y is y - x - 1, whose sign says which of the two is larger.
    let opposed = p.sign_bit != q.sign_bit;
    let flip = vec4u(select(0u, 0xffffffffu, opposed));
    let raw = fp64_u128_add(select(x, y, swap) ^ flip, addend);
    let reversed = opposed & (raw.x < FP64_DOUBLE_SIGN);
    let forwards = raw ^ flip;
    let backwards = fp64_u128_add(raw, vec4u(0u, 0u, 0u, 1u));
    let total = select(forwards, backwards, reversed);

    let no_head = (total.x | total.y) == 0u;
    let by_half = vec4u(total.zw, 0u, 0u);
    let halves = select(total, by_half, no_head);
    let zeros = fp64_u64_leading_zeros(halves.xy);
    let by_word = vec4u(halves.yzw, 0u);
    let words = select(halves, by_word, zeros >= 32u);
    let lower = fp64_u64_nudge(words.yz, zeros);
    let sticky = min(lower.y | words.w, 1u);
    let significand = vec2u(fp64_u64_nudge(words.xy, zeros).x, lower.x | sticky);

    let is_zero = (words.x == 0u) | (top < -FP64_DOUBLE_HUGE / 2);
    let both_infinite = min(p.exponent, q.exponent) > FP64_DOUBLE_HUGE / 2;
    let is_nan = p.is_nan | q.is_nan | (opposed & both_infinite);
    let product_sign = p.sign_bit;
    let addend_sign = q.sign_bit;
    let sign_bit = select(product_sign, addend_sign, swap != reversed);
    let zero_sign = product_sign & addend_sign;
    let exponent = top - i32(zeros) - select(0, 64, no_head);
    return fp64_double_fit(Fp64Unpacked(
        select(sign_bit, zero_sign, is_zero),
        select(exponent, 0, is_zero),
        select(significand, vec2u(), is_zero),
        is_nan,
    ));
}
