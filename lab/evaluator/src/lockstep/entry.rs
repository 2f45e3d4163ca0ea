//! Runs one case of an entry point: its dispatch, its four vertices or its quad.

use fp64_lab_kernel::{
    Answer, Case, DRAWN_INVOCATIONS, EntryJob, Number, Place, Port, Stage, UNWRITTEN,
};
use rspirv::spirv::BuiltIn;

use super::machine::{Given, Halt, Lane, Machine, Role};
use super::memory::{Memories, Supplies};
use super::plan::Plan;
use super::races::Contention;
use crate::ir::Source;
use crate::{Allowed, Domain, Error, Expected, Undefined};

/// How far interpolation may move a varying, as a share of its largest value in the quad.
const INTERPOLATION_ERROR: f64 = 1.0 / (1 << 16) as f64;
/// How far naga's GLSL may move a vertex's depth, as a share of its `z` and `w` together.
const CLIP_SPACE_ERROR: f64 = 1.0 / (1 << 22) as f64;
const PIXEL_DEPTH: f32 = 0.5;

/// What every word may be after a case. For a compiler's output each has only one choice.
pub fn run_case<D: Domain>(
    plan: &Plan,
    domain: &D,
    role: Role,
    job: &EntryJob,
    case: &Case,
) -> Result<Answer<Expected>, Halt> {
    let program = plan.program;
    if program.stage() != Some(job.stage) {
        return Err(Error::Mismatch(format!("it is not a {} shader", job.stage)).into());
    }
    // A compiler's own workgroup size is used, so that a wrong one shows.
    let size = program.interface.workgroup_size.unwrap_or(job.workgroup_size);
    let (groups, special, width) = match job.stage {
        Stage::Compute => (case.workgroups, case.workgroups, volume(size)),
        Stage::Vertex | Stage::Fragment => ([1; 3], [0; 3], DRAWN_INVOCATIONS),
    };
    let supplies = Supplies { bindings: &job.bindings, contents: &case.contents, special, width };
    let mut contention = Contention::default();
    loop {
        let mut memories = Memories::new(program, domain, role, &supplies)?;
        memories.races.contention = contention.clone();
        let mut machine = Machine::new(plan, memories, width)?;
        machine.is_quad = job.stage == Stage::Fragment;
        for group in 0..volume(groups) {
            let ended = machine.run_group(&|lane, source, component| match job.stage {
                Stage::Compute => compute_input(size, groups, group, lane, source, component),
                _ => drawn_input(job, case, lane, source, component),
            });
            if let Some(why) = spoiler(job.stage, &machine.lanes) {
                return Err(Halt::Undefined(why));
            }
            ended?;
        }
        if role == Role::Compiled || machine.memories.races.contention == contention {
            return Ok(machine.answer(job));
        }
        contention = machine.memories.races.contention;
    }
}

/// What leaves a whole case undefined.
///
/// A vertex changes nothing but its own outputs, so one that is out of bounds spoils no other. Many
/// shaders index an array of three corners, and a draw has four vertices.
fn spoiler<S>(stage: Stage, lanes: &[Lane<S>]) -> Option<Undefined> {
    let has_vertex = stage == Stage::Vertex && lanes.iter().any(|lane| lane.undefined.is_none());
    let mut reasons = lanes.iter().filter_map(|lane| lane.undefined);
    reasons.find(|&why| !(has_vertex && why == Undefined::OutOfBounds))
}

fn volume(size: [u32; 3]) -> usize {
    size.into_iter().fold(1, |volume, side| volume.saturating_mul(side as usize))
}

fn exact(word: u32) -> Given {
    Given { word, tolerance: 0.0 }
}

/// A built-in input of a lane in workgroup number `group`.
pub fn compute_input(
    size: [u32; 3],
    groups: [u32; 3],
    group: usize,
    lane: usize,
    source: Source,
    axis: usize,
) -> Option<Given> {
    let place = |index: usize, [width, height, _]: [u32; 3]| {
        let index = index as u32;
        [index % width, index / width % height, index / width / height].get(axis).copied()
    };
    let Source::BuiltIn(built_in) = source else { return None };
    Some(exact(match built_in {
        BuiltIn::LocalInvocationIndex => lane as u32,
        BuiltIn::LocalInvocationId => place(lane, size)?,
        BuiltIn::WorkgroupId => place(group, groups)?,
        BuiltIn::GlobalInvocationId => place(group, groups)? * size[axis] + place(lane, size)?,
        BuiltIn::NumWorkgroups => *groups.get(axis)?,
        _ => return None,
    }))
}

