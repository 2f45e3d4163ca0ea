//! The domain of plain bits, in which compilers' output runs.

use crate::ir::small::{self, float};
use crate::ir::{Binary, Type, Unary};
use crate::{Allowed, Domain};

/// IEEE arithmetic on bits. Where a language leaves a choice, it takes the first.
pub struct Plain;

impl Domain for Plain {
    type Scalar = u64;

    fn exactly(&self, _: Type, bits: u64) -> u64 {
        bits
    }

    fn anything(&self, ty: Type) -> u64 {
        ty.undefined_pattern()
    }

    fn near(&self, _: Type, bits: u64, _: f64) -> u64 {
        bits
    }

    fn either(&self, _: Type, a: u64, _: u64) -> u64 {
        a
    }

    fn known(&self, _: Type, a: u64) -> Option<u64> {
        Some(a)
    }

    fn bounds(&self, ty: Type, a: u64) -> Option<[f64; 2]> {
        Some([float(ty, a); 2]).filter(|[x, _]| x.is_finite())
    }

    fn allowed(&self, _: Type, a: u64) -> Allowed {
        Allowed::Bits(a as u32)
    }

    fn unary(&self, op: Unary, [from, to]: [Type; 2], a: u64, _: Option<&str>) -> u64 {
        if from.bits().min(to.bits()) < 32 {
            small::unary(op, from, to, a)
        } else {
            op.apply(from, to, a)
        }
    }

    fn binary(&self, op: Binary, ty: Type, [a, b]: [u64; 2], _: Option<&str>) -> u64 {
        if ty == Type::F16 { small::binary(op, ty, a, b) } else { op.apply(ty, a, b) }
    }

    fn fma(&self, ty: Type, operands: [u64; 3]) -> u64 {
        small::fma(ty, operands)
    }
}
