//! The limits at which FXC refuses a shader. It documents none on inlined size.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

/// The temporary registers, indexable ones included, that shader model 5 allows.
pub(crate) const FXC_MAX_TEMPORARIES: u64 = 4096;
/// How deeply shader model 5 lets flow control nest.
pub(crate) const FXC_MAX_NESTING: u64 = 64;
/// The bytes of workgroup memory that shader model 5 allows.
pub(crate) const FXC_MAX_WORKGROUP_BYTES: u64 = 32_768;

/// A kind of shader that FXC refuses. It displays as the fault, FXC's code for it, and the cure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[derive(strum::EnumIter)]
#[serde(rename_all = "kebab-case")]
#[error("{} ({}); {}", self.fault(), self.code(), self.cure())]
pub enum FxcLimit {
    /// Too many registers, with their number.
    Temporaries(u64),
    /// Too deep, with the depth.
    Nesting(u64),
    /// In this function, a register's component is chosen at run time.
    ComponentWrite(String),
    /// In this function, a loop has to be unrolled and has no end that FXC can know.
    CannotUnroll(String),
    /// A loop has to be unrolled, and only some paths return from it.
    ReturnInUnrolled,
    /// A function with a result ends in `discard`.
    NoReturn,
    /// A case of a `switch` ends in `discard`.
    OpenCase,
    /// GLSL has a `continue` in a `switch`.
    ContinueInSwitch,
    /// A barrier is in a branch or loop that only some invocations may take.
    BarrierInBranch,
    /// A barrier is in a `switch`, or after a `return`, that only some invocations may take.
    BarrierAfterReturn,
    /// A barrier is under a test of the result of a function that returns early.
    BarrierAfterEarlyResult,
    /// A whole group writes different values to one place in workgroup memory.
    WorkgroupRace,
    /// The same, in a buffer or a texture.
    ResourceRace,
    /// A derivative depends on a read of a buffer or texture that may be written.
    DerivativeOfWritable,
    /// Too much workgroup memory, with its bytes.
    WorkgroupMemory(u64),
    /// An index folds to a constant that is out of bounds.
    OutOfBounds,
    /// In GLSL, an integer divisor folds to zero.
    DivisionByZero,
    /// GLSL has a loop with no way out.
    EndlessLoop,
    /// WGSL has this name, which FXC reserves and naga does not change.
    ReservedName(String),
}

impl FxcLimit {
    /// The number of FXC's error.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Temporaries(_) => "X4505",
            Self::Nesting(_) => "X3705",
            Self::ComponentWrite(_) => "X3500",
            Self::CannotUnroll(_) | Self::ReturnInUnrolled => "X3511",
            Self::NoReturn => "X3507",
            Self::OpenCase => "X3533",
            Self::ContinueInSwitch => "X3708",
            Self::BarrierInBranch | Self::BarrierAfterEarlyResult => "X3663",
            Self::BarrierAfterReturn => "X4026",
            Self::WorkgroupRace => "X3695",
            Self::ResourceRace => "X3694",
            Self::WorkgroupMemory(_) => "X4586",
            Self::DerivativeOfWritable => "X3662",
            Self::OutOfBounds => "X3504",
            Self::DivisionByZero => "X4010",
            Self::EndlessLoop => "X3696",
            Self::ReservedName(name) if name.starts_with("sampler") => "X3000",
            Self::ReservedName(_) => "X3086",
        }
    }

    /// What is wrong.
    pub fn fault(&self) -> String {
        let fixed = match self {
            Self::Temporaries(count) => {
                return format!(
                    "an estimated {count} temporaries are live at once, and FXC allows \
                     {FXC_MAX_TEMPORARIES}"
                );
            }
            Self::Nesting(depth) => {
                return format!(
                    "branches and loops nest {depth} deep after inlining, and FXC refuses what it \
                     cannot flatten to {FXC_MAX_NESTING}"
                );
            }
            Self::ComponentWrite(function) => {
                return format!(
                    "`{function}` writes at a run-time index to a vector, a matrix or an array in a \
                     struct, which FXC refuses"
                );
            }
            Self::CannotUnroll(function) => {
                return format!("FXC has to unroll a loop in `{function}` and cannot find its end");
            }
            Self::WorkgroupMemory(bytes) => {
                return format!(
                    "workgroup memory comes to {bytes} bytes, and FXC allows {FXC_MAX_WORKGROUP_BYTES}"
                );
            }
            Self::ReservedName(name) => return format!("`{name}` is a keyword to FXC"),
            Self::ReturnInUnrolled => "FXC has to unroll a loop, and cannot past a `return` in it",
            Self::NoReturn => "a function ends in `discard`, and FXC wants a value from every path",
            Self::OpenCase => "a case ends in `discard`, which FXC takes to fall through",
            Self::ContinueInSwitch => "FXC allows no `continue` in a `switch`",
            Self::BarrierInBranch | Self::BarrierAfterReturn => {
                "FXC cannot tell that every invocation reaches a barrier"
            }
            Self::BarrierAfterEarlyResult => {
                "a barrier depends on a function that returns early, whose result FXC takes to vary"
            }
            Self::WorkgroupRace => {
                "every invocation writes its own value to one place in workgroup memory"
            }
            Self::ResourceRace => {
                "every invocation writes its own value to one place in a buffer or texture"
            }
            Self::DerivativeOfWritable => {
                "a derivative or a sample depends on a read of writable storage"
            }
            Self::OutOfBounds => "FXC works out that an index is out of bounds",
            Self::DivisionByZero => "FXC works out that an integer is divided by zero",
            Self::EndlessLoop => "a loop has no way out",
        };
        fixed.to_owned()
    }

    /// The change after which FXC takes the shader.
    pub fn cure(&self) -> &'static str {
        match self {
            Self::Temporaries(_) | Self::WorkgroupMemory(_) => "move large arrays to a buffer",
            Self::Nesting(_) => "flatten them, or use `select`",
            Self::ComponentWrite(_) => "use an array that is a variable of its own",
            Self::CannotUnroll(_) => {
                "give it a constant bound of at most 1024 and step its counter before any `break`, \
                 or move derivatives and writes to `vector[i]` out of it"
            }
            Self::ReturnInUnrolled => "`break` instead, and return after the loop",
            Self::NoReturn => "add a `return` after the `discard`",
            Self::OpenCase => "add a `break` after the `discard`",
            Self::ContinueInSwitch => "set a flag in the case, and `continue` after the `switch`",
            Self::BarrierInBranch | Self::BarrierAfterReturn => {
                "keep the barrier out of the branch, or pass what it tests through \
                 `workgroupUniformLoad`"
            }
            Self::WorkgroupRace | Self::ResourceRace => {
                "write only where `local_invocation_index` is 0, or use an atomic"
            }
            Self::DerivativeOfWritable => "declare the storage `read`, or use `textureSampleLevel`",
            Self::OutOfBounds => "end the loop at the array's length, or clamp the index",
            Self::ReservedName(_) => "rename it",
            Self::BarrierAfterEarlyResult => "give that function one `return`, at its end",
            Self::DivisionByZero => "divide by `max(divisor, 1)`",
            Self::EndlessLoop => "give it a bound, or a `break`; FXC does not count `discard`",
        }
    }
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
