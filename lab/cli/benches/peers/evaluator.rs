//! `strict` against the same arithmetic in Node, and the judge against `strict`, on one thread.

use std::process::Command;

use fp64_lab_evaluator::{Program, Semantics, run};
use fp64_lab_flavors::{BUILT_IN_ROOT, Flavor, built_in};
use fp64_lab_kernel::Job;
use fp64_lab_probes::{Cases, Format, Probe, ProbeSpec, Subnormals};
use fp64_lab_runners::Task;

use crate::javascript::timed_script;
use crate::support::Project;
use crate::timing::{compare, median, show};

const CASES: usize = 1_000_000;

pub fn against_node() {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let specs = built_in().unwrap();
    for expr in ["a + b", "a - b", "a * b", "a / b", "sqrt(a)"] {
        let spec =
            format!("expr = '{expr}'\nsweep = {{ count = {CASES}, seed = 77, positive = ['a'] }}");
        let probe =
            Probe::expand("sweep", &toml::from_str::<ProbeSpec>(&spec).unwrap()).unwrap().remove(0);
        let cases = Cases::of(&probe, Format::DoubleSingle);
        let prepare = || drop(Cases::of(&probe, Format::DoubleSingle));
        show(&format!("{expr}: inputs and exact results, once for all"), median(5, prepare));
        for name in ["naive", "integer"] {
            let flavor = Flavor::load(name, specs[name].clone(), &BUILT_IN_ROOT).unwrap();
            let kernel = flavor.kernel(&probe.expr, &probe.promoted).unwrap();
            let task = Task::new(Job::new(kernel, cases.lanes()));
            let (program, job) = (task.program().unwrap(), &task.job);
            let mut words = Vec::new();
            let produce = || words = run(program, job, Semantics::default()).unwrap();
            let strict = one_thread.install(|| median(9, produce));
            compare(&format!("{name}: {expr} on strict"), strict, in_node(program, job, &words));

            let claim = flavor.claim(Subnormals::Kept);
            let judge = || {
                assert!(cases.judge(&claim, |case| [words[4 * case], words[4 * case + 1]]).passed())
            };
            compare(
                &format!("{name}: {expr} judged (peer: strict)"),
                one_thread.install(|| median(9, judge)),
                strict,
            );
        }
    }
}

/// Node's median time for the job, whose output must be the evaluator's.
fn in_node(program: &Program, job: &Job, expected: &[u32]) -> f64 {
    let folder = Project::empty();
    folder.write("peer.cjs", &timed_script(program));
    std::fs::write(folder.path("input"), bytemuck::cast_slice(&job.input)).unwrap();
    let ran = Command::new("node").arg("peer.cjs").current_dir(folder.path("")).output().unwrap();
    assert!(ran.status.success(), "{ran:?}");
    let output = std::fs::read(folder.path("output")).unwrap();
    assert!(output == bytemuck::cast_slice::<u32, u8>(expected), "Node computed other bits");
    String::from_utf8(ran.stdout).unwrap().trim().parse().unwrap()
}
