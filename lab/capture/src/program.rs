//! A capture, and the programs in it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Draw, Texture};

/// What was recorded from one page.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Capture {
    /// The page's address without its query, fragment or password, or a file's name.
    pub page: String,
    /// The hosts that the page asked for and was refused.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blocked: Vec<String>,
    /// What the page did that is not recorded, one sentence each. A draw has its own list.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    /// The programs and pipelines that the page made, whether or not it drew with them.
    pub programs: Vec<Program>,
    /// The draws that were kept.
    pub draws: Vec<Draw>,
    /// The textures that draws refer to by their place here.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub textures: Vec<Texture>,
    /// Each shader's text, by the name of its file in the folder.
    #[serde(skip)]
    pub shaders: BTreeMap<String, String>,
}

/// The browser's interface that a program was made through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "each is the API of that name")]
pub enum Api {
    Webgl1,
    Webgl2,
    Webgpu,
}

/// A linked WebGL program, or a WebGPU pipeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Program {
    /// What draws call it. No other program of the capture has this name.
    pub name: String,
    /// Its API, which also tells the language of its shaders.
    pub api: Api,
    /// Its vertex stage.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vertex: Option<Entry>,
    /// Its fragment stage.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fragment: Option<Entry>,
    /// Its compute stage. Dispatches are not recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compute: Option<Entry>,
}

/// One stage of a program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// The shader's file in the folder, which is its key in [`Capture::shaders`].
    pub file: String,
    /// The function that is run. In GLSL it is `main`.
    pub entry_point: String,
    /// The values that the pipeline gave to WGSL's `override`s, by name or by `@id`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub overrides: BTreeMap<String, f64>,
}

impl Program {
    /// Each stage that it has.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        [&self.vertex, &self.fragment, &self.compute].into_iter().flatten()
    }
}

impl Capture {
    /// The program of a name. In a capture that was read, every draw's program is there.
    pub fn program(&self, name: &str) -> Option<&Program> {
        self.programs.iter().find(|program| program.name == name)
    }
}
