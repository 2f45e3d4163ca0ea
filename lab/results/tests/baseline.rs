//! Tests of how a baseline is stored: whatever is recorded must read back the same.

#![cfg(test)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use fp64_lab_kernel::Backend;
use fp64_lab_results::{
    Acceptance, Baseline, Cause, Cell, CellId, CostCell, CostVerdict, Estimate, Evidence, Results,
    Subject, Target, Verdict,
};
use proptest::collection::btree_map;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use tempfile::{TempDir, tempdir};

/// Runners, variants and devices whose names are prefixes of one another, with their files.
const RUNNERS: [(&str, &str, &str, &str); 8] = [
    ("strict", "strict", "", ""),
    ("fast-math", "fast-math", "", ""),
    ("gl", "gl", "", ""),
    ("gl-a.mesa-2", "gl", "a", "Mesa 2"),
    ("gl-a.mesa-22", "gl", "a", "Mesa 22"),
    ("gl-a-vertex.mesa-2", "gl", "a-vertex", "Mesa 2"),
    ("glsl-es", "glsl", "es", ""),
    ("gl-小米", "gl", "小米", ""),
];
const FLAVORS: [&str; 3] = ["mine", "a/b \"c\"", "shader:mine"];
const PROBES: [&str; 4] = ["add", "on", "a.b", "*"];
/// Few, so that runners often agree.
const RECORDS: [&str; 7] = [
    "verdict = 'pass', bits = 46.7, judged = 9",
    "verdict = 'pass', bits = 46.7, judged = 9, digest = '27'",
    "verdict = 'pass', bits = 46.8, judged = 9, digest = '28'",
    "verdict = 'fail', bits = 0.0, judged = 9, failed = 3",
    "verdict = 'error', cause = 'timed-out'",
    "verdict = 'error', cause = 'timed-out', source = '5e'",
    "verdict = 'skipped', cause = 'unsupported'",
];
const HEADINGS: [&str; 4] =
    ["", "source = '5e'", "source = '5f'", "source = '5e'\nreason = \"two\\nlines\""];
const FACTS: [&str; 3] = [
    "",
    "[facts]\nfactors = true",
    "[facts]\nfactors = false\n[unanswered_facts]\nfactors = 'failed'",
];

fn target(runner: usize) -> Target {
    let (_, name, variant, device) = RUNNERS[runner];
    let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    let evidence = if name == "strict" { Evidence::Reference } else { Evidence::Device };
    Target { variant: given(variant), device: given(device), ..Target::new(name, evidence, "naga") }
}

/// The text of some runners' files in format 1, by the runner's place in [`RUNNERS`].
fn format_1() -> impl Strategy<Value = BTreeMap<usize, String>> {
    let probes = btree_map(select(&PROBES), select(&RECORDS), 0..=PROBES.len());
    let flavors = btree_map(select(&FLAVORS), (select(&HEADINGS), probes), 0..=FLAVORS.len());
    btree_map(0..RUNNERS.len(), (select(&FACTS), flavors), 1..=RUNNERS.len()).prop_map(|runners| {
        let files = runners.into_iter().map(|(runner, (facts, flavors))| {
            let target = toml::to_string(&target(runner)).unwrap();
            let mut text = format!("format_version = 1\n[target]\n{target}{facts}\n");
            for (name, (heading, probes)) in flavors {
                text += &format!("[flavors.{name:?}]\n{heading}\n[flavors.{name:?}.probes]\n");
                for (probe, record) in probes {
                    text += &format!("{probe:?} = {{ {record} }}\n");
                }
            }
            (runner, text)
        });
        files.collect()
    })
}

/// A run on `runners` in which each subject's probe keeps the bits that `bits` gives a runner.
fn run(runners: &[usize], subjects: &[Subject], probe: &str, bits: fn(usize) -> f64) -> Results {
    let mut results = Results::default();
    for &runner in runners {
        results.targets.push(target(runner));
        for subject in subjects.iter().cloned() {
            let id = CellId { subject, probe: probe.to_owned(), target: target(runner).id() };
            let blank = Cell::without_answer(id, Cause::NotCovered, "");
            let (verdict, bits) = (Verdict::Pass, Some(bits(runner)));
            results.cells.push(Cell { verdict, bits, judged: 9, cause: None, ..blank });
        }
    }
    results
}

