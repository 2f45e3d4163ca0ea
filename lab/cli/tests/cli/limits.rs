//! Shaders past a limit are refused by its name, and large ones within the limits are answered.

use crate::support::{Project, rows};

const RUN: &str = "run --runner strict";

/// A project whose one flavor has `declarations`, and an `add` with this body.
fn project(declarations: &str, body: &str) -> Project {
    let project = Project::empty();
    let add = format!("fn add(a: vec2f, b: vec2f) -> vec2f {{ {body} }}");
    project.write("p.wgsl", &format!("{declarations}\n{add}\n"));
    project.write("fp64-lab.toml", "[flavors.p]\nsource = 'p.wgsl'\nops = { add = 'add' }\n");
    project
}

/// Text for each of 1 to `count`, with `#` for that number and `$` for the one before.
fn numbered(count: usize, pattern: &str) -> String {
    let one = |n: usize| pattern.replace('#', &n.to_string()).replace('$', &(n - 1).to_string());
    (1..=count).map(one).collect()
}

/// Functions up to `g{count}`, each of which returns `call` of the one before.
fn chain(count: usize, call: &str) -> String {
    let links = numbered(count, &format!("fn g#(a: vec2f) -> vec2f {{ return {call}; }}\n"));
    format!("fn g0(a: vec2f) -> vec2f {{ return a * a; }}\n{links}")
}

#[test]
fn what_is_too_large_to_write_out_is_refused_but_still_sized() {
    let pick = "return a + b * t[u32(a.x)];";
    let arms = numbered(2000, "if a.x == #.5 { return b; } else ") + "{ return a + b; }";
    for (declarations, body, limit) in [
        ("const t = array<f32, 200000000>();", pick, "262144 parts"),
        ("var<workgroup> t: array<f32, 100000000>;", pick, "262144 parts"),
        (
            "@group(0) @binding(0) var<storage> s: array<f32, 100000000>;",
            &format!("let t = s; {pick}"),
            "262144 parts",
        ),
        ("", &arms, "4194304 levels of nesting"),
    ] {
        let project = project(declarations, body);
        project.expect(2, RUN).says(limit);
        project.expect(2, "snapshot").says(limit);
        let cost = project.command("cost p.wgsl").output().unwrap();
        assert!(matches!(cost.status.code(), Some(0 | 1)));
        assert!(String::from_utf8_lossy(&cost.stdout).contains("counted from its SPIR-V"));
        std::fs::remove_file(project.path("fp64-lab.toml")).unwrap();
        project.expect(2, "init --library p.wgsl").says(limit);
    }
}

#[test]
fn large_buffers_and_real_workgroup_arrays_are_written_out() {
    let declarations = "@group(0) @binding(0) var<storage> s: array<f32, 100000000>;
        var<workgroup> w: array<f32, 16384>;";
    let project = project(declarations, "return a + b * s[u32(a.x)] * w[u32(a.y)];");
    let answer = project.json(0, "cost p.wgsl --backend glsl").to_string();
    assert!(answer.contains("\"add\"") && !answer.contains("SPIR-V"), "{answer}");
}

#[test]
fn declarations_have_limits_of_their_own() {
    let structs = numbered(26, "struct S# { a: A$, b: S$ } alias A# = array<S#, 1>;\n");
    let doubling = project(&format!("{structs} alias A0 = f32; alias S0 = f32;"), "return a;");
    doubling.expect(2, "cost p.wgsl").says("16384 members");
    let constants = |count| project(&numbered(count, "const c# = 1;\n"), "return a;");
    constants(20_001).expect(0, "call p.wgsl add 1,2 3,4");
    constants(50_001).expect(2, "call p.wgsl add 1,2 3,4").says("50000 declarations");
}

#[test]
fn long_call_chains_are_refused_before_any_compiler_gets_them() {
    let project = |count| project(&chain(count, "g$(a)"), &format!("return g{count}(a) + b;"));
    project(200).expect(2, RUN).says("128 calls");
    let long = project(5000);
    long.expect(2, RUN).says("4096 pairs");
    long.expect(2, "cost p.wgsl").says("10000 functions and parameters");
    long.expect(2, "audit p.wgsl").says("16777216 inlined expressions");
}

#[test]
fn an_audit_is_limited_as_a_whole() {
    let doubling = project(&chain(40, "g$(g$(a))"), "return g40(a) + b;");
    for command in ["audit p.wgsl", "audit", "harden p.wgsl"] {
        doubling.expect(2, command).says("16777216 inlined expressions");
    }
    doubling.expect(1, "audit p.wgsl --function g2");
    let wide = project(&numbered(200, "fn g#(a: array<f32, 1000>) {}\n"), "return a;");
    wide.expect(2, "audit p.wgsl").says("131072 scalars");
}

#[test]
fn fences_are_not_trusted_beside_code_that_is_past_the_limit() {
    let project = project("", "return (a + b) - a;");
    project.expect(0, "harden p.wgsl --in-place");
    project.expect(0, "audit p.wgsl --function add");
    project.write("p.wgsl", &(project.read("p.wgsl") + &chain(40, "g$(g$(a))")));
    project.expect(1, "audit p.wgsl --function add").says("cannot follow the other functions");
}

#[test]
fn each_of_many_functions_gets_its_own_verdict() {
    let pair = "fn safe#(a: f32) -> f32 { return a; }
        fn bare#(a: f32, b: f32) -> f32 { return a * b + a; }\n";
    let answer = project(&numbered(100, pair), "return a + b;").json(1, "audit p.wgsl");
    let proved = rows(&answer["subjects"][0]["functions"], &[("verdict", "proved")]);
    assert_eq!(proved.len(), 100);
    assert!(proved.iter().all(|row| row["name"].as_str().unwrap().starts_with("safe")));
}

#[test]
fn a_remembered_audit_follows_lines_that_move_in_any_file() {
    let project = project("", "return error(a, b);");
    project.edit("fp64-lab.toml", "'p.wgsl'", "[{ file = 'h.ts', export = 'h' }, 'p.wgsl']");
    let helper =
        "export const h = `fn error(a: vec2f, b: vec2f) -> vec2f { return (a + b) - a; }`;";
    // The two comments are as long as each other, so no byte of the helper moves.
    for (comment, line) in [("/*   */", 1), ("/*\n\n\n*/", 4)] {
        project.write("h.ts", &format!("{comment}{helper}"));
        let mut run = project.command(RUN);
        run.env_remove("FP64_LAB_NO_CACHE").env("FP64_LAB_CACHE", project.path("cache"));
        run.output().unwrap();
        assert!(project.read("fp64-lab-out/results.json").contains(&format!("h.ts:{line}:")));
    }
}
