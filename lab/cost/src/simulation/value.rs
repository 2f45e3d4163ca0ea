//! What is known of a value while FXC compiles: its range, what it depends on, and what computes it.

use std::sync::Arc;

use super::program::{Place, Space};

/// An index into the emitted code. Constants have none.
pub(super) type Node = u32;
pub(super) const NO_NODE: Node = 0;

/// A longer array is held as one value that stands for every element.
const MOST_PARTS: u32 = 256;

/// What a value depends on, as a set of bits.
pub(super) type Taint = u16;
/// Data that differs between pixels or invocations.
pub(super) const VARYING: Taint = 1;
/// A read of workgroup memory.
pub(super) const SHARED: Taint = 2;
/// A variable that a kept loop changes.
pub(super) const CARRIED: Taint = 4;
/// Something that FXC may know though the simulation does not, such as a library's argument.
pub(super) const UNSURE: Taint = 8;
/// A `return` from a loop that only some invocations took. FXC forgets it until the next `return`.
pub(super) const FORGOTTEN: Taint = 16;
/// The result of a function that returns early.
pub(super) const UNSET: Taint = 32;
/// An input, a uniform or a resource, which FXC certainly does not know.
pub(super) const RUN_TIME: Taint = 64;
/// A read of a buffer or texture that may be written.
pub(super) const WRITABLE: Taint = 128;
/// In a kept loop, a value whose range FXC would know in each turn if it unrolled.
pub(super) const COUNTED: Taint = 256;

/// A larger bound tells FXC nothing that could end a loop.
const WIDEST_BOUND: f64 = 1e9;

/// Whether FXC may know a value with this taint, though the simulation does not.
pub(super) fn may_be_known(taint: Taint) -> bool {
    taint & (UNSURE | RUN_TIME) == UNSURE
}

/// A number or a boolean. Booleans are 0 and 1, and an integer has the range of either signedness.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Scalar {
    pub low: f64,
    pub high: f64,
    pub node: Node,
    pub taint: Taint,
    /// Tells a write in a kept loop from an earlier one of the same value, as FXC does.
    pub written_in: u16,
}

impl Scalar {
    pub const ZERO: Self = Self::constant(0.0);

    pub const fn constant(number: f64) -> Self {
        Self { low: number, high: number, node: NO_NODE, taint: 0, written_in: 0 }
    }

    pub const fn unknown(node: Node, taint: Taint) -> Self {
        Self { low: f64::NEG_INFINITY, high: f64::INFINITY, node, taint, written_in: 0 }
    }

    pub const fn within((low, high): (f64, f64), node: Node, taint: Taint) -> Self {
        Self { low, high, node, taint, written_in: 0 }
    }

    pub fn number(self) -> Option<f64> {
        (self.low == self.high).then_some(self.low)
    }

    /// Whether FXC knows a useful range for it, or would if it unrolled.
    pub fn is_bounded(self) -> bool {
        // Every unsigned number is at least 0.
        let has_floor = self.low != 0.0 && self.low.abs() < WIDEST_BOUND;
        has_floor || self.high.abs() < WIDEST_BOUND || self.taint & COUNTED != 0
    }

