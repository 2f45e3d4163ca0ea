//! A capture: the shaders of a running page, with the inputs of some of its draws.
//!
//! It is a folder with `capture.json` and one plain file for each shader. This crate is the format
//! alone, and needs no browser. `fp64-lab-recorder` makes captures.

mod draw;
mod folder;
mod json;
mod program;
mod samples;
mod texture;
mod value;

pub use draw::{Draw, Topology, Vertex, Viewport, binding_key};
pub use folder::{CaptureError, FORMAT, MANIFEST, MAX_BYTES, is_capture};
pub use program::{Api, Capture, Entry, Program};
pub use samples::Row;
pub use texture::{Filter, Sampler, Texels, Texture, Wrap};
pub use value::{Scalar, Value, Words};
