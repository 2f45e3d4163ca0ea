//! Shows a vertex shader's outputs, which a device would only rasterise.
//!
//! The entry point becomes a plain function. A new vertex shader calls it, and draws four of its
//! output words as a point. Each draw fills one row of the target, with a column for each vertex.

use fp64_lab_kernel::{
    Attribute, Case, DRAWN_INVOCATIONS, DeviceJob, EntryJob, Fault, Number, PARTNER_ENTRY_POINT,
    Place, Port, TEXEL_WORDS,
};

use super::call::{Call, unpacked};
use super::{add_run, memory};

const ROW_WORDS: usize = DRAWN_INVOCATIONS * TEXEL_WORDS;

pub(super) fn plan(job: &EntryJob, planned: &mut DeviceJob) -> Result<(), Fault> {
    let attribute = |port: &Port| match port.place {
        Place::Location(location) => {
            Some(Attribute { location, number: port.number, components: port.components })
        }
        _ => None,
    };
    planned.attributes = job.inputs.iter().filter_map(attribute).collect();
    let is_free = |location: &u32| planned.attributes.iter().all(|one| one.location != *location);
    let location = (0..u32::MAX).find(is_free).unwrap_or_default();
    planned.attributes.push(Attribute { location, number: Number::U32, components: 2 });

    let call = Call::of(job)?;
    let rows = call.texels.len();
    planned.source = call.shader_with(&caller(&call, location))?;
    planned.entry_point = format!("{}vertex", call.prefix);
    planned.partner = format!(
        "@fragment
fn {PARTNER_ENTRY_POINT}(
    @location(0) @interpolate(flat, either) texel: vec4<u32>,
) -> @location(0) vec4<u32> {{
    return texel;
}}
"
    );
    planned.vertices_per_draw = DRAWN_INVOCATIONS as u32;
    let size = [DRAWN_INVOCATIONS as u32, rows as u32];
    planned.targets = vec![memory::target(Some(0), Number::U32, TEXEL_WORDS, size)];
    // A draw must not see what an earlier one wrote, so each then gets resources of its own.
    let has_effects = job.bindings.iter().any(|binding| binding.kind.is_writable());
    for case in &job.cases {
        let draws: Vec<_> = (0..rows).map(|row| vertices(&job.inputs, case, row)).collect();
        for together in draws.chunks(if has_effects { 1 } else { rows.max(1) }) {
            add_run(planned, case, together.to_vec());
        }
    }
    Ok(())
}

/// Each vertex's attributes, and then the pixel that it is drawn at.
fn vertices(attributes: &[Port], case: &Case, row: usize) -> Vec<u32> {
    let mut words = Vec::new();
    for vertex in 0..DRAWN_INVOCATIONS {
        for (port, values) in attributes.iter().zip(&case.inputs) {
            words.extend(&values[vertex * port.components..][..port.components]);
        }
        words.extend([vertex as u32, row as u32]);
    }
    words
}

/// The new vertex shader. `location` is that of the attribute that holds the pixel.
fn caller(Call { prefix: p, parameters, statement, texels, .. }: &Call, location: u32) -> String {
    let choice = |(row, texel)| format!("    if {p}pixel.y == {row}u {{ {p}texel = {texel}; }}\n");
    let choices: String = texels.iter().enumerate().map(choice).collect();
    let size = format!("vec2<f32>({DRAWN_INVOCATIONS}.0, {}.0)", texels.len());
    format!(
        "
struct {p}Point {{
    @builtin(position) position: vec4<f32>,
    @location(0) @interpolate(flat, either) texel: vec4<u32>,
}}

@vertex
fn {p}vertex({parameters}@location({location}) {p}pixel: vec2<u32>) -> {p}Point {{
    {statement}
    var {p}texel = vec4<u32>();
{choices}    let {p}clip = (vec2<f32>({p}pixel) + 0.5) * 2.0 / {size} - 1.0;
    return {p}Point(vec4<f32>({p}clip.x, -{p}clip.y, 0.0, 1.0), {p}texel);
}}
"
    )
}

/// Each output, from the target of the one run or of each row's own.
pub(super) fn outputs(job: &EntryJob, drawn: &[Vec<u32>]) -> Vec<Option<Vec<u32>>> {
    let row = |row: usize| &drawn.get(row).unwrap_or(&drawn[0])[row * ROW_WORDS..];
    unpacked(&job.outputs, &(0..drawn[0].len() / ROW_WORDS).map(row).collect::<Vec<_>>())
}
