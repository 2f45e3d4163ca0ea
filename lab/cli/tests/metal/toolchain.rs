use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;
use std::time::Duration;

use crate::support::{Project, Ran, rows};

const PROBE: &str = "probe --flavor mine --probe add --runner msl-llvm:safe-unfused";

/// The lab, with a clang that runs `script` before each compile of MSL, in `kernels.cpp`.
fn with_clang_after(script: &str, project: &Project) -> Command {
    let clang = which::which("clang").unwrap().canonicalize().unwrap();
    let wrapper = format!(
        "#!/bin/sh\ncase \"$*\" in *kernels.cpp*) {script};; esac\nexec '{}' \"$@\"\n",
        clang.display()
    );
    // A child writes it: a file that this process had open could be busy when it is run.
    project.write("wrapper.txt", &wrapper);
    let copied =
        Command::new("cp").args(["wrapper.txt", "clang"].map(|n| project.path(n))).status();
    assert!(copied.unwrap().success());
    std::fs::set_permissions(project.path("clang"), PermissionsExt::from_mode(0o755)).unwrap();
    for tool in ["opt", "llc"] {
        symlink(clang.with_file_name(tool), project.path(tool)).unwrap();
    }
    let mut lab = project.command(&format!("{PROBE} --format json"));
    lab.env("FP64_LAB_CLANG", project.path("clang")).env("TMPDIR", project.path(""));
    lab
}

#[test]
fn a_fault_planted_in_the_msl_is_reported_as_a_mistranslation() {
    let project = Project::with_library();
    rows(&project.json(0, PROBE)["cells"], &[("flavor", "mine"), ("verdict", "pass")]);

    let plant = "sed -i.old '/keep(/s/ - / + /' kernels.cpp";
    let ran = Ran::from(with_clang_after(plant, &project).output().unwrap());
    assert_eq!(ran.status, 1, "{}", ran.err);
    let results: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    rows(&results["cells"], &[("flavor", "mine"), ("cause", "mistranslated")]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_hung_compiler_and_its_folder_do_not_outlive_the_lab() {
    let project = Project::with_library();
    let hang = "ln -s \"$PWD\" ../folder; sleep 600 & echo $! > ../new; mv ../new ../hung; wait";
    let mut lab = with_clang_after(hang, &project).spawn().unwrap();
    let soon = |condition: &dyn Fn() -> bool| {
        (0..6000).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            condition()
        })
    };
    let started = soon(&|| project.path("hung").exists());
    lab.kill().unwrap();
    lab.wait().unwrap();
    assert!(started);
    let status = format!("/proc/{}/status", project.read("hung").trim());
    assert!(soon(&|| std::fs::read_to_string(&status).map_or(true, |s| s.contains("zombie"))));
    assert!(project.path("folder").is_symlink() && soon(&|| !project.path("folder").exists()));
}

#[test]
fn a_missing_clang_is_an_error_that_says_how_to_get_one() {
    let project = Project::with_library();
    for (variable, value, reason) in [
        ("PATH", "", "there is no clang on the path"),
        ("FP64_LAB_CLANG", "clang-none", "`clang-none`, which is not a program"),
        ("FP64_LAB_CLANG", env!("CARGO_BIN_EXE_fp64-lab"), "is not clang"),
    ] {
        let mut lab = project.command(PROBE);
        let ran =
            Ran::from(lab.env_remove("FP64_LAB_CLANG").env(variable, value).output().unwrap());
        assert_eq!(ran.status, 2);
        ran.says(reason).says("install clang 14 or newer");
    }
}
