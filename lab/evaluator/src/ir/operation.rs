//! One scalar operation.

use super::{Action, Binary, Type, Unary};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            #[inline]
            pub(crate) fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// Its place in the program's list, for side tables.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// An operation, and so its result.
    Value,
    /// A [`Scope`](super::Scope). The default is the entry point's own.
    ScopeId,
    /// A [`Resource`](super::Resource).
    ResourceId,
    /// A place in the source with its call stack: see [`Program::frames`](super::Program::frames).
    SiteId,
    /// One use of a built-in that takes several operations, such as `dot`.
    CompoundId,
}

impl Value {
    /// The constant `true`, which every program has.
    pub const TRUE: Self = Self(0);
    /// The constant `false`, which every program has.
    pub const FALSE: Self = Self(1);
}

/// An operation with its type, its condition and its source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operation {
    /// What it does.
    pub op: Op,
    /// The type of its result.
    pub ty: Type,
    /// When it runs.
    pub scope: ScopeId,
    /// Where it came from.
    pub origin: Origin,
}

/// Where an operation came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// Its line and call stack.
    pub site: SiteId,
    /// The built-in that it is a part of.
    pub compound: Option<CompoundId>,
    /// Whether the module forbids rewriting it, with `NoContraction`.
    pub precise: bool,
    /// Whether a driver may compute it in 16 bits, since it is `mediump` or `lowp`.
    pub reduced: bool,
}

/// What an operation does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// These bits. Constants are shared, and are in the entry point's scope wherever they stand.
    Constant(u64),
    /// Something that tells one invocation from another.
    Input(Input),
    /// A function of one scalar.
    Unary(Unary, Value),
    /// A function of two scalars.
    Binary(Binary, Value, Value),
    /// `a * b + c`, written as `fma` or `mad`.
    Fma(Value, Value, Value),
    /// The second operand if the first is true, else the third.
    Select(Value, Value, Value),
    /// A `Select` where paths join: the first operand says that the second's path was taken.
    Merge(Value, Value, Value),
    /// A value that changes from one pass of its scope, a loop, to the next.
    Carried {
        /// Its value in the first pass.
        initial: Value,
        /// The value in one pass that it has in the following one.
        next: Value,
    },
    /// Ends a loop, which runs again if the operand is true.
    Repeat(Value),
    /// Reads a word of a buffer. Past the end it is zero.
    Load(Address),
    /// Writes a word of a buffer.
    Store(Address, Value),
    /// The size of a buffer or an image.
    Extent(ResourceId, Extent),
    /// An image or a sampler, as an operand.
    Handle(ResourceId),
    /// Reads a channel of a 2D image's texel. Outside the image it is zero.
    Fetch {
        /// The image.
        image: ResourceId,
        /// The column, the row and the mip level.
        at: [Value; 3],
        /// From 0 for red to 3 for alpha.
        channel: u8,
    },
    /// Sets a word of the invocation's own output: in a fragment shader, a channel of target 0.
    Output(u32, Value),
    /// A value or an effect that the evaluator does not model.
    Opaque(Box<Opaque>),
}

/// Something that tells one invocation from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// A component of the global invocation id.
    InvocationId(u8),
    /// A component of the fragment's position.
    FragCoord(u8),
    /// A word of the lane's own input. Lowering leaves these as loads, since it knows no job.
    Word(u32),
}

/// A word of a buffer. Equal addresses name the same word; so may buffers that share a binding.
///
/// In a program from [`lower_entry_point`](super::Program::lower_entry_point), a buffer's addresses
/// count bytes, and one load or store moves a scalar of any width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    /// The buffer.
    pub buffer: ResourceId,
    /// Words from its start, as far as they are constant.
    pub offset: u32,
    /// Further words, where they are computed.
    pub index: Option<Value>,
}

