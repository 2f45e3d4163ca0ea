//! Draws one triangle over a 2×2 target with a fragment shader.

use fp64_lab_kernel::{
    Attribute, Case, DeviceJob, Encoding, EntryJob, Fault, Number, PARTNER_ENTRY_POINT, Place,
    Port, RenderTarget, TEXEL_WORDS, TexelFormat, UNWRITTEN,
};

use super::call::{Call, unpacked};
use super::{add_run, memory, type_name};

const SIZE: [u32; 2] = [2, 2];

/// The triangle's corners in pixels. They run anticlockwise, so it faces the front.
const CORNERS: [[f64; 2]; 3] = [[0.0, 0.0], [0.0, 4.0], [4.0, 0.0]];

pub(super) fn plan(
    job: &EntryJob,
    planned: &mut DeviceJob,
    draws_floats: bool,
) -> Result<(), Fault> {
    let attribute = |(port, location): (&Port, u32)| Attribute {
        location,
        number: if port.number == Number::F16 { Number::F32 } else { port.number },
        components: port.components,
    };
    planned.attributes = job.inputs.iter().zip(0..).map(attribute).collect();
    planned.partner = partner(&job.inputs, &planned.attributes);
    planned.vertices_per_draw = CORNERS.len() as u32;
    planned.targets = job.outputs.iter().filter_map(target).collect();
    if job.outputs.iter().any(|port| lacks_target(port, draws_floats)) {
        call_instead(job, planned)?;
    } else if planned.targets.is_empty() {
        // A render pass needs a target, even for a shader that only writes to buffers.
        planned.targets.push(memory::target(None, Number::F32, 1, SIZE));
    }
    for case in &job.cases {
        add_run(planned, case, vec![vertices(&job.inputs, case)?]);
    }
    Ok(())
}

/// Whether a colour output can have no target of its own type. No format has three channels.
fn lacks_target(port: &Port, draws_floats: bool) -> bool {
    let is_colour = matches!(port.place, Place::Location(_));
    is_colour && (port.components == 3 || is_float(port) && !draws_floats)
}

fn is_float(port: &Port) -> bool {
    matches!(port.number, Number::F16 | Number::F32)
}

fn target(port: &Port) -> Option<RenderTarget> {
    let location = match port.place {
        Place::Location(location) => Some(location),
        Place::Depth => None,
        _ => return None,
    };
    Some(memory::target(location, port.number, port.components, SIZE))
}

/// Replaces the entry point with one that calls it, and draws the bits of its outputs.
fn call_instead(job: &EntryJob, planned: &mut DeviceJob) -> Result<(), Fault> {
    let call = Call::of(job)?;
    let Call { prefix: p, parameters, statement, texels, .. } = &call;
    let locations = 0..texels.len() as u32;
    let member = |location| format!("    @location({location}) texel{location}: vec4<u32>,\n");
    let (members, texels) = (locations.clone().map(member).collect::<String>(), texels.join(", "));
    planned.source = call.shader_with(&format!(
        "
struct {p}Texels {{
{members}}}

@fragment
fn {p}fragment({parameters}) -> {p}Texels {{
    {statement}
    return {p}Texels({texels});
}}
"
    ))?;
    planned.entry_point = format!("{p}fragment");
    let target = |location| memory::target(Some(location), Number::U32, TEXEL_WORDS, SIZE);
    planned.targets = locations.map(target).collect();
    Ok(())
}

/// What is inside a varying's `@interpolate`, which is WGSL's default if it has none.
fn interpolation(port: &Port) -> &str {
    port.interpolate.as_deref().unwrap_or(if is_float(port) {
        "perspective, center"
    } else {
        "flat"
    })
}

