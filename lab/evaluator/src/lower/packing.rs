//! Bitcasts, bit fields, and numbers packed into words.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::{Lowerer, parse::Instruction};
use crate::error::Result;
use crate::ir::{Binary, Builder, Type, Unary, Value};

/// How a field of a word encodes a number.
#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Unsigned,
    Signed,
    Half,
}

impl Lowerer<'_> {
    pub(super) fn bit_layout(&mut self, instruction: &Instruction) -> Result<Option<Vec<Value>>> {
        let (opcode, ids) = (instruction.opcode(), instruction.words);
        match opcode {
            Op::Bitcast => self.bitcast(instruction, &self.operand(instruction, 0)?),
            Op::UConvert | Op::SConvert => {
                let op = if opcode == Op::SConvert { Unary::SToS } else { Unary::UToU };
                let to = self.result_shape(instruction)?.component()?;
                self.each(instruction, ids, |b, [x]| b.resize(op, x, to))
            }
            Op::BitFieldInsert => self.each(instruction, ids, |b, [base, field, offset, count]| {
                let ones = b.constant(b[base].ty, b.ones(base));
                let low = b.extract(Encoding::Unsigned, ones, None, count);
                let [mask, field] = [low, field].map(|x| b.binary(Binary::ShiftLeft, x, offset));
                let kept = b.binary(Binary::AndNot, base, mask);
                let inserted = b.binary(Binary::And, field, mask);
                b.binary(Binary::Or, kept, inserted)
            }),
            Op::BitFieldUExtract => self.each(instruction, ids, |b, [x, offset, count]| {
                b.extract(Encoding::Unsigned, x, Some(offset), count)
            }),
            Op::BitFieldSExtract => self.each(instruction, ids, |b, [x, offset, count]| {
                b.extract(Encoding::Signed, x, Some(offset), count)
            }),
            Op::QuantizeToF16 => {
                // Only the test is marked, since a marked `FAbs` is the length of a scalar.
                self.begin_compound(instruction.name());
                let compound = self.builder.origin.compound.take();
                self.each(instruction, ids, |b, [x]| {
                    let half = b.convert(Unary::PackHalf, x, Type::I32);
                    // SPIR-V makes zero of what is too small for a normal half, unlike `PackHalf2x16`.
                    let [least_normal] = b.floats_like(x, [half::f16::MIN_POSITIVE.to_f64()]);
                    let magnitude = b.unary(Unary::FAbs, x);
                    b.origin.compound = compound;
                    let is_tiny = b.binary(Binary::FLess, magnitude, least_normal);
                    b.origin.compound = None;
                    let sign =
                        b.binary_with(Binary::And, half, half::f16::NEG_ZERO.to_bits().into());
                    let half = b.select(is_tiny, sign, half);
                    b.convert(Unary::UnpackHalf, half, Type::F32)
                })
            }
            // The third operand says that each of the others packs four bytes.
            Op::UDot | Op::SDot if ids.len() == 3 => {
                let encoding =
                    if opcode == Op::SDot { Encoding::Signed } else { Encoding::Unsigned };
                self.each(instruction, &ids[..2], |b, words: [Value; 2]| {
                    let products = [0, 1, 2, 3].map(|byte| {
                        let [x, y] = words.map(|word| b.field(encoding, word, byte, 8));
                        b.binary(Binary::Mul, x, y)
                    });
                    b.reduce(Binary::Add, &products)
                })
            }
            _ => Ok(None),
        }
    }

    fn bitcast(&mut self, user: &Instruction, scalars: &[Value]) -> Result<Option<Vec<Value>>> {
        let shape = self.result_shape(user)?;
        let has_small_types = self.is_lockstep();
        let (from, to, b) = (self.builder[scalars[0]].ty, shape.component()?, &mut self.builder);
        Ok(Some(match (from.is_wide(), to.is_wide()) {
            _ if from.is_small_integer() && to == Type::I32 && shape.scalars == 1 => {
                let fields = (0..).zip(scalars).map(|(place, &x)| {
                    let field = b.resize(Unary::UToU, x, to);
                    b.binary_with(Binary::ShiftLeft, field, place * from.bits())
                });
                let fields: Vec<_> = fields.collect();
                vec![b.reduce(Binary::Or, &fields)]
            }
            _ if from == Type::I32 && to.is_small_integer() && scalars.len() == 1 => {
                let fields = (0..32 / to.bits()).map(|place| {
                    let field = b.field(Encoding::Unsigned, scalars[0], place, to.bits());
                    b.bitcast(field, to)
                });
                fields.collect()
            }
            _ if from == to => scalars.to_vec(),
            _ if has_small_types && from.bits().min(to.bits()) < 32 => b.regroup(scalars, to),
            _ if !from.is_computable() || !to.is_computable() => return Ok(None),
            (true, false) => {
                let words: Vec<_> = scalars.iter().flat_map(|&x| b.split_words(x)).collect();
                words.into_iter().map(|word| b.bitcast(word, to)).collect()
            }
            (false, true) => scalars.as_chunks().0.iter().map(|&x| b.join_words(x, to)).collect(),
            _ => scalars.iter().map(|&x| b.bitcast(x, to)).collect(),
        }))
    }

    /// The packing functions of `GLSL.std.450`.
    pub(super) fn packing(&mut self, user: &Instruction, op: Glsl) -> Result<Option<Vec<Value>>> {
        let operand = self.operand(user, 2)?;
        let (encoding, bits) = match op {
            Glsl::PackDouble2x32 | Glsl::UnpackDouble2x32 => return self.bitcast(user, &operand),
            Glsl::PackUnorm4x8 | Glsl::UnpackUnorm4x8 => (Encoding::Unsigned, 8),
            Glsl::PackSnorm4x8 | Glsl::UnpackSnorm4x8 => (Encoding::Signed, 8),
            Glsl::PackUnorm2x16 | Glsl::UnpackUnorm2x16 => (Encoding::Unsigned, 16),
            Glsl::PackSnorm2x16 | Glsl::UnpackSnorm2x16 => (Encoding::Signed, 16),
            Glsl::PackHalf2x16 | Glsl::UnpackHalf2x16 => (Encoding::Half, 16),
            _ => return Ok(None),
        };
        let (b, places) = (&mut self.builder, 0..32 / bits);
        if let [word] = *operand {
            return Ok(Some(places.map(|place| b.unpack(encoding, word, place, bits)).collect()));
        }
        let fields = places.zip(&*operand).map(|(place, &x)| b.pack(encoding, x, place, bits));
        let fields: Vec<_> = fields.collect();
        Ok(Some(vec![b.reduce(Binary::Or, &fields)]))
    }
}