fn drawn_input(
    job: &EntryJob,
    case: &Case,
    lane: usize,
    source: Source,
    component: usize,
) -> Option<Given> {
    let built_in = match source {
        Source::BuiltIn(built_in) => built_in,
        Source::Location(location) => {
            let mut ports = job.inputs.iter().zip(&case.inputs);
            let (port, words) = ports.find(|(port, _)| port.place == Place::Location(location))?;
            return port_input(job.stage, port, words, lane, component);
        }
    };
    Some(exact(match (built_in, component) {
        (BuiltIn::VertexIndex | BuiltIn::VertexId, _) => lane as u32,
        (BuiltIn::FragCoord, 0 | 1) => ((lane >> component & 1) as f32 + 0.5).to_bits(),
        (BuiltIn::FragCoord, 2) => {
            let tolerance = f64::from(PIXEL_DEPTH) * INTERPOLATION_ERROR;
            return Some(Given { word: PIXEL_DEPTH.to_bits(), tolerance });
        }
        (BuiltIn::FragCoord, _) => 1f32.to_bits(),
        (BuiltIn::FrontFacing | BuiltIn::SampleMask, _) => 1,
        (
            BuiltIn::InstanceIndex
            | BuiltIn::InstanceId
            | BuiltIn::BaseVertex
            | BuiltIn::BaseInstance
            | BuiltIn::DrawIndex
            | BuiltIn::ViewIndex
            | BuiltIn::PrimitiveId
            | BuiltIn::SampleId,
            _,
        ) => 0,
        _ => return None,
    }))
}

fn port_input(
    stage: Stage,
    port: &Port,
    words: &[u32],
    lane: usize,
    component: usize,
) -> Option<Given> {
    // Direct3D's registers have four components, whatever the shader declared.
    if component >= port.components {
        return Some(exact(0));
    }
    let word = *words.get(lane * port.components + component)?;
    let is_flat = port.interpolate.as_ref().is_some_and(|how| how.starts_with("flat"));
    if stage == Stage::Vertex || is_flat || matches!(port.number, Number::I32 | Number::U32) {
        return Some(exact(word));
    }
    let in_quad = words.iter().skip(component).step_by(port.components);
    let largest = in_quad.map(|&word| f32::from_bits(word).abs()).max_by(f32::total_cmp)?;
    Some(Given { word, tolerance: f64::from(largest) * INTERPOLATION_ERROR })
}

impl<D: Domain> Machine<'_, D> {
    fn answer(&self, job: &EntryJob) -> Answer<Expected> {
        let contents = job.bindings.iter().enumerate().map(|(memory, binding)| {
            if binding.kind.is_writable() { self.memories.contents(memory) } else { Vec::new() }
        });
        let outputs = job.outputs.iter().map(|port| {
            let words = self.lanes.iter().flat_map(|lane| {
                (0..port.components as u32)
                    .map(|component| self.output(lane, port.place, component))
            });
            Some(words.collect())
        });
        Answer { contents: contents.collect(), outputs: outputs.collect() }
    }

    /// What a component of a lane's output may be.
    pub fn output(&self, lane: &Lane<D::Scalar>, place: Place, component: u32) -> Expected {
        let find = |place, component| {
            let found =
                lane.outputs.iter().find(|output| (output.0, output.1) == (place, component));
            found.map(|&(_, _, ty, scalar)| (ty, scalar))
        };
        // HLSL has no blend index, and writes the second source to the second target.
        let second_target =
            || find(Place::Location(1), component).filter(|_| place == Place::SecondBlendSource);
        Expected::Word(match (lane.is_discarded, find(place, component).or_else(second_target)) {
            _ if lane.undefined.is_some() => Allowed::Anything,
            (None, _) => Allowed::Anything,
            (Some(true), _) | (_, None) => Allowed::Bits(UNWRITTEN),
            _ if (self.role, place, component) == (Role::Reference, Place::Position, 2) => {
                let bounds = |component| {
                    find(place, component).and_then(|(ty, x)| self.domain.bounds(ty, x))
                };
                bounds(2).zip(bounds(3)).map_or(Allowed::Anything, |(z, w)| vertex_depth(z, w))
            }
            (_, Some((ty, scalar))) => self.domain.allowed(ty, scalar),
        })
    }
}

/// naga's GLSL writes `2z - w`, from which `z` comes back with two more roundings.
fn vertex_depth(z: [f64; 2], w: [f64; 2]) -> Allowed {
    let size: f64 = [z, w].map(|[low, high]| low.abs().max(high.abs())).iter().sum();
    let error = size * CLIP_SPACE_ERROR + f64::from(f32::MIN_POSITIVE);
    if size * 4.0 < f32::MAX.into() {
        Allowed::Between(z[0] - error, z[1] + error)
    } else {
        Allowed::Anything
    }
}
