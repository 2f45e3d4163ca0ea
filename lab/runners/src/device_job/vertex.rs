//! Shows a vertex shader's outputs, which a device would only rasterise.
//!
//! The entry point becomes a plain function. A new vertex shader calls it, and draws four of its
//! output words as a point. Each draw fills one row of the target, with a column for each vertex.

use fp64_lab_kernel::{
    Attribute, Case, DRAWN_INVOCATIONS, DeviceJob, EntryJob, Fault, Number, PARTNER_ENTRY_POINT,
    Place, Port, TEXEL_WORDS, UNWRITTEN,
};
use fp64_lab_translate::Shader;

use super::plain_function::PlainFunction;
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

    let rows = job.outputs.iter().map(|port| port.components).sum::<usize>().div_ceil(TEXEL_WORDS);
    (planned.source, planned.entry_point) = caller(job, location, rows)?;
    planned.partner = format!(
        "@fragment
fn {PARTNER_ENTRY_POINT}(@location(0) @interpolate(flat, either) texel: vec4<u32>) -> @location(0) vec4<u32> {{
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

/// The new shader and its entry point. `location` is that of the attribute that holds the pixel.
fn caller(job: &EntryJob, location: u32, rows: usize) -> Result<(String, String), Fault> {
    let name = &job.entry_point;
    let uncallable = |why: &str| Fault::Uncovered(format!("the lab cannot call `{name}`: {why}"));
    let PlainFunction { source, parameters } =
        PlainFunction::of_vertex_shader(&job.source, name)
            .ok_or_else(|| uncallable("its declaration was not found"))?;
    let mut p = "lab_".to_owned();
    while source.contains(&p) {
        p.insert(0, 'l');
    }
    let (mut declared, mut arguments) = (String::new(), String::new());
    for (index, (attributes, ty)) in parameters.iter().enumerate() {
        declared += &format!("{attributes} {p}in{index}: {ty}, ");
        arguments += &format!("{p}in{index}, ");
    }
    let mut words: Vec<_> = job.outputs.iter().flat_map(|port| output_words(&p, port)).collect();
    words.resize(rows * TEXEL_WORDS, "0u".to_owned());
    let choices = words.chunks(TEXEL_WORDS).enumerate().map(|(row, texel)| {
        format!("    if {p}pixel.y == {row}u {{ {p}texel = vec4<u32>({}); }}\n", texel.join(", "))
    });
    let choices: String = choices.collect();
    let whole = format!(
        "{source}

struct {p}Point {{
    @builtin(position) position: vec4<f32>,
    @location(0) @interpolate(flat, either) texel: vec4<u32>,
}}

@vertex
fn {p}vertex({declared}@location({location}) {p}pixel: vec2<u32>) -> {p}Point {{
    let {p}result = {name}({arguments});
    var {p}texel = vec4<u32>();
{choices}    let {p}clip = (vec2<f32>({p}pixel) + 0.5) * 2.0 / vec2<f32>({DRAWN_INVOCATIONS}.0, {rows}.0) - 1.0;
    return {p}Point(vec4<f32>({p}clip.x, -{p}clip.y, 0.0, 1.0), {p}texel);
}}
"
    );
    // A shader may give a name such as `vec4` its own meaning, and no compiler is to blame for that.
    Shader::parse(&whole).map_err(|error| uncallable(&error.message))?;
    Ok((whole, format!("{p}vertex")))
}

/// An expression for the bits of each of an output's components.
fn output_words(prefix: &str, port: &Port) -> Vec<String> {
    let is_scalar = port.components == 1 && port.place != Place::ClipDistances;
    let word = |component| {
        let index = if is_scalar { String::new() } else { format!("[{component}]") };
        let value = format!("{prefix}{}{index}", port.name);
        match port.number {
            Number::U32 => value,
            Number::F16 => format!("bitcast<u32>(f32({value}))"),
            Number::F32 | Number::I32 => format!("bitcast<u32>({value})"),
        }
    };
    (0..port.components).map(word).collect()
}

/// Each output, from the target of the one run or of each row's own.
pub(super) fn outputs(job: &EntryJob, drawn: &[Vec<u32>]) -> Vec<Option<Vec<u32>>> {
    let word = |vertex: usize, index: usize| {
        let (row, channel) = (index / TEXEL_WORDS, index % TEXEL_WORDS);
        let target = drawn.get(row).or(drawn.first());
        target.map_or(UNWRITTEN, |texels| texels[row * ROW_WORDS + vertex * TEXEL_WORDS + channel])
    };
    let mut end = 0;
    let output = |port: &Port| {
        let own = end..end + port.components;
        end = own.end;
        let vertex = |vertex| own.clone().map(move |index| word(vertex, index));
        Some((0..DRAWN_INVOCATIONS).flat_map(vertex).collect())
    };
    job.outputs.iter().map(output).collect()
}
