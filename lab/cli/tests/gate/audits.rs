use crate::support::{Project, rows};
use crate::{MESA, STRICT, guarded, unguard};

const HARDEN: &str = "fp64-lab harden mine.wgsl --in-place";
/// A public function that compilers may reorder, with no rounding error to lose.
const EXPOSED: &str = "fn blend(a: f32, b: f32, c: f32) -> f32 { return a + b + c; }\n";
const BROKEN: &str = "fn lost(a: f32, b: f32) -> f32 { return b - ((a + b) - a); }\n";

fn append(project: &Project, function: &str) {
    project.write("mine.wgsl", &(project.read("mine.wgsl") + function));
    project.expect(0, "snapshot --accept");
}

#[test]
fn an_unguarded_library_fails_with_its_line_and_harden_until_it_is_repaired() {
    let project = guarded();
    unguard(&project);
    let ran = project.expect(1, &format!("run {MESA}"));
    let terminal = ran.out.split_once("Regressions\n").unwrap().1.lines().next().unwrap();
    assert!(terminal.starts_with("mine.wgsl:") && terminal.ends_with(HARDEN), "{terminal}");
    let summary = project.read("fp64-lab-out/summary.md");
    let lead = summary.split_once("\n\n").unwrap().1.split_once("\n\n").unwrap().0;
    assert!(lead.starts_with("`mine.wgsl:") && lead.contains(HARDEN), "{summary}");
    let annotations = project.expect(0, "report fp64-lab-out/results.json --annotate").out;
    let first = annotations.split_once("%0A").unwrap().0;
    assert!(first.contains("file=mine.wgsl,line=") && first.ends_with(HARDEN), "{first}");

    // The audit is enough, with no runner that rewrites.
    project.expect(1, &format!("run {STRICT}")).says("mine/audit: is broken").says(HARDEN);
    project.expect(0, HARDEN.strip_prefix("fp64-lab ").unwrap());
    project.expect(0, "snapshot --accept");
    project.expect(0, &format!("run {MESA}"));
}

#[test]
fn accept_names_what_it_excuses_and_a_new_broken_function_is_not_among_it() {
    let project = guarded();
    unguard(&project);
    let ran = project.expect(0, &format!("accept {MESA}"));
    let said = ran.out.split_once("wrote ").unwrap().0;
    for part in ["About to excuse 2 failures", "mine/audit", "mine/add/vulkan", HARDEN] {
        assert!(said.contains(part), "no {part} in {said}");
    }
    project.expect(0, &format!("run {MESA}"));
    assert_eq!(project.json(0, &format!("accept {MESA}"))["excused"], serde_json::json!([]));
    append(&project, BROKEN);
    project
        .expect(1, &format!("run {MESA}"))
        .says("is broken under fast-math")
        .says("it affects lost\n");
}

#[test]
fn accept_says_when_an_immune_flavor_fails_on_the_reference() {
    let project = Project::with_library();
    project.edit("mine.wgsl", "keep(middle.lo + low.lo)", "middle.lo");
    let ran = project.expect(0, &format!("accept {STRICT}"));
    ran.says("- mine/add/strict: fails").says("though it claims immunity");
    assert!(!ran.out.contains("harden"), "no fence mends wrong arithmetic: {}", ran.out);
}

#[test]
fn flavors_that_are_unguarded_on_purpose_fail_nothing() {
    let results = Project::empty().json(0, &format!("run {MESA} --flavor naive --flavor f32"));
    rows(&results["findings"], &[("flavor", "naive"), ("severity", "reported")]);
}

#[test]
fn a_claim_of_immunity_that_is_not_proved_fails_until_that_claim_is_accepted() {
    let project = guarded();
    append(&project, EXPOSED);
    project.expect(0, &format!("run {STRICT}"));
    project.edit("fp64-lab.toml", "# rest", "immune = true");
    project
        .expect(1, &format!("run {STRICT}"))
        .says("claims immunity, but is exposed")
        .says("it affects blend\n");

    project.edit("fp64-lab.toml", "immune = true", "immune = false");
    project.expect(0, &format!("accept {STRICT}"));
    project.edit("fp64-lab.toml", "immune = false", "immune = true");
    project.expect(1, &format!("run {STRICT}"));
    project.expect(0, &format!("accept {STRICT}")).says("claims immunity, but is exposed");
    project.expect(0, &format!("run {STRICT}")).says("known failures: 1");
}

#[test]
fn one_unproved_function_does_not_excuse_another() {
    let project = guarded();
    append(&project, EXPOSED);
    append(
        &project,
        "fn total(a: f32, b: f32, c: f32) -> f32 { return keep(keep(a) + keep(b)); }\n",
    );
    project.expect(0, &format!("accept {STRICT}"));
    project.edit("mine.wgsl", "keep(keep(a) + keep(b))", "a + b + c");
    project.expect(0, "snapshot --accept");
    project
        .expect(1, &format!("run {STRICT}"))
        .says("is no longer proved, but exposed")
        .says("it affects total\n");
}

#[test]
fn a_record_with_one_verdict_for_the_flavor_stands_for_each_function() {
    let project = guarded();
    let record = |verdict| {
        let text = format!("format_version = 1\n[verdicts]\nmine = \"{verdict}\"\n");
        project.write("baseline/audits.toml", &text);
    };
    record("proved");
    project.expect(0, &format!("run {STRICT}"));
    append(&project, BROKEN);
    project
        .expect(1, &format!("run {STRICT}"))
        .says("is no longer proved, but broken")
        .says("it affects lost\n");
    record("exposed");
    project.expect(1, &format!("run {STRICT}"));
    record("broken");
    project.expect(0, &format!("run {STRICT}"));
}

#[test]
fn a_claim_of_immunity_that_cannot_be_audited_fails_until_it_is_accepted() {
    let project = Project::with_library();
    let wide = |index| format!("fn wide{index}(a: array<f32, 1000>) {{}}\n");
    append(&project, &(0..200).map(wide).collect::<String>());
    let ran = project.expect(1, &format!("run {STRICT}"));
    ran.says("claims immunity, but is unknown: no audit is possible");
    project.expect(0, &format!("accept {STRICT}"));
    project.expect(0, &format!("run {STRICT}"));
}
