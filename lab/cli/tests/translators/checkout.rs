use std::fs::{self, File};
use std::time::SystemTime;

use fp64_lab_translate::BUILT_IN;
use fp64_lab_upstream::PUBLIC_REPOSITORY;
use serde_json::Value;

use crate::support::{Project, Ran, rows};
use crate::wgpu::{self, REPOSITORY, expect, git, project};

const NARROW: &str = "--flavor mine --probe sum --runner strict";

fn results(project: &Project, side: &str) -> Value {
    serde_json::from_str(&project.read(&format!("out/{side}/results.json"))).unwrap()
}

#[test]
fn a_device_runs_the_checkout_and_the_reference_does_not() {
    let (project, before) = (project(), wgpu::state());
    let device = "vulkan:llvmpipe-compute";
    let arguments = format!("compare --wgpu WGPU {NARROW} --runner {device} --out out");
    let ran = expect(&project, 1, &arguments);
    ran.says(&format!("mine/sum/{device}")).says("mine/code/spirv").says("mine/cost-add/spirv");
    assert!(!ran.out.contains("mine/code/msl"), "{}", ran.out);
    assert_eq!(wgpu::state(), before);

    let (built_in, other) = (results(&project, "built-in"), results(&project, "other"));
    rows(&built_in["cells"], &[("target", device), ("verdict", "pass")]);
    rows(&other["cells"], &[("target", device), ("verdict", "fail")]);
    rows(&other["cells"], &[("target", "strict"), ("verdict", "pass")]);
    rows(&other["targets"], &[("runner", "strict"), ("translator", BUILT_IN)]);
    let commit = git(&REPOSITORY, "rev-parse --short=12 trunk");
    let name = format!("{BUILT_IN} in {} ({commit})", REPOSITORY.display());
    rows(&other["targets"], &[("runner", "vulkan"), ("translator", &name)]);
    for cells in ["code", "costs"] {
        assert_eq!(rows(&other[cells], &[("translator", &name)]).len(), 4);
    }
}

#[test]
fn the_published_naga_differs_in_nothing_from_the_built_in_one() {
    let arguments = "compare --wgpu published --repo WGPU --probe sum --runner spirv-opt";
    let commit = git(&REPOSITORY, "rev-parse --short=12 published");
    expect(&project(), 0, arguments).says(&format!("{BUILT_IN} at {commit}"));
}

#[test]
fn a_revision_at_a_url_is_fetched_and_built_once() {
    let project = project();
    let compare = |revision: &str| format!("compare --wgpu {revision} --repo file://WGPU {NARROW}");
    expect(&project, 1, &compare("trunk")).says("mine/code/spirv");
    for same in
        ["trunk", "later", "HEAD", "heads/trunk", &git(&REPOSITORY, "rev-parse --short trunk")]
    {
        let again = expect(&project, 1, &compare(same));
        assert!(!again.err.contains("building"), "{same}: {}", again.err);
    }
    expect(&project, 0, &compare("trunk~2"));
    expect(&project, 2, &compare("nowhere")).says("has no revision `nowhere`");
}

#[test]
fn says_what_is_wrong_with_a_checkout() {
    let project = project();
    let refusal = |path| {
        let mut command = wgpu::command(&project, &format!("compare --wgpu {path} {NARROW}"));
        // This test makes the lab forget its builds of naga, so it has a cache of its own.
        command.env("FP64_LAB_CACHE", wgpu::kept().join("refusals"));
        let ran = Ran::from(command.output().unwrap());
        assert_eq!(ran.status, 2, "{}", ran.err);
        ran
    };
    refusal("./nowhere").says("there is no folder ./nowhere");
    refusal(".").says("has no naga/Cargo.toml");

    let features = ["wgsl-in", "msl-out", "hlsl-out", "spv-out", "glsl-out"];
    let manifest = "[package]\nname = 'naga'\nversion.workspace = true\n[features]\n".to_owned();
    let manifest = features.iter().fold(manifest, |text, name| format!("{text}{name} = []\n"));
    project.write("next/Cargo.toml", "[workspace]\nmembers = ['naga']\npackage.version = '99.0.0'");
    project.write("next/naga/Cargo.toml", &manifest);
    project.write("next/naga/src/lib.rs", "");
    fs::copy(REPOSITORY.join("Cargo.lock"), project.path("next/Cargo.lock")).unwrap();
    refusal("./next").says("the API of ./next no longer fits").says("error[E0");

    project.write("next/naga/src/lib.rs", "compile_error!(\"an edit with an old date\");");
    let edited = File::options().write(true).open(project.path("next/naga/src/lib.rs")).unwrap();
    edited.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    refusal("./next").says("./next does not build").says("an edit with an old date");

    project.write("next/naga/Cargo.toml", &(manifest + "[dependencies]\nnaga-types = '*'\n"));
    refusal("./next").says("takes `naga-types").says("from a registry");
}

#[test]
fn a_struct_that_gained_a_field_still_builds_and_a_glsl_flavor_stays_glsl() {
    let project = project();
    project.write("plain.glsl", "vec2 negated(vec2 a) { return -a; }\n");
    let glsl = "[flavors.plain]\nsource = 'plain.glsl'\nops = { neg = 'negated' }\n";
    project.write("fp64-lab.toml", &(project.read("fp64-lab.toml") + glsl));
    let narrow =
        "--flavor mine --flavor plain --probe op-neg --probe sum --runner glsl-glslang:es300";
    expect(&project, 0, &format!("compare --wgpu new-field --repo WGPU {narrow} --out out"));
    rows(&results(&project, "other")["cells"], &[("flavor", "plain"), ("verdict", "pass")]);
}

#[test]
fn the_trunk_job_warns_and_passes_when_the_api_no_longer_fits() {
    let project = project();
    let nightly = "[nightly]\ntrunk = ['strict']\n";
    project.write("fp64-lab.toml", &(project.read("fp64-lab.toml") + nightly));
    let clone = project.path("wgpu");
    git(&project.path(""), &format!("clone --quiet --bare {} wgpu", REPOSITORY.display()));
    git(&clone, "branch --force trunk new-field-with-no-default");

    let mut job = wgpu::command(&project, "ci run trunk");
    job.env("GIT_CONFIG_COUNT", "1").env("GIT_CONFIG_VALUE_0", PUBLIC_REPOSITORY);
    job.env("GIT_CONFIG_KEY_0", format!("url.{}.insteadOf", clone.display()));
    job.env("GIT_ALLOW_PROTOCOL", "file");
    let ran = Ran::from(job.output().unwrap());
    assert_eq!(ran.status, 0, "{}", ran.err);
    ran.says("get their defaults: novelty").says("::warning title=fp64-lab::trunk's API");
    assert!(project.read("fp64-lab-out/jobs/trunk/summary.md").contains("nothing was compared"));
}

#[test]
fn the_published_naga_has_each_known_fault_of_the_built_in_one() {
    let compare = "compare --wgpu published --repo WGPU --fault all";
    expect(&project(), 0, &format!("{compare} --runner strict --runner glsl-glslang:desktop"));
}

#[test]
fn generated_programs_show_a_fault_that_is_new_in_the_checkout() {
    let arguments = "check --generate 48 --seed 1 --runner spirv-opt";
    let project = project();
    expect(&project, 0, arguments).says("no new cause");
    expect(&project, 1, &format!("{arguments} --wgpu WGPU")).says("new cause");
}
