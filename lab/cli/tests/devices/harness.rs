//! Builds entry points' jobs, and runs each on every adapter.

use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use fp64_lab_kernel::{
    Answer, Binding, BindingKind, Case, EntryJob, Fault, Number, Place, Port, Stage,
};
use fp64_lab_runners::{
    Allowance, EntryOutcome, EntryTask, OTHER_STAGE, Runner, RunnerName, Tools,
};
use fp64_lab_translate::Shader;

pub const WRITABLE: BindingKind = BindingKind::Storage { writable: true };

/// Every variant of the runners that take entry points to a device.
pub static RUNNERS: LazyLock<Vec<Box<dyn Runner>>> = LazyLock::new(|| {
    let allowance = Allowance::new(Duration::from_secs(120));
    let tools = Tools::built_in(Path::new(env!("CARGO_BIN_EXE_fp64-lab")), allowance);
    let names = [RunnerName::Vulkan, RunnerName::Gl, RunnerName::ChromiumWebgpu];
    names.iter().flat_map(|name| name.discover(&tools).unwrap()).collect()
});

/// A job of one case for the entry point `main`, whose bindings are numbered from 0.
pub fn job(stage: Stage, source: &str, resources: Vec<(BindingKind, Vec<u32>)>) -> EntryJob {
    let (kinds, contents): (Vec<_>, _) = resources.into_iter().unzip();
    let binding = |(kind, binding)| Binding { name: format!("b{binding}"), binding, kind };
    EntryJob {
        source: source.to_owned(),
        entry_point: "main".to_owned(),
        stage,
        workgroup_size: [1; 3],
        bindings: kinds.into_iter().zip(0..).map(binding).collect(),
        inputs: Vec::new(),
        outputs: Vec::new(),
        cases: vec![Case { contents, inputs: Vec::new(), workgroups: [1; 3] }],
    }
}

pub fn port(name: &str, place: Place, number: Number, components: usize) -> Port {
    Port { name: name.to_owned(), place, number, components, interpolate: None }
}

pub fn bits(floats: &[f32]) -> Vec<u32> {
    floats.iter().map(|float| float.to_bits()).collect()
}

/// The outcome on each adapter, with the name of the variant that ran it.
pub fn outcomes(job: &EntryJob) -> Vec<(String, EntryOutcome)> {
    let task = EntryTask::new(job.clone(), Arc::new(Shader::parse(&job.source).unwrap()));
    let all = RUNNERS.iter().map(|runner| (runner.target().id(), runner.run_entry(&task)));
    all.filter(|(_, outcome)| *outcome != Err(Fault::Unsupported(OTHER_STAGE.to_owned()))).collect()
}

/// Every adapter must give `due`. One whose name starts with a word of `may_skip` may skip instead.
#[track_caller]
pub fn assert_answers(job: &EntryJob, due: &[Answer], may_skip: &[&str]) {
    assert_outcomes(job, outcomes(job), due, may_skip);
}

/// The same, of some of the outcomes.
#[track_caller]
pub fn assert_outcomes(
    job: &EntryJob,
    mut outcomes: Vec<(String, EntryOutcome)>,
    due: &[Answer],
    may_skip: &[&str],
) {
    outcomes.retain(|(id, outcome)| {
        let is_skip = matches!(outcome, Err(Fault::Unsupported(_)));
        !(is_skip && may_skip.iter().any(|start| id.starts_with(start)))
    });
    assert!(!outcomes.is_empty(), "nothing ran {}", job.source);
    outcomes.retain(|(_, outcome)| outcome.as_deref() != Ok(due));
    assert!(outcomes.is_empty(), "{}\ndue: {due:x?}\ngot: {outcomes:x?}", job.source);
}
