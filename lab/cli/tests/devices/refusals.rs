//! A lack is skipped by name, and a compiler's refusal is not.

use fp64_lab_kernel::{Fault, Job, Kernel, Stage};
use fp64_lab_runners::Task;

use crate::harness::{RUNNERS, job, outcomes};

#[test]
fn a_limit_that_an_adapter_lacks_is_skipped_by_name() {
    let source = "
        var<workgroup> large: array<vec4u, 60000>;
        @compute @workgroup_size(1) fn main() { large[1] = large[0]; }";
    for (id, outcome) in outcomes(&job(Stage::Compute, source, Vec::new())) {
        let is_named = |why: &str| why.to_lowercase().contains("workgroup storage");
        assert!(
            matches!(&outcome, Err(Fault::Unsupported(why)) if is_named(why)),
            "{id}: {outcome:?}"
        );
    }
}

#[test]
fn a_shader_that_tint_refuses_has_failed() {
    let source =
        "@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) index: u32) {
        if index == 0u { workgroupBarrier(); }
    }";
    let mut outcomes = outcomes(&job(Stage::Compute, source, Vec::new()));
    outcomes.retain(|(id, _)| id.starts_with("chromium"));
    assert!(!outcomes.is_empty());
    for (id, outcome) in outcomes {
        assert!(
            matches!(&outcome, Err(Fault::Failed(why)) if why.contains("uniform")),
            "{id}: {outcome:?}"
        );
    }
}

#[test]
fn a_kernel_runs_or_is_skipped_for_the_types_that_it_needs() {
    for (library, ty) in [("enable f16;", "f16"), ("", "u64"), ("const LARGE = 1lu;", "u64")] {
        let mut kernel = Kernel { input_words: 1, output_words: 1, ..Kernel::over(library) };
        kernel.body = format!("{} = u32({ty}({}) * 3);", kernel.output(0), kernel.input(0));
        let task = Task::new(Job::new(kernel, [[5]]));
        for runner in RUNNERS.iter().filter(|runner| runner.target().id().ends_with("compute")) {
            let (id, outcome) = (runner.target().id(), runner.run(&task).map(|words| words[0]));
            let is_skip =
                matches!(outcome, Err(Fault::Unsupported(_))) && !id.starts_with("vulkan");
            assert!(outcome == Ok(15) || is_skip, "{ty} on {id}: {outcome:?}");
        }
    }
}
