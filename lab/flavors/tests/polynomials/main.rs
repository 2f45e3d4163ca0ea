//! The generator of `library/functions/constants.wgsl`, and the test that the file is its output.
//!
//! To change a polynomial, edit its row in `polynomials` and run this test. It fails, and names the
//! file to copy over the library's.

#![cfg(test)]

mod remez;
mod wgsl;

use std::path::Path;

use dashu_float::FBig;
use dashu_float::round::mode::HalfEven;

use crate::remez::Fit;

/// A number of [`PRECISION`] bits.
type Real = FBig<HalfEven, 2>;

/// Enough for 122 bits of π/2, and for the cancellation in a fit's equations.
const PRECISION: usize = 192;

fn real(value: f64) -> Real {
    Real::try_from(value).unwrap().with_precision(PRECISION).value()
}

/// One WGSL function.
struct Polynomial {
    name: &'static str,
    /// What it approximates, for its comment.
    meaning: &'static str,
    /// One fit, or two of one degree between which an argument chooses.
    fits: Vec<Fit>,
}

/// `f(t) / t`, where `t` is `scale` times the root of `w`. It is even in `t`, and 1 at zero.
fn odd(f: fn(&Real) -> Real, scale: f64) -> impl Fn(&Real) -> Real {
    move |w| {
        let t = w.sqrt() * real(scale);
        f(&t) / t
    }
}

/// Each interval is the worst that the function's reduction can give, rounded outwards. Each
/// variable is scaled to reach nearly 1, since smaller coefficients need fewer digits.
fn polynomials() -> Vec<Polynomial> {
    let one = |name, meaning, fit| Polynomial { name, meaning, fits: vec![fit] };
    let angles = (0.0, 0.757);
    vec![
        one("exp", "e^(w/2)", Fit::new(|w| (w * real(0.5)).exp(), (-0.706, 0.706), 10)),
        one("log", "atanh(t) / t at t = √w / 4", Fit::new(odd(Real::atanh, 0.25), (0.0, 0.472), 7)),
        Polynomial {
            name: "sine_or_cosine",
            meaning: "sin(t) / t or cos t at t = √w",
            fits: vec![
                Fit::new(odd(Real::sin, 1.0), angles, 6),
                Fit::new(|w| w.sqrt().cos(), angles, 6),
            ],
        },
        one(
            "cotangent",
            "t cot t at t = √w",
            Fit::new(|w| real(1.0) / odd(Real::tan, 1.0)(w), angles, 8),
        ),
        one(
            "arcsine",
            "asin(t) / t at t = √w / 2",
            Fit::new(odd(Real::asin, 0.5), (0.0, 1.001), 11),
        ),
        one(
            "arctangent",
            "atan(t) / t at t = √w / 2",
            Fit::new(odd(Real::atan, 0.5), (0.0, 0.687), 9),
        ),
    ]
}

#[test]
fn the_shipped_constants_are_the_generators() {
    let polynomials = polynomials();
    for polynomial in &polynomials {
        for fit in &polynomial.fits {
            assert!(fit.bits >= 48.0, "{} keeps only {} bits", polynomial.name, fit.bits);
        }
    }
    let generated = wgsl::file(&polynomials);
    let shipped = Path::new(env!("CARGO_MANIFEST_DIR")).join("library/functions/constants.wgsl");
    if std::fs::read_to_string(&shipped).unwrap().lines().ne(generated.lines()) {
        let fresh = Path::new(env!("CARGO_TARGET_TMPDIR")).join("constants.wgsl");
        std::fs::write(&fresh, generated).unwrap();
        panic!("the constants differ; to accept: cp {} {}", fresh.display(), shipped.display());
    }
}

/// The best `1 + c w` for `1 + w²` from 0 to 1 errs by the same share at both of its peaks.
#[test]
fn a_fit_is_the_known_best() {
    let fit = Fit::new(|w| real(1.0) + w * w, (0.0, 1.0), 1);
    // The peaks are (√(1 + c²) - 1) / 2 and (1 - c) / 2, which are equal at c = 3/4.
    let slope = fit.coefficients[1] as f64 / 2f64.powi(56);
    assert!((slope - 0.75).abs() < 1e-4, "{slope}");
    assert!((fit.bits - 3.0).abs() < 1e-3, "{}", fit.bits);
}

/// `fp64_angle` counts on this, both to find the remainder's top bit and for the length of its π/2.
#[test]
fn no_pair_below_the_limit_is_too_near_a_multiple_of_half_pi() {
    let half_pi = wgsl::count(&Real::pi(PRECISION), 99);
    let multiples = (1..).map(|k| k * half_pi).take_while(|multiple| *multiple < 1 << (100 + 21));
    let less_nearest_word = |value: i128| value - value as f32 as i128;
    let nearest = multiples.map(|exact| less_nearest_word(less_nearest_word(exact)).abs()).min();
    assert_eq!(nearest.unwrap().ilog2(), 100 - 54);
}
