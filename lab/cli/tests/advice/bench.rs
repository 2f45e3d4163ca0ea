//! `bench`.

use fp64_lab_advice::{Chain, Operation, Repeated};
use fp64_lab_flavors::{BUILT_IN_ROOT, Flavor, built_in};
use fp64_lab_kernel::Job;
use fp64_lab_runners::Task;
use strum::VariantArray;

use crate::guarded_and_not;
use crate::support::{Project, rows};

const BOTH: &str = "bench --runner vulkan:llvmpipe --flavor mine --flavor unguarded --repeat 3";

#[test]
fn a_collapsed_flavor_is_timed_and_shown_to_be_wrong() {
    let answer = guarded_and_not().json(0, &format!("{BOTH} --op add --op div"));
    let device = &answer["devices"][0];
    let row = |flavor, op| rows(&device["rows"], &[("flavor", flavor), ("op", op)])[0];
    for (flavor, verdict, bits) in [("mine", "pass", 46.0..53.1), ("unguarded", "fail", 0.0..25.0)]
    {
        let row = row(flavor, "add");
        assert_eq!(row["verdict"], verdict);
        assert!(bits.contains(&row["bits"].as_f64().unwrap()), "{row}");
        let mut seconds: Vec<f64> = serde_json::from_value(row["seconds"].clone()).unwrap();
        seconds.sort_by(f64::total_cmp);
        let operations = row["lanes"].as_f64().unwrap() * row["iterations"].as_f64().unwrap();
        assert_eq!(seconds.len(), 3);
        assert_eq!(row["picoseconds"], seconds[1] * 1e12 / operations);
    }
    assert_eq!(row("mine", "div")["verdict"], "skipped");
    assert_ne!(device["recommended"]["flavor"], "unguarded");
}

#[test]
fn a_false_claim_of_immunity_is_a_finding() {
    let project = Project::with_library();
    project.edit("fp64-lab.toml", "defines = [\"FENCED\"]", "");
    project.expect(1, "bench --runner vulkan:llvmpipe --flavor mine --op add").says("| fail");
}

#[test]
fn the_recommended_flavor_is_marked() {
    let arguments = "bench --runner vulkan:llvmpipe --flavor naive --flavor fenced --op mul-add";
    let ran = Project::empty().expect(0, arguments);
    ran.says("fenced *").says("Use fenced");
    assert!(!ran.out.contains("naive *"));
}

#[test]
fn what_cannot_be_timed_is_refused() {
    let project = guarded_and_not();
    project.expect(2, "bench --runner strict").says("not a wgpu runner");
    project.expect(2, "bench --op sqr").says("sqrt");
    project.expect(2, &format!("{BOTH} --op sqrt")).says("nothing was timed");
}

/// A compiler cannot know that the mask is zero, so this is what it must preserve.
#[test]
fn each_round_depends_on_the_last_unless_the_mask_is_zero() {
    let flavor =
        Flavor::load("integer", built_in().unwrap()["integer"].clone(), &BUILT_IN_ROOT).unwrap();
    for operation in Operation::VARIANTS {
        let chain = Chain::new(*operation, 64).unwrap();
        let Repeated { job, rounds_word, cases, .. } = chain.repeated(&flavor, |_| 1).unwrap();
        let run = |rounds: u32, mask: u32| {
            let lanes = (0..cases.len()).map(|case| [cases.words(case), &[rounds, mask]].concat());
            Task::new(Job::new(job.kernel.clone(), lanes)).run_strict().unwrap()
        };
        assert_eq!(rounds_word, cases.words(0).len());
        assert_eq!(run(1, 0), run(3, 0), "{operation}");
        assert_ne!(run(0, 0), run(1, 0), "{operation}");
        assert_ne!(run(2, 0xffff), run(3, 0xffff), "{operation}");
    }
}
