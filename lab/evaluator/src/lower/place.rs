//! What a pointer points to.

use std::{ops::Range, rc::Rc};

use super::shape::Shape;
use crate::ir::{Address, ResourceId, Value};

pub const WORD_BYTES: u32 = 4;

/// A condition, and the first scalar of the part that is meant when it holds.
pub type Choice = (Value, usize);

#[derive(Clone)]
pub struct Pointer {
    /// What it points to.
    pub shape: Rc<Shape>,
    pub place: Place,
}

#[derive(Clone)]
pub enum Place {
    /// In a variable: the slot at which it starts under each of some exclusive conditions.
    Slots {
        variable: Range<usize>,
        choices: Vec<Choice>,
    },
    /// In a large variable that is kept as memory.
    Memory(Address),
    Buffer(Location),
    /// In memory that the evaluator does not model.
    Opaque {
        name: &'static str,
        indices: Vec<Value>,
    },
}

impl Pointer {
    pub fn variable(&self) -> Option<Range<usize>> {
        match &self.place {
            Place::Slots { variable, .. } => Some(variable.clone()),
            _ => None,
        }
    }

    /// Whether it points into a variable, wherever that is kept.
    pub fn is_in_variable(&self) -> bool {
        matches!(self.place, Place::Slots { .. } | Place::Memory(_))
    }

    /// The values that decide where it points.
    pub fn indices(&self) -> Vec<Value> {
        match &self.place {
            Place::Slots { choices, .. } => choices.iter().map(|&(when, _)| when).collect(),
            Place::Memory(address) => address.index.into_iter().collect(),
            Place::Buffer(location) => location.index.into_iter().collect(),
            Place::Opaque { indices, .. } => indices.clone(),
        }
    }
}

/// A place in a buffer.
#[derive(Clone, Copy, Default)]
pub struct Location {
    pub buffer: ResourceId,
    pub bytes: u32,
    /// Further words, where they are computed.
    pub index: Option<Value>,
    /// Bytes between the columns, or the rows, of the matrix that this is or is in.
    pub matrix_stride: u32,
    pub row_major: bool,
}

impl Location {
    pub fn start_of(buffer: ResourceId) -> Self {
        Self { buffer, ..Self::default() }
    }

    /// Its address for the lockstep executor, for which `index` counts bytes too.
    pub fn byte_address(self) -> Address {
        Address { buffer: self.buffer, offset: self.bytes, index: self.index }
    }

    pub fn address(self, word: u32) -> Address {
        Address { buffer: self.buffer, offset: self.bytes / WORD_BYTES + word, index: self.index }
    }
}
