//! The instructions that work on words.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::Shader;
use super::parse::Instruction;
use crate::spirv::Type::{Bool, Long, Word};
use crate::spirv::{Value, Writer};

impl Shader<'_> {
    pub(super) fn integer(&mut self, it: &Instruction) -> Option<()> {
        let of = |op| move |out: &mut Writer, x: &[Value]| out.convert(op, Word, x);
        let highest = |find| move |out: &mut Writer, x: &[Value]| from_the_top(out, find, x[0]);
        let high = |extend| move |out: &mut Writer, x: &[Value]| high_product(out, extend, x);
        match it.name {
            "not" => self.operation(it, Op::Not, &[Word], Word),
            "ineg" => self.operation(it, Op::SNegate, &[Word], Word),
            "countbits" => self.operation(it, Op::BitCount, &[Word], Word),
            "bfrev" => self.operation(it, Op::BitReverse, &[Word], Word),
            "and" => self.operation(it, Op::BitwiseAnd, &[Word; 2], Word),
            "or" => self.operation(it, Op::BitwiseOr, &[Word; 2], Word),
            "xor" => self.operation(it, Op::BitwiseXor, &[Word; 2], Word),
            "iadd" => self.operation(it, Op::IAdd, &[Word; 2], Word),
            "ishl" => self.operation(it, Op::ShiftLeftLogical, &[Word; 2], Word),
            "ishr" => self.operation(it, Op::ShiftRightArithmetic, &[Word; 2], Word),
            "ushr" => self.operation(it, Op::ShiftRightLogical, &[Word; 2], Word),
            "ieq" => self.operation(it, Op::IEqual, &[Word; 2], Bool),
            "ine" => self.operation(it, Op::INotEqual, &[Word; 2], Bool),
            "ilt" => self.operation(it, Op::SLessThan, &[Word; 2], Bool),
            "ige" => self.operation(it, Op::SGreaterThanEqual, &[Word; 2], Bool),
            "ult" => self.operation(it, Op::ULessThan, &[Word; 2], Bool),
            "uge" => self.operation(it, Op::UGreaterThanEqual, &[Word; 2], Bool),
            "imin" => self.function(it, Glsl::SMin, &[Word; 2]),
            "imax" => self.function(it, Glsl::SMax, &[Word; 2]),
            "umin" => self.function(it, Glsl::UMin, &[Word; 2]),
            "umax" => self.function(it, Glsl::UMax, &[Word; 2]),
            "firstbit_lo" => self.function(it, Glsl::FindILsb, &[Word]),
            "firstbit_hi" => self.each(it, &[Word], Word, &[&highest(Glsl::FindUMsb)]),
            "firstbit_shi" => self.each(it, &[Word], Word, &[&highest(Glsl::FindSMsb)]),
            "imad" | "umad" => self.each(it, &[Word; 3], Word, &[&multiply_add]),
            "imul" => self.each(it, &[Word; 2], Word, &[&high(Op::SConvert), &of(Op::IMul)]),
            "umul" => self.each(it, &[Word; 2], Word, &[&high(Op::UConvert), &of(Op::IMul)]),
            "udiv" => self.each(it, &[Word; 2], Word, &[&of(Op::UDiv), &of(Op::UMod)]),
            "uaddc" => self.each(it, &[Word; 2], Word, &[&of(Op::IAdd), &carry]),
            "usubb" => self.each(it, &[Word; 2], Word, &[&of(Op::ISub), &borrow]),
            "ubfe" => self.each(it, &[Word; 3], Word, &[&unsigned_field]),
            "ibfe" => self.each(it, &[Word; 3], Word, &[&signed_field]),
            "bfi" => self.each(it, &[Word; 4], Word, &[&insert_field]),
            _ => None,
        }
    }
}

fn multiply_add(out: &mut Writer, x: &[Value]) -> Value {
    let product = out.apply(Op::IMul, x[0], x[1]);
    out.apply(Op::IAdd, product, x[2])
}

fn high_product(out: &mut Writer, extend: Op, x: &[Value]) -> Value {
    let [a, b] = [x[0], x[1]].map(|factor| out.convert(extend, Long, &[factor]));
    let product = out.apply(Op::IMul, a, b);
    out.halves(product)[1]
}

fn borrow(out: &mut Writer, x: &[Value]) -> Value {
    let (below, one, zero) = (out.convert(Op::ULessThan, Bool, x), out.word(1), out.word(0));
    out.select(below, one, zero)
}

fn carry(out: &mut Writer, x: &[Value]) -> Value {
    let sum = out.apply(Op::IAdd, x[0], x[1]);
    borrow(out, &[sum, x[0]])
}

/// Direct3D counts from the top bit and SPIR-V from the bottom. Both give -1 if there is none.
fn from_the_top(out: &mut Writer, find: Glsl, x: Value) -> Value {
    let place = out.call(find, &[x]);
    let (found, flipped) =
        (out.convert(Op::Not, Word, &[place]), out.apply_with(Op::BitwiseXor, place, 31));
    out.select(found, flipped, place)
}

/// Widths and offsets count modulo 32, as the shifts here do.
fn low_bits(out: &mut Writer, width: Value) -> Value {
    let one = out.word(1);
    let next = out.apply(Op::ShiftLeftLogical, one, width);
    out.apply(Op::ISub, next, one)
}

fn unsigned_field(out: &mut Writer, x: &[Value]) -> Value {
    let (mask, moved) = (low_bits(out, x[0]), out.apply(Op::ShiftRightLogical, x[2], x[1]));
    out.apply(Op::BitwiseAnd, moved, mask)
}

fn signed_field(out: &mut Writer, x: &[Value]) -> Value {
    let width = out.apply_with(Op::BitwiseAnd, x[0], 31);
    let spare = out.convert(Op::SNegate, Word, &[width]);
    let moved = out.apply(Op::ShiftRightArithmetic, x[2], x[1]);
    let at_top = out.apply(Op::ShiftLeftLogical, moved, spare);
    let (field, zero) = (out.apply(Op::ShiftRightArithmetic, at_top, spare), out.word(0));
    out.select(width, field, zero)
}

fn insert_field(out: &mut Writer, x: &[Value]) -> Value {
    let [mask, field] =
        [low_bits(out, x[0]), x[2]].map(|low| out.apply(Op::ShiftLeftLogical, low, x[1]));
    let differences = out.apply(Op::BitwiseXor, field, x[3]);
    let changes = out.apply(Op::BitwiseAnd, differences, mask);
    out.apply(Op::BitwiseXor, x[3], changes)
}
