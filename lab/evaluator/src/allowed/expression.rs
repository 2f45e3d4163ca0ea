//! A bound on sums, products and quotients that holds in whatever order they are computed.
//!
//! Think of an expression as multiplied out into terms. In any order, each term passes through a
//! limited number of roundings, so the error is at most that many epsilons of the sum of the terms'
//! magnitudes. If all the terms are small multiples of one power of two, nothing rounds at all.

use super::format::{Format, exponent, lowest_bit, power_of_two};
use super::interval::Interval;

/// A compiler is taken not to multiply out an operand that has more terms than this. Without this
/// limit and the next, a few passes of `x = x * (1.0 - x)` would allow any result.
const MAX_TERMS: u32 = 32;
/// A compiler is taken not to reorder the factors of an operand that has more than this.
const MAX_FACTORS: u32 = 12;
/// The accuracy of a division.
const DIVISION_ULPS: f64 = 2.5;
/// The grain of zero, which is a multiple of every power of two.
const COARSEST: i32 = 1 << 16;

/// What is known of some arithmetic, in any order. Its *leaves* are the values that it starts from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Expression {
    /// Its value if nothing is rounded.
    pub exact: Interval,
    /// How far rounding and flushing can take it from that.
    pub error: f64,
    /// The error of the operations that were exact, which may round once they are reordered with one
    /// that is not.
    latent: f64,
    /// The sum of its terms' magnitudes.
    magnitude: f64,
    /// The same, if its products are not multiplied out.
    outermost: f64,
    /// No partial result is greater in magnitude.
    peak: f64,
    /// No partial result but zero is less in magnitude.
    trough: f64,
    /// How far from one, as a factor, a product of its divisors can be.
    divisors: f64,
    /// Every term is a multiple of two to this power.
    grain: i32,
    terms: u32,
    /// The most factors that a term has.
    factors: u32,
    /// Whether its last operation is a product or a quotient.
    is_product: bool,
}

impl Expression {
    pub fn leaf(format: Format, bounds: Interval) -> Self {
        let (grain, trough) = match bounds.only() {
            Some(0.0) => (COARSEST, f64::INFINITY),
            Some(x) => (lowest_bit(x), x.abs()),
            None => (format.ulp_exponent(bounds.least()), bounds.least()),
        };
        let magnitude = bounds.greatest();
        Self {
            exact: bounds,
            error: 0.0,
            latent: 0.0,
            magnitude,
            outermost: magnitude,
            peak: magnitude,
            trough,
            divisors: 1.0,
            grain,
            terms: 1,
            factors: 1,
            is_product: false,
        }
    }

    /// The same leaf, known to be a whole number.
    pub fn whole(self) -> Self {
        Self { grain: self.grain.max(0), trough: self.trough.max(1.0), ..self }
    }

    pub fn is_leaf(&self) -> bool {
        self.terms == 1 && self.factors == 1 && self.error == 0.0
    }

    pub fn is_sum(&self) -> bool {
        self.terms > 1
    }

    /// What it may come to, unless it overflows in some order.
    pub fn bounds(&self, format: Format) -> Option<Interval> {
        let slack = if self.error == 0.0 { 0.0 } else { 4.0 * f64::from(self.factors) };
        let peak = self.peak * (1.0 + slack * format.epsilon()) + self.error;
        let is_in_range = peak <= format.max() && self.divisors * format.min_normal() <= 1.0;
        is_in_range.then(|| format.floats_near(self.exact, self.error))?
    }

    pub fn negated(self) -> Self {
        Self { exact: self.exact.negated(), ..self }
    }

    pub fn either(self, other: Self) -> Self {
        Self {
            exact: self.exact.hull(other.exact),
            error: self.error.max(other.error),
            latent: self.latent.max(other.latent),
            magnitude: self.magnitude.max(other.magnitude),
            outermost: self.outermost.max(other.outermost),
            peak: self.peak.max(other.peak),
            trough: self.trough.min(other.trough),
            divisors: self.divisors.max(other.divisors),
            grain: self.grain.min(other.grain),
            terms: self.terms.max(other.terms),
            factors: self.factors.max(other.factors),
            is_product: self.is_product || other.is_product,
        }
    }

    pub fn plus(self, other: Self, format: Format) -> Self {
        let peak = self.peak + other.peak;
        match (self.reach(), other.reach()) {
            (0.0, _) => return Self { peak, ..other },
            (_, 0.0) => return Self { peak, ..self },
            _ => {}
        }
        let mut sum = Self {
            exact: self.exact.plus(other.exact),
            error: self.error + other.error,
            latent: self.latent + other.latent,
            magnitude: self.magnitude + other.magnitude,
            outermost: self.outermost + other.outermost,
            is_product: false,
            peak,
            terms: self.terms.saturating_add(other.terms),
            ..self.either(other)
        };
        let has_products = sum.factors > 1;
        // Each term may now be added to every term of the other side. Taking out a common
        // factor, as in `a * (1 + b)` for `a + a * b`, rounds it once more.
        let factoring = f64::from(u8::from(has_products));
        let rounded = self.reach() * (f64::from(other.terms) + factoring)
            + other.reach() * (f64::from(self.terms) + factoring);
        sum.round(rounded, format);
        // Terms may cancel to a subnormal, and may do so before a common factor scales them.
        let (finest, tiny) = (power_of_two(sum.grain), format.min_normal());
        if has_products && finest.min(sum.trough * format.epsilon()) < tiny {
            sum.error += sum.reach().min(tiny * peak.max(1.0));
        } else if finest < tiny {
            sum.error += sum.reach().min(tiny);
        }
        sum.trough = sum.trough.min(finest);
        sum
    }