impl Builder {
    /// Integers have no sign here, so a cast from one to another is nothing.
    fn bitcast(&mut self, x: Value, to: Type) -> Value {
        if self[x].ty == to { x } else { self.convert(Unary::Bitcast, x, to) }
    }

    /// The same bits as scalars of the type `to`, of any width.
    fn regroup(&mut self, scalars: &[Value], to: Type) -> Vec<Value> {
        let from = self[scalars[0]].ty;
        if from.bits() == to.bits() {
            return scalars.iter().map(|&x| self.bitcast(x, to)).collect();
        }
        let integers: Vec<_> = scalars.iter().map(|&x| self.bitcast(x, from.integer())).collect();
        let mut regrouped = Vec::new();
        for group in integers.chunks(to.bits().div_ceil(from.bits()) as usize) {
            for start in (0..from.bits()).step_by(to.bits() as usize) {
                let fields = (0..).zip(group).map(|(place, &x)| {
                    let lowered = self.binary_with(Binary::UShiftRight, x, start);
                    let field = self.resize(Unary::UToU, lowered, to.integer());
                    self.binary_with(Binary::ShiftLeft, field, place * from.bits())
                });
                let fields: Vec<_> = fields.collect();
                let joined = self.reduce(Binary::Or, &fields);
                regrouped.push(self.bitcast(joined, to));
            }
        }
        regrouped
    }

    /// Converts an integer. A small one is a bitcast of the word that extends it with zeros.
    fn resize(&mut self, op: Unary, mut x: Value, to: Type) -> Value {
        let from = self[x].ty;
        if from.is_small_integer() {
            let encoding = if op == Unary::SToS { Encoding::Signed } else { Encoding::Unsigned };
            let word = self.bitcast(x, Type::I32);
            x = self.field(encoding, word, 0, from.bits());
        }
        if !to.is_small_integer() {
            return self.convert(op, x, to);
        }
        let word = self.convert(op, x, Type::I32);
        let low = self.field(Encoding::Unsigned, word, 0, to.bits());
        self.bitcast(low, to)
    }

