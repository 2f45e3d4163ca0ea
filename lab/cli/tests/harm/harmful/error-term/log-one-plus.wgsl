// log(1 + x) for a small x. The quotient makes up for the rounding of the sum.
fn log_one_plus(x: f32) -> f32 {
    let sum = 1.0 + x;
    if sum == 1.0 { return x; }
    return log(sum) * (x / (sum - 1.0));
}
