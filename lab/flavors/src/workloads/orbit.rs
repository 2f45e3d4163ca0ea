//! The orbit of a point under z² + c, in fixed point far finer than any flavor.

use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive};

/// The orbits here magnify an error by under 2^60, which leaves these bits some 70 beyond a double's.
const FRACTION_BITS: i32 = 192;

/// A complex number, real part first.
pub(super) type Complex = [f64; 2];

/// A point of an orbit: its nearest doubles, and what they leave out.
#[derive(Clone, Copy, Default)]
pub(super) struct Point {
    pub(super) near: Complex,
    pub(super) tail: Complex,
}

impl Point {
    /// Escape is tested on a square, which a shader can see in one exponent bit of any format.
    pub(super) fn reach(self) -> f64 {
        self.near[0].abs().max(self.near[1].abs())
    }
}

pub(super) fn modulus([real, imaginary]: Complex) -> f64 {
    (real * real + imaginary * imaginary).sqrt()
}

/// z₁ = c onwards, to the first point that reaches 2 or else to `steps` points.
pub(super) fn orbit(c: Complex, steps: usize) -> Vec<Point> {
    let unit = 2_f64.powi(FRACTION_BITS);
    let fixed = |value: f64| BigInt::from_f64(value * unit).unwrap_or_default();
    let double = |value: &BigInt| value.to_f64().unwrap_or(f64::NAN) / unit;
    let c = c.map(fixed);
    let mut z = c.clone();
    let mut points = Vec::new();
    loop {
        let near = [0, 1].map(|part| double(&z[part]));
        let point =
            Point { near, tail: [0, 1].map(|part| double(&(&z[part] - fixed(near[part])))) };
        points.push(point);
        if point.reach() >= 2.0 || points.len() == steps {
            return points;
        }
        let [x, y] = &z;
        z = [
            (((x + y) * (x - y)) >> FRACTION_BITS) + &c[0],
            ((x * y) >> (FRACTION_BITS - 1)) + &c[1],
        ];
    }
}
