//! The instructions that reach buffers and group-shared memory, with atomics and barriers.

use rspirv::spirv::{MemorySemantics, Op, Scope, StorageClass, Word};

use super::Shader;
use super::declaration::Class;
use super::parse::{Instruction, Operand};
use super::resources::{Resource, WORD_BYTES};
use crate::spirv::{Type, Value};

impl Shader<'_> {
    pub(super) fn memory(&mut self, it: &Instruction) -> Option<()> {
        match (it.name, &it.operands[..]) {
            ("store_raw" | "store_structured", [destination, address @ .., source]) => {
                let memory = self.resource(destination)?;
                let start = self.word_at(memory, address)?;
                destination.components.iter().try_for_each(|&component| {
                    let word = self.read(source, component, Type::Word)?;
                    let pointer = self.word_pointer(memory, start, component)?;
                    self.out.emit(Op::Store, &[pointer, word.id]);
                    Some(())
                })
            }
            // A sampler's index in its heap. Nothing reads it, since they all behave alike.
            ("ld_structured", [_, index, _, source])
                if self.resource(source)?.class == Class::StructuredBuffer =>
            {
                let index = self.read(index, 0, Type::Word)?;
                self.deliver(it, source, |_, _| Some(index))
            }
            ("ld_raw" | "ld_structured", [_, address @ .., source]) => {
                let memory = self.resource(source)?;
                let start = self.word_at(memory, address)?;
                self.deliver(it, source, |this, component| this.load(memory, start, component))
            }
            ("bufinfo", [_, source]) => {
                let buffer = self.resource(source).filter(|it| it.class == Class::RawBuffer)?;
                let words = self.out.scalar(Op::ArrayLength, Type::Word, &[buffer.variable, 0]);
                let bytes = self.out.apply_with(Op::IMul, words, WORD_BYTES);
                self.deliver(it, source, |_, _| Some(bytes))
            }
            (name, []) => self.barrier(name.strip_prefix("sync_")?),
            (name, [destination, operands @ ..]) if name.starts_with("imm_") => {
                let old = self.atomic(name.strip_prefix("imm_atomic_")?, operands)?;
                destination.components.iter().try_for_each(|&at| self.write(destination, at, old))
            }
            (name, operands) => self.atomic(name.strip_prefix("atomic_")?, operands).map(drop),
        }
    }

    /// One word of a row of a constant buffer.
    pub(super) fn read_constant(
        &mut self,
        name: &str,
        row: Value,
        component: usize,
    ) -> Option<Value> {
        let buffer = *self.resources.get(name).filter(|it| it.class == Class::ConstantBuffer)?;
        let start = self.out.apply_with(Op::IMul, row, 4);
        self.load(buffer, start, component)
    }

    /// Gives what the memory held before.
    fn atomic(&mut self, name: &str, operands: &[Operand]) -> Option<Value> {
        let (op, sources) = match name {
            "iadd" => (Op::AtomicIAdd, 1),
            "and" => (Op::AtomicAnd, 1),
            "or" => (Op::AtomicOr, 1),
            "xor" => (Op::AtomicXor, 1),
            "imin" => (Op::AtomicSMin, 1),
            "imax" => (Op::AtomicSMax, 1),
            "umin" => (Op::AtomicUMin, 1),
            "umax" => (Op::AtomicUMax, 1),
            "exch" => (Op::AtomicExchange, 1),
            "cmp_exch" | "cmp_store" => (Op::AtomicCompareExchange, 2),
            _ => return None,
        };
        let [memory, address, values @ ..] = operands else { return None };
        let memory = self.resource(memory).filter(|_| values.len() == sources)?;
        let pointer = match memory.class {
            Class::Texture(_) => self.texel_pointer(memory, address)?,
            _ => {
                // Here one operand holds both an element's index and the offset within it.
                let parts = if matches!(memory.class, Class::Shared(Some(_))) { 2 } else { 1 };
                let parts = (0..parts).map(|position| self.read(address, position, Type::Word));
                let parts = parts.collect::<Option<Vec<_>>>()?;
                let start = self.word_index(memory, &parts)?;
                self.word_pointer(memory, start, 0)?
            }
        };
        let [scope, relaxed] = [Scope::Device as u32, 0].map(|word| self.out.word(word).id);
        let mut words = [vec![pointer, scope], vec![relaxed; sources]].concat();
        // Direct3D has the value to compare with first, and SPIR-V has it last.
        for value in values.iter().rev() {
            words.push(self.read(value, 0, Type::Word)?.id);
        }
        Some(self.out.scalar(op, Type::Word, &words))
    }

    /// `options` are the likes of `ugroup_g_t`: the memory to order, and whether threads wait.
    fn barrier(&mut self, options: &str) -> Option<()> {
        let (mut memory, mut waits) = (MemorySemantics::ACQUIRE_RELEASE, false);
        for option in options.split('_') {
            match option {
                "t" => waits = true,
                "g" => memory |= MemorySemantics::WORKGROUP_MEMORY,
                "ugroup" | "uglobal" => {
                    memory |= MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY;
                }
                _ => return None,
            }
        }
        let [scope, memory] =
            [Scope::Workgroup as u32, memory.bits()].map(|it| self.out.word(it).id);
        match waits {
            true => self.out.emit(Op::ControlBarrier, &[scope, scope, memory]),
            false => self.out.emit(Op::MemoryBarrier, &[scope, memory]),
        }
        Some(())
    }

    fn word_at(&mut self, memory: Resource, address: &[Operand]) -> Option<Value> {
        let parts = address.iter().map(|part| self.read(part, 0, Type::Word));
        let parts = parts.collect::<Option<Vec<_>>>()?;
        self.word_index(memory, &parts)
    }

    /// The index of the word at an address: bytes, or an element and the bytes within it.
    fn word_index(&mut self, memory: Resource, address: &[Value]) -> Option<Value> {
        let bytes = match (memory.class, address) {
            (Class::RawBuffer | Class::Shared(None), &[bytes]) => bytes,
            (Class::Shared(Some(stride)), &[element, offset]) => {
                let start = self.out.apply_with(Op::IMul, element, stride);
                self.out.apply(Op::IAdd, start, offset)
            }
            _ => return None,
        };
        Some(self.out.apply_with(Op::ShiftRightLogical, bytes, WORD_BYTES.ilog2()))
    }

    fn word_pointer(&mut self, memory: Resource, start: Value, component: usize) -> Option<Word> {
        let index = self.out.apply_with(Op::IAdd, start, component as u32).id;
        let member = self.out.word(0).id;
        let (class, path) = match memory.class {
            Class::Shared(_) => (StorageClass::Workgroup, &[index][..]),
            Class::RawBuffer => (StorageClass::StorageBuffer, &[member, index][..]),
            Class::ConstantBuffer => (StorageClass::Uniform, &[member, index][..]),
            _ => return None,
        };
        Some(self.out.element(class, memory.variable, path))
    }

    fn load(&mut self, memory: Resource, start: Value, component: usize) -> Option<Value> {
        let pointer = self.word_pointer(memory, start, component)?;
        Some(self.out.scalar(Op::Load, Type::Word, &[pointer]))
    }
}
