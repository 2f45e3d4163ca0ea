//! What an entry point takes and gives, as the job that runs it.

use fp64_lab_kernel::{
    Binding, BindingKind, Dimension, Encoding, EntryJob, IMMEDIATE_BINDING, Number, Place, Port,
    Stage, TEXEL_WORDS, TexelFormat, Texture, TextureClass,
};
use naga::common::wgsl::{ToWgsl, TryToWgsl, TypeContext};
use naga::{
    AddressSpace, ArraySize, BuiltIn, Expression, GlobalVariable, Handle, ImageClass,
    ImageDimension, Module, SampleLevel, ScalarKind, StorageAccess, Type, TypeInner,
};

use crate::field::{Field, Scalar, fields};

/// The largest buffer that is filled. Every scalar in it has a name and, in each case, a value.
const MAX_BUFFER_BYTES: u32 = 1 << 20;
/// The most that an array of run-time length is given.
const MAX_ARRAY_BYTES: u32 = 1 << 16;

/// A job with no cases yet, and the scalars in each of its bindings.
pub(crate) struct Interface {
    pub job: EntryJob,
    pub layouts: Vec<Layout>,
}

/// The scalars in a binding's contents, and how many words those take with their padding.
#[derive(Default)]
pub(crate) struct Layout {
    pub fields: Vec<Field>,
    pub words: usize,
}

/// What the lab cannot give to an entry point or take from it, by name.
#[derive(Debug, thiserror::Error)]
#[error("the lab cannot run a shader that has {0}")]
pub(crate) struct Lack(pub String);

fn lack<T>(what: impl Into<String>) -> Result<T, Lack> {
    Err(Lack(what.into()))
}

impl Interface {
    /// The interface of a module that has one entry point, and only what that reaches.
    pub fn of(module: &Module, source: &str) -> Result<Self, Lack> {
        let Some(entry) = module.entry_points.first() else { return lack("no entry point") };
        let stage = match entry.stage {
            naga::ShaderStage::Compute => Stage::Compute,
            naga::ShaderStage::Vertex => Stage::Vertex,
            naga::ShaderStage::Fragment => Stage::Fragment,
            _ => return lack("a mesh or ray-tracing stage"),
        };
        let mut job = EntryJob {
            source: source.to_owned(),
            entry_point: entry.name.clone(),
            stage,
            workgroup_size: entry.workgroup_size,
            bindings: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            cases: Vec::new(),
        };
        for argument in &entry.function.arguments {
            let name = argument.name.as_deref().unwrap_or_default();
            ports(module, (name, argument.ty, &argument.binding), false, &mut job.inputs)?;
        }
        if let Some(result) = &entry.function.result {
            ports(module, ("result", result.ty, &result.binding), true, &mut job.outputs)?;
        }
        // Room for a few elements for each invocation, in a count that is no power of two.
        let elements = entry.workgroup_size.iter().product::<u32>().max(16).saturating_mul(4) + 3;
        let mut layouts = Vec::new();
        for (_, global) in module.global_variables.iter() {
            let Some((kind, layout)) = resource(module, global, elements)? else { continue };
            job.bindings.push(Binding {
                name: global.name.clone().unwrap_or_default(),
                binding: global.binding.map_or(IMMEDIATE_BINDING, |at| at.binding),
                kind,
            });
            layouts.push(layout);
        }
        Ok(Self { job, layouts })
    }
}

fn ports(
    module: &Module,
    (name, ty, binding): (&str, Handle<Type>, &Option<naga::Binding>),
    is_output: bool,
    found: &mut Vec<Port>,
) -> Result<(), Lack> {
    let (place, interpolate) = match (binding, &module.types[ty].inner) {
        (None, TypeInner::Struct { members, .. }) => {
            return members.iter().try_for_each(|member| {
                let name = format!("{name}.{}", member.name.as_deref().unwrap_or_default());
                ports(module, (&name, member.ty, &member.binding), is_output, found)
            });
        }
        (Some(naga::Binding::BuiltIn(built_in)), _) => {
            match built_in_place(*built_in, is_output)? {
                Some(place) => (place, None),
                None => return Ok(()),
            }
        }
        (Some(naga::Binding::Location { blend_src: Some(1), .. }), _) => {
            (Place::SecondBlendSource, None)
        }
        (Some(naga::Binding::Location { location, interpolation, sampling, .. }), _)
            if *interpolation != Some(naga::Interpolation::PerVertex) =>
        {
            let words = interpolation.map(ToWgsl::to_wgsl).into_iter();
            let words = Vec::from_iter(words.chain(sampling.map(ToWgsl::to_wgsl)));
            (Place::Location(*location), interpolation.map(|_| words.join(", ")))
        }
        _ => return lack("per-vertex inputs"),
    };
    let scalars = fields(module, ty, name, 0);
    let number = match scalars.first().map(|field| field.scalar) {
        Some(Scalar::Float(16)) => Number::F16,
        Some(Scalar::Float(32)) => Number::F32,
        Some(Scalar::Signed(32)) => Number::I32,
        Some(Scalar::Unsigned(32)) => Number::U32,
        _ => return lack(format!("a `{}` between stages", module.to_ctx().type_to_string(ty))),
    };
    found.push(Port { name: name.into(), place, number, components: scalars.len(), interpolate });
    Ok(())
}

