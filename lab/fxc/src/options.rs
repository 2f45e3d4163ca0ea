//! Microsoft's two compilers, and how wgpu, Dawn and ANGLE call them.

use fp64_lab_kernel::Stage;
use strum::{Display, VariantArray};

pub(crate) const SKIP_VALIDATION: u32 = 1 << 1;
pub(crate) const SKIP_OPTIMIZATION: u32 = 1 << 2;
const PACK_MATRIX_ROW_MAJOR: u32 = 1 << 3;
const ENABLE_STRICTNESS: u32 = 1 << 11;
pub(crate) const IEEE_STRICTNESS: u32 = 1 << 13;
const OPTIMIZATION_LEVEL0: u32 = 1 << 14;
pub(crate) const OPTIMIZATION_LEVEL2: u32 = 3 << 14;
/// wgpu and Dawn both give DXC this on a device with `f16`. It changes no other shader.
const ENABLE_F16: &str = "-enable-16bit-types";

/// One of Microsoft's shader compilers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Product {
    /// FXC, for shader model 5.1, or 5.0 as ANGLE calls it.
    Fxc,
    /// DXC, for shader model 6.6.
    Dxc,
}

/// Whose flags to compile with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Flags {
    /// wgpu's in a release build: no IEEE strictness.
    Wgpu,
    /// Dawn's: IEEE strictness, and FXC's lowest level of optimisation.
    Dawn,
}

/// A stage at a shader model, as in `ps_5_0`.
pub(crate) fn profile(stage: Stage, model: &str) -> String {
    let stage = match stage {
        Stage::Compute => "cs",
        Stage::Fragment => "ps",
        Stage::Vertex => "vs",
    };
    format!("{stage}_{model}")
}

impl Product {
    /// The name of its library.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Fxc => "d3dcompiler_47.dll",
            Self::Dxc => "dxcompiler.dll",
        }
    }

    pub(crate) fn profile(self, stage: Stage) -> String {
        profile(stage, if self == Self::Fxc { "5_1" } else { "6_6" })
    }

    /// The flags, as the host takes them.
    pub(crate) fn options(self, flags: Flags) -> String {
        match (self, flags) {
            (Self::Fxc, Flags::Wgpu) => ENABLE_STRICTNESS.to_string(),
            (Self::Fxc, Flags::Dawn) => {
                (IEEE_STRICTNESS | OPTIMIZATION_LEVEL0 | PACK_MATRIX_ROW_MAJOR).to_string()
            }
            (Self::Dxc, Flags::Wgpu) => format!("-HV 2018 -no-warnings -Ges {ENABLE_F16}"),
            // Dawn asks for HLSL 2021, which refuses the `?:` on vectors that naga writes.
            (Self::Dxc, Flags::Dawn) => format!(
                "-HV 2018 -O3 -Zpr -Gis -opt-disable structurize-loop-exits-for-unroll {ENABLE_F16}"
            ),
        }
    }
}
