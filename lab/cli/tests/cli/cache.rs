use serde_json::Value;

use crate::support::{Project, Ran, rows};

const PROBE: &str =
    "probe --flavor mine --probe own --runner strict --runner vulkan:llvmpipe-compute";

fn project() -> Project {
    let project = Project::with_library();
    project.edit(
        "fp64-lab.toml",
        "immune = true",
        "[probes.own]\nexpr = 'a + b'\ninputs = { a = 1.1, b = 1e-9 }",
    );
    project
}

/// The cells, and whether any came from the project's own cache.
fn probe(project: &Project, extra: &str, variables: &[(&str, &str)]) -> (Value, bool) {
    let mut command = project.command(&format!("{PROBE} {extra} --format json"));
    command.env_remove("FP64_LAB_NO_CACHE").env("FP64_LAB_CACHE", project.path("cache"));
    let ran = Ran::from(command.envs(variables.iter().copied()).output().unwrap());
    let results: Value = serde_json::from_str(&ran.out).unwrap();
    (results["cells"].clone(), ran.err.contains("came from the cache"))
}

#[test]
fn a_second_run_is_remembered_unless_the_cache_is_off_or_damaged() {
    let project = project();
    let (cells, cached) = probe(&project, "", &[]);
    assert!(!cached);
    assert_eq!(probe(&project, "", &[]), (cells.clone(), true));
    assert_eq!(probe(&project, "--no-cache", &[]), (cells.clone(), false));
    for file in std::fs::read_dir(project.path("cache/results")).unwrap() {
        std::fs::write(file.unwrap().path(), "{\"cut").unwrap();
    }
    assert_eq!(probe(&project, "", &[]), (cells, false));
}

#[test]
fn whatever_can_change_a_result_is_in_the_key() {
    let project = project();
    probe(&project, "", &[]);
    assert!(!probe(&project, "", &[("LP_NUM_THREADS", "1")]).1);
    assert!(!probe(&project, "--time-limit 29", &[]).1);
    for (file, old, new) in [
        ("fp64-lab.toml", "add = 46", "add = 45"),
        ("fp64-lab.toml", "1e-9", "2e-9"),
        ("mine.wgsl", "a + b", "b + a"),
        ("fp64-lab.toml", "= 1.0", "= 1.5"),
    ] {
        project.edit(file, old, new);
        assert!(!probe(&project, "", &[]).1, "{new}");
    }
    rows(&probe(&project, "", &[]).0, &[("verdict", "fail")]);
}

#[test]
fn old_answers_are_cleared_out_and_the_users_own_files_are_not() {
    let project = project();
    let (answer, theirs) =
        (format!("cache/results/{}", "ab".repeat(16)), "cache/results/mine.json");
    for name in [&answer, theirs] {
        project.write(name, "{}");
        let file = std::fs::File::options().write(true).open(project.path(name)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    probe(&project, "", &[]);
    assert!(!project.path(&answer).exists() && project.path(theirs).exists());
}
