//! What a simulation counts, and the changes that it can try. `cli` tests its rules against FXC.

use fp64_lab_cost::{Change, FxcLimit, OpClass, Route, Simulation, lined_graph};

use crate::counting::shader;

/// Simulates the library's function `root`, or with `run` the entry point that calls its `top`.
fn simulate(library: &str, root: &str, changes: &[Change]) -> Simulation {
    let graph = lined_graph(&shader(library), "run").unwrap();
    graph.function(root).unwrap().simulate(Route::Naga, changes).unwrap()
}

const UNROLLED: &str = "fn cube(x: f32) -> f32 { return x * x * x; }
    fn top(x: f32) -> f32 {
        var v = x;
        for (var i = 0; i < 10; i++) {
            v = cube(dpdx(v));
            if v > 1 { break; }
        }
        return cube(v);
    }";

#[test]
fn constants_fold_and_dead_code_is_not_live() {
    let library = "fn scaled(x: f32, by: f32) -> f32 { if by == 1 { return x; } return x * (by + by); }
        fn top(x: f32) -> f32 { let unused = sin(x) + cos(x); return scaled(x, 1) + scaled(x, 3); }";
    let counts = simulate(library, "run", &[]).counts;
    assert_eq!([counts.emitted.size(), counts.live.size(), counts.calls], [5, 2, 3]);
}

#[test]
fn each_lookup_in_a_constant_table_brings_in_all_of_it() {
    let library = "const STEPS = array(1.0, 2.0, 4.0, 8.0, 9.0);
        fn top(x: f32) -> f32 { return STEPS[u32(x)] + STEPS[u32(-x)] + STEPS[2]; }";
    assert_eq!(simulate(library, "run", &[]).counts.table_candidates, 10);
}

#[test]
fn each_call_site_has_its_copies_and_all_that_they_bring() {
    let calls = simulate(UNROLLED, "top", &[]).calls;
    let found = Vec::from_iter(calls.iter().map(|call| (call.site.line, call.copies, call.size)));
    assert_eq!(found, [(5, 10, 20), (8, 1, 2)]);
}

#[test]
fn a_change_shows_what_it_would_save() {
    let before = simulate(UNROLLED, "top", &[]);
    let floats = |change| simulate(UNROLLED, "top", &[change]).counts.live.count(OpClass::Float);
    assert_eq!(before.counts.live.count(OpClass::Float), 32);
    assert_eq!(floats(Change::KeepRolled(before.loops[0].site.clone())), 5);
    assert_eq!(floats(Change::FreeCall(before.calls[0].site.clone())), 12);
    assert_eq!(floats(Change::FreeFunction("cube".to_owned())), 10);
}

#[test]
fn a_library_function_is_not_refused_for_what_a_caller_may_make_constant() {
    let library = "fn fill(x: f32, at: i32, count: i32) -> vec4f {
            var v = vec4f(x);
            v[at] = 1;
            for (var i = 0; i < count; i++) { v[i] = sin(v.x); }
            return v;
        }
        fn top(x: f32) -> f32 { return fill(x, i32(x), i32(x)).y; }";
    assert_eq!(simulate(library, "fill", &[]).refusals, []);
    let refusals = simulate(library, "run", &[]).refusals;
    let found = Vec::from_iter(refusals.iter().map(|it| (it.limit.code(), it.site.line)));
    assert_eq!(found, [("X3500", 3), ("X3511", 4)]);
}

#[test]
fn nesting_adds_up_through_calls() {
    let limits = |depth: u64| {
        let level = |n| format!("fn level{n}(x: f32) {{ if x > {n} {{ level{}(x); }} }}\n", n - 1);
        let levels: String = (1..=depth).map(level).collect();
        let library = format!(
            "fn level0(x: f32) {{ discard; }} {levels}
            fn top(x: f32) -> f32 {{ level{depth}(x); return x; }}"
        );
        Vec::from_iter(simulate(&library, "run", &[]).refusals.into_iter().map(|it| it.limit))
    };
    assert_eq!(limits(64), []);
    assert_eq!(limits(65), [FxcLimit::Nesting(65)]);
    assert_eq!(limits(120), [FxcLimit::Nesting(120)]);
}

#[test]
fn what_is_too_large_to_follow_says_so_and_keeps_its_size() {
    let doubling = simulate(&crate::size::doubling(40), "top", &[]);
    assert!(doubling.is_partial && doubling.counts.live.size() >= 1 << 40);
    let nested = "fn top(x: f32) -> f32 {
        var v = x;
        for (var i = 0; i < 200; i++) { for (var j = 0; j < 200; j++) { for (var k = 0; k < 200; k++) {
            v = sin(v);
        } } }
        return v;
    }";
    let nested = simulate(nested, "run", &[]);
    assert!(nested.is_partial);
    assert_eq!(nested.counts.live.count(OpClass::Loop), 3);
}
