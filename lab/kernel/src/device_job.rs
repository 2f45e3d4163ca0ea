//! An entry point as a whole pipeline, which wgpu and a browser run alike.

use serde::{Deserialize, Serialize};

use crate::{Binding, BindingKind, Number, Stage, Texture};

/// The entry point of [`DeviceJob::partner`].
pub const PARTNER_ENTRY_POINT: &str = "main";

/// A pipeline and its runs. A device submits them together, and answers with one buffer's words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DeviceJob {
    /// The WGSL that is under test.
    pub source: String,
    /// Its entry point.
    pub entry_point: String,
    /// Its stage. A vertex shader draws points, and a fragment shader gets a triangle.
    pub stage: Stage,
    /// The keys of its overrides that have no default. Each is set to 1.
    pub unset_overrides: Vec<String>,
    /// The WGSL of a draw's other stage, which the lab wrote.
    pub partner: String,
    /// The resources, all in group 0.
    pub bindings: Vec<Binding>,
    /// The vertex attributes, which lie end to end in one buffer.
    pub attributes: Vec<Attribute>,
    /// The vertices in each draw.
    pub vertices_per_draw: u32,
    /// What is drawn to.
    pub targets: Vec<RenderTarget>,
    /// The dispatches or render passes.
    pub runs: Vec<Run>,
    /// The size of the buffer that is read back.
    pub readback_bytes: u64,
}

impl DeviceJob {
    /// The words of a run's `var<immediate>`, which are none if the shader has none.
    pub fn immediates<'a>(&self, run: &'a Run) -> &'a [u32] {
        let index = self.bindings.iter().position(|one| one.kind == BindingKind::Immediate);
        index.map_or(&[], |index| &run.bindings[index].words)
    }
}

/// A vertex attribute, with one word for each component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attribute {
    /// Its `@location`.
    pub location: u32,
    /// The type of its components. An `f16` is stored as an `f32`.
    pub number: Number,
    /// How many it has.
    pub components: usize,
}

/// A texture that is drawn to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RenderTarget {
    /// Its `@location`, or `None` for the depths, which start as 0.
    pub location: Option<u32>,
    /// Its format and size.
    pub texture: Texture,
}

/// One dispatch or render pass, with resources of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// The memory of each of the job's bindings.
    pub bindings: Vec<Memory>,
    /// The memory of each of its targets.
    pub targets: Vec<Memory>,
    /// The vertex buffer of each draw.
    pub draws: Vec<Vec<u32>>,
    /// The workgroups to dispatch.
    pub workgroups: [u32; 3],
}

/// What a buffer or a texture starts with, and where it is copied to at the end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Memory {
    /// A buffer's words, or a texture's stored texels with no gap between rows or levels.
    pub words: Vec<u32>,
    /// Its place in the buffer that is read back, if it is read.
    pub read_at: Option<Readback>,
}

/// A place in the buffer that is read back. What a device cannot copy is left as 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Readback {
    /// Its first byte.
    pub offset: u64,
    /// The bytes from the start of one row of a texture to the next.
    pub bytes_per_row: u32,
}