/// Accepts a run, and returns the names of the files that were written.
fn accept(folder: &Path, results: &Results) -> Vec<String> {
    let unconfirmed = &BTreeSet::new();
    let written =
        Acceptance { results, reason: None, keeps_only: None, unconfirmed }.record(folder);
    let name = |path: &Path| path.file_name().unwrap().to_str().unwrap().to_owned();
    written.unwrap().iter().map(|path| name(path)).collect()
}

fn load(folder: &Path) -> Baseline {
    Baseline::load_all(folder).unwrap()
}

fn bits(folder: &Path, runner: usize, subject: &Subject, probe: &str) -> Option<f64> {
    let on = target(runner);
    Baseline::load(folder, [&on]).unwrap().known(&on, subject).probe(probe)?.record.bits
}

fn mine() -> [Subject; 1] {
    [Subject::flavor("mine")]
}

/// A baseline in which two `gl` runners keep fewer bits of `add` than `strict` and `fast-math`.
fn recorded() -> TempDir {
    let folder = tempdir().unwrap();
    accept(
        folder.path(),
        &run(&[0, 1, 3, 5], &mine(), "add", |on| if on < 2 { 46.0 } else { 22.0 }),
    );
    folder
}

fn cells(folder: &Path) -> String {
    fs::read_to_string(folder.join("cells.toml")).unwrap()
}

#[track_caller]
fn assert_refused(folder: &Path, words: &str) {
    let error = Baseline::load_all(folder).unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
}

proptest! {
    #![proptest_config(Config {
        cases: 128,
        rng_seed: RngSeed::Fixed(64),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn every_record_survives_migration_and_another_runners_accept(
        files in format_1(),
        accepted in prop_oneof![Just(0), 0..RUNNERS.len()],
        probe in select(&PROBES),
    ) {
        let folder = tempdir().unwrap();
        let folder = folder.path();
        let file = |runner: usize| folder.join(format!("{}.toml", RUNNERS[runner].0));
        files.iter().for_each(|(runner, text)| fs::write(file(*runner), text).unwrap());
        let stored = load(folder);
        prop_assert_eq!(accept(folder, &Results::default()).len(), files.len() + 1);
        prop_assert_eq!(&load(folder), &stored, "{}", cells(folder));
        prop_assert!(accept(folder, &Results::default()).is_empty());

        // A migration that was interrupted leaves some files in each format.
        let (runner, text) = files.first_key_value().unwrap();
        fs::write(file(*runner), text).unwrap();
        prop_assert_eq!(&load(folder), &stored);

        let subjects = FLAVORS.map(Subject::flavor);
        accept(folder, &run(&[accepted], &subjects, probe, |_| 12.5));
        prop_assert_eq!(bits(folder, accepted, &subjects[0], probe), Some(12.5));
        let now = load(folder);
        for flavor in FLAVORS {
            let [before, after] = [&stored, &now].map(|baseline| -> Vec<_> {
                baseline.records_of(flavor).filter(|(on, _)| **on != target(accepted)).collect()
            });
            prop_assert_eq!(before, after, "{}", cells(folder));
        }
    }
}

#[test]
fn a_new_probe_is_a_line_for_each_outcome_and_no_record_of_a_runner_that_did_not_run_it() {
    let folder = recorded();
    let (folder, before) = (folder.path(), cells(folder.path()));
    let written = accept(folder, &run(&[0, 3, 5], &mine(), "sub", |on| [46.0, 9.0][on.min(1)]));
    assert_eq!(written, ["cells.toml"]);
    let new = [
        r#"  { probe = "sub", verdict = "pass", bits = 46.0, judged = 9, unrecorded = ["fast-math"] },"#,
        r#"  { probe = "sub", verdict = "pass", bits = 9.0, judged = 9, on = ["gl-*"] },"#,
        "",
    ];
    assert!(cells(folder).contains(&new.join("\n")), "{}", cells(folder));
    assert_eq!(cells(folder).replace(&new.join("\n"), ""), before);
    let kept = [0, 1, 3].map(|runner| bits(folder, runner, &mine()[0], "sub"));
    assert_eq!(kept, [Some(46.0), None, Some(9.0)]);
}

#[test]
fn a_shader_and_a_flavor_of_one_name_keep_their_own_records() {
    let folder = recorded();
    let shader = [Subject::Shader("mine".to_owned())];
    let results = run(&[0], &shader, "add", |_| 7.0);
    let json = serde_json::to_value(&results).unwrap();
    assert!(json["cells"][0]["shader"] == "mine" && json["cells"][0].get("flavor").is_none());
    accept(folder.path(), &serde_json::from_value(json).unwrap());
    let kept = [&shader[0], &mine()[0]].map(|subject| bits(folder.path(), 0, subject, "add"));
    assert_eq!(kept, [Some(7.0), Some(46.0)]);
}

