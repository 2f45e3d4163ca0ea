//! Lowers one instruction of a block's body.

use std::rc::Rc;

use rspirv::spirv::{Decoration, Op as Opcode};

use super::place::{Place, Pointer};
use super::{Item, Lowerer, parse::Instruction, shape::ShapeKind};
use crate::error::Result;
use crate::ir::{CompoundId, Op, Program, Site, Type, Value};

impl Lowerer<'_> {
    pub(super) fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        match instruction.opcode() {
            Opcode::Line => {
                let here = self.interface.sites[self.builder.origin.site.index()];
                let (line, column) = (instruction.word(1)?, instruction.word(2)?);
                self.move_to(Site { line, column, ..here });
                Ok(())
            }
            Opcode::Nop
            | Opcode::NoLine
            | Opcode::Phi
            | Opcode::SelectionMerge
            | Opcode::LoopMerge => Ok(()),
            Opcode::FunctionCall => self.function_call(instruction),
            Opcode::Undef => self.constant(instruction),
            Opcode::Variable if self.belongs_in_memory(instruction)? => {
                self.variable_in_memory(instruction, false)
            }
            Opcode::Variable => self.variable(instruction).map(drop),
            Opcode::AccessChain | Opcode::InBoundsAccessChain => self.access_chain(instruction),
            Opcode::ArrayLength => self.array_length(instruction),
            Opcode::Load => {
                let pointer = self.pointer(instruction.word(0)?)?;
                let scalars = self.indexing(&pointer, |this| this.load(&pointer))?;
                self.define(instruction, scalars)
            }
            Opcode::Store => {
                let scalars = self.operand(instruction, 1)?;
                let pointer = self.pointer(instruction.word(0)?)?;
                // A store to one component is through a pointer that has no precision of its own.
                let here = self.interface.sites[self.builder.origin.site.index()].function;
                let variable = self.module.functions[here as usize].root(instruction.word(0)?);
                self.mark_precision(variable, &pointer.shape);
                self.indexing(&pointer, |this| this.store(instruction, &pointer, &scalars))
            }
            Opcode::CopyMemory => {
                let scalars = self.load(&*self.pointer(instruction.word(1)?)?)?;
                self.store(instruction, &*self.pointer(instruction.word(0)?)?, &scalars)
            }
            Opcode::CopyObject => {
                let item = self.item(instruction.word(0)?)?.clone();
                self.items.insert(instruction.result(), item);
                Ok(())
            }
            Opcode::CopyLogical | Opcode::Image => {
                self.define(instruction, self.operand(instruction, 0)?)
            }
            _ => self.computation(instruction),
        }
    }

    /// Marks the operations of an access to a variable, if it has a computed index.
    fn indexing<T>(&mut self, pointer: &Pointer, access: impl FnOnce(&mut Self) -> T) -> T {
        if matches!(&pointer.place, Place::Slots { choices, .. } if choices.len() > 1) {
            self.begin_compound(Program::INDEXING);
        }
        let lowered = access(self);
        self.builder.origin.compound = None;
        lowered
    }

    fn function_call(&mut self, call: &Instruction) -> Result<()> {
        let function = self.module.function_index(call.word(0)?)?;
        let arguments = call.words_from(1).iter().map(|&id| self.item(id).cloned());
        let returned = self.call(function, arguments.collect::<Result<_>>()?)?;
        if self.has_value(call)? { self.define(call, returned) } else { Ok(()) }
    }

    fn has_value(&self, instruction: &Instruction) -> Result<bool> {
        Ok(instruction.result_type() != 0
            && !matches!(self.result_shape(instruction)?.kind, ShapeKind::Void))
    }

    /// Kept out of line, because its large frame would otherwise be on the stack once for each call.
    #[inline(never)]
    fn computation(&mut self, instruction: &Instruction) -> Result<()> {
        let families = [
            Self::numeric,
            Self::composite,
            Self::bit_layout,
            Self::product,
            Self::extended,
            Self::image,
            Self::derivative,
        ];
        let origin = self.builder.origin;
        self.builder.origin.precise =
            self.module.decoration(instruction.result(), Decoration::NoContraction).is_some();
        self.builder.origin.reduced =
            self.module.decoration(instruction.result(), Decoration::RelaxedPrecision).is_some();
        let lowered = families.iter().find_map(|lower| lower(self, instruction).transpose());
        self.builder.origin = origin;
        match lowered {
            Some(scalars) => self.define(instruction, scalars?),
            None if self.is_debug_information(instruction) => Ok(()),
            None if self.atomic(instruction)? => Ok(()),
            None if self.cooperation(instruction)? || self.texture_write(instruction)? => Ok(()),
            None => self.opaque(instruction),
        }
    }

    fn is_debug_information(&self, instruction: &Instruction) -> bool {
        self.instruction_set(instruction).is_some_and(|set| set.starts_with("NonSemantic."))
    }

    /// The name of the set that an `OpExtInst` is from.
    pub(super) fn instruction_set(&self, instruction: &Instruction) -> Option<&str> {
        let set = instruction.words.first().filter(|_| instruction.opcode() == Opcode::ExtInst)?;
        self.module.imports.get(set).copied()
    }

    /// Marks the rest of this instruction's operations as one use of a built-in.
    pub(super) fn begin_compound(&mut self, name: &'static str) {
        self.builder.origin.compound = Some(CompoundId::new(self.interface.compounds.len()));
        self.interface.compounds.push(name);
    }

    /// Lowers an instruction that is not modelled to an effect, and to results that depend on it.
    pub(super) fn opaque(&mut self, instruction: &Instruction) -> Result<()> {
        // Reading a storage image that nothing here can write is no different from a fetch.
        let is_fetch = instruction.opcode() == Opcode::ImageRead
            && matches!(self.builder[self.operand(instruction, 0)?[0]].op,
                Op::Handle(image) if self.unwritten_images.contains(&image));
        let name = format!("Op{}", if is_fetch { "ImageFetch" } else { instruction.name() });
        let (mut operands, mut variables) = (Vec::new(), Vec::new());
        for id in instruction.ids() {
            match self.items.get(&id).cloned() {
                Some(Item::Data(data)) => operands.extend(&*data.scalars),
                Some(Item::Pointer(pointer)) if pointer.is_in_variable() => {
                    operands.extend(self.load(&pointer)?);
                    variables.push(pointer);
                }
                Some(Item::Pointer(pointer)) => operands.extend(pointer.indices()),
                None => {}
            }
            self.spend(operands.len())?;
        }
        let effect = self.builder.push(Op::opaque(&name, operands), Type::Void);
        for variable in variables {
            let scalars = self.opaque_results(&name, effect, variable.shape.types()?);
            self.store(instruction, &variable, &scalars)?;
        }
        if !self.has_value(instruction)? {
            return Ok(());
        }
        let shape = self.result_shape(instruction)?;
        if let ShapeKind::Pointer(pointee) = &shape.kind {
            let place = Place::Opaque { name: instruction.name(), indices: vec![effect] };
            self.define_pointer(instruction, Pointer { shape: Rc::clone(pointee), place });
            return Ok(());
        }
        let scalars = self.opaque_results(&name, effect, shape.types()?);
        self.define(instruction, scalars)
    }

    fn opaque_results(&mut self, name: &str, effect: Value, types: &[Type]) -> Vec<Value> {
        types.iter().map(|&ty| self.builder.push(Op::opaque(name, vec![effect]), ty)).collect()
    }
}
