//! One draw call, with all that its vertex stage reads.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Sampler, Value, Words};

/// A draw call, and a sample of its vertices.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Draw {
    /// The name of its program, which has a vertex stage.
    pub program: String,
    /// What its vertices make.
    pub topology: Topology,
    /// Whether it went into a texture or nowhere, and not straight to a canvas.
    pub offscreen: bool,
    /// The pixels that clip space was mapped to.
    pub viewport: Viewport,
    /// How many vertices, or indices, each instance had.
    pub vertex_count: u32,
    /// How many instances were drawn.
    pub instance_count: u32,
    /// Each input of the vertex stage that is not recorded, and why. Replaying without it is a guess.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    /// GLSL's uniforms of both stages, loose or in blocks, as the shader names them: `project.center`,
    /// `lights[1].color`. One that the browser's compiler found unused is left out.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub uniforms: BTreeMap<String, Value>,
    /// The bound part of each of WGSL's buffers, by [`binding_key`].
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub buffers: BTreeMap<String, Words>,
    /// The textures that the vertex stage reads, as places in [`crate::Capture::textures`]. The key
    /// is a GLSL sampler's name, or a [`binding_key`].
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub textures: BTreeMap<String, usize>,
    /// How they are sampled, with the same kind of key.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub samplers: BTreeMap<String, Sampler>,
    /// The sample.
    pub vertices: Vec<Vertex>,
}

/// The key of a WGSL resource in a draw, as in `0.3`.
pub fn binding_key(group: u32, binding: u32) -> String {
    format!("{group}.{binding}")
}

/// What a draw's vertices make.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "each is the WebGPU or WebGL primitive of that name")]
pub enum Topology {
    PointList,
    LineList,
    LineLoop,
    LineStrip,
    #[default]
    TriangleList,
    TriangleStrip,
    TriangleFan,
}

/// A rectangle in device pixels. Its origin is at the bottom in WebGL, and at the top in WebGPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the usual four")]
#[serde(deny_unknown_fields)]
pub struct Viewport {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// The inputs of one run of a vertex shader.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vertex {
    /// `gl_VertexID` or `vertex_index`.
    pub vertex: u32,
    /// `gl_InstanceID` or `instance_index`.
    pub instance: u32,
    /// Its attributes, converted from their formats as the shader gets them.
    ///
    /// In GLSL the key is the name, the value has the declared type, and an unused one is left out.
    /// In WGSL the key is the location, and the value is filled to four components with 0, 0, 0, 1.
    pub attributes: BTreeMap<String, Value>,
}
