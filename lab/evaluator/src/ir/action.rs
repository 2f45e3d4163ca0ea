//! What the lockstep executor does for the constructs that everything else treats as opaque.

use fp64_lab_kernel::Place;
use rspirv::spirv::BuiltIn;

use super::{Binary, ResourceId};

/// The meaning of an [`Opaque`](super::Opaque) operation. Its operands are listed in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Action {
    /// What a variable holds before it is written.
    Undefined,
    /// A component of a stage input.
    Input(Source, u32),
    /// Sets a component of a stage output to the operand.
    Output(Place, u32),
    /// Notes that an index must be below a length.
    CheckIndex,
    /// Orders accesses to some memory, at once if it `waits` and otherwise at the next that does.
    Barrier { waits: bool, orders: [bool; Sharing::COUNT] },
    /// Drops a fragment. Unless that `ends` it, it runs on for its neighbours' derivatives.
    Discard { ends: bool },
    /// Gives a scalar's old value: the computed part of its address, a value, and one to compare.
    Atomic { memory: ResourceId, offset: u32, update: Update },
    /// The operand's change from one pixel of the quad to the next, along x for 0 and y for 1.
    Derivative { axis: usize, is_fine: Option<bool> },
    /// Works on the image that is its first operand.
    Image(ImageAction),
}

/// Where a stage input comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Location(u32),
    BuiltIn(BuiltIn),
}

/// The kinds of memory that invocations share, each of which has its own barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sharing {
    Workgroup,
    Buffer,
    Image,
}

impl Sharing {
    pub const COUNT: usize = 3;
}

/// What an atomic leaves in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Update {
    Nothing,
    Operand,
    OperandIfEqual,
    Combined(Binary),
}

/// What is done with an image. A texel is named by three integers, of which unused ones are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ImageAction {
    /// Its size along an axis at a level.
    Size(usize),
    Levels,
    Samples,
    /// A channel, given a texel, a level and a sample.
    Load(usize),
    /// Takes a texel and four channels.
    Store,
    /// The byte at which a texel starts.
    Address,
    /// Takes four coordinates, a level, a depth to compare and three offsets.
    Sample(Sampling),
}

/// How one scalar is sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sampling {
    pub channel: usize,
    /// Which of a gather's four texels it is.
    pub corner: Option<usize>,
    pub compares: bool,
    pub level: Level,
}

/// What chooses a sample's mip level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Level {
    Given,
    /// Gradients that the shader gives.
    Gradients,
    /// The derivatives of the coordinates, which need the whole quad.
    Neighbours,
}