#[test]
fn costs_and_audits_in_format_1_are_read_and_rewritten() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let costs = "format_version = 1\nover_budget = ['a/cost-b/cost-add/hlsl']\n\
        [inlined_size.'a/cost-b']\nadd = { hlsl = 16, msl = 8 }";
    fs::write(folder.join("costs.toml"), costs).unwrap();
    let audits = "format_version = 1\n[verdicts]\na = 'broken'\nb = 'proved'\n\
        [unproved.a]\nimmune = true\nfunctions = { add = 'broken' }";
    fs::write(folder.join("audits.toml"), audits).unwrap();
    let stored = load(folder);
    assert_eq!(accept(folder, &Results::default()), ["costs.toml", "audits.toml"]);
    let now = load(folder);
    assert_eq!(now, stored);
    assert!(fs::read_to_string(folder.join("audits.toml")).unwrap().contains("immune = true"));
    let recorded = [Backend::Hlsl, Backend::Msl].map(|backend| {
        let counts = Default::default();
        let estimate = Estimate { inlined_size: 0, verdict: CostVerdict::Ok, counts };
        let cell = CostCell::new(Subject::flavor("a/cost-b"), "add", backend, estimate);
        (now.cost(&cell), now.was_over_budget(&cell))
    });
    assert_eq!(recorded, [(Some(16), true), (Some(8), false)]);
}

#[test]
fn a_file_that_is_cut_short_or_newer_is_refused() {
    let folder = recorded();
    for name in ["cells.toml", "strict.toml"] {
        let path = folder.path().join(name);
        let whole = fs::read_to_string(&path).unwrap();
        for (end, _) in whole.trim_end().char_indices() {
            fs::write(&path, &whole[..end]).unwrap();
            assert_refused(folder.path(), name);
        }
        fs::write(&path, whole.replace("format_version = 2", "format_version = 3")).unwrap();
        let newer = format!("{name} has format 3, and this fp64-lab reads up to 2; upgrade");
        assert_refused(folder.path(), &newer);
        fs::write(&path, whole).unwrap();
    }
}

#[test]
fn an_edit_that_leaves_a_cell_in_doubt_is_refused() {
    let folder = recorded();
    let whole = cells(folder.path());
    for (old, new, words) in [
        (r#"["gl-*"]"#, r#"["gI-*"]"#, "`gI-*` selects none of the runners"),
        (r#"["gl-*"]"#, r#"["gl-*", "gl-a.*"]"#, "two lines for `add` on gl-a.mesa-2"),
        (r#", on = ["gl-*"]"#, "", "two lines for `add` on the reference"),
        (r#"["*"]"#, r#"["*", "strict"]"#, "two lines for strict in its `runners`"),
        ("bits = 22", "bit = 22", "unknown field `bit`"),
    ] {
        fs::write(folder.path().join("cells.toml"), whole.replace(old, new)).unwrap();
        assert_refused(folder.path(), words);
    }
    fs::remove_file(folder.path().join("cells.toml")).unwrap();
    assert_refused(folder.path(), "cells.toml, which is missing");
}

#[test]
fn deleting_a_runners_file_drops_its_records_alone() {
    let folder = recorded();
    let folder = folder.path();
    let kept = || [0, 1, 3].map(|runner| bits(folder, runner, &mine()[0], "add"));
    fs::remove_file(folder.join("strict.toml")).unwrap();
    assert_eq!(kept(), [None, Some(46.0), Some(22.0)]);
    assert_eq!(accept(folder, &Results::default()), ["cells.toml"]);
    assert_eq!(kept(), [None, Some(46.0), Some(22.0)]);
    assert!(!cells(folder).contains("strict"));
}

#[test]
fn accepts_at_once_lose_no_record() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    std::thread::scope(|threads| {
        for runner in 0..RUNNERS.len() {
            threads.spawn(move || accept(folder, &run(&[runner], &mine(), "add", |on| on as f64)));
        }
    });
    for runner in 0..RUNNERS.len() {
        assert_eq!(bits(folder, runner, &mine()[0], "add"), Some(runner as f64));
    }
}
