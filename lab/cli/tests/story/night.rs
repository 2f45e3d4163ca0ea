use fp64_lab_workflows::previous_run;
use serde_json::json;

use crate::github::Hub;
use crate::support::{CONFIG, LIBRARY, Project, repository, rows};

const ONE_JOB: &str =
    "[nightly.jobs.linux]\nos = \"ubuntu-24.04\"\nrunners = [\"vulkan:compute\"]\n";
const LAST_GOOD: &str = "fp64-lab-out/night/main/last-good.json";

/// The flavor is a canary and has no baseline, so only the last good night can object.
#[test]
fn nights_are_held_against_the_last_good_one_until_the_change_is_accepted() {
    let mut hub = Hub::after_init();
    hub.configure(&format!("canary = true\n{ONE_JOB}"));
    let good = hub.measure();
    let first = hub.conclude(&good, "false", 0);
    first.ran.says("no earlier night").says("main: a good night. There is no earlier good one.");

    hub.repository.edit("src/pairs.ts", "#ifndef", "#ifdef");
    hub.repository.edit("fp64-lab.toml", "uniforms.", "# uniforms.");
    hub.repository.expect(0, "snapshot --accept");
    let collapsed = hub.measure();
    assert_eq!(collapsed[0].1.ran.status, 0);
    for night_before in [1, 2] {
        let bad = hub.conclude(&collapsed, "false", 1);
        bad.ran.says(&format!("the night before is run {night_before}"));
        assert_eq!(bad.json(LAST_GOOD), first.json(LAST_GOOD));
        let summary = bad.summary();
        assert!(
            summary.contains("a bad night") && summary.contains("pairs/add/vulkan"),
            "{summary}"
        );
    }

    // A night on which every job was lost hands the good one on as well.
    let lost = hub.conclude(&[], "true", 1);
    assert_eq!(lost.json(LAST_GOOD), first.json(LAST_GOOD));

    assert_ne!(hub.conclude(&collapsed, "true", 0).json(LAST_GOOD), first.json(LAST_GOOD));
    hub.conclude(&collapsed, "false", 0);

    // The other way to accept a change is to record it in the baseline.
    hub.conclude(&good, "false", 0);
    hub.conclude(&collapsed, "false", 1);
    let results = collapsed[0].1.checkout.path("fp64-lab-out/jobs/linux/results.json");
    hub.repository.expect(0, &format!("accept '{}'", results.display()));
    hub.commit();
    hub.conclude(&collapsed, "false", 0);

    hub.store.write(&format!("{}/fp64-lab-night/main/last-good.json", 9), "{");
    hub.conclude(&collapsed, "false", 1).ran.says("it is truncated");
    hub.conclude(&collapsed, "false", 0);

    std::fs::remove_file(hub.store.path("artifacts.json")).unwrap();
    hub.conclude(&collapsed, "false", 2).ran.says("cannot list the earlier nights");
}

#[test]
fn an_included_configuration_is_judged_apart() {
    let mut hub = Hub::after_init();
    let job = ONE_JOB.replace("vulkan:compute", "strict");
    hub.repository.write("other/mine.wgsl", LIBRARY);
    hub.repository.write("other/fp64-lab.toml", &format!("{CONFIG}{job}"));
    hub.configure(&format!("[nightly]\ninclude = [\"other/fp64-lab.toml\"]\n{job}"));
    let jobs = hub.measure();
    let night = hub.conclude(&jobs, "false", 1);
    night.ran.says("main: a good night").says("other: a bad night");
    let other = night.json("fp64-lab-out/night/other/results.json");
    rows(&other["findings"], &[("subject", "mine/code/msl"), ("message", "has no snapshot")]);
}

#[test]
fn the_night_before_is_never_a_forks_or_another_branchs() {
    let artifact = |id: u64, head: u64, branch: &str, expired: bool| {
        json!({ "name": "fp64-lab-night", "expired": expired, "workflow_run": {
            "id": id, "repository_id": 1, "head_repository_id": head, "head_branch": branch,
        }})
    };
    let unfit = [
        artifact(9, 1, "main", false),
        artifact(8, 2, "main", false),
        artifact(7, 1, "topic", false),
        artifact(6, 1, "main", true),
    ];
    let fit = [artifact(4, 1, "main", false), artifact(5, 1, "main", false)];
    let [unfit, fit] = [&unfit[..], &fit].map(|page| json!({ "artifacts": page }).to_string());
    assert_eq!(previous_run(unfit.as_bytes(), "main", 9).unwrap(), None);
    assert_eq!(previous_run((unfit + &fit).as_bytes(), "main", 9).unwrap(), Some(5));
    assert!(previous_run(br#"{"message": "Not Found"}"#, "main", 9).is_err());
}

#[test]
fn jobs_that_could_not_work_are_refused() {
    let refused = |config: &str, why: &str| {
        let project = Project::empty();
        project.write("fp64-lab.toml", config);
        project.expect(2, "ci plan").says(why);
    };
    refused(&ONE_JOB.replace("\"vulkan:compute\"", ""), "has no runners");
    refused(&ONE_JOB.replace("vulkan:compute", "vulcan"), "did you mean `vulkan`");
    refused(&ONE_JOB.replace("linux", "'../my job'"), "cannot name a job");
    refused(&format!("{ONE_JOB}shards = 0"), "nonzero");
    let trunk = format!("[nightly]\ntrunk = [\"strict\"]\n{}", ONE_JOB.replace("linux", "trunk"));
    refused(&trunk, "two jobs would be called `trunk`");
    refused("[nightly]\ninclude = [\"fp64-lab.toml\"]", "it cannot include");
    Project::empty().expect(2, "ci run ubunto").says("did you mean `ubuntu`");
}

#[test]
fn this_repositorys_night_has_three_systems_and_nagas_trunk() {
    let config = repository().join("matrix/fp64-lab.toml");
    let plan = Project::empty().json(0, &format!("ci plan --config '{}'", config.display()));
    for os in ["ubuntu-24.04", "macos-15", "windows-2025"] {
        rows(&plan["jobs"], &[("os", os)]);
    }
    rows(&plan["jobs"], &[("id", "trunk")]);
}
