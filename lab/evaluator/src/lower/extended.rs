//! The `GLSL.std.450` instructions, by the formulas that WGSL gives for them.

use rspirv::grammar::GLSL_STD_450_INSTRUCTION_TABLE;
use rspirv::spirv::GlslStd450Op as Glsl;

use super::{Lowerer, parse::Instruction};
use crate::error::Result;
use crate::ir::{Binary, Builder, Op, Transcendental, Type, Unary, Value};

impl Lowerer<'_> {
    pub(super) fn extended(&mut self, call: &Instruction) -> Result<Option<Vec<Value>>> {
        if self.instruction_set(call) != Some("GLSL.std.450") {
            return Ok(None);
        }
        let (number, ids) = (call.word(1)?, call.words_from(2));
        let grammar = GLSL_STD_450_INSTRUCTION_TABLE.lookup_opcode(number);
        let (Some(op), Some(grammar)) = (Glsl::from_u32(number), grammar) else { return Ok(None) };
        // GLSL's `round` may take a tie either way, so it is told apart from `roundEven`.
        if op == Glsl::Round {
            self.begin_compound(grammar.opname);
        }
        if let Some(op) = unary(op) {
            return self.each(call, ids, |b, [x]| b.unary(op, x));
        }
        if let Some(op) = binary(op) {
            return self.each(call, ids, |b, [x, y]| b.binary(op, x, y));
        }
        if op == Glsl::Fma {
            return self.each(call, ids, |b, [x, y, z]| b.push(Op::Fma(x, y, z), b[x].ty));
        }

        self.begin_compound(grammar.opname);
        match op {
            Glsl::FClamp | Glsl::NClamp => {
                self.each(call, ids, |b, x| b.clamp([Binary::FMax, Binary::FMin], x))
            }
            Glsl::UClamp => self.each(call, ids, |b, x| b.clamp([Binary::UMax, Binary::UMin], x)),
            Glsl::SClamp => self.each(call, ids, |b, x| b.clamp([Binary::SMax, Binary::SMin], x)),
            Glsl::SAbs => self.each(call, ids, |b, [x]| {
                let negated = b.negate(x);
                b.binary(Binary::SMax, x, negated)
            }),
            Glsl::SSign => self.each(call, ids, |b, [x]| {
                let [minus_one, one] = [b.ones(x), 1].map(|bits| b.constant(b[x].ty, bits));
                b.clamp([Binary::SMax, Binary::SMin], [x, minus_one, one])
            }),
            Glsl::FindSMsb => self.each(call, ids, |b, [x]| {
                let sign = b.binary_with(Binary::SShiftRight, x, 31);
                let magnitude = b.binary(Binary::Xor, x, sign);
                b.unary(Unary::HighestOne, magnitude)
            }),
            Glsl::FSign => self.each(call, ids, |b, [x]| b.sign(x)),
            Glsl::Fract => self.each(call, ids, |b, [x]| b.split_at(Unary::Floor, x)[0]),
            Glsl::Radians => self.each(call, ids, |b, [x]| b.scale(x, 1.0_f64.to_radians())),
            Glsl::Degrees => self.each(call, ids, |b, [x]| b.scale(x, 1.0_f64.to_degrees())),
            Glsl::FMix => self.each(call, ids, Builder::mix),
            Glsl::SmoothStep => self.each(call, ids, Builder::smooth_step),
            Glsl::Step => self.each(call, ids, |b, [edge, x]| {
                let below = b.binary(Binary::FLess, x, edge);
                let [zero, one] = b.floats_like(x, [0.0, 1.0]);
                b.select(below, zero, one)
            }),
            Glsl::Modf | Glsl::ModfStruct => self.two_results(call, |b, [x]| b.modf(x)),
            Glsl::Frexp | Glsl::FrexpStruct => self.two_results(call, |b, [x]| {
                [b.unary(Unary::Fraction, x), b.convert(Unary::Exponent, x, Type::I32)]
            }),
            _ => match self.geometry(call, op)? {
                None => self.packing(call, op),
                lowered => Ok(lowered),
            },
        }
    }

    /// Returns both results, or stores the second where a further operand points.
    fn two_results(
        &mut self,
        call: &Instruction,
        lower: impl FnMut(&mut Builder, [Value; 1]) -> [Value; 2],
    ) -> Result<Option<Vec<Value>>> {
        let mut results = self.each_twice(call, &[call.word(2)?], lower)?;
        if let (Some(results), Ok(pointer)) = (&mut results, call.word(3)) {
            let second = results.split_off(results.len() / 2);
            self.store(call, &*self.pointer(pointer)?, &second)?;
        }
        Ok(results)
    }
}

impl Builder {
    pub(super) fn floats_like<const N: usize>(
        &mut self,
        x: Value,
        numbers: [f64; N],
    ) -> [Value; N] {
        numbers.map(|number| self.float(self[x].ty, number))
    }

