use fp64_lab_cost::{
    Breakdown, Budget, CostVerdict, Error, OpClass, Origin, Remedy, Route, Simulated, analyse_msl,
    analyse_spirv,
};
use fp64_lab_kernel::{Backend, Language};
use fp64_lab_source::Source;

use crate::counting::{BACKENDS, cost, graph};
use crate::words;

const TWO_SUM: &str = "
fn two_sum_f32(a: f32, b: f32) -> vec2f {
    let s = a + b;
    let v = s - a;
    return vec2f(s, (a - (s - v)) + (b - v));
}";

/// A library in which `top` makes 2^`levels` calls of a function of one operation.
pub fn doubling(levels: u32) -> String {
    let level =
        |n| format!("fn level{n}(x: f32) -> f32 {{ return level{0}(level{0}(x)); }}\n", n - 1);
    let levels_text: String = (1..=levels).map(level).collect();
    format!(
        "fn level0(x: f32) -> f32 {{ return x * x; }}\n{levels_text}\
         fn top(x: f32) -> f32 {{ return level{levels}(x); }}"
    )
}

fn breakdown(library: &str, backend: Backend) -> Breakdown {
    let (graph, source) = (graph(library, backend), Source::from_text("library.wgsl", library));
    Origin::new(None, &source, Language::Wgsl).breakdown(graph.function("top").unwrap())
}

#[test]
fn back_ends_agree_on_plain_code() {
    let library = format!(
        "{TWO_SUM}
        fn top(x: f32) -> f32 {{
            var pair = two_sum_f32(x, 1.5e-9);
            if pair.y < -1.0 {{ pair = two_sum_f32(pair.x, pair.y) * pair; }}
            let bits = (bitcast<u32>(pair.x) >> 3u) & 255u;
            return min(f32(bits), -pair.y);
        }}"
    );
    for backend in BACKENDS {
        let graph = graph(&library, backend);
        assert_eq!(graph.function("two_sum_f32").unwrap().cost().inlined.size(), 6, "{backend}");
        let cost = graph.function("top").unwrap().cost();
        let kinds = [OpClass::Compare, OpClass::Branch, OpClass::Bitwise, OpClass::Convert];
        assert_eq!(kinds.map(|kind| cost.inlined.count(kind)), [1, 1, 2, 1], "{backend}");
        assert_eq!((cost.inlined.size(), cost.calls, cost.nesting), (20, 2, 1), "{backend}");
        if backend != Backend::Msl {
            assert_eq!((cost.inlined.count(OpClass::Float), cost.inlined.scalars), (15, 21));
        }
        assert_eq!(graph.function("two").unwrap_err(), Error::NoFunction("two".into()));
    }
}

#[test]
fn huge_counts_are_exact_until_they_saturate() {
    for backend in BACKENDS {
        assert_eq!(cost(&doubling(40), backend).inlined.size(), 1 << 40, "{backend}");
        let graph = graph(&doubling(70), backend);
        assert_eq!(graph.entry_point().cost().inlined.size(), u64::MAX);
        assert_eq!(breakdown(&doubling(70), backend).functions[0].copies, u64::MAX);
    }
}

#[test]
fn the_helpers_that_naga_adds_count() {
    let library = |operator| {
        format!("fn top(x: f32) -> f32 {{ let n = bitcast<i32>(x); return f32(7 {operator} n); }}")
    };
    for backend in [Backend::Msl, Backend::Hlsl, Backend::Spirv] {
        let [product, quotient] = ["*", "/"].map(|operator| cost(&library(operator), backend));
        assert_eq!((product.inlined.size(), quotient.calls), (2, 1), "{backend}");
        assert!(quotient.inlined.size() >= 7, "{backend}: {quotient:?}");
    }
}

#[test]
fn the_breakdown_adds_up_and_suggests_a_loop() {
    let calls = "pair = two_sum_f32(pair.x, pair.y);\n".repeat(40);
    let library = format!(
        "{TWO_SUM} fn top(x: f32) -> f32 {{ var pair = vec2f(x); {calls} return pair.x * x; }}"
    );
    for backend in BACKENDS {
        let breakdown = breakdown(&library, backend);
        let shares: Vec<_> = breakdown.functions.iter().map(|f| (f.copies, f.total)).collect();
        assert_eq!(shares, [(40, 240), (1, 1)], "{backend}");
        let Remedy::CallInLoop { calls, saving } = &breakdown.advice[0].remedy else { panic!() };
        assert_eq!((calls.caller.as_str(), calls.sites, *saving), ("top", 40, 234));
    }
}

#[test]
fn bad_code_is_an_error() {
    assert_eq!(analyse_msl("float f(float x) {\n}}}\n"), Err(Error::NoEntryPoint));
    let words = words(&doubling(2), Backend::Spirv);
    assert!(matches!(analyse_spirv(&words[1..]), Err(Error::Spirv(_))));
    assert_eq!(analyse_spirv(&words[..5]), Err(Error::NoEntryPoint));
}

#[test]
fn growth_gives_the_cost_of_the_real_tree() {
    let operations = "
        fn first(a: f32, b: f32) -> f32 { if a > b { return a - b; } return a + b; }
        fn second(a: f32, b: f32) -> f32 { return a * b; }";
    let pair = "second(first(x, x), first(x, x))";
    let library = format!("{operations} fn top(x: f32) -> f32 {{ return first({pair}, {pair}); }}");
    let budget = Budget { slow_size: 10, max_size: 30, ..Budget::default() };
    for backend in BACKENDS {
        let graph = graph(&library, backend);
        let counted = |name| {
            let root = graph.function(name).unwrap();
            let simulation = root.simulate(Route::Naga, &[]).filter(|_| backend == Backend::Hlsl);
            (root.cost(), simulation.map(|it| Simulated::new(Route::Naga, &it)))
        };
        let levels = budget.growth(&["first", "second"].map(counted));
        let real = budget.estimate(&cost(&library, backend), None);
        assert_eq!(levels[2].inlined_size, real.inlined_size, "{backend}");
        assert_eq!(levels[2].fxc_predicted_seconds.is_some(), backend == Backend::Hlsl);
        let verdicts: Vec<_> = levels.iter().map(|level| level.verdict).collect();
        use CostVerdict::{Ok, OverBudget, Slow};
        assert_eq!(verdicts, [Ok, Ok, Slow, Slow, OverBudget]);
    }
}
