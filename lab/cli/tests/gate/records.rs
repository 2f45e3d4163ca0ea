use std::process::Command;

use fp64_lab_results::{Baseline, Subject, Target};

use crate::support::{Project, repository, rows};
use crate::{MESA, STRICT, guarded, heading, unguard};

const CELLS: &str = "baseline/cells.toml";

/// Makes the records of Mesa's Vulkan driver those of an earlier release.
fn age_records(project: &Project) {
    let names = project.path("baseline").read_dir().unwrap().map(|file| file.unwrap().file_name());
    let name = names.map(|name| name.into_string().unwrap()).find(|it| it.starts_with("vulkan"));
    let name = name.unwrap();
    let file = format!("baseline/{name}");
    project.edit(&file, "device = \"llvmpipe (LLVM ", "device = \"llvmpipe (LLVM 0.");
    let older = "vulkan-llvmpipe-compute.llvmpipe-llvm-0";
    std::fs::rename(project.path(&file), project.path(&format!("baseline/{older}.toml"))).unwrap();
    project.edit(CELLS, name.trim_end_matches(".toml"), older);
}

#[test]
fn a_record_applies_after_an_upgrade() {
    let project = guarded();
    project.expect(0, &format!("run {MESA}")).says("OK (").says("; 1 runner has no record");
    assert_eq!(heading(&project), "## ⚠️ fp64-lab: no regressions; 1 runner has no record");
    project.expect(0, &format!("accept {MESA}"));
    age_records(&project);
    project.expect(0, &format!("run {MESA}"));
    assert_eq!(heading(&project), "## ✅ fp64-lab: no regressions");

    // Records of something else on the new release do not hide the older ones.
    project.expect(0, "accept --runner vulkan:llvmpipe-compute --probe add-gaps");
    unguard(&project);
    project.expect(1, &format!("probe {MESA}")).says("it passed with").says("the device changed");
}

#[test]
fn unguarded_built_in_code_may_collapse_otherwise_on_another_release_unless_it_has_changed() {
    let project = Project::empty();
    let probe = format!("probe {MESA} --flavor fma");
    project.expect(0, &format!("accept {MESA} --flavor fma"));
    age_records(&project);
    project.edit(CELLS, "\"fail\"", "\"pass\"");
    rows(&project.json(0, &probe)["findings"], &[("flavor", "fma"), ("severity", "reported")]);
    project.edit(CELLS, "source = \"", "source = \"0");
    project.expect(1, &probe);
}

#[test]
fn a_cell_may_pass_with_fewer_bits_on_another_release() {
    let project = guarded();
    project.expect(0, &format!("accept {MESA} --flavor mine"));
    age_records(&project);
    project.edit(CELLS, "bits = 4", "bits = 5");
    let results = project.json(0, &format!("probe {MESA} --flavor mine"));
    rows(&results["findings"], &[("flavor", "mine"), ("severity", "reported")]);
}

#[test]
fn this_repositorys_records_apply_to_other_releases_of_clang_and_mesa() {
    let folder = repository().join("matrix/baseline");
    let all = Baseline::load_all(&folder).unwrap();
    for selector in ["msl-llvm:fast-reassociate-first", "vulkan:llvmpipe-compute"] {
        let (then, _) = all.records_of("fenced").find(|(on, _)| on.selector() == selector).unwrap();
        let now = Target { device: Some("release 99".to_owned()), ..then.clone() };
        let baseline = Baseline::load(&folder, [&now]).unwrap();
        assert!(
            baseline.known(&now, &Subject::flavor("fenced")).probe("add").is_some(),
            "{selector}"
        );
    }
}

/// Each edit of the configuration that leaves a record unchecked, with what a run says of it.
const EDITS: [(&str, &str, &str); 3] = [
    ("flavors.mine", "flavors.ours", "no flavor has this name"),
    ("# rest", "runners = ['strict']", "fast-math, which its `runners` leave out"),
    ("probes.extra", "probes.other", "extra, but no probe has that name"),
];