    pub(super) fn clamp(&mut self, [max, min]: [Binary; 2], [x, low, high]: [Value; 3]) -> Value {
        let raised = self.binary(max, x, low);
        self.binary(min, raised, high)
    }

    pub(super) fn scale(&mut self, x: Value, factor: f64) -> Value {
        let [factor] = self.floats_like(x, [factor]);
        self.binary(Binary::FMul, x, factor)
    }

    /// The fraction of `x` and its whole part.
    fn split_at(&mut self, round: Unary, x: Value) -> [Value; 2] {
        let whole = self.unary(round, x);
        [self.binary(Binary::FSub, x, whole), whole]
    }

    /// The fraction and the whole part. Both have the sign of `x`, even where they are zero.
    fn modf(&mut self, x: Value) -> [Value; 2] {
        let [fraction, whole] = self.split_at(Unary::Trunc, x);
        let float = self[x].ty;
        let integer = float.integer();
        let [x, fraction] = [x, fraction].map(|value| self.convert(Unary::Bitcast, value, integer));
        let sign_bit = self.constant(integer, 1 << (float.bits() - 1));
        let sign = self.binary(Binary::And, x, sign_bit);
        let signed = self.binary(Binary::Or, fraction, sign);
        [self.convert(Unary::Bitcast, signed, float), whole]
    }

    fn sign(&mut self, x: Value) -> Value {
        let [minus_one, zero, one] = self.floats_like(x, [-1.0, 0.0, 1.0]);
        let negative = self.binary(Binary::FLess, x, zero);
        let positive = self.binary(Binary::FLess, zero, x);
        let otherwise = self.select(negative, minus_one, zero);
        self.select(positive, one, otherwise)
    }

    fn mix(&mut self, [x, y, share]: [Value; 3]) -> Value {
        let [one] = self.floats_like(x, [1.0]);
        let rest = self.binary(Binary::FSub, one, share);
        self.dot(&[x, y], &[rest, share])
    }

    fn smooth_step(&mut self, [low, high, x]: [Value; 3]) -> Value {
        let [zero, one, three] = self.floats_like(x, [0.0, 1.0, 3.0]);
        let [along, span] = [x, high].map(|end| self.binary(Binary::FSub, end, low));
        let ratio = self.binary(Binary::FDiv, along, span);
        let t = self.clamp([Binary::FMax, Binary::FMin], [ratio, zero, one]);
        let (square, twice) = (self.binary(Binary::FMul, t, t), self.scale(t, 2.0));
        let rest = self.binary(Binary::FSub, three, twice);
        self.binary(Binary::FMul, square, rest)
    }
}

fn unary(op: Glsl) -> Option<Unary> {
    Some(match op {
        Glsl::Round | Glsl::RoundEven => Unary::Round,
        Glsl::Trunc => Unary::Trunc,
        Glsl::Floor => Unary::Floor,
        Glsl::Ceil => Unary::Ceil,
        Glsl::FAbs => Unary::FAbs,
        Glsl::Sqrt => Unary::Sqrt,
        Glsl::InverseSqrt => Unary::InverseSqrt,
        Glsl::FindILsb => Unary::LowestOne,
        Glsl::FindUMsb => Unary::HighestOne,
        _ => Unary::Transcendental(transcendental(op)?),
    })
}

fn transcendental(op: Glsl) -> Option<Transcendental> {
    Some(match op {
        Glsl::Exp => Transcendental::Exp,
        Glsl::Exp2 => Transcendental::Exp2,
        Glsl::Log => Transcendental::Log,
        Glsl::Log2 => Transcendental::Log2,
        Glsl::Sin => Transcendental::Sin,
        Glsl::Cos => Transcendental::Cos,
        Glsl::Tan => Transcendental::Tan,
        Glsl::Asin => Transcendental::Asin,
        Glsl::Acos => Transcendental::Acos,
        Glsl::Atan => Transcendental::Atan,
        Glsl::Sinh => Transcendental::Sinh,
        Glsl::Cosh => Transcendental::Cosh,
        Glsl::Tanh => Transcendental::Tanh,
        Glsl::Asinh => Transcendental::Asinh,
        Glsl::Acosh => Transcendental::Acosh,
        Glsl::Atanh => Transcendental::Atanh,
        _ => return None,
    })
}

fn binary(op: Glsl) -> Option<Binary> {
    Some(match op {
        Glsl::FMin | Glsl::NMin => Binary::FMin,
        Glsl::FMax | Glsl::NMax => Binary::FMax,
        Glsl::UMin => Binary::UMin,
        Glsl::UMax => Binary::UMax,
        Glsl::SMin => Binary::SMin,
        Glsl::SMax => Binary::SMax,
        Glsl::Pow => Binary::Pow,
        Glsl::Atan2 => Binary::Atan2,
        Glsl::Ldexp => Binary::Ldexp,
        _ => return None,
    })
}
