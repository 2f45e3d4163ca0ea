//! Where integer code can move a bit to. The flows of floats and of fence words both follow one.

use fp64_lab_evaluator::ir::{Binary, Op, Program, Type, Unary, Value};

use crate::graph::{Role, constant_bits};

pub const LAST_BIT: u64 = 1;
pub const SIGNIFICAND: u64 = (1 << 23) - 1;
pub const SIGN_BIT: u64 = 1 << 31;

/// The bits of an operation's result that may depend on the `marked` bits of its operands.
///
/// Only the steps named here confine a mark. Any other spreads it over the whole result.
pub fn moved(program: &Program, op: &Op, marked: u64) -> u64 {
    use Binary::*;
    let (binary, a, b) = match *op {
        Op::Binary(binary, a, b) => (binary, a, b),
        Op::Unary(Unary::Not, _) => return marked,
        _ => return anywhere(marked),
    };
    let width = program[a].ty.bits();
    let right = constant_bits(program, b);
    let count = right.filter(|&count| count < width.into());
    let moved = match (binary, right.or(constant_bits(program, a)), count) {
        _ if binary.is_comparison() => 0,
        (And, Some(mask), _) => marked & mask,
        (Or, Some(mask), _) => marked & !mask,
        (And | AndNot | Or | Xor, ..) => marked,
        (ShiftLeft, _, Some(count)) => marked << count,
        (UShiftRight, _, Some(count)) => (marked & all(width)) >> count,
        // No carry starts below a constant's lowest set bit.
        (Add, Some(addend), _) if marked & (addend | addend.wrapping_neg()) == 0 => marked,
        // A carry goes only upwards.
        (Add | Sub | Mul, ..) => marked | marked.wrapping_neg(),
        _ => anywhere(marked),
    };
    moved & all(width)
}

pub fn anywhere(marked: u64) -> u64 {
    if marked == 0 { 0 } else { u64::MAX }
}

fn all(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

/// The operand of an operation that changes at most a float's sign: `-x`, `abs(x)` or `x ^ sign`.
pub fn sign_change(program: &Program, op: &Op) -> Option<Value> {
    let is_sign =
        |x: Value| program[x].ty == Type::I32 && constant_bits(program, x) == Some(SIGN_BIT);
    match *op {
        Op::Unary(Unary::FNegate | Unary::FAbs, x) => Some(x),
        Op::Binary(Binary::Xor, x, sign) | Op::Binary(Binary::Xor, sign, x) if is_sign(sign) => {
            Some(x)
        }
        _ => None,
    }
}

/// Whether an operation takes integers as numbers, so that its result tells what bits they had.
pub fn reads_integers(op: &Op) -> bool {
    match Role::of(op) {
        Role::Conversion => true,
        Role::Bits => matches!(op, Op::Binary(binary, ..) if binary.is_comparison()),
        _ => false,
    }
}
