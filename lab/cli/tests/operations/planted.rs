//! A fault planted in each function is caught by that function's probe.

use std::collections::BTreeSet;

use crate::support::{Project, rows};

/// A function, the probe that must catch it, and its faulty types and body, which may call the
/// original as `sound`.
type Fault = (String, String, String);

const PAIR: &str = "(a: vec2f) -> vec2f";
const PAIRS: &str = "(a: vec2f, b: vec2f) -> vec2f";
const ORDER: &str = "(a: vec2f, b: vec2f) -> bool";
const WORDS: &str = "(a: f32, b: f32) -> vec2f";

/// Probes one copy of `fenced` for each fault, each of which must fail where the original passes.
fn assert_caught(faults: &[Fault]) {
    let project = Project::empty();
    let library = project.expect(0, "emit fenced").out;
    let spec = &fp64_lab_flavors::built_in().unwrap()["fenced"];
    let ops: Vec<_> = spec.ops.iter().map(|(op, name)| format!("{op} = '{name}'")).collect();
    let mut config = String::new();
    let mut add = |name: &str, source: &str| {
        project.write(&format!("{name}.wgsl"), source);
        config += &format!("[flavors.{name}]\nsource = '{name}.wgsl'\nrange = [0, 3e38]\n");
        config += &format!("ops = {{ {} }}\n", ops.join(", "));
    };
    add("sound", &library);
    for (index, (function, _, faulty)) in faults.iter().enumerate() {
        let declaration = format!("fn {function}(");
        assert!(library.contains(&declaration), "there is no {function}");
        let rest = library.replace(&declaration, "fn sound(");
        add(&format!("fault{index}"), &format!("{rest}\nfn {function}{faulty}"));
    }
    project.write("fp64-lab.toml", &config);
    let probes: BTreeSet<_> =
        faults.iter().map(|(_, probe, _)| format!("--probe {probe} ")).collect();
    let results = project.json(1, &format!("probe --runner strict {}", String::from_iter(probes)));
    for (index, (function, probe, _)) in faults.iter().enumerate() {
        let fields = [("flavor", &*format!("fault{index}")), ("probe", probe)];
        let cell = rows(&results["cells"], &fields)[0];
        assert_eq!(cell["verdict"], "fail", "{function}: {cell}");
        rows(&results["cells"], &[("flavor", "sound"), ("probe", probe), ("verdict", "pass")]);
    }
}

fn fault(function: &str, probe: &str, types: &str, result: &str) -> Fault {
    (function.to_owned(), probe.to_owned(), format!("{types} {{ return {result}; }}"))
}

#[test]
fn in_scalar_operations() {
    assert_caught(&[
        fault("neg_fp64", "op-neg", PAIR, "vec2f(-a.x, a.y)"),
        fault("abs_fp64", "op-abs", PAIR, "abs(a)"),
        fault("floor_fp64", "op-floor", PAIR, "twoSum(floor(a.x), trunc(a.y))"),
        fault("fract_fp64", "op-fract", PAIR, "twoSum(fract(a.x), a.y)"),
        fault("min_fp64", "op-min", PAIRS, "select(a, b, b.x < a.x)"),
        fault("max_fp64", "op-max", PAIRS, "max(a, b)"),
        fault(
            "lerp_fp64",
            "op-mix",
            "(a: vec2f, b: vec2f, t: vec2f) -> vec2f",
            "sound(a, b, vec2f(t.x, 0))",
        ),
        fault("lt_fp64", "op-lt", ORDER, "a.x < b.x || a.y < b.y"),
        fault("le_fp64", "op-le", ORDER, "lt_fp64(a, b)"),
        fault("gt_fp64", "op-gt", ORDER, "!lt_fp64(a, b)"),
        fault("ge_fp64", "op-ge", ORDER, "a.x >= b.x"),
        fault("eq_fp64", "op-eq", ORDER, "all(bitcast<vec2u>(a) == bitcast<vec2u>(b))"),
        fault("ne_fp64", "op-ne", ORDER, "all(a != b)"),
    ]);
}

