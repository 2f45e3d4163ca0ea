//! The languages that naga writes, and what it writes in them.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

/// One of naga's output languages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Display, EnumString, VariantArray, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    /// Metal Shading Language.
    Msl,
    /// HLSL, as FXC and DXC take it.
    Hlsl,
    /// SPIR-V for Vulkan.
    Spirv,
    /// GLSL.
    Glsl,
}

/// A pipeline stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Display, EnumString, VariantArray, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// A compute shader.
    Compute,
    /// A fragment shader.
    Fragment,
    /// A vertex shader.
    Vertex,
}

/// A back end's output.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Code {
    /// MSL, HLSL or GLSL.
    Text(String),
    /// A SPIR-V module.
    Words(Vec<u32>),
}
