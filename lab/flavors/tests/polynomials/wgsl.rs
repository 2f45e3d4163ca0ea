//! Writes the constants and polynomials in the forms of `library/functions/fixed-point.wgsl`.

use crate::remez::Fit;
use crate::{PRECISION, Polynomial, Real, real};

/// The whole of `constants.wgsl`.
pub fn file(polynomials: &[Polynomial]) -> String {
    let functions: String = polynomials.iter().map(function).collect();
    format!(
        "// Constants and minimax polynomials. They are generated: see docs/functions.md.\n\n{}{functions}",
        constants()
    )
}

fn constants() -> String {
    let (pi, two) = (Real::pi(PRECISION), real(2.0));
    let log_2 = two.ln();
    let half_pi = count(&(&pi / &two), 122);
    let rest = split(half_pi & ((1 << 66) - 1), &[28, 10]);
    let limbs = |value: Real| split(count(&value, 56), &[28]);
    let rows = [
        ("√2, as one limb", "FIXED_ROOT_2", count(&two.sqrt(), 28).to_string()),
        ("2/π, as one limb", "FIXED_TWO_OVER_PI", count(&(&two / &pi), 28).to_string()),
        ("π/2, rounded down", "FIXED_HALF_PI", split(half_pi >> 66, &[28])),
        ("What is left of it, in 2^-84, 2^-112 and 2^-122", "FIXED_HALF_PI_REST", rest),
        ("2 log 2", "FIXED_TWICE_LOG_2", limbs(&two * &log_2)),
        ("(log 2) / 16", "FIXED_SIXTEENTH_LOG_2", limbs(&log_2 / real(16.0))),
        ("2 / log 2", "FIXED_TWICE_LOG2_E", limbs(&two / &log_2)),
        ("π/180, as a pair", "RADIANS_IN_A_DEGREE", pair(&(&pi / real(180.0)))),
        ("180/π, as a pair", "DEGREES_IN_A_RADIAN", pair(&(real(180.0) / &pi))),
    ];
    rows.map(|(meaning, name, value)| format!("// {meaning}.\nconst FP64_{name} = {value};\n"))
        .concat()
}

/// The nearest count of 2^-`places`.
pub fn count(value: &Real, places: isize) -> i128 {
    i128::try_from((value.clone() << places).round().to_int().value()).unwrap()
}

/// A vector whose later components have these widths in bits. The first has the rest, and the sign.
fn split(mut value: i128, widths: &[u32]) -> String {
    let mut parts = Vec::new();
    for width in widths.iter().rev() {
        parts.push((value & ((1 << width) - 1)).to_string());
        value >>= width;
    }
    parts.push(value.to_string());
    parts.reverse();
    format!("vec{}i({})", parts.len(), parts.join(", "))
}

/// The nearest pair. Hexadecimal literals are exact, so every front end reads the same words.
fn pair(value: &Real) -> String {
    let high = value.to_f32().value();
    let low = (value - real(f64::from(high))).to_f32().value();
    let literal = |word: f32| {
        let (sign, bits) = (if word < 0.0 { "-" } else { "" }, word.abs().to_bits());
        format!("{sign}0x1.{:06x}p{}f", (bits & 0x7f_ffff) << 1, i64::from(bits >> 23) - 127)
    };
    format!("vec2f({}, {})", literal(high), literal(low))
}

/// How many digits a partial sum of Horner's rule needs.
#[derive(Clone, Copy, PartialEq)]
enum Width {
    Tiny,
    Small,
    Full,
}

impl Width {
    /// The narrowest that holds the sum of the terms from this power up, all over the interval.
    fn of(fits: &[Fit], power: usize) -> Self {
        let bound = |fit: &Fit| {
            let reach = fit.interval.0.abs().max(fit.interval.1);
            let terms = fit.coefficients[power..].iter().rev();
            terms.fold(0.0, |sum, term| sum * reach + term.abs() as f64) / (1u64 << 56) as f64
        };
        match fits.iter().map(bound).fold(0.0, f64::max) {
            sum if sum < 1.0 / f64::from(1 << 26) => Self::Tiny,
            sum if sum < 1.25 / f64::from(1 << 12) => Self::Small,
            _ => Self::Full,
        }
    }
}

/// Horner's rule, with each step as narrow as it can be.
fn function(Polynomial { name, meaning, fits }: &Polynomial) -> String {
    let term = |power: usize, widths: &[u32]| {
        let spell = |fit: &Fit| match (fit.coefficients[power], widths) {
            (value, []) => value.to_string(),
            (value, _) => split(value.into(), widths),
        };
        match fits.iter().map(spell).collect::<Vec<_>>().as_slice() {
            [sine, cosine] if sine != cosine => format!("select({sine}, {cosine}, is_cosine)"),
            alike => alike[0].clone(),
        }
    };
    let degree = fits[0].coefficients.len() - 1;
    let mut width = Width::of(fits, degree);
    assert!(width != Width::Full, "the last term of {name} is too large for it to converge");
    let first = term(degree, if width == Width::Tiny { &[] } else { &[14, 14] });
    let mut steps = format!("    let p{degree} = {first};\n");
    for power in (0..degree).rev() {
        let (next, mut sum) = (Width::of(fits, power), format!("p{}", power + 1));
        if width == Width::Tiny && next != Width::Tiny {
            sum = format!("fp64_fixed_widen({sum})");
        }
        if width != Width::Full && next == Width::Full {
            sum = format!("vec4i(0, {sum})");
        }
        let (step, widths): (&str, &[u32]) = match next {
            Width::Tiny => ("tiny_mul_add", &[]),
            Width::Small => ("small_mul_add", &[14]),
            Width::Full => ("mul_add", &[28]),
        };
        let (start, term) =
            (format!("    let p{power} = fp64_fixed_{step}({sum}, w,"), term(power, widths));
        let gap = if start.len() + term.len() > 97 { "\n        " } else { " " };
        steps += &format!("{start}{gap}{term});\n");
        width = next;
    }
    let (low, high) = fits[0].interval;
    let bits = fits.iter().map(|fit| fit.bits).fold(f64::MAX, f64::min).floor();
    let choice = if fits.len() > 1 { ", is_cosine: bool" } else { "" };
    format!(
        "\n// {meaning}, for w from {low} to {high}. The fit keeps {bits} bits.\n\
         fn fp64_{name}_series(w: vec4i{choice}) -> vec4i {{\n{steps}    return p0;\n}}\n"
    )
}