#[test]
fn at_the_ends_of_the_range() {
    let early_taper = "sound(a, b) * vec2f(1, f32(abs(sound(a, b).x) > 0x1p-105))";
    assert_caught(&[
        fault("sum_fp64", "range-add", PAIRS, early_taper),
        fault("sub_fp64", "range-sub", PAIRS, early_taper),
        fault("mul_fp64", "range-mul", PAIRS, early_taper),
        // Each leaves a remainder free to underflow, which the ordinary tolerance allows.
        fault("div_fp64", "range-div", PAIRS, "sound(sum_fp64(a, vec2f(0x1p-148, 0)), b)"),
        fault("sqrt_fp64", "range-sqrt", PAIR, "sound(sum_fp64(a, vec2f(0x1p-148, 0)))"),
    ]);
}

#[test]
fn in_helpers() {
    let (word, class) = ("(a: f32) -> vec2f", "(a: vec2f) -> bool");
    assert_caught(&[
        // Exact, but the high word is not the nearest.
        fault("twoSum", "transforms", WORDS, "select(sound(a, b), vec2f(a, b), abs(b) == 0x1p-24)"),
        fault("twoSub", "transforms", WORDS, "fp64_quick_two_sum(a, -b, 0u)"),
        fault("quickTwoSum", "transforms", WORDS, "fp64_quick_two_sum(b, a, 0u)"),
        fault("twoProd", "transforms", WORDS, "sound(a, b) * vec2f(1, 1.0000001)"),
        fault("twoSqr", "transforms", word, "vec2f(a * a, 0)"),
        fault("split", "transforms", word, "vec2f(a, 0)"),
        fault("split2", "transforms", PAIR, "split(a.x)"),
        fault("prevent_fp64_optimization", "transforms", "(a: f32) -> f32", "abs(a)"),
        fault("normalize_fp64", "special-values", PAIR, "select(sound(a), a, all(a == vec2f()))"),
        fault(
            "is_nan_fp64",
            "special-values",
            class,
            "any((bitcast<vec2u>(a) << vec2u(1)) > vec2u(0xff000000))",
        ),
        fault("is_finite_fp64", "special-values", class, "all(abs(a) <= vec2f(0x1.fffffep127))"),
        fault(
            "sign_fp64",
            "special-values",
            "(a: vec2f) -> i32",
            "sound(select(a, vec2f(), abs(a) < vec2f(0x1p-126)))",
        ),
        fault(
            "compare_fp64",
            "special-values",
            "(a: vec2f, b: vec2f) -> i32",
            "select(sound(a, b), 1, is_nan_fp64(b))",
        ),
    ]);
}

/// Each function loses the low word of one lane of its first argument.
#[test]
fn in_vector_functions() {
    let library = Project::empty().expect(0, "emit fenced").out;
    let functions = fp64_lab_translate::Shader::parse(&library).unwrap().functions();
    let is_vector = |name: &str| ["vec", "mat", "mix"].iter().any(|start| name.starts_with(start));
    let spoil = |function: &fp64_lab_translate::Signature| {
        let parameters = &function.parameters;
        let declared: Vec<_> =
            parameters.iter().map(|(name, ty)| format!("{name}: {ty}")).collect();
        let rest: String = parameters[1..].iter().map(|(name, _)| format!(", {name}")).collect();
        let (first, ty) = &parameters[0];
        let word = if ty.to_string().starts_with("array") { "[1].y" } else { ".y" };
        let (result, give) =
            if function.result.is_some() { ("-> vec2f", "return") } else { ("", "") };
        let body = format!("var spoilt = {first}; spoilt{word} = 0; {give} sound(spoilt{rest});");
        let is_geometric = ["dot", "length", "distance", "normalize", "mat"]
            .iter()
            .any(|word| function.name.contains(word));
        let probe = match is_geometric {
            true => format!("vec{}", &function.name[3..4]),
            false => "vec-lanewise".to_owned(),
        };
        let faulty = format!("({}) {result} {{ {body} }}", declared.join(", "));
        (function.name.clone(), probe, faulty)
    };
    let faults: Vec<Fault> = functions.iter().filter(|f| is_vector(&f.name)).map(spoil).collect();
    assert!(faults.len() >= 29);
    for probe in ["vec-lanewise", "vec2", "vec3", "vec4"] {
        let own: Vec<Fault> = faults.iter().filter(|fault| fault.1 == probe).cloned().collect();
        assert_caught(&own);
    }
}
