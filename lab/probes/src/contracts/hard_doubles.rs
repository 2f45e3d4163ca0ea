//! Seeded operands that sit where rounding goes wrong: on ties, in cancellations, at range ends.

use rand_core::Rng;
use rand_pcg::Pcg64;

/// Up to three operands. A function that takes fewer ignores the last.
pub type Operands = [f64; 3];

const FRACTION: u64 = (1 << 52) - 1;

/// Special magnitudes. The first four are enough to reach every rule of a sum after a product.
const SPECIAL: [f64; 11] = [
    0.0,
    1.0,
    f64::INFINITY,
    f64::from_bits(1),
    f64::from_bits(FRACTION),
    f64::MIN_POSITIVE,
    1.0_f64.next_down(),
    1.5,
    f64::MAX,
    f64::from_bits(0x7ff8_0000_0000_0000),
    // A NaN whose high word is infinity's.
    f64::from_bits(0x7ff0_0000_0000_0001),
];

/// What a function's hard cases look like.
#[derive(Clone, Copy)]
pub(super) enum Family {
    /// Close or overlapping pairs.
    Sum,
    /// Factors whose product ties, underflows or overflows.
    Product,
    /// The same, with an addend that cancels or overlaps the product.
    Fused,
    /// Quotients that are exact, or nearly so.
    Quotient,
    /// Radicands next to a square.
    Root,
    /// Numbers near an integer.
    Integer,
    /// Differences next to a tie of `f32`.
    Narrowing,
    /// Factors whose product only just misses a tie.
    ProductNearTie,
    /// The same for a product and an addend.
    FusedNearTie,
    /// The same for a quotient.
    QuotientNearTie,
    /// The same for a root.
    RootNearTie,
    /// Pairs that differ in one bit, from each other or from a special value.
    SingleBit,
}

impl Family {
    /// `count` cases: each combination of special values, if the family has them, and then seeded
    /// ones.
    pub(super) fn cases(self, count: usize) -> Vec<Operands> {
        let (arity, magnitudes) = match self {
            Self::Root | Self::Integer => (1, SPECIAL.len()),
            Self::Fused => (3, 4),
            Self::Sum | Self::Product | Self::Quotient | Self::Narrowing => (2, SPECIAL.len()),
            _ => (1, 0),
        };
        let kinds = 2 * magnitudes;
        let combinations = (0..kinds.pow(arity))
            .map(|index| [0, 1, 2].map(|place| special(index / kinds.pow(place) % kinds)));
        let mut random = Random(Pcg64::new(count as u128, self as u128));
        combinations.chain(std::iter::repeat_with(|| random.case(self))).take(count).collect()
    }
}

fn special(index: usize) -> f64 {
    if index.is_multiple_of(2) { SPECIAL[index / 2] } else { -SPECIAL[index / 2] }
}

pub(super) fn exponent(x: f64) -> i64 {
    (x.to_bits() >> 52 & 0x7ff) as i64 - 1023
}

/// The positive double with this fraction and the nearest exponent that is finite.
fn double(exponent: i64, fraction: u64) -> f64 {
    f64::from_bits(((exponent + 1023).clamp(0, 2046) as u64) << 52 | fraction & FRACTION)
}

pub(super) struct Random(Pcg64);

impl Random {
    pub(super) fn between(&mut self, least: i64, greatest: i64) -> i64 {
        least + (self.0.next_u64() % (greatest - least + 1) as u64) as i64
    }

    pub(super) fn one_in(&mut self, count: i64) -> bool {
        self.between(1, count) == 1
    }

    pub(super) fn signed(&mut self, x: f64) -> f64 {
        if self.one_in(2) { -x } else { x }
    }

    /// Long runs of equal bits carry far, and make ties.
    fn fraction(&mut self) -> u64 {
        let noise = self.0.next_u64();
        let [one, other] = [(); 2].map(|()| 1_u64 << self.between(0, 52));
        match self.between(0, 7) {
            0 => one.abs_diff(other),
            1 => !one.abs_diff(other),
            2 => one | other,
            3 => noise & !(one - 1),
            4 => noise | (one - 1),
            _ => noise,
        }
    }

    /// An exponent for a result: anywhere, but often where it underflows or overflows.
    fn exponent(&mut self) -> i64 {
        match self.between(0, 5) {
            0 => self.between(-1078, -1020),
            1 => self.between(-1024, -1020),
            2 => self.between(1021, 1024),
            _ => self.between(-1022, 1023),
        }
    }

    fn at(&mut self, exponent: i64) -> f64 {
        let fraction = self.fraction();
        let denormalised = (fraction & FRACTION | 1 << 52) >> (-1022 - exponent).clamp(0, 52);
        self.signed(double(exponent, denormalised))
    }

    /// A number whose exponent is `least` to `greatest` above `centre`.
    pub(super) fn around(&mut self, centre: i64, least: i64, greatest: i64) -> f64 {
        let offset = self.between(least, greatest);
        self.at(centre + offset)
    }

    fn any(&mut self) -> f64 {
        let exponent = self.exponent();
        self.at(exponent)
    }

