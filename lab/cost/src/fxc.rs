//! The limits at which FXC refuses a shader. It documents none on inlined size.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

/// The temporary registers, indexable ones included, that shader model 5 allows.
pub(crate) const FXC_MAX_TEMPORARIES: u64 = 4096;
/// How deeply shader model 5 lets flow control nest.
pub(crate) const FXC_MAX_NESTING: u64 = 64;

/// A hard limit that a shader is over, with the shader's count or the function at fault.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub enum FxcLimit {
    /// Too many registers.
    #[error(
        "an estimated {0} temporaries are live at once, and FXC allows {FXC_MAX_TEMPORARIES} \
         (X4505); move large arrays to a buffer"
    )]
    Temporaries(u64),
    /// Too deep.
    #[error(
        "branches and loops nest {0} deep after inlining, and FXC refuses what it cannot flatten \
         to {FXC_MAX_NESTING} (X3705); flatten them, or use `select`"
    )]
    Nesting(u64),
    /// A register's component cannot be chosen at run time.
    #[error(
        "`{0}` writes at a run-time index to a vector, a matrix or an array in a struct, which FXC \
         refuses (X3500); use an array that is a variable of its own"
    )]
    ComponentWrite(String),
    /// A loop has to be unrolled, and has no end that FXC can know.
    #[error(
        "FXC has to unroll a loop in `{0}` and cannot find its end (X3511); give it a constant \
         bound of at most 1024, or move derivatives and writes to `vector[i]` out of it"
    )]
    CannotUnroll(String),
}

/// The first thing in naga's HLSL that needs shader model 6, which only DXC compiles.
pub fn beyond_fxc(hlsl: &str) -> Option<&str> {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        let words = r"(?x-u)\b(
            Wave(Active(Sum|Product|Min|Max|Bit(And|Or|Xor)|A(ll|ny)True|Ballot)|Prefix(Sum|Product))
            | Wave(ReadLane(At|First)|GetLane(Count|Index)) | QuadRead(Across(X|Y|Diagonal)|LaneAt)
            | RayQuery | u?int64_t[2-4]? | half[2-4]? | SV_Barycentrics | SV_ViewID
        )\b";
        Regex::new(words).expect("the pattern is valid")
    });
    WORDS.find(hlsl).map(|word| word.as_str())
}
