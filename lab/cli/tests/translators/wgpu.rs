//! A wgpu repository made of the published sources, with a history of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::support::{CONFIG, Project, Ran, repository};

/// Where naga writes a binary operation in SPIR-V.
const SOUND: &str = "block.body.push(Instruction::binary(
                        spirv_op,
                        result_type_id,
                        id,
                        if reverse_operands";
/// Goes before it and doubles what is subtracted, which changes code, cost and numbers.
const FAULT: &str = "let mut right_id = right_id;
if spirv_op == spirv::Op::FSub {
    let twice = self.gen_id();
    let sum = Instruction::binary(spirv::Op::FAdd, result_type_id, twice, right_id, right_id);
    block.body.push(sum);
    right_id = twice;
}
";

/// The repository, with `trunk` checked out. Each commit has a tag that is also its subject.
///
/// ```text
/// published - notes - broken - repaired - faulty - later (trunk)
///                          |          \- new-field - new-field-with-no-default
///                           \- repaired-and-faulty
/// ```
pub static REPOSITORY: LazyLock<PathBuf> = LazyLock::new(|| {
    // It is kept until its recipe changes, because cargo would rebuild a new copy.
    let recipe = Sha256::digest([include_str!("wgpu.rs"), fp64_lab_translate::BUILT_IN].concat());
    let folder = kept().join(format!("wgpu-{:.8}", hex::encode(recipe)));
    if !folder.exists() {
        fs::create_dir_all(kept()).unwrap();
        let new = tempfile::tempdir_in(kept()).unwrap();
        copy_published_sources(new.path());
        write_history(new.path());
        fs::rename(new.keep(), &folder).unwrap();
    }
    folder
});

/// The folder that outlives a run of the tests.
pub fn kept() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("translators")
}

/// Runs git, so that the same commands always give the same commits.
pub fn git(folder: &Path, arguments: &str) -> String {
    let mut git = Command::new("git");
    for role in ["AUTHOR", "COMMITTER"] {
        git.env(format!("GIT_{role}_NAME"), "test").env(format!("GIT_{role}_EMAIL"), "test");
        git.env(format!("GIT_{role}_DATE"), "2026-01-01T00:00:00Z");
    }
    git.env("GIT_CONFIG_GLOBAL", folder.join("none")).env("GIT_OPTIONAL_LOCKS", "0");
    let ran = Ran::from(git.current_dir(folder).args(arguments.split(' ')).output().unwrap());
    assert_eq!(ran.status, 0, "git {arguments}: {}", ran.err);
    ran.out.trim().to_owned()
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy_folder(&entry.path(), &to.join(entry.file_name())),
            false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

fn copy_published_sources(folder: &Path) {
    let arguments = "metadata --format-version=1 --offline --filter-platform=host-tuple";
    let mut cargo = Command::new(env!("CARGO"));
    let ran = Ran::from(cargo.args(arguments.split(' ')).output().unwrap());
    let metadata: Value = serde_json::from_str(&ran.out).expect(&ran.err);
    // Published crates name each other by version, so patches stand in for wgpu's own paths.
    let mut manifest = "[workspace]\n[patch.crates-io]\n".to_owned();
    for package in metadata["packages"].as_array().unwrap() {
        let name = package["name"].as_str().unwrap();
        if name.starts_with("naga") || name.starts_with("wgpu") {
            let published = Path::new(package["manifest_path"].as_str().unwrap());
            copy_folder(published.parent().unwrap(), &folder.join(name));
            manifest += &format!("{name} = {{ path = \"{name}\" }}\n");
        }
    }
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::copy(repository().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
}

fn write_history(folder: &Path) {
    let commit = |name: &str| {
        git(folder, "add --all --force");
        git(folder, &format!("commit --quiet --message={name}"));
        git(folder, &format!("tag {name}"));
    };
    let write = |name: &str, text: &str| fs::write(folder.join(name), text).unwrap();
    let file = "naga/src/back/spv/block.rs";
    let sound = fs::read_to_string(folder.join(file)).unwrap();
    assert!(sound.contains(SOUND), "naga has changed; plant the fault somewhere else");
    let faulty = sound.replace(SOUND, &format!("{FAULT}{SOUND}"));

    git(folder, "init --quiet --initial-branch=trunk");
    commit("published");
    write("NOTES", "one");
    commit("notes");
    write(file, &format!("{sound}\nfn unfinished( {{"));
    commit("broken");
    git(folder, "checkout --quiet --detach");
    write(file, &faulty);
    commit("repaired-and-faulty");
    git(folder, "checkout --quiet trunk");
    write(file, &sound);
    commit("repaired");
    git(folder, "checkout --quiet --detach");
    let glsl = "naga/src/back/glsl/mod.rs";
    let (options, old) =
        ("pub struct PipelineOptions {", fs::read_to_string(folder.join(glsl)).unwrap());
    assert!(old.contains(options), "naga has changed; grow another struct");
    write(glsl, &old.replace(options, &format!("{options} pub novelty: Option<u32>,")));
    commit("new-field");
    write(glsl, &old.replace(options, &format!("{options} pub novelty: core::num::NonZeroU32,")));
    commit("new-field-with-no-default");
    git(folder, "checkout --quiet trunk");
    write(file, &faulty);
    commit("faulty");
    write("NOTES", "two");
    commit("later");
}

/// A library with one probe of its own, `sum`.
pub fn project() -> Project {
    let project = Project::with_library();
    let probe = "[probes.sum]\nexpr = \"a + b\"\ninputs = { a = 1e8, b = 0.1 }\n";
    project.write("fp64-lab.toml", &[CONFIG, probe].concat());
    project
}

/// The binary, building offline in the tests' cache. `WGPU` stands for the repository.
pub fn command(project: &Project, arguments: &str) -> Command {
    let wgpu = REPOSITORY.display().to_string();
    let mut command =
        project.command(&arguments.replace("WGPU", &shlex::try_quote(&wgpu).unwrap()));
    command.env("FP64_LAB_CACHE", kept()).env("CARGO_NET_OFFLINE", "true");
    command
}

/// Runs [`command`], which must exit with `status`.
#[track_caller]
pub fn expect(project: &Project, status: i32, arguments: &str) -> Ran {
    let ran = Ran::from(command(project, arguments).output().unwrap());
    assert_eq!(ran.status, status, "fp64-lab {arguments}\n{:.4000}\n{}", ran.out, ran.err);
    ran
}

/// All that a command could disturb in the repository.
pub fn state() -> Vec<String> {
    let mut state: Vec<String> = (fs::read_dir(REPOSITORY.join(".git")).unwrap())
        .map(|entry| entry.unwrap())
        .map(|entry| format!("{:?} {:?}", entry.file_name(), entry.metadata().unwrap().modified()))
        .collect();
    state.sort();
    state.extend(
        ["status --porcelain --branch --ignored", "for-each-ref"].map(|a| git(&REPOSITORY, a)),
    );
    state
}