/// Where a built-in output goes. A built-in input has no port, since each runner implies it.
fn built_in_place(built_in: BuiltIn, is_output: bool) -> Result<Option<Place>, Lack> {
    use BuiltIn::*;
    Ok(match built_in {
        Position { .. } if is_output => Some(Place::Position),
        SampleMask if is_output => Some(Place::SampleMask),
        ClipDistances => Some(Place::ClipDistances),
        FragDepth => Some(Place::Depth),
        Position { .. }
        | SampleMask
        | SampleIndex
        | FrontFacing
        | PrimitiveIndex
        | VertexIndex
        | InstanceIndex
        | GlobalInvocationId
        | LocalInvocationId
        | LocalInvocationIndex
        | WorkGroupId
        | NumWorkGroups => None,
        other => return lack(format!("the built-in `{}`", other.try_to_wgsl().unwrap_or("?"))),
    })
}

fn resource(
    module: &Module,
    global: &GlobalVariable,
    elements: u32,
) -> Result<Option<(BindingKind, Layout)>, Lack> {
    let name = global.name.as_deref().unwrap_or_default();
    let kind = match (global.space, &module.types[global.ty].inner) {
        (AddressSpace::Private | AddressSpace::WorkGroup, _) => return Ok(None),
        (_, TypeInner::BindingArray { .. }) => return lack("an array of bindings"),
        (_, &TypeInner::Sampler { comparison }) => {
            return Ok(Some((BindingKind::Sampler { comparison }, Layout::default())));
        }
        (_, &TypeInner::Image { dim, arrayed, class }) => {
            let texture = texture(module, dim, arrayed, class)?;
            return Ok(Some((BindingKind::Texture(texture), texels(name, texture))));
        }
        (AddressSpace::Uniform, _) => BindingKind::Uniform,
        (AddressSpace::Immediate, _) => BindingKind::Immediate,
        (AddressSpace::Storage { access }, _) => {
            BindingKind::Storage { writable: access.contains(StorageAccess::STORE) }
        }
        _ => return lack(format!("a `{}`", module.to_ctx().type_to_string(global.ty))),
    };
    let least = module.types[global.ty].inner.try_size(module.to_ctx()).unwrap_or(u32::MAX);
    if least > MAX_BUFFER_BYTES {
        return lack(format!("a buffer of over {MAX_BUFFER_BYTES} bytes, such as `{name}`"));
    }
    let (elements, bytes) = match open_array(module, global.ty) {
        Some((start, stride)) => {
            let elements = elements.min(MAX_ARRAY_BYTES / stride).max(1);
            // A buffer is whole words, and its size decides the array's length.
            let elements = elements + (start + elements * stride) % 4 / 2 * (stride % 4 / 2);
            (elements, (start + elements * stride).max(least))
        }
        None => (0, least.next_multiple_of(4 * TEXEL_WORDS as u32)),
    };
    let words = bytes.div_ceil(4) as usize;
    Ok(Some((kind, Layout { fields: fields(module, global.ty, name, elements), words })))
}

/// The offset and the stride of the array of run-time length that a type ends in.
pub(crate) fn open_array(module: &Module, ty: Handle<Type>) -> Option<(u32, u32)> {
    match &module.types[ty].inner {
        &TypeInner::Array { size: ArraySize::Dynamic, stride, .. } => Some((0, stride)),
        TypeInner::Struct { members, .. } => {
            let last = members.last()?;
            open_array(module, last.ty).map(|(start, stride)| (last.offset + start, stride))
        }
        _ => None,
    }
}

