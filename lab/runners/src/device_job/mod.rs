//! Makes a whole pipeline of an entry point, and answers of what the device then gives.

mod call;
mod fragment;
mod memory;
mod plain_function;
mod vertex;

use fp64_lab_kernel::{
    Answer, BindingKind, Case, DeviceJob, EntryJob, Fault, Number, Run, Stage, Texture,
};
use fp64_lab_source::wgsl_tokens;

use crate::{EntryOutcome, EntryTask};

/// Runs an entry point with `execute`, which gives the words that a device read back.
///
/// `draws_floats` says whether the device can draw to targets of 32-bit floats.
pub(crate) fn run_on_device(
    task: &EntryTask,
    draws_floats: bool,
    execute: impl FnOnce(&DeviceJob) -> Result<Vec<u32>, Fault>,
) -> EntryOutcome {
    let job = &task.job;
    require_fillable_textures(job)?;
    let mut planned = without_runs(task);
    match job.stage {
        Stage::Compute => {
            job.cases.iter().for_each(|case| add_run(&mut planned, case, Vec::new()));
        }
        Stage::Fragment => fragment::plan(job, &mut planned, draws_floats)?,
        Stage::Vertex => vertex::plan(job, &mut planned)?,
    }
    if planned.runs.is_empty() {
        return Ok(Vec::new());
    }
    let words = execute(&planned)?;
    let (got, due) = (size_of_val(&words[..]) as u64, planned.readback_bytes);
    if got != due {
        return Err(Fault::Uncovered(format!("the device gave {got} bytes, not {due}")));
    }
    let cases = planned.runs.chunks(planned.runs.len() / job.cases.len());
    Ok(cases.map(|runs| answer(job, &planned, runs, &words)).collect())
}

/// A copy can fill neither of these kinds.
fn require_fillable_textures(job: &EntryJob) -> Result<(), Fault> {
    let mut textures = job.bindings.iter().filter_map(|binding| match binding.kind {
        BindingKind::Texture(texture) => Some(texture),
        _ => None,
    });
    let has_external = || wgsl_tokens(&job.source).any(|(_, token)| token == "texture_external");
    let kind = if textures.clone().any(|texture: Texture| texture.samples > 1) {
        "multisampled"
    } else if textures.next().is_some() && has_external() {
        "external"
    } else {
        return Ok(());
    };
    Err(Fault::Unsupported(format!("the lab gives a device no {kind} textures")))
}

fn without_runs(EntryTask { job, shader, .. }: &EntryTask) -> DeviceJob {
    let overrides = shader.whole_module().overrides.iter().map(|(_, one)| one);
    let unset = overrides.filter(|one| one.init.is_none());
    let keys = unset.filter_map(|one| one.id.map(|id| id.to_string()).or(one.name.clone()));
    DeviceJob {
        source: job.source.clone(),
        entry_point: job.entry_point.clone(),
        stage: job.stage,
        unset_overrides: keys.collect(),
        partner: String::new(),
        bindings: job.bindings.clone(),
        attributes: Vec::new(),
        vertices_per_draw: 0,
        targets: Vec::new(),
        runs: Vec::new(),
        // A buffer that is mapped may not be empty.
        readback_bytes: memory::ALIGNMENT.into(),
    }
}

fn add_run(planned: &mut DeviceJob, case: &Case, draws: Vec<Vec<u32>>) {
    let end = &mut planned.readback_bytes;
    let bindings = (planned.bindings.iter().zip(&case.contents))
        .map(|(binding, words)| memory::of_binding(binding.kind, words, end))
        .collect();
    let targets = planned.targets.iter().map(|target| memory::of_target(target, end)).collect();
    planned.runs.push(Run { bindings, targets, draws, workgroups: case.workgroups });
}

/// The answer to the case that `runs` were made for.
fn answer(job: &EntryJob, planned: &DeviceJob, runs: &[Run], words: &[u32]) -> Answer {
    let contents = job.bindings.iter().zip(&runs[0].bindings).map(|(binding, own)| {
        match (binding.kind, own.read_at) {
            (BindingKind::Texture(texture), Some(place)) => memory::texels(texture, place, words),
            (_, Some(place)) => memory::starting_at(place, words)[..own.words.len()].to_vec(),
            (_, None) => Vec::new(),
        }
    });
    let drawn = |run: &Run| -> Vec<Vec<u32>> {
        let places = run.targets.iter().filter_map(|target| target.read_at);
        let targets = planned.targets.iter().zip(places);
        targets.map(|(target, place)| memory::texels(target.texture, place, words)).collect()
    };
    let outputs = match job.stage {
        Stage::Compute => Vec::new(),
        Stage::Fragment => fragment::outputs(job, planned, &drawn(&runs[0])),
        Stage::Vertex => vertex::outputs(job, &runs.iter().flat_map(drawn).collect::<Vec<_>>()),
    };
    Answer { contents: contents.collect(), outputs }
}

/// WGSL's name for a scalar or a vector.
fn type_name(number: Number, components: usize) -> String {
    match components {
        1 => number.to_string(),
        _ => format!("vec{components}<{number}>"),
    }
}
