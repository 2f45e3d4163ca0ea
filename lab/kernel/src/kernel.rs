//! A shader that maps each lane's input words to its output words.
//!
//! Words travel in texels of four, lane after lane, so the same bytes serve as an `array<vec4u>`
//! in a compute shader and as an `rgba32uint` texture in the stages that have no storage buffers.

use serde::{Deserialize, Serialize};

/// The binding, in group 0, of the input buffer or texture.
pub const INPUT_BINDING: u32 = 0;
/// The binding, in group 0, of a compute kernel's output buffer. Resources take the later ones.
pub const OUTPUT_BINDING: u32 = 1;
/// Lanes in a compute workgroup.
pub const WORKGROUP_SIZE: usize = 64;
/// Words in a texel.
pub const TEXEL_WORDS: usize = 4;
/// Texels in a row of the input texture and of the render target.
pub const TEXTURE_WIDTH: usize = 1024;

/// A library, and the statements that one lane runs with it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Kernel {
    /// The language of the library and of the body.
    pub language: Language,
    /// The code under test. WGSL starts the shader, so its lines and offsets are the shader's.
    pub library: String,
    /// Starts every name that the lab adds, and occurs nowhere in the library.
    pub prefix: String,
    /// Declarations that the body needs besides the library's.
    pub helpers: String,
    /// Statements that read [`Kernel::input`] words and assign [`Kernel::output`] words.
    pub body: String,
    /// Words that a lane reads.
    pub input_words: usize,
    /// Words that a lane writes.
    pub output_words: usize,
    /// The library's resources, with their contents. The body need not reach them all.
    pub resources: Vec<Resource>,
}

/// The language that a library is written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    /// WGSL.
    #[default]
    Wgsl,
    /// GLSL ES 3.00, whose kernels are fragment or vertex shaders.
    Glsl,
}

/// A read-only resource of the library, in group 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Resource {
    /// The variable's name in the library.
    pub name: String,
    /// Its binding number.
    pub binding: u32,
    /// How it is bound.
    pub kind: ResourceKind,
    /// Its contents in WGSL's layout, padded to whole texels.
    pub words: Vec<u32>,
}

/// How a resource is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ResourceKind {
    /// `var<uniform>`.
    Uniform,
    /// `var<storage, read>`.
    Storage,
    /// A `texture_2d<f32>` of one `rgba32float` texel.
    FloatTexel,
    /// A `texture_2d<u32>` of one `rgba32uint` texel.
    UintTexel,
}

impl Kernel {
    /// A kernel over `library` that does nothing yet.
    pub fn over(library: &str) -> Self {
        let mut prefix = "lab_".to_owned();
        while library.contains(&prefix) {
            prefix.insert(0, 'x');
        }
        Self {
            language: Language::Wgsl,
            library: library.to_owned(),
            prefix,
            helpers: String::new(),
            body: String::new(),
            input_words: 0,
            output_words: 0,
            resources: Vec::new(),
        }
    }

    /// The `u32` expression for one of the lane's input words.
    pub fn input(&self, word: usize) -> String {
        self.word("in", word)
    }

    /// The `u32` place for one of the lane's output words.
    pub fn output(&self, word: usize) -> String {
        self.word("out", word)
    }

    fn word(&self, side: &str, word: usize) -> String {
        let component = ["x", "y", "z", "w"][word % TEXEL_WORDS];
        format!("{}{side}{}.{component}", self.prefix, word / TEXEL_WORDS)
    }

    /// Texels in one lane's input.
    pub fn input_texels(&self) -> usize {
        self.input_words.div_ceil(TEXEL_WORDS).max(1)
    }

    /// Texels in one lane's output.
    pub fn output_texels(&self) -> usize {
        self.output_words.div_ceil(TEXEL_WORDS).max(1)
    }
}
