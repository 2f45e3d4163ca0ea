//! The rules of the simulation, and the cure of each refusal, as the cases in `rules/`.
//!
//! A file there has a shader with two gaps, a line of dashes, and a case on each later line: the
//! outcome, any declarations with `$` after them, and the body. `^` comes before the statement that a
//! refusal must name. `kept` and `unrolled` say what becomes of the loops of a shader that compiles.

use fp64_lab_cost::{OpClass, Simulation, UnrollReason};
use fp64_lab_kernel::Stage;

use crate::simulated::{Subject, open_fxc, outcome};

const FILES: [&str; 3] = [
    include_str!("rules/fragment.txt"),
    include_str!("rules/compute.txt"),
    include_str!("rules/glsl.txt"),
];

struct Case {
    text: &'static str,
    expected: &'static str,
    /// The line of the marked statement.
    line: Option<u32>,
    subject: Subject,
}

fn cases() -> impl Iterator<Item = Case> {
    FILES.into_iter().flat_map(|file| {
        let (shader, lines) = file.split_once("---").unwrap();
        lines.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(move |text| {
            let (expected, code) = text.split_once(' ').unwrap();
            let (declarations, body) = code.split_once(" $ ").unwrap_or(("", code));
            let marked = shader.replace("$declarations", declarations).replace("$body", body);
            let line =
                marked.split_once('^').map(|(before, _)| before.matches('\n').count() as u32 + 2);
            let source = marked.replace('^', "\n");
            let subject = match source.starts_with("#version") {
                true => Subject::glsl(&source, Stage::Fragment),
                false => Subject::wgsl(&source),
            };
            Case { text, expected, line, subject: subject.expect(text) }
        })
    })
}

#[test]
fn the_simulation_gives_each_case_its_outcome() {
    for Case { text, expected, line, subject } in cases() {
        let Simulation { refusals, loops, is_partial, .. } = subject.simulate().expect(text);
        let found = match refusals.first() {
            Some(refusal) => refusal.limit.code(),
            None if !loops.is_empty() => "unrolled",
            None if expected == "ok" => "ok",
            None => "kept",
        };
        assert_eq!((found, is_partial), (expected, false), "{text}");
        if let Some(line) = line {
            assert_eq!(refusals[0].site.line, line, "{text}");
        }
    }
}

#[test]
#[ignore = "needs FXC"]
fn the_real_fxc_gives_each_case_its_outcome() {
    let fxc = open_fxc();
    for Case { text, expected, subject, .. } in cases() {
        let answer = subject.compile(&fxc).expect(text);
        let is_of_loops = matches!(expected, "kept" | "unrolled");
        assert_eq!(outcome(&answer), if is_of_loops { "ok" } else { expected }, "{text}");
        if is_of_loops {
            let listing = answer.unwrap().disassembly;
            let kept = listing.lines().filter(|line| line.trim() == "loop").count() as u64;
            assert_eq!(
                subject.simulate().unwrap().counts.live.count(OpClass::Loop),
                kept,
                "{text}"
            );
        }
    }
}

/// Simulates a shader in `mispredicted/`, and gives a way to quote its lines.
fn whole(source: &'static str, entry_point: &str) -> (Simulation, impl Fn(u32) -> &'static str) {
    let subject = Subject::wgsl(&source.replace(&format!("fn {entry_point}"), "fn main")).unwrap();
    (subject.simulate().unwrap(), move |line| source.lines().nth(line as usize - 1).unwrap().trim())
}

#[test]
fn an_early_return_unrolls_the_blur() {
    let (blur, line) = whole(include_str!("mispredicted/streak-blur.wgsl"), "streak_blur");
    let ([], [found]) = (&blur.refusals[..], &blur.loops[..]) else { panic!("{blur:?}") };
    assert_eq!((found.turns, found.reason), (128, UnrollReason::DivergentEntry));
    assert!(line(found.site.line).starts_with("for (var k"));
    assert!(line(found.construct.as_ref().unwrap().line).contains("textureSample"));
    assert!(line(found.cause.as_ref().unwrap().line).starts_with("if corner(at) <= 0.0"));
    assert_eq!(blur.counts.derivatives, 1 + 128 * 6);
}

#[test]
fn a_last_discard_is_refused() {
    let (simulation, line) = whole(include_str!("mispredicted/last-discard.wgsl"), "last_discard");
    let [refusal] = &simulation.refusals[..] else { panic!("{simulation:?}") };
    assert_eq!((refusal.limit.code(), line(refusal.site.line)), ("X3507", "discard;"));
}

#[test]
fn a_barrier_after_a_return_on_writable_storage_is_refused() {
    let source = include_str!("mispredicted/early-exit-barrier.wgsl");
    let (simulation, line) = whole(source, "early_exit_barrier");
    let [refusal] = &simulation.refusals[..] else { panic!("{simulation:?}") };
    assert_eq!((refusal.limit.code(), line(refusal.site.line)), ("X4026", "workgroupBarrier();"));
    assert!(line(refusal.cause.as_ref().unwrap().line).starts_with("if job.failed"));
}

#[test]
fn the_entry_points_return_leaves_a_loop_rolled() {
    let (simulation, _) = whole(include_str!("mispredicted/line-families.wgsl"), "line_families");
    assert_eq!((simulation.refusals, simulation.loops), (Vec::new(), Vec::new()));
    assert_eq!(simulation.counts.live.count(OpClass::Loop), 1);
}
