//! Doubles whose product, quotient or root misses a tie by one far bit, or by a few.
//!
//! Random operands almost never do that, so these are solved for, modulo a power of two.

use super::binary64::Operands;
use super::hard_doubles::{Random, exponent};
use crate::number::power_of_two;

const HIDDEN_BIT: u64 = 1 << 52;

/// The inverse of an odd number modulo 2^64. Each Newton step doubles the bits that are right.
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |x, _| x.wrapping_mul(2_u64.wrapping_sub(odd.wrapping_mul(x))))
}

/// A square root modulo 2^56 of a number that is 1 modulo 8, found one bit at a time (Hensel).
fn modular_root(square: u64) -> u64 {
    (3..56).fold(1, |x: u64, bit| x + (((x.wrapping_mul(x) ^ square) >> bit & 1) << (bit - 1)))
}

fn low_bits(number: u64, count: i64) -> u64 {
    number & ((1 << count) - 1)
}

impl Random {
    /// By how much a result misses: one bit, or a few low ones, of either sign.
    fn miss(&mut self) -> i64 {
        let bit = 1 << self.between(0, 48);
        let size = if self.one_in(3) { self.between(1, bit) } else { bit };
        if self.one_in(2) { size } else { -size }
    }

    fn odd_significand(&mut self) -> u64 {
        self.between(0, HIDDEN_BIT as i64 - 1) as u64 | HIDDEN_BIT | 1
    }

    /// An integer as a double, with any sign and at some exponent in the middle of the range.
    fn moved(&mut self, integer: u64) -> f64 {
        let scaled = integer as f64 * power_of_two(self.between(-300, 200));
        self.signed(scaled)
    }

    /// Factors whose product is a tie, or else a double, but for `miss` in its last places.
    fn factors_beside(&mut self, is_tie: bool, miss: i64) -> [f64; 2] {
        loop {
            let (b, dropped) = (self.odd_significand(), self.between(52, 53));
            let tail = (u64::from(is_tie) << (dropped - 1)).wrapping_add_signed(miss);
            let a = low_bits(tail.wrapping_mul(inverse(b)), dropped) | HIDDEN_BIT;
            let product = u128::from(a) * u128::from(b);
            let is_solved = low_bits(product as u64 ^ tail, dropped) == 0;
            if is_solved && i64::from(product.ilog2()) == dropped + 52 {
                return [a, b].map(|factor| self.moved(factor));
            }
        }
    }

    /// Factors of a number that is a few far bits away from a power of two.
    fn sparse_factors(&mut self) -> [f64; 2] {
        let (half, far) = (self.between(0, 25), 1_u64 << self.between(1, 52));
        let (middle, step) = ((1 << (2 * half + 1)) + 1, 1 << (half + 1));
        let factors = match self.between(0, 4) {
            0 => [far + 1, far - 1],
            1 => [HIDDEN_BIT + 1, far + 1],
            2 => [(); 2].map(|()| 2 * HIDDEN_BIT - (1 << self.between(0, 20))),
            // Aurifeuille's factors of 2^(4 half + 2) + 1.
            _ => [middle + step, middle - step],
        };
        factors.map(|factor| self.moved(factor))
    }

    /// Factors whose product only just misses a tie.
    pub(super) fn product_near_tie(&mut self) -> Operands {
        let miss = self.miss();
        let [a, b] = self.factors_beside(true, miss);
        [a, b, 0.0]
    }

    /// A product with a far bit, and an addend that leaves that bit to decide the result.
    pub(super) fn fused_near_tie(&mut self) -> Operands {
        let (kind, miss) = (self.between(0, 7), self.miss());
        let [a, b] =
            if kind < 5 { self.factors_beside(kind < 4, miss) } else { self.sparse_factors() };
        let (product, top) = (a * b, exponent(a * b));
        let error = a.mul_add(b, -product);
        let to_tie = power_of_two(top - 53).copysign(error) - error;
        let c = match kind {
            0 | 1 => self.beside(to_tie),
            2 => self.around(exponent(to_tie), -3, 3),
            3 => self.around(top, -260, -100),
            4 | 5 => self.beside(-product),
            // The product's top bit is half of the addend's last place.
            6 => self.around(top, 53, 54),
            _ => self.around(top, -130, 70),
        };
        [a, b, c]
    }

    /// A dividend and a divisor whose quotient only just misses a tie.
    pub(super) fn quotient_near_tie(&mut self) -> Operands {
        loop {
            let (b, miss, dropped) =
                (self.odd_significand(), self.miss() | 1, self.between(53, 54));
            let tie = low_bits(miss.cast_unsigned().wrapping_mul(inverse(b)), dropped) | 1 << 53;
            let dividend = i128::from(tie) * i128::from(b) - i128::from(miss);
            if dividend.trailing_zeros() + 52 >= dividend.ilog2() {
                return [self.moved((dividend >> 53) as u64), self.moved(b), 0.0];
            }
        }
    }

    /// A radicand whose root only just misses a tie.
    pub(super) fn root_near_tie(&mut self) -> Operands {
        loop {
            let miss = self.miss() << 3 | 1;
            let root = modular_root(miss.cast_unsigned());
            let root = if self.one_in(2) { root } else { root.wrapping_neg() };
            let tie = i128::from(low_bits(root, 53) | 1 << 53);
            let radicand = tie * tie - i128::from(miss);
            if radicand.trailing_zeros() + 52 >= radicand.ilog2() {
                return [radicand as f64 * power_of_two(2 * self.between(-500, 450)), 0.0, 0.0];
            }
        }
    }
}