/// A repository whose one commit has records on two runners.
fn committed() -> Project {
    let project = guarded();
    let rest = "# rest\n[pull_request]\nrunners = ['strict']\n\
        [probes.extra]\nexpr = 'a + b'\ninputs = { a = 1e8, b = 0.5 }";
    project.edit("fp64-lab.toml", "# rest", rest);
    project.expect(0, &format!("accept {STRICT} --runner fast-math --probe extra"));
    for command in ["init --quiet", "add --all", "commit --quiet --message First"] {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@localhost"]);
        assert!(
            git.args(command.split(' ')).current_dir(project.path("")).status().unwrap().success()
        );
    }
    project
}

#[test]
fn a_record_that_is_no_longer_checked_is_in_the_headline_until_accept_drops_it() {
    for (old, new, said) in EDITS {
        let project = committed();
        project.edit("fp64-lab.toml", old, new);
        project.expect(0, "snapshot --accept");
        project.expect(0, &format!("run {STRICT}")).says(said);
        let line = heading(&project);
        assert!(line.starts_with("## ⚠️") && line.ends_with("no longer checked"), "{line}");
        project.expect(0, "accept fp64-lab-out/results.json").says("Dropping").says(said);
        project.expect(0, &format!("run {STRICT}"));
        assert_eq!(heading(&project), "## ✅ fp64-lab: no regressions");
    }
}

#[test]
fn the_same_with_a_lost_fence_fails_the_review_and_is_shown_even_once_accepted() {
    const JOB: &str = "fp64-lab-out/jobs/pull-request";
    for (old, new, said) in EDITS {
        let project = committed();
        project.edit("fp64-lab.toml", old, new);
        project.edit("mine.wgsl", "keep(middle.lo + low.lo)", "middle.lo + low.lo");
        project.expect(0, "snapshot --accept");
        let ran = project.expect(1, "ci run pull-request --base HEAD");
        ran.says(said).says("could hide a regression");
        project.expect(0, &format!("accept {JOB}/results.json"));
        project.expect(0, "ci run pull-request --base HEAD");
        let summary = project.read(&format!("{JOB}/summary.md"));
        assert!(
            summary.starts_with("## ⚠️") && summary.contains("no longer recorded"),
            "{summary}"
        );
    }
}

#[test]
fn a_dropped_operation_or_runner_is_in_the_headline() {
    let project = committed();
    project.edit("fp64-lab.toml", "[flavors.mine]", "runners = ['strict']\n[flavors.mine]");
    project.expect(0, "run --probe add").says("fast-math, which `runners` leaves out");
    assert!(heading(&project).ends_with("no longer checked"));

    project.edit("fp64-lab.toml", "add = ", "max = ");
    project.expect(0, "snapshot --accept");
    project.expect(1, "run --runner strict").says("add, which its `ops` leave out");
}

#[test]
fn a_lost_file_or_line_of_the_baseline_is_in_the_headline() {
    for (file, lost) in [("costs", "its costs"), ("audits", "its audit"), ("cells", "add")] {
        let (project, file) = (committed(), format!("baseline/{file}.toml"));
        let text = project.read(&file);
        match lost {
            "add" => {
                let kept = text.lines().filter(|line| !line.contains("probe = \"add\""));
                project.write(&file, &kept.collect::<Vec<_>>().join("\n"));
            }
            _ => std::fs::remove_file(project.path(&file)).unwrap(),
        }
        let ran = project.expect(0, &format!("run {STRICT}"));
        ran.says(&format!("mine has results with no record: {lost}\n"));
        assert_eq!(
            heading(&project),
            "## ⚠️ fp64-lab: no regressions; some results have no record"
        );
        project.expect(0, &format!("accept {STRICT}"));
        project.expect(0, &format!("run {STRICT}"));
        assert_eq!(heading(&project), "## ✅ fp64-lab: no regressions");
    }
}
