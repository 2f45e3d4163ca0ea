//! Audits every shader as a user would, and counts the right answers.

use rayon::prelude::*;
use serde_json::Value;

use crate::harmful::{Case, cases};
use crate::ordinary::{self, Ordinary};
use crate::support::{Project, Ran};

/// The share of the harmful shaders that must be `broken`, with a line at fault first.
const LEAST_FOUND: f64 = 0.9;
/// The share of the ordinary shaders that may be `broken`.
const MOST_ALARMS: f64 = 0.05;

const PARTS: [&str; 3] = ["development", "first held-out set", "second held-out set"];

/// The audit of one shader.
struct Mark {
    held_out: usize,
    /// What the audit said, if that was wrong.
    miss: Option<String>,
}

/// The audit's answer. A shader that it cannot read fails the test, so it cannot pass for ordinary.
fn audit(project: &Project, arguments: &[String]) -> Value {
    let ran = Ran::from(project.command("audit --format json").args(arguments).output().unwrap());
    serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("audit {}: {}", arguments[0], ran.err))
}

fn summary(answer: &Value) -> String {
    let (verdict, first) = (&answer["verdict"], &answer["findings"][0]);
    format!("{verdict}, first for {} at line {}", first["rule"], first["line"]).replace('"', "")
}

fn mark_harmful(case: &Case, ranges: &[String]) -> Mark {
    let (project, lines) = (Project::empty(), case.lines());
    project.write(&case.file_name(), &case.text);
    let options = ranges.iter().map(|range| format!("--range={range}"));
    let answer = audit(&project, &Vec::from_iter([case.file_name()].into_iter().chain(options)));
    let first = &answer["findings"][0];
    let is_found = first["verdict"] == "broken" && lines.iter().any(|line| first["line"] == *line);
    let report = case.report.as_ref().map_or(String::new(), |address| format!(" ({address})"));
    let miss = format!("{} is {}; the fault is at {lines:?}{report}", case.name, summary(&answer));
    Mark { held_out: case.held_out, miss: (!is_found).then_some(miss) }
}

fn mark_ordinary(shader: &Ordinary) -> Mark {
    let project = Project::empty();
    let arguments = shader.in_crate.clone().unwrap_or_else(|| {
        project.write(&shader.name, &shader.text);
        vec![shader.name.clone()]
    });
    let answer = audit(&project, &arguments);
    let miss = format!("{} is {}", shader.name, summary(&answer));
    let is_alarm = answer["verdict"] == "broken";
    Mark { held_out: shader.held_out(), miss: is_alarm.then_some(miss) }
}

/// Prints each miss and the counts, and gives the share of the shaders that were missed.
fn share_missed(title: &str, marks: &[Mark]) -> f64 {
    let mut text = format!("{title}\n");
    for (held_out, part) in PARTS.iter().enumerate() {
        let own = Vec::from_iter(marks.iter().filter(|mark| mark.held_out == held_out));
        if own.is_empty() {
            continue;
        }
        let misses = Vec::from_iter(own.iter().filter_map(|mark| mark.miss.as_ref()));
        text += &format!("  {part}: {} of {} right\n", own.len() - misses.len(), own.len());
        text.extend(misses.iter().map(|miss| format!("    {miss}\n")));
    }
    println!("{text}");
    marks.iter().filter(|mark| mark.miss.is_some()).count() as f64 / marks.len() as f64
}

#[test]
fn harmful_shaders_are_broken_at_the_right_line() {
    let cases = cases();
    assert!(cases.len() >= 30);
    let bare: Vec<Mark> = cases.par_iter().map(|case| mark_harmful(case, &[])).collect();
    share_missed("Harmful, with no ranges", &bare);
    let again = |(case, bare): (&Case, Mark)| match case.ranges.is_empty() {
        true => bare,
        false => mark_harmful(case, &case.ranges),
    };
    let ranged: Vec<Mark> = cases.par_iter().zip(bare).map(again).collect();
    let found = 1.0 - share_missed("Harmful, with ranges", &ranged);
    for (case, mark) in cases.iter().zip(ranged) {
        assert_eq!(mark.miss.is_some(), case.missed, "`missed` of {}: {:?}", case.name, mark.miss);
    }
    assert!(found >= LEAST_FOUND);
}

#[test]
fn ordinary_shaders_are_not_broken() {
    let marks: Vec<Mark> = ordinary::all().par_iter().map(mark_ordinary).collect();
    assert!(share_missed("Ordinary", &marks) <= MOST_ALARMS);
}