/// A measure of a buffer or an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    /// A buffer's words.
    Words,
    /// An image's columns at level 0.
    Width,
    /// An image's rows at level 0.
    Height,
    /// An image's mip levels.
    Levels,
}

/// A construct that the evaluator does not model.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Opaque {
    /// What it is, such as `OpImageSampleImplicitLod` or `workgroup memory`.
    pub name: String,
    /// Every scalar that it is given.
    pub operands: Vec<Value>,
    /// What it means, in a program for the lockstep executor.
    pub(crate) action: Option<Action>,
}

impl Opaque {
    /// The name of what other code leaves in a private variable, or finds there afterwards.
    pub const PRIVATE_VARIABLE: &str = "a private variable";
    /// The name of a vertex attribute, or of what a fragment takes from the vertex stage.
    pub const STAGE_INPUT: &str = "a stage input";
    /// The name of any output but a fragment's first target.
    pub const STAGE_OUTPUT: &str = "a stage output";
    /// The name of a mark, for analyses only, that the value at its site may be kept in 16 bits.
    pub const REDUCED_PRECISION: &str = "reduced precision";
}

impl Op {
    /// A construct that the evaluator does not model.
    pub fn opaque(name: impl Into<String>, operands: Vec<Value>) -> Self {
        Self::Opaque(Box::new(Opaque { name: name.into(), operands, action: None }))
    }

    /// What the lockstep executor does for it, with the operands.
    pub(crate) fn action(&self) -> Option<(Action, &[Value])> {
        let Self::Opaque(opaque) = self else { return None };
        Some((opaque.action?, &opaque.operands))
    }

    /// The values that it reads.
    #[inline]
    pub fn operands(&self) -> impl Iterator<Item = Value> {
        // Every analysis spends much of its time here, and an index beats a chain of iterators.
        let (few, count) = match *self {
            Self::Unary(_, a)
            | Self::Repeat(a)
            | Self::Output(_, a)
            | Self::Load(Address { index: Some(a), .. })
            | Self::Store(Address { index: None, .. }, a) => ([a; 3], 1),
            Self::Binary(_, a, b)
            | Self::Carried { initial: a, next: b }
            | Self::Store(Address { index: Some(a), .. }, b) => ([a, b, b], 2),
            Self::Fma(a, b, c)
            | Self::Select(a, b, c)
            | Self::Merge(a, b, c)
            | Self::Fetch { at: [a, b, c], .. } => ([a, b, c], 3),
            Self::Opaque(ref opaque) => (Default::default(), opaque.operands.len()),
            Self::Constant(_)
            | Self::Input(_)
            | Self::Load(Address { index: None, .. })
            | Self::Extent(..)
            | Self::Handle(_) => (Default::default(), 0),
        };
        (0..count).map(move |index| match self {
            Self::Opaque(opaque) => opaque.operands[index],
            _ => few[index],
        })
    }

    /// The same operation on other values.
    #[inline]
    pub fn map_operands(mut self, mut map: impl FnMut(Value) -> Value) -> Self {
        let mut set = |value: &mut Value| *value = map(*value);
        match &mut self {
            Self::Unary(_, a) | Self::Repeat(a) | Self::Output(_, a) => set(a),
            Self::Binary(_, a, b) | Self::Carried { initial: a, next: b } => {
                [a, b].into_iter().for_each(set);
            }
            Self::Fma(a, b, c) | Self::Select(a, b, c) | Self::Merge(a, b, c) => {
                [a, b, c].into_iter().for_each(set);
            }
            Self::Fetch { at, .. } => at.iter_mut().for_each(set),
            Self::Load(address) => address.index.iter_mut().for_each(set),
            Self::Store(address, value) => address.index.iter_mut().chain([value]).for_each(set),
            Self::Opaque(opaque) => opaque.operands.iter_mut().for_each(set),
            Self::Constant(_) | Self::Input(_) | Self::Extent(..) | Self::Handle(_) => {}
        }
        self
    }
}
