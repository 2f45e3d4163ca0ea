//! What naga can be asked to write, and what it returns.

use std::collections::BTreeMap;

use fp64_lab_kernel::{Backend, Code};
use serde::{Deserialize, Serialize};

/// A back end at one language version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Dialect {
    /// MSL 3.2.
    Msl,
    /// Shader model 5.1, which wgpu writes for FXC.
    Hlsl,
    /// Shader model 6.6, which wgpu writes for DXC on a device that has it.
    Hlsl6,
    /// SPIR-V 1.6, for Vulkan 1.3.
    Spirv,
    /// Desktop GLSL 4.50.
    Glsl,
    /// GLSL ES 3.00, as WebGL2 gets it. It has no compute stage.
    GlslEs300,
}

impl From<Backend> for Dialect {
    fn from(backend: Backend) -> Self {
        match backend {
            Backend::Msl => Self::Msl,
            Backend::Hlsl => Self::Hlsl,
            Backend::Spirv => Self::Spirv,
            Backend::Glsl => Self::Glsl,
        }
    }
}

/// One entry point, and the code that it reaches, in one dialect.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Translation {
    /// The code.
    pub code: Code,
    /// The entry point's name in that code.
    pub entry_point: String,
    /// The WGSL binding number of each GLSL block and sampler, and of each MSL `buffer(N)`,
    /// `texture(N)` and `sizeN`.
    pub bindings: BTreeMap<String, u32>,
}

impl Translation {
    /// The code, unless it is SPIR-V.
    pub fn text(&self) -> Option<&str> {
        match &self.code {
            Code::Text(text) => Some(text),
            Code::Words(_) => None,
        }
    }

    /// The code, if it is SPIR-V.
    pub fn words(&self) -> Option<&[u32]> {
        match &self.code {
            Code::Text(_) => None,
            Code::Words(words) => Some(words),
        }
    }
}
