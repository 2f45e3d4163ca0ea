//! `audit` leads with what matters, in lines that fit a terminal, and ends with the next command.

use std::process::Command;

use crate::support::{Project, Ran, rows};
use crate::{FENCE, SHADING, TWO_SUM};

#[track_caller]
pub fn assert_fits(text: &str) {
    let longest = text.lines().max_by_key(|line| line.chars().count()).unwrap();
    assert!(longest.chars().count() <= 100, "too long: {longest}");
}

/// The lines that head a finding which is drawn in full.
fn headings(text: &str) -> Vec<&str> {
    let verdicts = ["broken[", "exposed[", "unknown["];
    text.lines().filter(|line| verdicts.iter().any(|verdict| line.starts_with(verdict))).collect()
}

/// Runs in a real shell the first command that follows `lead`, with the lines that continue it.
fn paste(project: &Project, text: &str, lead: &str) -> Ran {
    let mut command = String::new();
    for line in text[text.find(lead).unwrap() + lead.len()..].trim_start().lines() {
        command = command + line + "\n";
        if !line.ends_with('\\') && shlex::split(&command).is_some() {
            break;
        }
    }
    let program = std::path::Path::new(env!("CARGO_BIN_EXE_fp64-lab"));
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &command]).env("PATH", program.parent().unwrap());
    shell.current_dir(project.path("")).output().unwrap().into()
}

#[test]
fn harmless_reordering_is_one_line_and_all_of_it_is_there_on_request() {
    let project = Project::empty();
    project.write("a.wgsl", SHADING);
    let count = project.json(1, "audit a.wgsl")["findings"].as_array().unwrap().len();
    assert!(count > 3);

    let brief = project.expect(1, "audit a.wgsl").out;
    assert!(
        brief.starts_with(&format!("exposed: {count} findings, with no harm found")),
        "{brief}"
    );
    assert!(headings(&brief).is_empty() && brief.ends_with("fp64-lab audit a.wgsl --all\n"));
    assert_eq!(headings(&paste(&project, &brief, "To see every finding:").out).len(), count);
}

#[test]
fn each_cause_is_told_once_and_before_all_else() {
    let project = Project::empty();
    project.write("a.wgsl", &[SHADING, TWO_SUM].concat());
    let answer = project.json(1, "audit a.wgsl");
    let broken = rows(&answer["findings"], &[("verdict", "broken")]);
    let causes =
        std::collections::BTreeSet::from_iter(broken.iter().map(|it| it["cause"]["id"].as_str()));
    assert!(broken.len() > causes.len() && answer["findings"][0]["verdict"] == "broken");

    let text = project.expect(1, "audit a.wgsl").out;
    assert!(text.starts_with("broken[") && headings(&text).len() == causes.len(), "{text}");
    assert!(text.contains("   input    a=") && text.contains("other findings, with no harm found"));
    assert_eq!(paste(&project, &text, "To fence what is harmful:").status, 0);
    project.expect(0, "audit hardened-a.wgsl --fail-on broken");
}

#[test]
fn one_fault_in_many_files_is_told_once() {
    let project = Project::empty();
    project.write("plain.wgsl", SHADING);
    project.write("a.wgsl", TWO_SUM);
    project.write("b.wgsl", &[SHADING, TWO_SUM].concat());
    let alone = headings(&project.expect(1, "audit a.wgsl").out).len();
    let all = project.expect(1, "audit plain.wgsl a.wgsl b.wgsl");
    assert_eq!(headings(&all.says("   in       a.wgsl, b.wgsl").out).len(), alone);
    let answer = project.json(1, "audit plain.wgsl a.wgsl b.wgsl");
    assert_eq!(answer["findings"][0]["verdict"], "broken");

    // A file that cannot be read hides nothing, and is never a pass.
    project.write("bad.wgsl", "fn f( {");
    project.expect(2, "audit bad.wgsl a.wgsl").says("broken[").says("bad.wgsl:1");
    assert_eq!(project.json(2, "audit bad.wgsl plain.wgsl --fail-on broken")["verdict"], "unknown");
}

