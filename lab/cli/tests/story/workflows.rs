use std::path::Path;

use fp64_lab_workflows::FILES;

use crate::support::repository;

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(repository().join(path)).unwrap()
}

/// The YAML files in a folder, each with its name.
fn yaml_in(folder: &str) -> Vec<(String, String)> {
    let entries = std::fs::read_dir(repository().join(folder)).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names = names.filter(|name| name.ends_with(".yml"));
    names.map(|name| (name.clone(), read(format!("{folder}/{name}")))).collect()
}

#[test]
fn the_copies_are_up_to_date() {
    for (path, embedded) in FILES {
        let original = (path.replace(".github/actions/fp64-lab", "workflows/action"))
            .replace(".github/workflows", "workflows");
        assert!(read(&original) == embedded, "{original} has changed; run workflows/copy");
    }
    for (name, original) in yaml_in("workflows") {
        let ours = original.replace("./.github/actions/fp64-lab", "./workflows/action");
        assert!(read(format!(".github/workflows/{name}")) == ours, "{name}: run workflows/copy");
    }
}

#[test]
fn only_jobs_that_check_nothing_out_can_write() {
    for (name, text) in yaml_in(".github/workflows") {
        assert!(text.contains("\npermissions:\n  contents: read\n\n"), "{name}");
        let due = match name.as_str() {
            "release.yml" => 2,
            "fp64-lab-nightly.yml" => 1,
            _ => 0,
        };
        assert_eq!(text.matches(": write").count(), due, "{name}");
        let after_writing = text.split_once(": write").map_or("", |(_, rest)| rest);
        assert!(!after_writing.contains("actions/checkout"), "{name}");
        assert!(!text.contains("pull_request_target") && !text.contains("secrets."), "{name}");
        let checkouts = text.matches("actions/checkout@").count();
        assert_eq!(text.matches("persist-credentials: false").count(), checkouts, "{name}");
    }
}

#[test]
fn clippy_runs_on_the_workspaces_rust() {
    let pinned = format!("RUSTUP_TOOLCHAIN: \"{}\"", env!("CARGO_PKG_RUST_VERSION"));
    assert!(read(".github/workflows/ci.yml").contains(&pinned));
}

#[test]
fn every_artifact_has_a_retention() {
    for (name, text) in yaml_in(".github/workflows") {
        let uploads = text.matches("actions/upload-artifact@").count();
        assert_eq!(text.matches("retention-days:").count(), uploads, "{name}");
    }
}

#[test]
fn no_expression_is_pasted_into_a_script() {
    let mut scripts = 0;
    for (name, text) in [yaml_in(".github/workflows"), yaml_in("workflows/action")].concat() {
        let lines: Vec<&str> = text.lines().collect();
        for (at, line) in lines.iter().enumerate() {
            let Some(column) = line.find(" run:") else { continue };
            let deeper = " ".repeat(column + 2);
            let rest = lines[at + 1..].iter().take_while(|next| next.starts_with(&deeper));
            assert!(!rest.chain([line]).any(|line| line.contains("${{")), "{name}:{}", at + 1);
            scripts += 1;
        }
    }
    assert!(scripts > 10);
}
