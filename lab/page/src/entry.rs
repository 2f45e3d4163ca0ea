//! Describes an entry point's pipeline in WebGPU's own terms. `web/entries.js` is the other end.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fp64_lab_kernel::{
    Attribute, Binding, BindingKind, DeviceJob, Dimension, Memory, Number, Run, TEXEL_WORDS,
    Texture, TextureClass,
};
use serde_json::{Map, Value, json};

use crate::packing::to_bytes;

pub(crate) fn describe(job: &DeviceJob) -> Value {
    let constants: Map<_, _> =
        job.unset_overrides.iter().map(|key| (key.clone(), json!(1))).collect();
    let targets = (job.targets.iter())
        .map(|target| json!({ "location": target.location, "texture": form(target.texture) }));
    json!({
        "source": job.source,
        "entryPoint": job.entry_point,
        "stage": job.stage,
        "constants": constants,
        "partner": job.partner,
        "bindings": Value::from_iter(job.bindings.iter().map(binding)),
        "immediateSize": job.runs.first().map_or(0, |run| size_of_val(job.immediates(run))),
        "vertexBuffers": vertex_buffers(&job.attributes),
        "verticesPerDraw": job.vertices_per_draw,
        "targets": Value::from_iter(targets),
        "runs": Value::from_iter(job.runs.iter().map(run)),
        "readbackBytes": job.readback_bytes,
    })
}

fn run(run: &Run) -> Value {
    let text = |words: &Vec<u32>| BASE64_STANDARD.encode(to_bytes(words));
    let memory = |one: &Memory| json!({ "bytes": text(&one.words), "readAt": one.read_at });
    json!({
        "bindings": Value::from_iter(run.bindings.iter().map(memory)),
        "targets": Value::from_iter(run.targets.iter().map(memory)),
        "draws": Value::from_iter(run.draws.iter().map(text)),
        "workgroups": run.workgroups,
    })
}

fn binding(Binding { binding, kind, .. }: &Binding) -> Value {
    let buffer = |ty: &str| json!({ "entry": { "binding": binding, "buffer": { "type": ty } } });
    match *kind {
        BindingKind::Immediate => json!({}),
        BindingKind::Uniform => buffer("uniform"),
        BindingKind::Storage { writable: true } => buffer("storage"),
        BindingKind::Storage { writable: false } => buffer("read-only-storage"),
        BindingKind::Texture(texture) => {
            let (member, layout) = texture_layout(texture);
            json!({ "entry": { "binding": binding, member: layout }, "texture": form(texture) })
        }
        BindingKind::Sampler { comparison } => {
            let mut sampler = json!({});
            ["U", "V", "W"]
                .iter()
                .for_each(|axis| sampler[format!("addressMode{axis}")] = json!("repeat"));
            if comparison {
                sampler["compare"] = json!("less");
            }
            let ty = if comparison { "comparison" } else { "non-filtering" };
            let entry = json!({ "binding": binding, "sampler": { "type": ty } });
            json!({ "entry": entry, "sampler": sampler })
        }
    }
}

/// The member of a bind group layout's entry that describes a texture, and its value.
fn texture_layout(texture: Texture) -> (&'static str, Value) {
    let (view, format) = (view_dimension(texture.dimension), format(texture));
    let sampled = |ty: &str| ("texture", json!({ "sampleType": ty, "viewDimension": view }));
    let storage = |access: &str| {
        ("storageTexture", json!({ "access": access, "format": format, "viewDimension": view }))
    };
    match (texture.class, texture.format.number()) {
        (TextureClass::Sampled, Number::U32) => sampled("uint"),
        (TextureClass::Sampled, Number::I32) => sampled("sint"),
        (TextureClass::Sampled, _) => sampled("unfilterable-float"),
        (TextureClass::Depth, _) => sampled("depth"),
        (TextureClass::Read, _) => storage("read-only"),
        (TextureClass::Write, _) => storage("write-only"),
        (TextureClass::ReadWrite | TextureClass::Atomic, _) => storage("read-write"),
    }
}

fn form(texture: Texture) -> Value {
    let texel_bytes = texture.format.texel_bytes();
    let level = |level| {
        let size = texture.size_at(level);
        json!({
            "size": size,
            "offset": texture.words_before(level) / TEXEL_WORDS * texel_bytes as usize,
            "bytesPerRow": size[0] * texel_bytes,
            "rowsPerImage": size[1],
        })
    };
    let view = view_dimension(texture.dimension);
    let is_layered = !matches!(texture.dimension, Dimension::D1 | Dimension::D3);
    json!({
        "format": format(texture),
        "dimension": if is_layered { "2d" } else { view },
        "textureBindingViewDimension": view,
        "levels": Value::from_iter((0..texture.levels).map(level)),
    })
}

fn format(Texture { class, format, .. }: Texture) -> String {
    match class {
        TextureClass::Depth => format!("depth{}{}", format.bits, format.encoding),
        _ => format.name(),
    }
}

fn view_dimension(dimension: Dimension) -> &'static str {
    match dimension {
        Dimension::D1 => "1d",
        Dimension::D2 => "2d",
        Dimension::D2Array => "2d-array",
        Dimension::D3 => "3d",
        Dimension::Cube => "cube",
        Dimension::CubeArray => "cube-array",
    }
}

/// The layout of the one vertex buffer, or of none if there are no attributes.
fn vertex_buffers(attributes: &[Attribute]) -> Value {
    let (mut described, mut offset) = (Vec::new(), 0);
    for &Attribute { location, number, components } in attributes {
        let scalar = match number {
            Number::F16 | Number::F32 => "float32",
            Number::I32 => "sint32",
            Number::U32 => "uint32",
        };
        let format =
            if components == 1 { scalar.to_owned() } else { format!("{scalar}x{components}") };
        described.push(json!({ "format": format, "offset": offset, "shaderLocation": location }));
        offset += components * size_of::<u32>();
    }
    Value::from_iter(
        (offset > 0).then(|| json!({ "arrayStride": offset, "attributes": described })),
    )
}
