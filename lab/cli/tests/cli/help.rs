//! `--help` lists every command under a job, and a command lists only the options that it reads.

use std::collections::BTreeSet;

use crate::support::{Project, Ran};

/// The commands that `--help` lists under its headings.
fn listed(project: &Project) -> Vec<String> {
    let help = project.expect(0, "--help").out;
    let jobs = help.split("\n\n").filter_map(|section| section.split_once(":\n"));
    let lines = jobs.filter(|(job, _)| *job != "Options").flat_map(|(_, rows)| rows.lines());
    lines.map(|line| line.split_whitespace().next().unwrap().to_owned()).collect()
}

/// Whether a command's help has a row for `option`.
fn lists(project: &Project, command: &str, option: &str) -> bool {
    let help = project.expect(0, &format!("{command} --help")).out;
    help.lines().any(|line| line.split_whitespace().next() == Some(option))
}

#[test]
fn every_command_is_under_one_job_and_has_an_example() {
    let project = Project::empty();
    // The completions come from the parser, and so know a command that the table of jobs lacks.
    let script = project.expect(0, "completions fish").out;
    let offers = script.lines().filter(|line| line.contains("_needs_command\" -f -a"));
    let mut known: Vec<&str> = offers.map(|line| line.split('"').nth(3).unwrap()).collect();
    known.retain(|name| !["help", "worker"].contains(name));
    known.sort_unstable();
    let mut names = listed(&project);
    names.sort();
    assert!(names.len() > 20);
    assert_eq!(names, known);
    for name in names {
        project.expect(0, &format!("{name} --help")).says(&format!("  fp64-lab {name}"));
    }
}

/// The least that gets each command as far as reading its options.
fn shortest_line(command: &str) -> &str {
    match command {
        "bisect" => "bisect --good a --bad b --cell mine/add/fxc",
        "calibrate" => "calibrate fit",
        "call" => "call mine.wgsl plus 1,0 2,0",
        "check" => "check mine.wgsl",
        "compare" => "compare --wgpu ./nowhere",
        "cost" => "cost --measure --repeat 1",
        "diff" => "diff a.json b.json",
        "emit" => "emit mine",
        "eval" => "eval a+b a=1 b=2",
        "merge" => "merge a.json -o b.json",
        "reduce" => "reduce mine.wgsl -o out.wgsl",
        "report" => "report a.json",
        "ci needs" => "ci needs pull-request",
        "ci run" => "ci run pull-request",
        other => other,
    }
}

/// A command that ignored the option would not notice that its value names nothing.
#[test]
fn a_command_that_lists_an_option_looks_its_value_up() {
    let project = Project::with_library();
    let steps = ["plan", "needs", "run", "recall", "conclude"].map(|step| format!("ci {step}"));
    let mistakes = [
        ("--config", "absent.toml"),
        ("--flavor", "absent"),
        ("--probe", "absent"),
        ("--runner", "vulkan:absent"),
    ];
    let mut tried = BTreeSet::new();
    for command in listed(&project).into_iter().chain(steps) {
        for (option, value) in mistakes {
            // `calibrate` looks for FXC before it loads a flavor.
            if lists(&project, &command, option) && (&*command, option) != ("calibrate", "--flavor")
            {
                let line = format!("{} {option} {value}", shortest_line(&command));
                project.expect(2, &line).says(value);
                tried.insert(line);
            }
        }
    }
    assert!(tried.len() > 40, "{tried:?}");
}

#[test]
fn a_command_does_not_list_what_it_would_ignore() {
    let project = Project::with_library();
    for (command, option) in [
        ("probe", "--backend"),
        ("snapshot", "--runner"),
        ("audit", "--probe"),
        ("harden", "--flavor"),
        ("call", "--flavor"),
        ("bench", "--shard"),
        ("ci run", "--probe"),
    ] {
        assert!(!lists(&project, command, option), "{command} lists {option}");
    }
}

#[test]
fn a_setting_may_go_anywhere_and_is_listed_only_where_it_counts() {
    let project = Project::with_library();
    for (command, option) in [
        ("eval", "--no-cache"),
        ("merge", "--workers"),
        ("init", "--config"),
        ("completions", "--format"),
    ] {
        assert!(!lists(&project, command, option), "{command} lists {option}");
    }
    project.expect(0, "--format json eval a+b a=1 b=2 --runner strict --no-cache").says("\"mine\"");
    project.expect(2, "--config absent.toml snapshot").says("absent.toml");
}

#[test]
fn a_variable_reaches_only_the_commands_that_have_its_option() {
    let project = Project::empty();
    let with_bad_count =
        |line| Ran::from(project.command(line).env("FP64_LAB_WORKERS", "none").output().unwrap());
    with_bad_count("snapshot").says("invalid value 'none' for '--workers");
    assert_eq!(with_bad_count("ci plan").status, 0);
}
