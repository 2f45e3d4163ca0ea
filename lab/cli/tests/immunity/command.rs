//! What `audit` prints, and how it exits. The `audit` crate tests the verdicts themselves.

use crate::support::{Project, rows};
use crate::{FENCE, audit};

#[test]
fn the_answer_names_the_helpers_that_it_left_to_their_callers() {
    let library = "fn fp64_next(a: f32) -> f32 { return pin(a + 1.0); }
        fn next(a: f32) -> f32 { return fp64_next(pin(a)); }";
    let project = Project::empty();
    project.write("a.wgsl", &[FENCE, library].concat());
    project.expect(0, "audit a.wgsl").says("not proved for others: fp64_next");
    project.expect(1, "audit a.wgsl --function fp64_next");
}

#[test]
fn the_answer_names_the_overrides_of_a_file_or_a_flavor() {
    let answer = audit("override mask = 2u; fn f(n: u32) -> u32 { return n & mask; }", "");
    assert_eq!(answer["overrides"][0], "mask");

    let project = Project::empty();
    project.write(
        "a.wgsl",
        "override flip = true; fn neg(a: vec2f) -> vec2f { return select(a, -a, flip); }",
    );
    project.write("fp64-lab.toml", "flavors.a = { source = 'a.wgsl', ops = { neg = 'neg' } }");
    assert_eq!(project.json(0, "audit --flavor a")["overrides"][0], "flip");
}

#[test]
fn an_unknown_verdict_is_a_failure() {
    let shared = "fn f(a: f32) -> f32 { return subgroupBroadcastFirst(a); }";
    assert_eq!(audit(shared, "")["verdict"], "unknown");
}

#[test]
fn a_witness_names_the_users_line_and_replays() {
    let project = Project::empty();
    let wgsl = "#ifdef OTHER\nfn g() {}\n#else\nfn f(a: f32, b: f32) -> f32 {\n  let s = a + b;\n  return b - (s - a);\n}\n#endif\n";
    project.write("it's.ts", &format!("// A script.\nexport const code = `{wgsl}`;\n"));
    let answer = project.json(1, "audit \"it's.ts\" --export code");
    let finding = rows(&answer["findings"], &[("rule", "cancel"), ("verdict", "broken")])[0];
    assert_eq!((&finding["file"], &finding["line"]), (&"it's.ts".into(), &7.into()));
    let witness = &finding["witness"];
    assert_ne!(witness["right"], witness["wrong"]);

    let replay = witness["replay"].as_str().unwrap().strip_prefix("fp64-lab ").unwrap();
    assert_eq!(project.json(1, replay)["findings"][0]["witness"], *witness);
    project.expect(1, replay).says("7 |   return b - (s - a);");
    project.expect(2, &replay.replace("a=", "c=")).says("is not a value for an input");

    let inputs = witness["inputs"].as_array().unwrap().iter();
    let arguments: Vec<&str> = inputs.map(|input| &input.as_str().unwrap()[2..]).collect();
    let call = format!("call \"it's.ts\" --export code --runner strict f {}", arguments.join(" "));
    assert_eq!(project.json(0, &call)["results"][0]["values"], witness["right"]);
}

#[test]
fn bad_input_is_refused_and_endless_code_is_not_run_for_ever() {
    let project = Project::empty();
    project.write("a.wgsl", "fn spin(a: f32) -> f32 { var x = a; loop { x = x * a + 1.0; if x == 0.25 { break; } } return x; }");
    project.expect(1, "audit a.wgsl").says("exposed");
    project.expect(2, "audit a.wgsl --function spun").says("did you mean `spin`");
    project.expect(2, "audit a.wgsl --function spin --replay cancel.999.0").says("audit it again");
    project.write("empty.wgsl", "");
    project.expect(2, "audit empty.wgsl").says("no function");
    project.write("bad.wgsl", "fn f( {");
    project.expect(2, "audit bad.wgsl").says("bad.wgsl:1");
}
