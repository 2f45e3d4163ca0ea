use fp64_lab_cost::{Budget, FxcLimit, OpClass, Origin, Remedy};
use fp64_lab_kernel::Backend;

use crate::counting::{BACKENDS, cost, graph};

/// The iterations of each forced loop, and the float operations that unrolling adds.
fn unrolling(statements: &str, backend: Backend) -> (Vec<Option<u64>>, u64) {
    let library = format!(
        "fn square(x: f32) -> f32 {{ return x * x; }}
        fn slope(x: f32) -> f32 {{ return dpdx(x); }}
        fn top(x: f32) -> f32 {{
            var v = vec4f(x);
            var list = array(x, x, x, x);
            {statements}
            return v[u32(x)];
        }}"
    );
    let graph = graph(&library, backend);
    let top = graph.function("top").unwrap();
    let source = fp64_lab_source::Source::from_text("library.wgsl", &library);
    let origin = Origin::new(None, &source, fp64_lab_kernel::Language::Wgsl);
    let breakdown = origin.judge(Budget::default(), top, Some(top)).breakdown;
    let forced = breakdown.advice.into_iter().rev().filter_map(|advice| match advice.remedy {
        Remedy::KeepLoop(share) => Some(share.iterations),
        _ => None,
    });
    let cost = top.cost();
    let added = cost.unrolled.count(OpClass::Float) - cost.inlined.count(OpClass::Float);
    (forced.collect(), added)
}

#[test]
fn only_the_loops_that_fxc_cannot_keep_are_unrolled() {
    let cases: [(&str, &[Option<u64>], u64); 9] = [
        ("for (var i = 0; i < 4; i++) { list[i] = square(x); }", &[], 0),
        ("for (var i = 0; i < 4; i++) { v[i] = square(x); }", &[Some(4)], 3),
        ("for (var i = 3; i >= 0; i -= 2) { v[i] = square(x); }", &[Some(2)], 1),
        (
            "var i = 1u; loop { v[i] = square(x); continuing { i++; break if i == 4u; } }",
            &[Some(3)],
            2,
        ),
        ("for (var i = 0; i < i32(x); i++) { v[i] = square(x); }", &[None], 0),
        ("for (var i = 0u; i <= 9u; i++) { v.x = slope(v.x); }", &[], 0),
        (
            "for (var i = 0; i <= 9; i++) { v.x = slope(v.x); if v.x > 1 { break; } }",
            &[Some(10)],
            9,
        ),
        (
            "for (var i = 0; i < 3; i++) { for (var j = 0; j < 50; j++) { v[i] = square(x); } }",
            &[Some(3)],
            2,
        ),
        (
            "for (var j = 0; j < 50; j++) { for (var i = 0; i < 3; i++) { v[i] = square(x); } }",
            &[Some(50), Some(3)],
            149,
        ),
    ];
    for backend in [Backend::Hlsl, Backend::Spirv] {
        for (statements, forced, added) in cases {
            let found = unrolling(statements, backend);
            assert_eq!(found, (forced.to_vec(), added), "{backend}: {statements}");
        }
    }
}

/// FXC can try for minutes before it refuses these, so no test asks it.
#[test]
fn a_forced_loop_needs_an_end_that_fxc_can_reach() {
    let refusals = |header: &str, body: &str| {
        let library = format!(
            "@group(3) @binding(0) var<uniform> turns: i32;
            fn fill(v: ptr<function, vec4f>) {{ for (var i = 0; i < 4; i++) {{ (*v)[i] += 1; }} }}
            fn top(x: f32) -> f32 {{
                var v = vec4f(x);
                for (var j = 0; {header}; j++) {{ {body} }}
                return v.x;
            }}"
        );
        cost(&library, Backend::Hlsl).fxc_limits_exceeded()
    };
    for body in ["v[j & 3] += x;", "fill(&v);"] {
        assert_eq!(refusals("j < 100", body), [], "{body}");
        for header in ["j < 1100", "j < turns"] {
            assert_eq!(refusals(header, body), [FxcLimit::CannotUnroll("top".to_owned())]);
        }
    }
}

#[test]
fn nesting_adds_up_through_calls() {
    let nested = |depth: u64| {
        let level = |n| {
            format!(
                "fn level{n}(x: f32) -> f32 {{ if x > 1 {{ return level{}(x); }} return x; }}",
                n - 1
            )
        };
        let levels: String = (1..=depth).map(level).collect();
        format!(
            "fn level0(x: f32) -> f32 {{ return x; }} {levels} fn top(x: f32) -> f32 {{ return level{depth}(x); }}"
        )
    };
    for backend in BACKENDS {
        assert_eq!(cost(&nested(64), backend).fxc_limits_exceeded(), [], "{backend}");
        assert_eq!(cost(&nested(65), backend).fxc_limits_exceeded(), [FxcLimit::Nesting(65)]);
    }
}

#[test]
fn a_large_array_needs_too_many_temporaries() {
    let local = |length| {
        format!(
            "fn top(x: f32) -> f32 {{
                var list: array<f32, {length}>;
                list[u32(x)] = x;
                return list[u32(x * x)];
            }}"
        )
    };
    let private = |length| {
        let declaration = format!("var list: array<f32, {length}>;");
        local(length).replace(&declaration, "") + &declaration.replace("var", "var<private>")
    };
    for backend in [Backend::Hlsl, Backend::Spirv] {
        for (fits, too_large) in [(local(4000), local(4100)), (private(4000), private(4100))] {
            assert_eq!(cost(&fits, backend).fxc_limits_exceeded(), [], "{backend}");
            let exceeded = cost(&too_large, backend).fxc_limits_exceeded();
            assert!(matches!(exceeded[..], [FxcLimit::Temporaries(4100..4110)]), "{exceeded:?}");
        }
    }
}

#[test]
fn temporaries_follow_what_is_live_and_not_the_length() {
    let lets = |value: fn(u32) -> String| -> String {
        (1..=100).map(|n| format!("let v{n} = {} * v0;\n", value(n))).collect()
    };
    let all: Vec<_> = (1..=100).map(|n| format!("v{n}")).collect();
    let top = |body, result| {
        format!("fn top(x: f32) -> f32 {{ let v0 = vec4f(x); {body} return ({result}).x; }}")
    };
    let chain = top(lets(|n| format!("v{}", n - 1)), "v100".to_owned());
    let fan = top(lets(|n| format!("{n}.5")), all.join(" + "));
    for backend in [Backend::Hlsl, Backend::Spirv, Backend::Glsl] {
        let [chain, fan] = [&chain, &fan].map(|code| cost(code, backend).temporaries.unwrap());
        assert!(chain <= 3 && (100..=103).contains(&fan), "{backend}: {chain}, {fan}");
    }
}
