//! Constant buffers and buffers of bytes. In SPIR-V each is an array of integers.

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

    /// A buffer as an array of `ty`. It has a variable for each width in which it is used.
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
        let Some(unit) = unit(ty) else {
            let low = self.load(buffer, start, bytes, Type::Word)?;
            let high = self.load(buffer, start, bytes + WORD_BYTES, Type::Word)?;
            return Some(self.out.join([low, high], ty));
        };
        let address = self.buffer_address(buffer, unit, start, bytes * 8 / unit.bits())?;
        let bits = self.out.scalar(Op::Load, unit, &[address]);
        Some(self.out.bitcast(bits, ty))
    }

    fn store(&mut self, buffer: Handle, start: Value, bytes: u32, value: Value) -> Option<()> {
        let Some(unit) = unit(value.ty) else {
            let [low, high] = self.out.halves(value);
            self.store(buffer, start, bytes, low)?;
            return self.store(buffer, start, bytes + WORD_BYTES, high);
        };
        let address = self.buffer_address(buffer, unit, start, bytes * 8 / unit.bits())?;
        let bits = self.out.bitcast(value, unit);
        self.out.emit(Op::Store, &[address, bits.id]);
        Some(())
    }
}

/// The integer in which a scalar is loaded or stored. One of 64 bits goes as two words.
fn unit(ty: Type) -> Option<Type> {
    match ty {
        Type::Short | Type::Half => Some(Type::Short),
        Type::Bool | Type::Word | Type::Float => Some(Type::Word),
        Type::Long | Type::Double => None,
    }
}
