//! What `check` found when it replayed a capture's draws.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Effect, Evidence, Verdict};

/// The outcome of replaying a capture.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    /// The most pixels that a vertex may move.
    pub threshold: f64,
    /// The draws in the capture.
    pub draws: usize,
    /// Those of them in which a compiler, or else the model, placed a vertex that is in view.
    pub compared_draws: usize,
    /// The worst vertex of each row that failed, the worst first.
    pub differences: Vec<Displacement>,
    /// What only the model of fast-math displaces, if it was not named as a runner. These fail nothing.
    pub modelled: Vec<Displacement>,
    /// Rows for each vertex shader on each runner. Draws with different verdicts are in different rows.
    pub checked: Vec<ReplayedDraws>,
    /// The draws that no runner was given.
    pub not_replayed: Vec<NotReplayed>,
}

/// Some draws of one vertex shader on one runner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplayedDraws {
    /// The shader.
    pub file: PathBuf,
    /// Its entry point.
    pub function: String,
    /// The target's [`crate::Target::id`].
    pub runner: String,
    /// How they came out. A draw passes only if one of its vertices was compared.
    pub verdict: Verdict,
    /// Their places in the capture, from 0.
    pub draws: Vec<usize>,
    /// The vertices that were compared.
    pub compared: usize,
    /// The furthest that one of those moved.
    pub pixels: Option<f64>,
    /// Why they were skipped, or what the error was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

/// Draws of one shader that cannot be replayed for one reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NotReplayed {
    /// The shader.
    pub file: PathBuf,
    /// Their places in the capture, from 0.
    pub draws: Vec<usize>,
    /// The reason.
    pub reason: String,
}

/// The vertex of one shader that a runner puts furthest from its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Displacement {
    /// The shader.
    pub file: PathBuf,
    /// The function that the line is in, or the entry point if no line is known.
    pub function: String,
    /// The line that causes it.
    pub line: Option<usize>,
    /// That line's text, and the experiment that found it.
    pub cause: Option<LineEvidence>,
    /// Why no line is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The target's [`crate::Target::id`].
    pub runner: String,
    /// What that runner's results are evidence of.
    pub evidence: Evidence,
    /// What becomes of the vertex.
    pub effect: Effect,
    /// How far it moves. Any other effect counts as the viewport's diagonal.
    pub pixels: f64,
    /// How far the centre of its draw's compared vertices moves. It is less if the shape is distorted.
    pub centre_pixels: Option<f64>,
    /// Its draw's place in the capture, from 0.
    pub draw: usize,
    /// Its place among that draw's sampled vertices.
    pub vertex: usize,
    /// Its attributes and indices, by name.
    pub input: BTreeMap<String, Value>,
    /// Its position in clip space, as the shader is written.
    pub right: Value,
    /// The position that the runner gave.
    pub got: Value,
    /// The draw's width and height in pixels.
    pub viewport: [f64; 2],
    /// Each of the draw's sampled vertices that was compared.
    pub vertices: Vec<PlacedVertex>,
}

/// Where a vertex belongs and where a runner put it, in pixels from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlacedVertex {
    /// Its place among the draw's sampled vertices.
    pub vertex: usize,
    /// Where it belongs, unless it is clipped by depth there or is not finite.
    pub right: Option<[f64; 2]>,
    /// Where it was put, likewise.
    pub got: Option<[f64; 2]>,
    /// How far apart those are.
    pub pixels: f64,
}

/// The experiment that pinned a displacement on a line: the draw was run again with fences on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineEvidence {
    /// The line as it is written.
    pub text: String,
    /// The target that ran it. It may be another variant of the displacement's runner.
    pub runner: String,
    /// The other lines that had fences both before and after. With none, this line alone is enough.
    pub other_lines: usize,
    /// The draw's displacement without fences on this line.
    pub pixels_before: f64,
    /// Its displacement with them.
    pub pixels_after: f64,
}
