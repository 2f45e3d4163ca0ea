use crate::support::{Project, rows};

const ACCEPT: &str = "fp64-lab snapshot --accept";

#[test]
fn missing_changed_and_orphaned_snapshots_fail_until_accepted() {
    let project = Project::with_library();
    project.expect(1, "snapshot").says("has no snapshot").says(ACCEPT);
    project.expect(1, "run --runner strict --probe add").says(ACCEPT);
    project.expect(0, "snapshot --accept");
    project.expect(0, "run --runner strict --probe add");

    project.edit("mine.wgsl", "a + b", "b + a");
    project.expect(1, "snapshot").says("(_e2 + _e1)").says(ACCEPT);
    let pending = project.read("snapshots/mine__msl.snap.new");
    project.expect(0, "snapshot --accept");
    assert_eq!(project.read("snapshots/mine__msl.snap"), pending);

    project.edit("mine.wgsl", "two_sum", "exact_sum");
    rows(&project.json(1, "snapshot")["code"], &[("backend", "hlsl"), ("status", "renamed")]);

    project.edit("fp64-lab.toml", "flavors.mine", "flavors.ours");
    project.expect(1, "snapshot").says("mine__msl.snap: no flavor has this snapshot");
    project.expect(0, "snapshot --accept");
    assert!(!project.path("snapshots/mine__msl.snap").exists());
}

#[test]
fn accepting_one_back_end_keeps_the_others_and_ci_writes_nothing() {
    let project = Project::with_library();
    project.expect(0, "snapshot --accept");
    project.edit("mine.wgsl", "a + b", "b + a");
    assert_eq!(
        project.command("snapshot").env("CI", "true").output().unwrap().status.code(),
        Some(1)
    );
    project.expect(0, "snapshot --accept --backend msl");
    assert_eq!(std::fs::read_dir(project.path("snapshots")).unwrap().count(), 4);
    rows(&project.json(1, "snapshot")["code"], &[("backend", "glsl"), ("status", "changed")]);
}
