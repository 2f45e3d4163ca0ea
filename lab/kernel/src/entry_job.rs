//! One entry point of any shader, with the inputs to run it on.

use serde::{Deserialize, Serialize};

use crate::{Stage, Texture};

/// The vertices of a draw, or the pixels of its 2×2 render target, row by row.
///
/// Vertices are numbered from 0, in instance 0. A pixel's position is its centre, with a depth of
/// 0.5 and a `w` of 1. It is sample 0 of primitive 0, which faces the front and covers it.
pub const DRAWN_INVOCATIONS: usize = 4;

/// The binding number that stands for a shader's `var<immediate>`, which has none of its own.
pub const IMMEDIATE_BINDING: u32 = 999;

/// An entry point, and the dispatches or draws to make with it. It is compiled once for them all.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EntryJob {
    /// The WGSL, with every resource in group 0 under a number of its own.
    pub source: String,
    /// The entry point's name.
    pub entry_point: String,
    /// Its stage.
    pub stage: Stage,
    /// The size of a compute shader's workgroup.
    pub workgroup_size: [u32; 3],
    /// The resources that it reaches.
    pub bindings: Vec<Binding>,
    /// A vertex shader's attributes, or a fragment shader's varyings. Built-in inputs are implied.
    pub inputs: Vec<Port>,
    /// What a vertex or fragment shader returns.
    pub outputs: Vec<Port>,
    /// The inputs of each dispatch or draw.
    pub cases: Vec<Case>,
}

/// A resource that an entry point reaches.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Binding {
    /// The variable's name.
    pub name: String,
    /// Its binding number.
    pub binding: u32,
    /// What it is.
    pub kind: BindingKind,
}

/// What a resource is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BindingKind {
    /// `var<uniform>`.
    Uniform,
    /// `var<immediate>`, also known as push constants.
    Immediate,
    /// `var<storage>`.
    Storage {
        /// Whether it is `read_write`.
        writable: bool,
    },
    /// A texture of any kind.
    Texture(Texture),
    /// A sampler. Every one takes the nearest texel of the nearest level, and repeats at the edges.
    Sampler {
        /// Whether it compares. It then gives 1 where the reference is less than the texel.
        comparison: bool,
    },
}

/// A value that enters or leaves a vertex or fragment shader.
///
/// It takes one word for each component. An `f16` travels as the `f32` of the same value.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Port {
    /// How WGSL names it, as in `in.uv`. An output's name starts with `result`.
    pub name: String,
    /// How the pipeline finds it.
    pub place: Place,
    /// The type of its components.
    pub number: Number,
    /// How many it has.
    pub components: usize,
    /// What is inside its `@interpolate`, such as `flat, either`.
    pub interpolate: Option<String>,
}

/// How a pipeline finds a [`Port`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Place {
    /// `@location`.
    Location(u32),
    /// `@location(0) @blend_src(1)`.
    SecondBlendSource,
    /// A vertex's `position`, in WebGPU's clip space.
    Position,
    /// A vertex's `clip_distances`.
    ClipDistances,
    /// A fragment's `frag_depth`, before it is clamped.
    Depth,
    /// A fragment's `sample_mask`.
    SampleMask,
}

/// The type of a [`Port`]'s components, or of a texel's channels as a shader sees them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[expect(missing_docs, reason = "each is WGSL's type of that name")]
pub enum Number {
    F16,
    F32,
    I32,
    U32,
}

/// The inputs of one dispatch or draw.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Case {
    /// What each of the job's bindings holds at the start.
    ///
    /// A buffer is in WGSL's layout, a texture is as [`Texture`] says, and a sampler is empty.
    pub contents: Vec<Vec<u32>>,
    /// For each of the job's inputs, its components in one invocation after another.
    ///
    /// A varying is the same in every pixel if it is flat. Otherwise its values lie on a plane.
    pub inputs: Vec<Vec<u32>>,
    /// The workgroups to dispatch.
    pub workgroups: [u32; 3],
}

/// What one dispatch or draw gave: words, or what the language allows of each word.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer<Word = u32> {
    /// What each of the job's bindings holds at the end. One that is not writable is left empty.
    pub contents: Vec<Vec<Word>>,
    /// Each of the job's outputs, laid out as an input is, or `None` if the runner cannot see it.
    ///
    /// A pixel that was discarded has [`UNWRITTEN`](crate::UNWRITTEN) in every word.
    pub outputs: Vec<Option<Vec<Word>>>,
}

impl BindingKind {
    /// Whether a shader may change it.
    pub fn is_writable(self) -> bool {
        match self {
            Self::Storage { writable } => writable,
            Self::Texture(texture) => texture.is_writable(),
            Self::Uniform | Self::Immediate | Self::Sampler { .. } => false,
        }
    }
}

impl EntryJob {
    /// The place in [`Self::bindings`] of a binding number.
    pub fn binding_index(&self, binding: u32) -> Option<usize> {
        self.bindings.iter().position(|own| own.binding == binding)
    }
}
