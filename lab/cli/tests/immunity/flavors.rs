//! The built-in flavors' verdicts, and luma.gl's.

use fp64_lab_audit::Subject;
use fp64_lab_flavors::{BUILT_IN_ROOT, Flavor, built_in};
use fp64_lab_source::{Defines, Source};
use rayon::prelude::*;

use crate::support::{Project, rows};

#[test]
fn fenced_and_integer_are_proved() {
    let answer = Project::empty().json(0, "audit --flavor fenced --flavor integer");
    assert_eq!(rows(&answer["subjects"], &[("verdict", "proved")]).len(), 2);
}

#[test]
fn immune_libraries_are_proved_as_they_are_emitted() {
    let project = Project::empty();
    for name in ["fenced", "integer", "soft-f64"] {
        project.write("library.wgsl", &project.expect(0, &format!("emit {name}")).out);
        project.expect(0, "audit library.wgsl");
    }
}

#[test]
fn unfenced_flavors_break_at_the_cross_term_and_the_witness_replays() {
    let project = Project::empty();
    for name in ["naive", "classic", "fma"] {
        let answer = project.json(1, &format!("audit --flavor {name}"));
        let factored = rows(&answer["findings"], &[("rule", "factor"), ("verdict", "broken")]);
        let is_cross_term =
            |finding: &&serde_json::Value| finding["drawn"].as_str().unwrap().contains("a.x * b.y");
        let witness = &factored.into_iter().find(is_cross_term).unwrap()["witness"];
        assert!(witness["bits_lost"].as_f64().unwrap() > 8.0, "{witness}");
        let replay = witness["replay"].as_str().unwrap().strip_prefix("fp64-lab ").unwrap();
        assert_eq!(project.json(1, replay)["findings"][0]["witness"], *witness);
    }
}

#[test]
fn luma_is_broken_in_both_languages() {
    let answer = Project::with_luma()
        .json(1, "audit --flavor luma9-guarded --flavor luma9-glsl --function add");
    for (subject, file) in [("luma9-guarded", "wgsl.ts"), ("luma9-glsl", "glsl.ts")] {
        let finding = rows(&answer["findings"], &[("subject", subject), ("verdict", "broken")])[0];
        assert!(finding["file"].as_str().unwrap().ends_with(file), "{finding}");
    }
}

#[test]
fn every_fence_on_arithmetic_or_an_argument_of_fenced_is_needed() {
    let fenced =
        || Flavor::load("fenced", built_in().unwrap()["fenced"].clone(), &BUILT_IN_ROOT).unwrap();
    let no_fences = "
        fn fp64_bare(x: f32, word: u32) -> f32 { return x; }
        fn fp64_bare2(x: vec2f, word: u32) -> vec2f { return x; }";
    let text = [fenced().source.text(), no_fences].concat();
    let calls = ["fp64_pin(", "fp64_pin2("].into_iter().flat_map(|name| text.match_indices(name));
    let guards_arithmetic = |&(start, name): &(usize, &str)| {
        let mut depth = 1;
        let argument = text[start + name.len()..].chars().map_while(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            (depth > 0).then_some((depth == 1).then_some(c))
        });
        let outermost: String = argument.flatten().take_while(|c| *c != ',').collect();
        ["a", "b", "sqrt)"].contains(&&*outermost)
            || [" + ", " - ", " * ", " / "].iter().any(|op| outermost.contains(op))
    };
    let calls: Vec<(usize, &str)> = calls.filter(guards_arithmetic).collect();
    assert!(calls.len() > 30);

    let obstacles = |text: &str| {
        let subject =
            Subject::file(&Source::from_text("", text), &Defines::default(), None).unwrap();
        let count = subject.obstacle_counter();
        let counts = subject.units.iter().map(|unit| count(unit, unit.program.as_ref().unwrap()));
        counts.collect::<Vec<usize>>()
    };
    let before = obstacles(&text);
    let unneeded = calls.par_iter().filter(|(start, name)| {
        let bare = name.replace("pin", "bare");
        let after = obstacles(&[&text[..*start], &bare, &text[start + name.len()..]].concat());
        !before.iter().zip(after).any(|(&before, after)| before == 0 && after > 0)
    });
    let unneeded: Vec<_> = unneeded.map(|(start, _)| text[*start..].lines().next()).collect();
    assert!(unneeded.is_empty(), "no proof needs {unneeded:#?}");
}
