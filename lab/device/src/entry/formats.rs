//! wgpu's names for the formats of textures and vertex attributes.

use fp64_lab_kernel::{Attribute, Dimension, Encoding, Number, Texture, TextureClass};
use wgpu::{TextureFormat, TextureViewDimension, VertexFormat};

pub(super) fn texture_format(Texture { class, format, .. }: Texture) -> TextureFormat {
    use TextureFormat::*;
    let [one, two, four] = match (format.bits, format.encoding) {
        (16, _) if class == TextureClass::Depth => return Depth16Unorm,
        _ if class == TextureClass::Depth => return Depth32Float,
        _ if format.is_bgra => return Bgra8Unorm,
        (8, Encoding::Unorm) => [R8Unorm, Rg8Unorm, Rgba8Unorm],
        (8, Encoding::Snorm) => [R8Snorm, Rg8Snorm, Rgba8Snorm],
        (8, Encoding::Uint) => [R8Uint, Rg8Uint, Rgba8Uint],
        (8, Encoding::Sint) => [R8Sint, Rg8Sint, Rgba8Sint],
        (_, Encoding::Unorm) => [R16Unorm, Rg16Unorm, Rgba16Unorm],
        (_, Encoding::Snorm) => [R16Snorm, Rg16Snorm, Rgba16Snorm],
        (16, Encoding::Uint) => [R16Uint, Rg16Uint, Rgba16Uint],
        (16, Encoding::Sint) => [R16Sint, Rg16Sint, Rgba16Sint],
        (16, Encoding::Float) => [R16Float, Rg16Float, Rgba16Float],
        (_, Encoding::Uint) => [R32Uint, Rg32Uint, Rgba32Uint],
        (_, Encoding::Sint) => [R32Sint, Rg32Sint, Rgba32Sint],
        (_, Encoding::Float) => [R32Float, Rg32Float, Rgba32Float],
    };
    match format.channels {
        1 => one,
        2 => two,
        _ => four,
    }
}

pub(super) fn view_dimension(dimension: Dimension) -> TextureViewDimension {
    match dimension {
        Dimension::D1 => TextureViewDimension::D1,
        Dimension::D2 => TextureViewDimension::D2,
        Dimension::D2Array => TextureViewDimension::D2Array,
        Dimension::D3 => TextureViewDimension::D3,
        Dimension::Cube => TextureViewDimension::Cube,
        Dimension::CubeArray => TextureViewDimension::CubeArray,
    }
}

pub(super) fn vertex_format(Attribute { number, components, .. }: Attribute) -> VertexFormat {
    use VertexFormat::*;
    let by_components = match number {
        Number::F16 | Number::F32 => [Float32, Float32x2, Float32x3, Float32x4],
        Number::I32 => [Sint32, Sint32x2, Sint32x3, Sint32x4],
        Number::U32 => [Uint32, Uint32x2, Uint32x3, Uint32x4],
    };
    by_components[components.clamp(1, by_components.len()) - 1]
}
