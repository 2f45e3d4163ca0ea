//! Runs a kernel's lanes, as the dispatch or the draw that every runner makes of them.

use fp64_lab_kernel::{
    Binding, BindingKind, Dimension, Encoding, INPUT_BINDING, Job, OUTPUT_BINDING, Place,
    ResourceKind, Stage, TEXEL_WORDS, TEXTURE_WIDTH, TexelFormat, Texture, TextureClass, UNWRITTEN,
    WORKGROUP_SIZE,
};
use rspirv::spirv::BuiltIn;

use super::entry::compute_input;
use super::machine::{Given, Halt, Machine, Role};
use super::memory::{Memories, Supplies};
use super::plan::Plan;
use crate::ir::Source;
use crate::{Domain, Error, Expected, Undefined};

/// The place of the output among the bindings.
const OUTPUT: usize = 0;

/// For each lane, what every word of its output texels may be.
pub fn run_lanes<D: Domain>(
    plan: &Plan,
    domain: &D,
    role: Role,
    job: &Job,
) -> Result<Vec<Result<Vec<Expected>, Undefined>>, Error> {
    let is_drawn = plan.program.stage() == Some(Stage::Fragment);
    let (bindings, contents): (Vec<_>, Vec<_>) = supplied(job, is_drawn).unzip();
    // A drawn kernel has a pixel for each output texel of a lane.
    let per_lane = if is_drawn { job.kernel.output_texels() } else { 1 };
    let groups = [(job.lanes * per_lane / WORKGROUP_SIZE) as u32, 1, 1];
    let supplies = Supplies {
        bindings: &bindings,
        contents: &contents,
        special: groups,
        width: WORKGROUP_SIZE,
    };
    let mut memories = Memories::new(plan.program, domain, role, &supplies)?;
    memories.exempt(OUTPUT);
    let mut machine = Machine::new(plan, memories, WORKGROUP_SIZE)?;
    let (mut words, mut undefined) = (Vec::new(), Vec::new());
    for group in 0..groups[0] as usize {
        let ended = machine.run_group(&|lane, source, axis| match is_drawn {
            true => pixel_input(group * WORKGROUP_SIZE + lane, source, axis),
            false => {
                compute_input([WORKGROUP_SIZE as u32, 1, 1], groups, group, lane, source, axis)
            }
        });
        let of_group = match ended {
            // What a lane reads of another's atomics depends on their order.
            Ok(()) => (role == Role::Reference && !machine.memories.races.contention.is_empty())
                .then_some(Undefined::Race),
            Err(Halt::Undefined(why)) => Some(why),
            Err(Halt::Error(error)) => return Err(error),
        };
        undefined.extend(machine.lanes.iter().map(|lane| lane.undefined.or(of_group)));
        for lane in machine.lanes.iter().filter(|_| is_drawn) {
            let channels = 0..TEXEL_WORDS as u32;
            words.extend(channels.map(|channel| machine.output(lane, Place::Location(0), channel)));
        }
    }
    if !is_drawn {
        words = machine.memories.contents(OUTPUT);
    }
    let lanes = words.chunks(job.output_stride()).zip(undefined.chunks(per_lane));
    let outcome = |(words, whys): (&[Expected], &[Option<Undefined>])| {
        whys.iter().find_map(|&why| why).map_or_else(|| Ok(words.to_vec()), Err)
    };
    Ok(lanes.map(outcome).collect())
}

fn pixel_input(pixel: usize, source: Source, axis: usize) -> Option<Given> {
    let [x, y] = [pixel % TEXTURE_WIDTH, pixel / TEXTURE_WIDTH].map(|corner| corner as f32 + 0.5);
    let word = [x, y, 0.0, 1.0].get(axis)?.to_bits();
    (source == Source::BuiltIn(BuiltIn::FragCoord)).then_some(Given { word, tolerance: 0.0 })
}

/// The job's output, input and resources, with their contents.
fn supplied(job: &Job, is_drawn: bool) -> impl Iterator<Item = (Binding, Vec<u32>)> {
    let bind = |name: &str, binding, kind| Binding { name: name.to_owned(), binding, kind };
    let readable = BindingKind::Storage { writable: false };
    let rows = job.input.len().div_ceil(TEXTURE_WIDTH * TEXEL_WORDS) as u32;
    let input =
        if is_drawn { texture(Encoding::Uint, TEXTURE_WIDTH as u32, rows) } else { readable };
    // A drawn kernel has no output buffer, and a GLSL library's block may have its number.
    let output = if is_drawn { u32::MAX } else { OUTPUT_BINDING };
    let own = [
        (
            bind("output", output, BindingKind::Storage { writable: true }),
            vec![UNWRITTEN; job.output_len()],
        ),
        (bind("input", INPUT_BINDING, input), job.input.clone()),
    ];
    own.into_iter().chain(job.kernel.resources.iter().map(move |resource| {
        let kind = match resource.kind {
            ResourceKind::Uniform => BindingKind::Uniform,
            ResourceKind::Storage => readable,
            ResourceKind::FloatTexel => texture(Encoding::Float, 1, 1),
            ResourceKind::UintTexel => texture(Encoding::Uint, 1, 1),
        };
        (bind(&resource.name, resource.binding, kind), resource.words.clone())
    }))
}

fn texture(encoding: Encoding, width: u32, height: u32) -> BindingKind {
    BindingKind::Texture(Texture {
        dimension: Dimension::D2,
        class: TextureClass::Sampled,
        format: TexelFormat { channels: TEXEL_WORDS, bits: 32, encoding, is_bgra: false },
        size: [width, height, 1],
        levels: 1,
        samples: 1,
    })
}
