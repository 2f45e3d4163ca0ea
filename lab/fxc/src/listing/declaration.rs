//! Reads the declarations of a listing.

use fp64_lab_kernel::Stage;
use rspirv::spirv::Dim;

use super::parse::{number, numbers};
use crate::spirv::{Image, Type};

pub(super) enum Declaration<'a> {
    /// Says nothing that the signatures and the instructions do not.
    Redundant,
    Stage(Stage),
    WorkgroupSize([u32; 3]),
    /// An input that is in no signature, such as `vThreadID`.
    SystemValue(&'a str),
    /// An array of registers, with its length.
    Array(&'a str, u32),
    /// The array `icb`, with four words for each element.
    Constants(Vec<u32>),
    /// Group-shared memory. Unless it is raw, it has the bytes of an element as its stride.
    Shared {
        name: &'a str,
        stride: Option<u32>,
        bytes: u32,
    },
    Resource {
        name: &'a str,
        class: Class,
        register: u32,
        space: u32,
    },
    /// A resource of shader model 5.0, which is named after its register. A buffer has its rows.
    Register(String, Class, u32),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    ConstantBuffer,
    RawBuffer,
    /// A buffer of elements, which naga declares only for the indices of its samplers.
    StructuredBuffer,
    /// Group-shared memory, with the bytes in an element unless it is raw.
    Shared(Option<u32>),
    Texture(Image),
    /// A sampler, or a heap of them.
    Sampler {
        comparison: bool,
    },
}

impl<'a> Declaration<'a> {
    pub fn parse(name: &str, rest: &'a str) -> Option<Self> {
        match name {
            "cs_5_1" => Some(Self::Stage(Stage::Compute)),
            "vs_5_1" => Some(Self::Stage(Stage::Vertex)),
            "ps_5_0" | "ps_5_1" => Some(Self::Stage(Stage::Fragment)),
            "dcl_input" if !rest.starts_with('v') => None,
            "dcl_input" if !rest[1..].starts_with(|next: char| next.is_ascii_digit()) => {
                Some(Self::SystemValue(rest.split('.').next()?))
            }
            "dcl_globalFlags" | "dcl_temps" => Some(Self::Redundant),
            _ if name.starts_with("dcl_input") || name.starts_with("dcl_output") => {
                Some(Self::Redundant)
            }
            "dcl_thread_group" => Some(Self::WorkgroupSize(numbers(rest)?.try_into().ok()?)),
            "dcl_indexableTemp" => {
                let (name, length) = rest.split_once(']')?.0.split_once('[')?;
                Some(Self::Array(name, number(length)?))
            }
            "dcl_immediateConstantBuffer" => numbers(rest).map(Self::Constants),
            "dcl_tgsm_raw" | "dcl_tgsm_structured" => {
                let (name, sizes) = rest.split_once(',')?;
                let (stride, bytes) = match numbers(sizes)?[..] {
                    [bytes] => (None, bytes),
                    [stride, count] => (Some(stride), stride.checked_mul(count)?),
                    _ => return None,
                };
                Some(Self::Shared { name, stride, bytes })
            }
            "dcl_constantbuffer" if !rest.contains("space=") => {
                let (name, rows) = rest.split_once(']')?.0.split_once('[')?;
                Some(Self::Register(name.to_lowercase(), Class::ConstantBuffer, number(rows)?))
            }
            "dcl_constantbuffer" => Self::resource(Class::ConstantBuffer, rest),
            "dcl_resource_raw" | "dcl_uav_raw" | "dcl_uav_raw_glc" => {
                Self::resource(Class::RawBuffer, rest)
            }
            "dcl_resource_structured" => Self::resource(Class::StructuredBuffer, rest),
            "dcl_sampler" => Self::resource(
                Class::Sampler { comparison: rest.contains("mode_comparison") },
                rest,
            ),
            _ => {
                let (channels, rest) = rest.split_once(") ")?;
                let class = Class::Texture(parse_image(name, channels)?);
                match rest.contains("space=") {
                    true => Self::resource(class, rest),
                    false => Some(Self::Register(rest.to_owned(), class, 0)),
                }
            }
        }
    }

    /// As in `T1[6:6], space=0`. A range of several registers is an array of resources.
    fn resource(class: Class, text: &'a str) -> Option<Self> {
        let (name, range) = text.split_once('[')?;
        let (first, last) = range.split_once(']')?.0.split_once(':')?;
        let (register, space) = (number(first)?, number(text.split_once("space=")?.1)?);
        let is_covered = first == last || matches!(class, Class::Sampler { .. });
        is_covered.then_some(Self::Resource { name, class, register, space })
    }
}

/// Reads the likes of `dcl_resource_texture2dms(0)` and `(float,float,float,float`.
fn parse_image(name: &str, channels: &str) -> Option<Image> {
    let (view, shape) = name.split_once("_texture")?;
    let shape = shape.split(['(', '_']).next()?;
    let single = shape.strip_suffix("array");
    let (dimension, multisampled) = match single.unwrap_or(shape) {
        "1d" => (Dim::Dim1D, false),
        "2d" => (Dim::Dim2D, false),
        "2dms" => (Dim::Dim2D, true),
        "3d" => (Dim::Dim3D, false),
        "cube" => (Dim::DimCube, false),
        _ => return None,
    };
    Some(Image {
        dimension,
        arrayed: single.is_some(),
        multisampled,
        is_storage: view == "dcl_uav_typed",
        channel: if channels.contains("int") { Type::Word } else { Type::Float },
    })
}
