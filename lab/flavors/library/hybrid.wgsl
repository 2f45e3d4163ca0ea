// madd (Zhang and Aiken, 2025), with the high words summed in integers and the rest in floats.
// Relative error about 2u², with u = 2^-24. Without the low words' own error term there would be
// no bound under cancellation.
fn sum_fp64(a: vec2f, b: vec2f) -> vec2f {
    let high = twoSum(a.x, b.x);
    let a_low = a.y;
    let b_low = b.y;
    let swap = abs(a_low) < abs(b_low);
    let low = quickTwoSum(select(a_low, b_low, swap), select(b_low, a_low, swap));
    let head = quickTwoSum(high.x, low.x);
    return quickTwoSum(head.x, (high.y + low.y) + head.y);
}
