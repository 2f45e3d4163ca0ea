//! Makes pointers, and loads and stores through them.

use std::{ops::Range, rc::Rc};

use rspirv::spirv::Word;

use super::place::{Choice, Place, Pointer};
use super::shape::{Shape, ShapeKind};
use super::{Item, Lowerer, parse::Instruction};
use crate::error::{Error, Result};
use crate::ir::{Binary, Op, Type, Unary, Value};

impl Lowerer<'_> {
    pub(super) fn pointer(&self, id: Word) -> Result<Rc<Pointer>> {
        match self.item(id)? {
            Item::Pointer(pointer) => Ok(Rc::clone(pointer)),
            Item::Data(_) => Err(Error::malformed(format!("%{id} is not a pointer"))),
        }
    }

    pub(super) fn define_pointer(&mut self, instruction: &Instruction, pointer: Pointer) {
        self.items.insert(instruction.result(), Item::Pointer(Rc::new(pointer)));
    }

    /// The type of what an `OpVariable` holds.
    pub(super) fn pointee(&self, variable: &Instruction) -> Result<Rc<Shape>> {
        match &self.result_shape(variable)?.kind {
            ShapeKind::Pointer(pointee) => Ok(Rc::clone(pointee)),
            _ => Err(variable.malformed("is not a pointer")),
        }
    }

    /// Declares a variable that holds its initializer, or zeros.
    pub(super) fn variable(&mut self, variable: &Instruction) -> Result<Range<usize>> {
        let initial = self.initial_value(variable)?;
        self.variable_holding(variable, &initial)
    }

    pub(super) fn initial_value(&mut self, variable: &Instruction) -> Result<Vec<Value>> {
        match variable.words.get(1) {
            Some(&initializer) => Ok(self.data(initializer)?.scalars.to_vec()),
            None => self.undefined(&*self.pointee(variable)?),
        }
    }

    pub(super) fn variable_holding(
        &mut self,
        variable: &Instruction,
        initial: &[Value],
    ) -> Result<Range<usize>> {
        let shape = self.pointee(variable)?;
        self.check_types(variable, &shape, initial)?;
        let slots = self.slots.allocate(initial)?;
        let choices = vec![(Value::TRUE, slots.start)];
        let place = Place::Slots { variable: slots.clone(), choices };
        self.define_pointer(variable, Pointer { shape, place });
        Ok(slots)
    }

    pub(super) fn access_chain(&mut self, chain: &Instruction) -> Result<()> {
        let Pointer { mut shape, mut place } = (*self.pointer(chain.word(0)?)?).clone();
        for &index in chain.words_from(1) {
            let index = self.index(index)?;
            let member = match (&shape.kind, self.builder.bits(index)) {
                (ShapeKind::Struct(_), constant) => {
                    constant.map_or(usize::MAX, |index| index as usize)
                }
                _ => 0,
            };
            let part = Rc::clone(shape.part(member)?.0);
            if self.is_relaxed_member(&shape, member) {
                self.mark_reduced_precision();
            }
            self.check_index(Some(&place), &shape, index)?;
            match &mut place {
                Place::Slots { choices, .. } => *choices = self.choose(choices, &shape, index)?,
                Place::Memory(address) => *address = self.address(*address, &shape, index)?,
                Place::Buffer(location) => *location = self.locate(*location, &shape, index)?,
                Place::Opaque { indices, .. } => indices.push(index),
            }
            shape = part;
        }
        self.define_pointer(chain, Pointer { shape, place });
        Ok(())
    }

    /// An index as a 32-bit integer.
    pub(super) fn index(&mut self, id: Word) -> Result<Value> {
        let index = self.scalar(id)?;
        Ok(match (self.builder[index].ty, self.builder.bits(index)) {
            (Type::I32, _) => index,
            (_, Some(bits)) => self.builder.word(bits as u32),
            (_, None) => self.builder.convert(Unary::UToU, index, Type::I32),
        })
    }

    /// Narrows each choice to the parts of `shape` that `index` may name.
    pub(super) fn choose(
        &mut self,
        choices: &[Choice],
        shape: &Shape,
        index: Value,
    ) -> Result<Vec<Choice>> {
        let parts = match self.builder.bits(index) {
            Some(part) => part as usize..shape.parts().min(part as usize + 1),
            None => 0..shape.parts(),
        };
        let mut narrowed = Vec::new();
        for part in parts {
            let named = self.builder.binary_with(Binary::Equal, index, part as u32);
            for &(when, slot) in choices {
                let when = match (when, named) {
                    (Value::TRUE, only) | (only, Value::TRUE) => only,
                    _ => self.builder.binary(Binary::And, when, named),
                };
                narrowed.push((when, slot + shape.part(part)?.1));
            }
        }
        self.spend(narrowed.len())?;
        Ok(narrowed)
    }

    pub(super) fn load(&mut self, pointer: &Pointer) -> Result<Vec<Value>> {
        self.count_selects(pointer)?;
        let types = pointer.shape.types()?;
        match &pointer.place {
            // An index out of range reads the first choice, or zeros where there is none.
            Place::Slots { choices, .. } => {
                let Some((&(_, first), others)) = choices.split_first() else {
                    return self.zeros(&pointer.shape);
                };
                let scalars = (0..types.len()).map(|offset| {
                    others.iter().try_fold(
                        self.slots.get(first + offset)?,
                        |rest, &(when, slot)| {
                            Ok(self.builder.select(when, self.slots.get(slot + offset)?, rest))
                        },
                    )
                });
                scalars.collect()
            }
            Place::Memory(first) => Ok(self.load_memory(*first, types)),
            Place::Buffer(location) => self.load_buffer(*location, &pointer.shape),
            Place::Opaque { name, indices } => {
                self.spend(types.len() * indices.len())?;
                let read = |&ty| self.builder.push(Op::opaque(*name, indices.clone()), ty);
                Ok(types.iter().map(read).collect())
            }
        }
    }

    pub(super) fn store(
        &mut self,
        user: &Instruction,
        pointer: &Pointer,
        scalars: &[Value],
    ) -> Result<()> {
        self.check_types(user, &pointer.shape, scalars)?;
        self.count_selects(pointer)?;
        match &pointer.place {
            Place::Slots { choices, .. } => {
                for &(when, first) in choices {
                    for (slot, &scalar) in (first..).zip(scalars) {
                        let scalar = match when {
                            Value::TRUE => scalar,
                            _ => self.builder.select(when, scalar, self.slots.get(slot)?),
                        };
                        self.slots.set(slot, scalar)?;
                    }
                }
            }
            Place::Memory(first) => self.store_memory(*first, scalars),
            Place::Buffer(location) => self.store_buffer(*location, &pointer.shape, scalars)?,
            Place::Opaque { name, indices } => {
                self.builder.push(Op::opaque(*name, [indices, scalars].concat()), Type::Void);
            }
        }
        Ok(())
    }
}
