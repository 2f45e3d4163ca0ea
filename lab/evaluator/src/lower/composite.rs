//! Instructions that only rearrange scalars.

use std::{ops::Range, rc::Rc};

use rspirv::spirv::{Op, Word};

use super::{Data, Lowerer, parse::Instruction, place::Choice};
use crate::error::{Error, Result};
use crate::ir::Value;
use crate::limits::MAX_VARIABLE_SCALARS;

impl Lowerer<'_> {
    pub(super) fn composite(&mut self, instruction: &Instruction) -> Result<Option<Vec<Value>>> {
        Ok(Some(match (instruction.opcode(), instruction.words) {
            (Op::CompositeConstruct, _) => self.construct(instruction)?,
            (Op::CompositeExtract, &[whole, ref path @ ..]) => {
                let whole = self.data(whole)?;
                whole.scalars[part(&whole, path)?].to_vec()
            }
            (Op::CompositeInsert, &[inserted, whole, ref path @ ..]) => {
                let whole = self.data(whole)?;
                let mut scalars = whole.scalars.to_vec();
                scalars.splice(part(&whole, path)?, self.data(inserted)?.scalars.iter().copied());
                scalars
            }
            (Op::VectorShuffle, &[first, second, ref picks @ ..]) => {
                let both = [self.data(first)?.scalars, self.data(second)?.scalars].concat();
                // An undefined component is numbered 0xffffffff.
                picks.iter().map(|&pick| *both.get(pick as usize).unwrap_or(&both[0])).collect()
            }
            (Op::VectorExtractDynamic, &[vector, index]) => {
                let (vector, choices) = self.components(vector, index)?;
                let pick =
                    |rest, (when, component)| self.builder.select(when, vector[component], rest);
                vec![choices.into_iter().fold(vector[0], pick)]
            }
            (Op::VectorInsertDynamic, &[vector, inserted, index]) => {
                let (mut vector, choices) = self.components(vector, index)?;
                let inserted = self.scalar(inserted)?;
                for (when, component) in choices {
                    vector[component] = self.builder.select(when, inserted, vector[component]);
                }
                vector
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn construct(&self, instruction: &Instruction) -> Result<Vec<Value>> {
        let mut scalars = Vec::new();
        for &id in instruction.words {
            scalars.extend(&*self.data(id)?.scalars);
            Error::check(scalars.len(), MAX_VARIABLE_SCALARS, "scalars in one value or variable")?;
        }
        Ok(scalars)
    }

    /// A vector, and the condition under which `index` names each component.
    fn components(&mut self, vector: Word, index: Word) -> Result<(Vec<Value>, Vec<Choice>)> {
        let (vector, index) = (self.data(vector)?, self.index(index)?);
        self.check_index(None, &vector.shape, index)?;
        Ok((vector.scalars.to_vec(), self.choose(&[(Value::TRUE, 0)], &vector.shape, index)?))
    }
}

/// The scalars that a path of constant indices leads to.
fn part(whole: &Data, path: &[Word]) -> Result<Range<usize>> {
    let (mut shape, mut start) = (Rc::clone(&whole.shape), 0);
    for &index in path {
        let (part, before) = shape.part(index as usize)?;
        (shape, start) = (Rc::clone(part), start + before);
    }
    Ok(start..start + shape.scalars)
}