    /// A 64-bit value from its low and high words.
    pub(super) fn join_words(&mut self, words: [Value; 2], to: Type) -> Value {
        let [low, high] = words.map(|word| {
            let word = self.bitcast(word, Type::I32);
            self.convert(Unary::UToU, word, Type::I64)
        });
        let high = self.binary_with(Binary::ShiftLeft, high, 32);
        let joined = self.binary(Binary::Or, low, high);
        self.bitcast(joined, to)
    }

    /// The low and high words of a 64-bit value.
    pub(super) fn split_words(&mut self, x: Value) -> [Value; 2] {
        let bits = self.bitcast(x, Type::I64);
        let high = self.binary_with(Binary::UShiftRight, bits, 32);
        [bits, high].map(|half| self.convert(Unary::UToU, half, Type::I32))
    }

    /// All the bits of an integer like `x`.
    pub(super) fn ones(&self, x: Value) -> u64 {
        u64::MAX >> (64 - self[x].ty.bits())
    }

    /// `count` bits of `x`, from `offset` or from the lowest.
    fn extract(
        &mut self,
        encoding: Encoding,
        x: Value,
        offset: Option<Value>,
        count: Value,
    ) -> Value {
        let width = self.constant(self[count].ty, self[x].ty.bits().into());
        let unused = self.binary(Binary::Sub, width, count);
        let above = offset.map_or(unused, |offset| self.binary(Binary::Sub, unused, offset));
        let top = self.binary(Binary::ShiftLeft, x, above);
        let down =
            if encoding == Encoding::Signed { Binary::SShiftRight } else { Binary::UShiftRight };
        let field = self.binary(down, top, unused);
        match self.binary_with(Binary::Equal, count, 0) {
            Value::FALSE => field,
            empty => {
                let zero = self.constant(self[x].ty, 0);
                self.select(empty, zero, field)
            }
        }
    }

    /// One of a word's fields, which all have `bits` bits.
    fn field(&mut self, encoding: Encoding, word: Value, place: u32, bits: u32) -> Value {
        let [offset, count] = [place * bits, bits].map(|number| self.word(number));
        self.extract(encoding, word, Some(offset), count)
    }

    /// The least number that a normalized field holds, and what it holds for one.
    fn normalized_range(&mut self, encoding: Encoding, bits: u32) -> [Value; 2] {
        let (least, bits) =
            if encoding == Encoding::Signed { (-1.0, bits - 1) } else { (0.0, bits) };
        [least, f64::from((1 << bits) - 1)].map(|number| self.float(Type::F32, number))
    }

    fn pack(&mut self, encoding: Encoding, x: Value, place: u32, bits: u32) -> Value {
        let field = if encoding == Encoding::Half {
            self.convert(Unary::PackHalf, x, Type::I32)
        } else {
            let ([least, scale], one) =
                (self.normalized_range(encoding, bits), self.float(Type::F32, 1.0));
            let clamped = self.clamp([Binary::FMax, Binary::FMin], [x, least, one]);
            let scaled = self.binary(Binary::FMul, clamped, scale);
            let rounded = self.unary(Unary::Round, scaled);
            let integer = self.convert(Unary::FToS, rounded, Type::I32);
            self.binary_with(Binary::And, integer, (1 << bits) - 1)
        };
        self.binary_with(Binary::ShiftLeft, field, place * bits)
    }

    fn unpack(&mut self, encoding: Encoding, word: Value, place: u32, bits: u32) -> Value {
        let field = self.field(encoding, word, place, bits);
        if encoding == Encoding::Half {
            return self.convert(Unary::UnpackHalf, field, Type::F32);
        }
        let [least, scale] = self.normalized_range(encoding, bits);
        let number = self.convert(Unary::SToF, field, Type::F32);
        let scaled = self.binary(Binary::FDiv, number, scale);
        self.binary(Binary::FMax, scaled, least)
    }
}
