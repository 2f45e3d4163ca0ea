//! The simulation's refusals against FXC's, on generated programs that no rule was fitted to.
//!
//! `generated.txt` has FXC's answers. After a change to the generator, the ignored test writes new ones.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use fp64_lab_generate::program_for_fxc;
use fp64_lab_kernel::{Stage, contain_panic};
use fp64_lab_translate::Dialect;
use sha2::{Digest, Sha256};

use crate::simulated::{Subject, open_fxc, outcome};

/// A few more than a thousand, since naga refuses some valid programs.
const SEEDS: Range<u64> = 1_000_000..1_001_020;
const ROUTES: [&str; 2] = ["naga", "angle"];
const STORED: &str = include_str!("generated.txt");

fn heading() -> String {
    let programs: String = SEEDS.map(program_for_fxc).collect();
    format!("# programs {}", hex::encode(&Sha256::digest(programs)[..8]))
}

/// A program as it is, or as the GLSL that naga writes of it for WebGL2.
fn subject(seed: u64, route: &str) -> Option<Subject> {
    let wgsl = Subject::wgsl(&program_for_fxc(seed))?;
    let ("angle", Subject::Wgsl(shader)) = (route, &wgsl) else { return Some(wgsl) };
    let stage = shader.entry_points()[0].stage.filter(|stage| *stage != Stage::Compute)?;
    let glsl = contain_panic(|| Ok(shader.translate("main", Dialect::GlslEs300))).ok()?.ok()?;
    Subject::glsl(glsl.text()?, stage)
}

/// Holds the simulation against lines of a route, a seed and an outcome.
fn assert_agreement(answers: &str) {
    for (route, fewest, fewest_refused) in [(ROUTES[0], 1000, 200), (ROUTES[1], 250, 5)] {
        let (mut outcomes, mut misses) = (BTreeMap::<&str, usize>::new(), Vec::new());
        let mut other_codes = 0;
        for line in answers.lines().filter_map(|line| line.strip_prefix(route)) {
            let (seed, answer) = line.trim().split_once(' ').unwrap();
            let simulation = subject(seed.parse().unwrap(), route).unwrap().simulate().unwrap();
            let codes: Vec<_> = simulation.refusals.iter().map(|it| it.limit.code()).collect();
            *outcomes.entry(answer).or_default() += 1;
            // Where FXC gave no answer, the simulation is not taken to be right.
            if answer == "stopped" || (answer == "ok") != codes.is_empty() {
                misses.push(format!("{seed}: FXC {answer}, simulated {codes:?}"));
            } else if answer != "ok" && !codes.contains(&answer) {
                other_codes += 1;
            }
        }
        let all: usize = outcomes.values().sum();
        let refusals = outcomes.iter().filter(|(answer, _)| !matches!(**answer, "ok" | "stopped"));
        let refused: usize = refusals.map(|(_, count)| count).sum();
        let report = format!(
            "{route}: {} of {all} agree, {other_codes} with another code; {outcomes:?}\n{misses:#?}",
            all - misses.len()
        );
        println!("{report}");
        assert!(all >= fewest && refused >= fewest_refused, "{report}");
        assert!(misses.len() * 50 <= all, "{report}");
    }
}

#[test]
fn refusals_agree_with_fxcs_stored_answers() {
    assert_eq!(STORED.lines().next(), Some(heading().as_str()), "the generator has changed");
    assert_agreement(STORED);
}

#[test]
#[ignore = "needs FXC"]
fn refusals_agree_with_the_real_fxc() {
    let fxc = open_fxc();
    let mut answers = format!("{}\n# {}\n", heading(), fxc.version());
    for (route, seed) in ROUTES.into_iter().flat_map(|route| SEEDS.map(move |seed| (route, seed))) {
        let subject = subject(seed, route).filter(|subject| subject.simulate().is_some());
        if let Some(answer) = subject.and_then(|subject| subject.compile(&fxc)) {
            writeln!(answers, "{route} {seed} {}", outcome(&answer)).unwrap();
        }
    }
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/generated.txt");
    std::fs::write(path, &answers).unwrap();
    println!("FXC's answers are in {path}");
    assert_agreement(&answers);
}