#[test]
fn minified_code_long_names_and_large_witnesses_fit_and_their_commands_still_run() {
    let inputs = Vec::from_iter((0..40).map(|n| format!("weight_of_the_sample_{n}")));
    let (parameters, sum) = (inputs.join(":f32,"), inputs.join("+"));
    let name = "a_name_that_goes_on_".repeat(3);
    let padding = "let 幅=1.0;\t".to_owned() + &"{let z=1.0;}".repeat(40);
    let project = Project::empty();
    project.write(
        "it's a file.wgsl",
        &format!(
            "fn {name}(b:f32,{parameters}:f32)->array<f32,9>{{{padding}let a={sum};let s=a+b;\
             return array(s,a,b,s,a,b,s,a,b-(s-a));}}"
        ),
    );
    let brief = project.expect(1, "audit \"it's a file.wgsl\"");
    assert_fits(&brief.says("^^^").says("(of 9 results)").says(" more").out);
    assert!(brief.out.lines().count() < 50, "{}", brief.out);

    let whole = project.expect(1, "audit \"it's a file.wgsl\" --all").out;
    assert_fits(&whole);
    let row =
        |text: &str| text.lines().find(|line| line.starts_with("   wrong")).map(str::to_owned);
    let replayed = paste(&project, &whole, "   replay");
    assert_eq!((replayed.status, row(&replayed.out)), (1, row(&whole)), "{}", replayed.err);
}

#[test]
fn many_assumptions_and_many_functions_take_a_line_each() {
    let quotient = |n| format!("fn part_{n}(a: f32) -> f32 {{ return pin(pin(a) / {n}.5); }}\n");
    let project = Project::empty();
    project.write("a.wgsl", &(FENCE.to_owned() + &String::from_iter((1..60).map(quotient))));
    project.expect(0, "harden a.wgsl --in-place");
    let brief = project.expect(0, "audit a.wgsl");
    assert_fits(&brief.says("places, which --all lists: ").says("accuracy").out);
    assert!(brief.out.lines().count() < 10, "{}", brief.out);
    let whole = project.expect(0, "audit a.wgsl --all");
    assert_fits(&whole.says("assumed[accuracy]").says(" --> a.wgsl:62:").says("part_59").out);
}

#[test]
fn fail_on_sets_the_best_verdict_that_fails() {
    let project = Project::empty();
    project.write("proved.wgsl", "fn f(a: u32) -> u32 { return a + 1u; }");
    project.write("exposed.wgsl", SHADING);
    project.write("unknown.wgsl", "fn f(a: f32) -> f32 { return subgroupBroadcastFirst(a); }");
    project.write("broken.wgsl", TWO_SUM);
    let verdicts = ["proved", "exposed", "unknown", "broken"];
    for (rank, verdict) in verdicts.iter().enumerate() {
        for (least, threshold) in verdicts.iter().enumerate().skip(1) {
            let command = format!("audit {verdict}.wgsl --fail-on {threshold}");
            assert_eq!(project.json(i32::from(rank >= least), &command)["verdict"], *verdict);
        }
    }
    project.expect(0, "audit unknown.wgsl --fail-on broken").says("unknown[unfollowed]");
    project.expect(2, "audit proved.wgsl --fail-on proved").says("exposed, unknown, broken");
}

#[test]
fn the_report_draws_each_cause_and_not_each_finding() {
    let project = Project::empty();
    project.write("a.wgsl", &[SHADING, TWO_SUM].concat());
    project.write("fp64-lab.toml", "[shaders.a]\nsource = 'a.wgsl'\ncheck = false\n");
    let causes = headings(&project.expect(1, "audit").out).len();
    project.expect(1, "run --out out");
    let page = project.read("out/report.html");
    assert_eq!((page.matches(">broken[").count(), page.matches(">exposed[").count()), (causes, 0));
}
