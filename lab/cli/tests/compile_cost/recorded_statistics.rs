//! Statistics against the baseline, with the real RADV and clang.

use serde_json::Value;

use crate::statistics::holding;
use crate::support::{Project, Ran, rows};

const RECORDS: &str = "baseline/statistics.toml";

/// A project of one shader that holds so many vectors, with its baseline accepted.
fn accepted(vectors: usize, options: &str) -> Project {
    let project = Project::empty();
    project.write("fp64-lab.toml", "[shaders.held]\nsource = 'held.wgsl'\ncheck = false\n");
    project.write("held.wgsl", &holding(vectors));
    project.expect(0, "snapshot --accept");
    project.expect(0, &format!("accept {options}"));
    project
}

/// Runs the binary on a machine whose Vulkan has no driver.
fn without_drivers(project: &Project, arguments: &str) -> Ran {
    let mut command = project.command(arguments);
    let nothing = project.path("no-such-driver.json");
    command.env("VK_ICD_FILENAMES", &nothing).env("VK_DRIVER_FILES", &nothing);
    command.output().unwrap().into()
}

/// Accepts the code and its sizes as they are now, and leaves its statistics as they were.
fn accept_sizes_alone(project: &Project) {
    let records = project.read(RECORDS);
    project.expect(0, "snapshot --accept");
    project.expect(0, "accept --statistics none");
    assert_eq!(project.read(RECORDS), records);
}

#[test]
fn unchanged_code_is_unchanged_and_no_time_is_recorded() {
    let project = accepted(4, "");
    let records = project.read(RECORDS);
    assert!(records.contains("[shaders.held.\"radv navi21\".\"Mesa "), "{records}");
    assert!(!records.contains("seconds") && !records.contains("llvm"), "{records}");
    project.expect(0, "run").says("1 row unchanged");
    project.expect(0, "accept");
    assert_eq!(project.read(RECORDS), records);
}

#[test]
fn counts_are_helped_and_hurt_and_only_spills_fail() {
    let project = accepted(20, "");
    project.write("held.wgsl", &holding(4));
    accept_sizes_alone(&project);
    project.expect(0, "run").says("is helped on radv navi21").says("occupancy");

    project.write("held.wgsl", &holding(40));
    accept_sizes_alone(&project);
    let answer = project.json(0, "cost --backend spirv");
    let row = rows(&answer["statistics"], &[("compiler", "radv")])[0];
    assert!(row["recorded"]["vgprs"].as_u64().unwrap() < row["counts"]["vgprs"].as_u64().unwrap());
    let finding =
        rows(&answer["findings"], &[("subject", "shader:held/cost-main/spirv/radv-navi21")])[0];
    assert_eq!(finding["severity"], "reported");
    assert!(finding["message"].as_str().unwrap().starts_with("is hurt on radv navi21"));

    project.write("held.wgsl", &holding(90));
    accept_sizes_alone(&project);
    project.expect(1, "run").says("spilled VGPRs 0 to ");
    project.expect(0, "accept");
    project.expect(0, "run");
}

#[test]
fn another_version_is_named_and_not_compared_and_keeps_its_records() {
    let project = accepted(4, "");
    project.edit(RECORDS, "\"Mesa ", "\"Mesa 1 before ");
    project.write("held.wgsl", &holding(90));
    accept_sizes_alone(&project);
    let ran = project.expect(0, "run");
    ran.says("some statistics were not compared").says("is recorded at Mesa 1 before");
    assert!(!ran.out.contains("spilled"), "{}", ran.out);

    project.expect(0, "accept");
    assert_eq!(project.read(RECORDS).matches("radv navi21").count(), 2);
    assert!(!project.expect(0, "run").out.contains("not compared"));
}

#[test]
fn a_missing_compiler_is_named_and_fails_only_if_it_was_asked_for() {
    let project = accepted(4, "");
    let records = project.read(RECORDS);
    let ran = without_drivers(&project, "run");
    assert_eq!(ran.says("some statistics were not compared").says("mesa-vulkan-drivers").status, 0);
    assert_eq!(without_drivers(&project, "accept").status, 0);
    assert_eq!(project.read(RECORDS), records);
    let ran = without_drivers(&project, "cost --statistics radv");
    assert_eq!(ran.says("`radv` gives no statistics here").status, 2);
    project.expect(2, "cost --statistics rdav").says("radv");
}

#[test]
fn run_follows_the_baseline_to_other_compilers() {
    let project = accepted(4, "--statistics llvm");
    project.write("held.wgsl", &holding(8));
    project.expect(1, "run").says("shader:held/cost-main/msl/llvm").says("with no record");
}

#[test]
fn a_baseline_without_statistics_passes_and_records_of_what_is_gone_are_removed() {
    let project = accepted(4, "--statistics none");
    assert!(!project.path(RECORDS).exists());
    project.expect(0, "run").says("1 row with no record");

    project.expect(0, "accept");
    project.edit("held.wgsl", "fn main", "fn renamed");
    project.expect(0, "accept --statistics none");
    assert!(!project.read(RECORDS).contains("main"), "{}", project.read(RECORDS));
    project.edit(RECORDS, "# End of the records.", "");
    project.expect(2, "run").says("truncated");
}

#[test]
fn a_flavors_operations_are_recorded_and_a_second_run_reads_the_cache() {
    let project = Project::with_library();
    project.expect(0, "accept --runner strict --probe directed");
    let add = |options: &str| {
        let mut command = project.command(&format!("cost --backend spirv --format json {options}"));
        command.env_remove("FP64_LAB_NO_CACHE").env("FP64_LAB_CACHE", project.path("cache"));
        let answer: Value = serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
        rows(&answer["statistics"], &[("flavor", "mine"), ("compiler", "radv")])[0].clone()
    };
    let first = add("");
    assert_eq!(first["counts"], first["recorded"]);
    // Two compilations would differ in their nanoseconds.
    assert_eq!(add("")["seconds"], first["seconds"]);
    assert_ne!(add("--no-cache")["seconds"], first["seconds"]);

    project.edit(
        "mine.wgsl",
        "return two_sum(middle.hi, keep(middle.lo + low.lo));",
        "return high;",
    );
    let instructions = |row: &Value| row["counts"]["instructions"].as_u64().unwrap();
    assert!(instructions(&add("")) < instructions(&first));
}

#[test]
fn the_configuration_names_the_compilers_and_a_job_installs_them() {
    let project = accepted(4, "");
    let named = "statistics = ['llvm', 'dxc']\n[pull_request]\nrunners = ['strict']\n";
    project.write("fp64-lab.toml", &(named.to_owned() + &project.read("fp64-lab.toml")));
    let needs = project.expect(0, "ci needs pull-request");
    assert!(!needs.says("apt llvm").out.contains("mesa"), "{}", needs.out);
    let answer = project.json(0, "cost --backend msl --backend spirv");
    assert_eq!(answer["statistics"].as_array().map(Vec::len), Some(1));
    assert_eq!(answer["statistics"][0]["compiler"], "llvm");
}

#[test]
fn diff_compares_the_counts_of_two_runs() {
    let project = accepted(4, "--statistics none");
    project.expect(0, "cost --backend spirv --out before");
    project.write("held.wgsl", &holding(20));
    project.expect(1, "cost --backend spirv --out after");
    project.expect(1, "diff before/results.json after/results.json").says("is hurt on radv");
    project.expect(0, "diff after/results.json before/results.json").says("is helped on radv");
}