fn texture(
    module: &Module,
    dim: ImageDimension,
    arrayed: bool,
    class: ImageClass,
) -> Result<Texture, Lack> {
    // No two sides are equal, so that swapped coordinates show. A workgroup of 16×16 fits.
    let (dimension, size) = match (dim, arrayed) {
        (ImageDimension::D1, _) => (Dimension::D1, [64, 1, 1]),
        (ImageDimension::D2, false) => (Dimension::D2, [32, 16, 1]),
        (ImageDimension::D2, true) => (Dimension::D2Array, [32, 16, 4]),
        (ImageDimension::D3, _) => (Dimension::D3, [16, 8, 4]),
        (ImageDimension::Cube, false) => (Dimension::Cube, [4, 4, 6]),
        (ImageDimension::Cube, true) => (Dimension::CubeArray, [4, 4, 12]),
    };
    let of = |channels, bits, encoding| TexelFormat { channels, bits, encoding, is_bgra: false };
    let (class, format, is_multisampled, has_levels) = match class {
        ImageClass::Sampled { kind, multi } => {
            let format = match kind {
                ScalarKind::Uint => of(4, 32, Encoding::Uint),
                ScalarKind::Sint => of(4, 32, Encoding::Sint),
                _ => of(4, 16, Encoding::Float),
            };
            (TextureClass::Sampled, format, multi, !multi)
        }
        ImageClass::External => (TextureClass::Sampled, of(4, 16, Encoding::Float), false, false),
        ImageClass::Depth { multi } => {
            (TextureClass::Depth, of(1, 16, Encoding::Unorm), multi, !multi)
        }
        ImageClass::Storage { format, access } => {
            let class = match access {
                _ if access.contains(StorageAccess::ATOMIC) => TextureClass::Atomic,
                StorageAccess::LOAD => TextureClass::Read,
                StorageAccess::STORE => TextureClass::Write,
                _ => TextureClass::ReadWrite,
            };
            (class, storage_format(format.to_wgsl())?, false, false)
        }
    };
    let has_levels =
        has_levels && dimension != Dimension::D1 && !picks_levels_by_derivatives(module);
    let (levels, samples) = (if has_levels { 3 } else { 1 }, if is_multisampled { 4 } else { 1 });
    Ok(Texture { dimension, class, format, size, levels, samples })
}

fn storage_format(name: &str) -> Result<TexelFormat, Lack> {
    use Encoding::*;
    let layouts = [(1, false), (2, false), (4, false), (4, true)].into_iter();
    let mut formats = layouts.flat_map(|(channels, is_bgra)| {
        let encodings = [Unorm, Snorm, Uint, Sint, Float].into_iter();
        encodings.flat_map(move |encoding| {
            [8, 16, 32].map(|bits| TexelFormat { channels, bits, encoding, is_bgra })
        })
    });
    formats.find(|format| format.name() == name).ok_or(Lack(format!("a texture of `{name}`")))
}

/// WebGPU leaves such a level almost wholly to the device, so those shaders get only one.
fn picks_levels_by_derivatives(module: &Module) -> bool {
    let functions = module.functions.iter().map(|(_, function)| function);
    let functions = functions.chain(module.entry_points.iter().map(|entry| &entry.function));
    functions.flat_map(|function| function.expressions.iter()).any(|(_, expression)| {
        matches!(expression, Expression::ImageSample { level, .. }
            if !matches!(level, SampleLevel::Zero | SampleLevel::Exact(_)))
    })
}

fn texels(name: &str, texture: Texture) -> Layout {
    let mut fields = Vec::new();
    for level in 0..texture.levels {
        let [width, height, depth] = texture.size_at(level);
        for index in 0..width * height * depth * texture.samples {
            let (texel, sample) = (index / texture.samples, index % texture.samples);
            let at = [texel % width, texel / width % height, texel / width / height];
            let word = texture.word_of(at, level, sample).unwrap_or_default();
            // As `textureLoad` takes them.
            let axes = 1 + usize::from(texture.size[1] > 1) + usize::from(texture.size[2] > 1);
            let last = (texture.levels * texture.samples > 1).then_some(level + sample);
            let place =
                Vec::from_iter(at[..axes].iter().chain(&last).map(u32::to_string)).join(",");
            fields.extend((word..).zip(["r", "g", "b", "a"]).map(|(word, channel)| {
                Field::at_word(format!("{name}[{place}].{channel}"), texture.format.number(), word)
            }));
        }
    }
    Layout { fields, words: texture.words() }
}