/// The vertex shader, which hands each attribute on as a varying.
fn partner(varyings: &[Port], attributes: &[Attribute]) -> String {
    let (mut members, mut parameters, mut values) = (String::new(), String::new(), String::new());
    for (port, attribute) in varyings.iter().zip(attributes) {
        let Place::Location(location) = port.place else { continue };
        let (own, how) = (type_name(port.number, port.components), interpolation(port));
        let (index, given) = (attribute.location, type_name(attribute.number, port.components));
        members += &format!("    @location({location}) @interpolate({how}) v{index}: {own},\n");
        parameters += &format!(", @location({index}) a{index}: {given}");
        values += &format!(", {own}(a{index})");
    }
    let has_f16 = varyings.iter().any(|port| port.number == Number::F16);
    let directive = if has_f16 { "enable f16;" } else { "" };
    format!(
        "{directive}
struct Corner {{
    @builtin(position) position: vec4<f32>,
{members}}}

@vertex
fn {PARTNER_ENTRY_POINT}(@builtin(vertex_index) corner: u32{parameters}) -> Corner {{
    let pixel = vec2<f32>(vec2<u32>(corner >> 1u, corner & 1u)) * 4.0;
    return Corner(vec4<f32>(pixel.x - 1.0, 1.0 - pixel.y, 0.5, 1.0){values});
}}
"
    )
}

fn vertices(varyings: &[Port], case: &Case) -> Result<Vec<u32>, Fault> {
    let mut words = Vec::new();
    for corner in CORNERS {
        for (port, pixels) in varyings.iter().zip(&case.inputs) {
            for component in 0..port.components {
                let at = |pixel: usize| pixels[pixel * port.components + component];
                words.push(extended(port, [at(0), at(1), at(2)], corner).ok_or_else(|| {
                    Fault::Uncovered(format!("no triangle gives `{}` its values", port.name))
                })?);
            }
        }
    }
    Ok(words)
}

/// A component's value at a corner, from the first pixel and those to its right and below it.
fn extended(port: &Port, pixels: [u32; 3], [x, y]: [f64; 2]) -> Option<u32> {
    if interpolation(port).starts_with("flat") || pixels == [pixels[0]; 3] {
        return Some(pixels[0]);
    }
    let [first, right, below] = pixels.map(|word| f64::from(f32::from_bits(word)));
    let exact = first + (right - first) * (x - 0.5) + (below - first) * (y - 0.5);
    let bits = if port.number == Number::F16 { 16 } else { 32 };
    let format = TexelFormat { channels: 1, bits, encoding: Encoding::Float, is_bgra: false };
    let word = format.reread(0, (exact as f32).to_bits());
    let rounded = f32::from_bits(word);
    // Rounding to `f32` moves a value less than interpolation may. Rounding to `f16` moves it more.
    (rounded.is_finite() && (bits == 32 || f64::from(rounded) == exact)).then_some(word)
}

/// Each output, from the texels of each target.
pub(super) fn outputs(
    job: &EntryJob,
    DeviceJob { entry_point, targets, .. }: &DeviceJob,
    drawn: &[Vec<u32>],
) -> Vec<Option<Vec<u32>>> {
    if *entry_point != job.entry_point {
        return unpacked(&job.outputs, drawn);
    }
    let has_mask = job.outputs.iter().any(|port| port.place == Place::SampleMask);
    let output = |port: &Port| {
        let own = target(port)?;
        let texels = drawn[targets.iter().position(|target| *target == own)?].chunks(TEXEL_WORDS);
        let words: Vec<u32> = texels.flat_map(|texel| &texel[..port.components]).copied().collect();
        let is_seen = |word: &u32| match port.place {
            // A depth of 0 or 1 may have been clamped, or never written.
            Place::Depth => f32::from_bits(*word) > 0.0 && f32::from_bits(*word) < 1.0,
            // A pixel that its mask drops looks like one that was discarded.
            _ => !has_mask || *word != UNWRITTEN,
        };
        words.iter().all(is_seen).then_some(words)
    };
    job.outputs.iter().map(output).collect()
}