    pub fn times(self, other: Self, format: Format) -> Self {
        let [a, b] = [self, other].map(|x| x.as_operand(format));
        let exact = a.exact.times(b.exact);
        let mut product = Self {
            exact,
            error: a.error * b.reach() + b.error * a.magnitude,
            latent: a.latent * b.reach() + b.latent * a.reach(),
            magnitude: a.magnitude * b.magnitude,
            outermost: exact.greatest(),
            // `(x + x) * y` may be `x * (y + y)`.
            peak: (a.peak * b.peak)
                .max(a.peak * f64::from(b.terms))
                .max(b.peak * f64::from(a.terms)),
            trough: (a.trough * b.trough).min(a.trough).min(b.trough),
            divisors: a.divisors * b.divisors,
            grain: (a.grain + b.grain).clamp(-COARSEST, COARSEST),
            terms: a.terms * b.terms,
            factors: a.factors + b.factors,
            is_product: true,
        };
        if a.reach() == 0.0 || b.reach() == 0.0 {
            return product;
        }
        if !(a.is_power_of_two() || b.is_power_of_two()) {
            // Multiplied out, it has this many more sums than its two factors had.
            let sums = (a.terms - 1) * (b.terms - 1);
            product.round(f64::from(1 + sums) * product.reach(), format);
        }
        let tiny = format.min_normal();
        if product.trough < 2.0 * tiny {
            // A partial product may be flushed, or rounded up to the least subnormal, before the
            // other factors scale it.
            let scale = 2.0 * product.peak.max(1.0) * f64::from(product.terms);
            product.error += product.reach().min(tiny * scale) + format.ulp(0.0) * scale;
        }
        product
    }

    /// One over a value with these bounds, if that is a divisor whose accuracy is stated.
    pub fn reciprocal(self, bounds: Interval, format: Format) -> Option<Self> {
        let tiny = format.min_normal();
        let (least, greatest) = (bounds.least(), bounds.greatest());
        if least < tiny || greatest > 1.0 / tiny {
            return None;
        }
        // `a / (b * c)` may be `a / b / c`, but a sum stays whole.
        let (factors, trough, peak) = match self.as_operand(format) {
            parts if parts.is_product => {
                (parts.factors, parts.trough.min(least), parts.peak.max(greatest))
            }
            _ => (1, least, greatest),
        };
        let exact = Interval::point(1.0).over(bounds);
        let ulps = (DIVISION_ULPS + 1.0) * f64::from(factors) - 1.0;
        // `a / (b + c) / d` may be `a / (b * d + c * d)`, where cancellation magnifies each rounding.
        let merging = match self.terms {
            1 => 0.0,
            terms => f64::from(terms) * format.epsilon() * self.reach() / least,
        };
        // Each term that it divides may compute the divisor in its own way, so its spread is error.
        let middle = exact.low.midpoint(exact.high);
        let spread = (exact.high - middle).max(middle - exact.low);
        Some(Self {
            exact: Interval::point(middle),
            error: spread + (ulps * format.of_built_ins().epsilon() + merging) * exact.greatest(),
            latent: 0.0,
            magnitude: middle.abs(),
            outermost: middle.abs(),
            is_product: true,
            peak: 1.0 / trough,
            trough: 1.0 / peak,
            divisors: peak.max(1.0 / trough),
            grain: exponent(exact.least()) + 1 - format.precision(),
            terms: 1,
            factors,
        })
    }

    /// The greatest magnitude that it has with rounding and without cancellation.
    fn reach(&self) -> f64 {
        self.magnitude + self.error
    }

    /// Counts the roundings of values whose magnitudes add up to `rounded`.
    fn round(&mut self, rounded: f64, format: Format) {
        self.latent += rounded * format.epsilon();
        if self.error > 0.0 || self.magnitude >= power_of_two(self.grain + format.precision()) {
            self.error += std::mem::take(&mut self.latent);
        }
    }

    fn is_power_of_two(&self) -> bool {
        self.is_leaf() && self.exact.only().is_some_and(|x| lowest_bit(x) == exponent(x))
    }

    /// The same value, as an operand of a product. Only the outermost sum of a large one is opened.
    fn as_operand(self, format: Format) -> Self {
        if self.terms <= MAX_TERMS && self.factors <= MAX_FACTORS {
            return self;
        }
        let whole = Self::leaf(format, self.exact.widened(self.error));
        let grain = if self.error == 0.0 { self.grain.max(whole.grain) } else { self.grain };
        let magnitude = whole.magnitude.max(self.outermost);
        let latent = magnitude * format.epsilon();
        Self {
            exact: self.exact,
            error: self.error,
            latent,
            magnitude,
            peak: magnitude,
            grain,
            ..whole
        }
    }
}