    /// An integer constant's 32 bits.
    pub fn bits(self) -> Option<u32> {
        self.number().map(|number| number as i64 as u32)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    /// A scalar, or an aggregate whose scalars are all alike.
    All(Scalar),
    Parts(Arc<[Value]>),
    Pointer(Arc<Pointer>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Pointer {
    /// The variable's place in memory.
    pub slot: usize,
    pub space: Space,
    /// The registers or bytes of the whole variable.
    pub size: u64,
    /// The words of the part that it points to, once it has a step.
    pub words: u64,
    /// The words of the part that its first run-time index picks.
    pub record_words: Option<u64>,
    /// The index, if it is known, and the length at each level.
    pub path: Vec<(Option<u32>, u32)>,
    /// Stands for the indices that are not known.
    pub index: Scalar,
    /// The taint of those that address an element, and do not only select a part.
    pub element_taint: Taint,
    /// Whether the variable or parameter that it starts from is a struct, once it has a step.
    pub starts_in_struct: Option<bool>,
    /// The access that chooses a part which FXC's registers cannot address.
    pub unaddressable: Option<Place>,
    /// Whether it chooses a component at run time, and not only elements.
    pub chooses_component: bool,
}

impl Value {
    pub const ZERO: Self = Self::All(Scalar::ZERO);

    pub fn pointer(slot: usize, space: Space, size: u64) -> Self {
        Self::Pointer(Arc::new(Pointer {
            slot,
            space,
            size,
            words: 0,
            record_words: None,
            path: Vec::new(),
            index: Scalar::ZERO,
            element_taint: 0,
            starts_in_struct: None,
            unaddressable: None,
            chooses_component: false,
        }))
    }

    pub fn of_parts(parts: Vec<Self>) -> Self {
        match &parts[..] {
            [first @ Self::All(_), rest @ ..] if rest.iter().all(|part| part == first) => {
                first.clone()
            }
            _ => Self::Parts(parts.into()),
        }
    }

    /// The number of its parts, if they differ.
    pub fn length(&self) -> Option<usize> {
        if let Self::Parts(parts) = self { Some(parts.len()) } else { None }
    }

    pub fn part(&self, index: usize) -> &Self {
        match self {
            Self::Parts(parts) => parts.get(index).or(parts.last()).unwrap_or(self),
            _ => self,
        }
    }

    /// Its first scalar.
    pub fn scalar(&self) -> Scalar {
        match self {
            Self::All(scalar) => *scalar,
            Self::Parts(parts) => parts.first().map_or(Scalar::ZERO, Self::scalar),
            Self::Pointer(pointer) => pointer.index,
        }
    }

    pub fn each_scalar(&self, visit: &mut impl FnMut(Scalar)) {
        match self {
            Self::Parts(parts) => parts.iter().for_each(|part| part.each_scalar(visit)),
            _ => visit(self.scalar()),
        }
    }

    pub fn taint(&self) -> Taint {
        let mut taint = 0;
        self.each_scalar(&mut |scalar| taint |= scalar.taint);
        taint
    }

    /// The range that holds all of its scalars.
    pub fn range(&self) -> (f64, f64) {
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        self.each_scalar(&mut |it| (low, high) = (low.min(it.low), high.max(it.high)));
        (low, high)
    }

    /// Whether no emitted code computes any of it.
    pub fn is_constant(&self) -> bool {
        let mut is_constant = !matches!(self, Self::Pointer(_));
        self.each_scalar(&mut |scalar| is_constant &= scalar.node == NO_NODE);
        is_constant
    }

    /// Combines two values of one type, scalar by scalar.
    pub fn zip(&self, other: &Self, combine: &mut impl FnMut(Scalar, Scalar) -> Scalar) -> Self {
        let Some(length) = self.length().max(other.length()) else {
            return Self::All(combine(self.scalar(), other.scalar()));
        };
        Self::of_parts((0..length).map(|at| self.part(at).zip(other.part(at), combine)).collect())
    }

    /// This value with the part at `path` replaced. `blur` makes one value of an aggregate and the
    /// new part, where the index is unknown or the aggregate too long.
    pub fn with(
        &self,
        path: &[(Option<u32>, u32)],
        new: Self,
        blur: &mut impl FnMut(&Self, &Self) -> Self,
    ) -> Self {
        match path {
            [] => new,
            [(Some(index), length @ 1..=MOST_PARTS), rest @ ..] => {
                let mut parts: Vec<_> =
                    (0..*length as usize).map(|at| self.part(at).clone()).collect();
                let part = &mut parts[*index.min(&(length - 1)) as usize];
                *part = part.with(rest, new, blur);
                Self::of_parts(parts)
            }
            _ => blur(self, &new),
        }
    }
}
