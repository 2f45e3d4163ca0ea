//! The error that an elementary function inherits from its operands.
//!
//! Each rule bounds |f(x) − f(a)| for every x within a's error, or gives NaN if such an x may lie
//! across a pole, a branch cut or the edge of the function's own domain. Sizes are the nearest
//! doubles to exact values, so a rule that is sensitive to that rounding allows for it.

use crate::bounds::{Bounded, Rounding, SLACK, only_if};

/// eᵃ(eᵅ − 1).
pub(crate) fn exp(a: Bounded, step: Rounding) -> f64 {
    step.result * (a.error * SLACK).exp_m1()
}

/// The slope is steepest at the least operand.
pub(crate) fn log(a: Bounded) -> f64 {
    only_if(a.least() > 0.0, a.error / a.least())
}

/// As `exp`, of the error in b·log(a).
pub(crate) fn pow(a: Bounded, b: Bounded, step: Rounding) -> f64 {
    if a.most() == 0.0 {
        return only_if(b.least() > 0.0, 0.0);
    }
    let logarithm = a.size.ln().abs() + f64::EPSILON;
    exp(Bounded { size: 0.0, error: log(a) * b.most() + b.error * logarithm }, step)
}

/// For a sine or cosine with this slope at `a`. The slope changes no faster than the angle does.
pub(crate) fn wave(a: Bounded, slope: f64) -> f64 {
    a.error * (slope.abs() + a.error + (a.size + 1.0) * f64::EPSILON).min(1.0)
}

/// tan x − tan a = sin(x − a) / (cos x · cos a).
pub(crate) fn tan(a: Bounded, step: Rounding) -> f64 {
    let cosine = Bounded { size: 1.0 / step.result.hypot(1.0), error: a.error };
    only_if(cosine.least() > 0.0, a.error / cosine.least() / cosine.size)
}

/// For `asin` and `acos`, whose slope 1 / √((1 − x)(1 + x)) is steepest at the largest operand.
pub(crate) fn arcsine(a: Bounded) -> f64 {
    let gap = (1.0 - a.size) - f64::EPSILON - a.error * SLACK;
    if a.error == 0.0 { 0.0 } else { only_if(gap > 0.0, a.error / (gap * (1.0 + a.size)).sqrt()) }
}

/// The sine of the angle between two points is their cross product over their lengths.
pub(crate) fn atan2(y: Bounded, x: Bounded, step: Rounding) -> f64 {
    let (y, x) = (y.losing(step.underflow.remainder), x.losing(step.underflow.remainder));
    let length = Bounded { size: y.size.hypot(x.size), error: y.error.hypot(x.error) };
    let cross = y.error * (x.size / length.size) + x.error * (y.size / length.size);
    // The angle jumps by 2π across the negative x axis.
    let clears_cut = y.error == 0.0 || y.least() > 0.0 || step.result < 1.5;
    only_if(length.least() > 0.0 && clears_cut, (cross / length.least() * SLACK).asin())
}

/// For a product with a constant, or a quotient by one.
pub(crate) fn scaled(a: Bounded, factor: f64, step: Rounding) -> f64 {
    a.losing(step.underflow.remainder).error * factor
}
