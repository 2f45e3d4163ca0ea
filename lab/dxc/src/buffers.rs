//! Constant buffers and buffers of bytes. In SPIR-V each is an array of words.

use fp64_lab_fxc::spirv::{Type, Value};
use rspirv::spirv::{Op, StorageClass, Word};

use crate::instructions::Call;
use crate::resources::{Class, Handle, INTERNAL_SPACE};
use crate::shader::{Item, Shader};

/// DXIL's number for a `ByteAddressBuffer`.
const RAW_BUFFER: u8 = 11;
const WORD_BYTES: u32 = 4;
/// The bytes in one row of a constant buffer.
const ROW_BYTES: u32 = 16;

impl Handle {
    pub fn is_raw_buffer(self) -> bool {
        self.kind == RAW_BUFFER
    }
}

impl Shader<'_> {
    pub fn buffer(&mut self, call: &Call) -> Option<Item> {
        let [Item::Handle(buffer), arguments @ ..] = call.arguments else { return None };
        let buffer = *buffer;
        Some(Item::Fields(match (call.name, arguments) {
            ("CBufferLoadLegacy", [row]) => {
                let (row, ty) = (self.scalar(row)?, call.overload?);
                let start = self.out.apply_with(Op::IMul, row, ROW_BYTES);
                self.load_scalars(buffer, start, ty, ROW_BYTES * 8 / ty.bits())?
            }
            // This table has each sampler's place in the heap.
            ("RawBufferLoad", [binding, ..]) if buffer.group == INTERNAL_SPACE => {
                vec![self.scalar(binding)?]
            }
            _ if !buffer.is_raw_buffer() => return None,
            ("RawBufferLoad", [start, _, mask, _]) => {
                let count = self.number(mask)?.checked_ilog2()? + 1;
                let start = self.scalar(start)?;
                self.load_scalars(buffer, start, call.overload?, count)?
            }
            ("RawBufferStore", [start, _, values @ .., mask, _]) => {
                let (start, mask) = (self.scalar(start)?, self.number(mask)?);
                for (at, value) in (0..).zip(self.scalars(values)?) {
                    if mask >> at & 1 == 1 {
                        self.store(buffer, start, at * value.ty.bits() / 8, value)?;
                    }
                }
                Vec::new()
            }
            ("GetDimensions", _) => {
                let variable = self.buffer_variable(buffer, Type::Word).1;
                let words = self.out.scalar(Op::ArrayLength, Type::Word, &[variable, 0]);
                vec![self.out.apply_with(Op::IMul, words, WORD_BYTES)]
            }
            _ => return None,
        }))
    }

    /// A buffer as an array of `ty`. Only a 64-bit atomic needs any but words.
    fn buffer_variable(&mut self, buffer: Handle, ty: Type) -> (StorageClass, Word) {
        let class = match buffer.class {
            Class::Constants => StorageClass::Uniform,
            _ => StorageClass::StorageBuffer,
        };
        let ty = self.out.buffer_type(ty);
        (class, self.resource(buffer, class, ty))
    }

    /// A pointer to the `ty` that is `after` places after the one that holds the byte `start`.
    pub fn buffer_address(
        &mut self,
        buffer: Handle,
        ty: Type,
        start: Value,
        after: u32,
    ) -> Option<Word> {
        let ((class, variable), member) = (self.buffer_variable(buffer, ty), self.out.word(0));
        let first =
            self.out.apply_with(Op::ShiftRightLogical, start, (ty.bits() / 8).checked_ilog2()?);
        let index = self.out.apply_with(Op::IAdd, first, after);
        Some(self.out.element_as(ty, class, variable, &[member.id, index.id]))
    }

    /// A pointer to the word that holds 16 bits, and how far up in it they are.
    fn half_address(&mut self, buffer: Handle, start: Value, bytes: u32) -> Option<(Word, Value)> {
        let byte = self.out.apply_with(Op::IAdd, start, bytes);
        let within = self.out.apply_with(Op::BitwiseAnd, byte, 2);
        Some((
            self.buffer_address(buffer, Type::Word, byte, 0)?,
            self.out.apply_with(Op::IMul, within, 8),
        ))
    }

    fn load_scalars(
        &mut self,
        buffer: Handle,
        start: Value,
        ty: Type,
        count: u32,
    ) -> Option<Vec<Value>> {
        (0..count).map(|at| self.load(buffer, start, at * ty.bits() / 8, ty)).collect()
    }

    fn load(&mut self, buffer: Handle, start: Value, bytes: u32, ty: Type) -> Option<Value> {
        let bits = match ty.bits() {
            16 => {
                let (address, shift) = self.half_address(buffer, start, bytes)?;
                let word = self.out.scalar(Op::Load, Type::Word, &[address]);
                let lowered = self.out.apply(Op::ShiftRightLogical, word, shift);
                self.out.convert(Op::UConvert, Type::Short, &[lowered])
            }
            32 => {
                let address = self.buffer_address(buffer, Type::Word, start, bytes / WORD_BYTES)?;
                self.out.scalar(Op::Load, Type::Word, &[address])
            }
            _ => {
                let low = self.load(buffer, start, bytes, Type::Word)?;
                let high = self.load(buffer, start, bytes + WORD_BYTES, Type::Word)?;
                self.out.join([low, high], Type::Long)
            }
        };
        Some(self.out.bitcast(bits, ty))
    }

    fn store(&mut self, buffer: Handle, start: Value, bytes: u32, value: Value) -> Option<()> {
        match value.ty.bits() {
            16 => {
                let (address, shift) = self.half_address(buffer, start, bytes)?;
                let bits = self.out.bitcast(value, Type::Short);
                let [mask, bits] =
                    [self.out.word(0xffff), self.out.convert(Op::UConvert, Type::Word, &[bits])]
                        .map(|low| self.out.apply(Op::ShiftLeftLogical, low, shift));
                let others = self.out.convert(Op::Not, Type::Word, &[mask]);
                // Another invocation may be writing the other half of the word.
                self.atomic(Op::AtomicAnd, address, others);
                self.atomic(Op::AtomicOr, address, bits);
            }
            32 => {
                let address = self.buffer_address(buffer, Type::Word, start, bytes / WORD_BYTES)?;
                let word = self.out.bitcast(value, Type::Word);
                self.out.emit(Op::Store, &[address, word.id]);
            }
            _ => {
                let [low, high] = self.out.halves(value);
                self.store(buffer, start, bytes, low)?;
                self.store(buffer, start, bytes + WORD_BYTES, high)?;
            }
        }
        Some(())
    }
}
