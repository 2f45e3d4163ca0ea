//! What a simulation finds.

use serde::{Deserialize, Serialize};
use strum::Display;

use crate::work::add_product;
use crate::{FxcLimit, Work};

/// The translator that writes the HLSL, which also settles FXC's flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Route {
    /// WGSL through naga, as wgpu compiles it.
    #[default]
    #[strum(to_string = "naga")]
    Naga,
    /// GLSL through ANGLE, as a browser compiles it for WebGL.
    #[strum(to_string = "ANGLE")]
    Angle,
}

/// A place in the text that the SPIR-V was made from.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Site {
    /// The function that it is in.
    pub function: String,
    /// From 1, or 0 if the SPIR-V has no lines.
    pub line: u32,
    /// From 1, in bytes.
    pub column: u32,
}

/// An edit to simulate without making it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// The loop that starts here is never unrolled.
    KeepRolled(Site),
    /// The call here costs nothing.
    FreeCall(Site),
    /// Every call of the function with this name costs nothing.
    FreeFunction(String),
}

/// What FXC makes of one entry point.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Simulation {
    /// How much work it has.
    pub counts: FxcCounts,
    /// What it refuses. The counts are then those of the shader as if it did not.
    pub refusals: Vec<FxcRefusal>,
    /// The loops that it unrolls, largest first.
    pub loops: Vec<UnrolledLoop>,
    /// The calls that it inlines, largest first. Their sizes overlap, since calls nest.
    pub calls: Vec<CallSite>,
    /// Whether the shader was too large to follow to its end, so that a refusal may be missing.
    pub is_partial: bool,
}

/// FXC's work on a shader, in the operations that [`Work`] counts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct FxcCounts {
    /// The code after inlining, unrolling and the folding of constants.
    pub emitted: Work,
    /// The part of it that reaches an output.
    pub live: Work,
    /// The operations that FXC reads, with those that it folds and its trial runs of each loop.
    pub visited: u64,
    /// The calls that it inlines.
    pub calls: u64,
    /// The turns of the loops that it unrolls.
    pub turns: u64,
    /// The live operations, each counted once for every kept loop around it.
    pub looped: u64,
    /// The live operations, each counted once for every branch around it.
    pub branched: u64,
    /// The live operations under branches that ANGLE has FXC flatten, so that both arms run.
    pub flattened: u64,
    /// The live values that are chosen where branches or turns meet.
    pub merges: u64,
    /// The live reads of textures.
    pub samples: u64,
    /// The live derivatives, with the samples that take one.
    pub derivatives: u64,
    /// Those of them that only some pixels reach.
    pub divergent_derivatives: u64,
    /// The registers of local arrays that are indexed at run time.
    pub array_elements: u64,
    /// The live float operations, with each component of a vector counted.
    pub float_scalars: u64,
    /// The elements that each read of a uniform at a run-time index may pick, summed as `visited` is.
    pub candidates: u64,
    /// The same for the registers of constant tables.
    pub table_candidates: u64,
    /// The most words that are written to one value or record of a buffer.
    pub largest_write: u64,
    /// The matrices in the largest array of structs that ANGLE copies out of a uniform block.
    pub copied_matrices: u64,
    /// The words of workgroup memory that it uses.
    pub workgroup_words: u64,
    /// The deepest nesting of live branches and loops.
    pub nesting: u64,
    /// An estimate of the registers that are live at once, with those of the arrays.
    pub temporaries: u64,
}

impl FxcCounts {
    /// Adds `times` copies of other code, each of which runs after the last has ended.
    pub fn add(&mut self, other: &Self, times: u64) {
        self.emitted.add(&other.emitted, times);
        self.live.add(&other.live, times);
        for (total, count) in [
            (&mut self.visited, other.visited),
            (&mut self.calls, other.calls),
            (&mut self.turns, other.turns),
            (&mut self.looped, other.looped),
            (&mut self.branched, other.branched),
            (&mut self.flattened, other.flattened),
            (&mut self.merges, other.merges),
            (&mut self.samples, other.samples),
            (&mut self.derivatives, other.derivatives),
            (&mut self.divergent_derivatives, other.divergent_derivatives),
            (&mut self.float_scalars, other.float_scalars),
            (&mut self.candidates, other.candidates),
            (&mut self.table_candidates, other.table_candidates),
            (&mut self.array_elements, other.array_elements),
        ] {
            add_product(total, count, times);
        }
        self.nesting = self.nesting.max(other.nesting);
        self.largest_write = self.largest_write.max(other.largest_write);
        self.copied_matrices = self.copied_matrices.max(other.copied_matrices);
        self.workgroup_words = self.workgroup_words.max(other.workgroup_words);
        self.temporaries = self.temporaries.max(other.temporaries);
    }
}

/// Something that FXC refuses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FxcRefusal {
    /// What kind of thing it is, with FXC's code for it and its cure.
    pub limit: FxcLimit,
    /// The statement that FXC refuses.
    pub site: Site,
    /// The branch, jump or statement elsewhere that makes it do so.
    pub cause: Option<Site>,
}

/// One loop of the source that FXC unrolls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnrolledLoop {
    /// Where it starts.
    pub site: Site,
    /// The most turns that any copy of it makes.
    pub turns: u64,
    /// The copies of the whole loop that inlining and outer loops make.
    pub copies: u64,
    /// Why it is unrolled.
    pub reason: UnrollReason,
    /// The derivative or the write that forces it.
    pub construct: Option<Site>,
    /// For a derivative, the branch or jump that parts the pixels.
    pub cause: Option<Site>,
    /// The operations that all of its copies come to.
    pub size: u64,
}

/// Why FXC unrolls a loop. It displays as a clause about the loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum UnrollReason {
    /// FXC warns of this as X3570.
    #[strum(to_string = "it takes a derivative, and only some pixels reach it")]
    DivergentEntry,
    /// X3570 too.
    #[strum(to_string = "it takes a derivative, and some pixels leave it before others")]
    DivergentExit,
    /// FXC warns of this as X3550.
    #[strum(to_string = "its counter chooses the part of a vector, matrix or struct to write")]
    ComponentWrite,
    /// The need to unroll passes outwards.
    #[strum(to_string = "a loop inside it has to be unrolled")]
    InnerLoop,
    /// Only ANGLE's loops are unrolled by choice.
    #[strum(to_string = "its count is a constant")]
    Chosen,
}

impl UnrollReason {
    /// The change after which FXC keeps the loop.
    pub fn cure(self, route: Route) -> &'static str {
        match self {
            Self::DivergentEntry | Self::DivergentExit => match route {
                Route::Naga => {
                    "take derivatives before the loop, and sample inside it with `textureSampleGrad` or \
                 `textureSampleLevel`"
                }
                Route::Angle => {
                    "take derivatives before the loop, and sample inside it with `textureGrad` or \
                 `textureLod`"
                }
            },
            Self::ComponentWrite | Self::InnerLoop => {
                "write to an array that is a variable of its own"
            }
            Self::Chosen => "take its count from a uniform",
        }
    }
}

/// One call in the source, with all that it brings in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallSite {
    /// Where it is.
    pub site: Site,
    /// The function that it calls.
    pub callee: String,
    /// The copies that inlining and unrolling make of it.
    pub copies: u64,
    /// The operations that all of them come to, with their own calls.
    pub size: u64,
}