    /// `x`, or a number a few places from it.
    pub(super) fn beside(&mut self, x: f64) -> f64 {
        match self.between(0, 5) {
            0 => x.next_up(),
            1 => x.next_down(),
            2 => f64::from_bits(x.to_bits() ^ self.0.next_u64() >> self.between(12, 63)),
            _ => x,
        }
    }

    /// `x` with `bits` significant bits, of which the last is set.
    fn shortened(x: f64, bits: i64) -> f64 {
        let last = 1 << (53 - bits.clamp(2, 53));
        f64::from_bits(x.to_bits() & !(last - 1) | last)
    }

    fn addend(&mut self, a: f64) -> f64 {
        let b = match self.between(0, 4) {
            0 => self.beside(a),
            1 => self.beside(double(exponent(a) - 53, 0)),
            2 => self.around(exponent(a), -2, 2),
            _ => self.around(exponent(a), -66, 66),
        };
        self.signed(b)
    }

    /// The factors, cut so that their product ends at, or next to, the bit that makes a tie.
    fn tying(&mut self, a: f64, b: f64) -> [f64; 2] {
        let bits = self.between(2, 52);
        let total = self.between(54, 55);
        [Self::shortened(a, bits), Self::shortened(b, total - bits)]
    }

    fn factors(&mut self) -> [f64; 2] {
        let (a, product) = (self.any(), self.any());
        let b = self.around(exponent(product) - exponent(a), -54, 1);
        match self.between(0, 3) {
            0 => self.tying(a, b),
            1 => [a, self.beside(product / a)],
            _ => [a, b],
        }
    }

    /// A difference next to a number that lies halfway between two `f32`, or two pairs of them.
    fn narrowing(&mut self) -> [f64; 2] {
        let target = match self.between(0, 3) {
            0 => self.around(-126, -28, 28),
            1 => self.around(127, -1, 1),
            _ => self.around(0, -126, 127),
        };
        let kept = (exponent(target) + 150).min(24) + if self.one_in(4) { 25 } else { 0 };
        let tie = Self::shortened(target, kept + 1);
        match self.between(0, 4) {
            // Too small to move the rounded double, but it breaks the tie of the exact difference.
            0 => [tie, self.around(exponent(tie), -130, -52)],
            1 => [self.around(exponent(tie), -130, -52), tie],
            2 => [target, self.addend(target)],
            _ => {
                let b = self.around(exponent(tie), -56, 30);
                [self.beside(tie + b), b]
            }
        }
    }

    /// A zero, an infinity or `x`, and the same with one bit flipped, in either order.
    fn one_bit_apart(&mut self, x: f64) -> Operands {
        let magnitude = [0.0, 0.0, f64::INFINITY, x][self.between(0, 3) as usize];
        let a = self.signed(magnitude);
        let b = f64::from_bits(a.to_bits() ^ 1 << self.between(0, 63));
        if self.one_in(2) { [a, b, 0.0] } else { [b, a, 0.0] }
    }

    fn case(&mut self, family: Family) -> Operands {
        let x = self.any();
        let ([a, b], c) = match family {
            Family::Sum => ([x, self.addend(x)], 0.0),
            Family::Product => (self.factors(), 0.0),
            // A product that ties, and an addend that is just enough to break the tie, or is not.
            Family::Fused if self.one_in(4) => {
                let [a, b] = [(); 2].map(|()| self.around(0, -400, 400));
                let [a, b] = self.tying(a, b);
                let c = if self.one_in(3) { 0.0 } else { self.around(exponent(a * b), -200, -54) };
                ([a, b], c)
            }
            Family::Fused => {
                let [a, b] = self.factors();
                let c = match self.between(0, 3) {
                    0 => self.beside(-(a * b)),
                    1 => self.addend(a * b),
                    2 => self.around(exponent(a * b), -130, 60),
                    _ => x,
                };
                ([a, b], c)
            }
            Family::Quotient if self.one_in(2) => ([x, self.around(exponent(x), -1030, 1080)], 0.0),
            Family::Quotient => {
                let [a, b] = self.factors();
                ([self.beside(a * b), b], 0.0)
            }
            Family::Root => {
                let root = self.around(0, -537, 511).abs();
                // The product of two neighbours is a hair below the square of the tie between them.
                let squares = [x.abs(), root * root, root * root.next_up()];
                let square = squares[self.between(0, 2) as usize];
                ([self.beside(square), 0.0], 0.0)
            }
            Family::Integer => ([self.around(0, -3, 54), 0.0], 0.0),
            Family::Narrowing => (self.narrowing(), 0.0),
            Family::ProductNearTie => return self.product_near_tie(),
            Family::FusedNearTie => return self.fused_near_tie(),
            Family::QuotientNearTie => return self.quotient_near_tie(),
            Family::RootNearTie => return self.root_near_tie(),
            Family::SingleBit => return self.one_bit_apart(x),
        };
        [a, b, c].map(|operand| self.or_special(operand))
    }

    /// Now and then a special value. Hosts differ in the bits of a NaN that they compute.
    fn or_special(&mut self, x: f64) -> f64 {
        let replacement = special(self.between(0, 2 * SPECIAL.len() as i64 - 1) as usize);
        if self.one_in(32) || x.is_nan() { replacement } else { x }
    }
}
