use std::process::Command;

use fp64_lab_workflows::Pin;
use sha2::{Digest, Sha256};

use crate::github::{git, path_with, write_program};
use crate::support::{Project, Ran};

const BINARY: &str = "#!/bin/sh\necho the released binary\n";
const INSTALLED: &str = "temp/fp64-lab/bin/fp64-lab";

/// A folder like the one that the release workflow publishes, and its address.
fn release() -> (Project, String) {
    let release = Project::empty();
    let checksum = hex::encode(Sha256::digest(BINARY));
    let assets = ["fp64-lab-linux-x64", "fp64-lab-windows-x64.exe"];
    assets.iter().for_each(|asset| release.write(asset, BINARY));
    release.write("SHA256SUMS", &assets.map(|asset| format!("{checksum}  {asset}\n")).concat());
    let address = format!("file://{}", release.path("").display()).replace(' ', "%20");
    (release, address)
}

/// Runs one of the action's steps on Linux, unless `env` says otherwise.
#[track_caller]
fn step(project: &Project, name: &str, env: &[(&str, &str)], status: i32) -> Ran {
    let mut bash = Command::new("bash");
    bash.args([".github/actions/fp64-lab/setup.sh", name]).current_dir(project.path(""));
    bash.envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64"), ("PIN", Pin::PATH)]);
    bash.envs([("GITHUB_PATH", "path"), ("GITHUB_OUTPUT", "output"), ("PATH", "/usr/bin:/bin")]);
    bash.env("RUNNER_TEMP", project.path("temp")).envs(env.iter().copied());
    let ran = Ran::from(bash.output().unwrap());
    assert_eq!(ran.status, status, "{}\n{}", ran.out, ran.err);
    ran
}

/// Puts programs on the path that only print how they were called.
fn echoing(project: &Project, programs: &[&str]) -> String {
    for program in programs {
        let script = format!("#!/bin/sh\necho \"{program} $* in ${{PWD##*/}}\"\n");
        write_program(project, &format!("bin/{program}"), &script);
    }
    path_with(&project.path("bin"))
}

#[test]
fn a_pinned_release_is_installed_and_nothing_is_built() {
    let ((_release, address), project) = (release(), Project::with_library());
    project.expect(0, "init").says("fp64-lab init --release URL");
    step(&project, "install", &[], 2).says("pins no fp64-lab");

    project.expect(0, &format!("init --release {address}")).says("not one of that release's");
    step(&project, "install", &[], 0);
    let installed = Command::new(project.path(INSTALLED)).output().unwrap();
    assert_eq!(installed.stdout, b"the released binary\n");
    assert!(project.read("path").ends_with("temp/fp64-lab/bin\n"));
    assert!(!project.path("output").exists(), "an output would start the build steps");

    project.write(Pin::PATH, &project.read(Pin::PATH).replace('\n', "\r\n"));
    step(&project, "install", &[("RUNNER_OS", "Windows")], 0);
    assert_eq!(project.read(&format!("{INSTALLED}.exe")), BINARY);
}

#[test]
fn a_binary_with_another_checksum_or_none_is_refused() {
    let ((release, address), project) = (release(), Project::with_library());
    project.expect(0, &format!("init --release {address}"));
    release.write("fp64-lab-linux-x64", "#!/bin/sh\necho another binary\n");
    step(&project, "install", &[], 2).says("refusing");
    step(&project, "install", &[("RUNNER_ARCH", "ARM64")], 2).says("no binary for linux-arm64");
    step(&project, "install", &[("RUNNER_OS", "macOS")], 2).says("macos-x64").says("init --source");
    step(&project, "install", &[("RELEASE", &address)], 2).says("and its checksum");
    assert!(!project.path(INSTALLED).exists());

    let checksum = hex::encode(Sha256::digest(release.read("fp64-lab-linux-x64")));
    step(&project, "install", &[("RELEASE", &address), ("SHA256", &checksum)], 0);
    assert!(project.path(INSTALLED).exists());
}

#[test]
fn init_knows_its_own_release() {
    let ((release, address), project) = (release(), Project::with_library());
    let own = hex::encode(Sha256::digest(std::fs::read(env!("CARGO_BIN_EXE_fp64-lab")).unwrap()));
    release.write("SHA256SUMS", &format!("{own}  fp64-lab-linux-x64\n"));
    assert!(!project.expect(0, &format!("init --release {address}")).out.contains("not one of"));
    assert!(project.read(Pin::PATH).contains(&format!("fp64-lab-linux-x64 {own}")));
}

#[test]
fn a_source_is_built_and_cached_by_its_contents() {
    let project = Project::with_library();
    let revision = "0123456789".repeat(4);
    project.expect(0, &format!("init --source file:///lab --revision {revision}"));
    let path = echoing(&project, &["cargo"]);
    step(&project, "build", &[("PATH", &path)], 0)
        .says(&format!("--git file:///lab --rev {revision}"));

    project.write(Pin::PATH, "source .\n");
    step(&project, "build", &[("PATH", &path)], 0).says("--path ./lab/cli");
    git(&project, &["init", "--quiet"]);
    let keys_after_changing = |file: &str| {
        project.write(file, "changed");
        git(&project, &["add", file]);
        git(&project, &["commit", "--quiet", "--message", "Change"]);
        project.write("output", "");
        step(&project, "install", &[("PATH", &path)], 0);
        project.read("output").lines().map(str::to_owned).collect::<Vec<_>>()
    };
    let [first, prose, code] = ["Cargo.lock", "README.md", "lab/main.rs"].map(keys_after_changing);
    assert_eq!(first, prose);
    assert!(first[0] != code[0] && first[1] == code[1], "{first:?} {code:?}");
}

#[test]
fn a_job_gets_its_packages_on_githubs_machines_only() {
    let project = Project::with_library();
    project.expect(0, "init");
    project.edit("fp64-lab.toml", "mine.wgsl", "my app/node_modules/theirs/fp64.wgsl");
    project.write("my app/package-lock.json", "{}");
    let path = echoing(&project, &["sudo", "npm"]);
    let needs = |machine| {
        let env =
            [("PATH", path.as_str()), ("JOB", "pull-request"), ("RUNNER_ENVIRONMENT", machine)];
        step(&project, "needs", &env, 0)
    };
    needs("github-hosted").says("mesa-vulkan-drivers").says("npm ci --ignore-scripts in my app");
    assert!(!needs("self-hosted").out.contains("sudo"));
    project.expect(0, "ci needs windows").says("dxc");
}
