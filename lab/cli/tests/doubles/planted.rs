use crate::support::{Project, Ran, rows};

const CONFIG: &str = r#"
[flavors.mine]
source = "mine.wgsl"
format = "binary64"
ops = { add = "sum_fp64", mul = "mul_fp64", div = "div_fp64", sqrt = "sqrt_fp64", eq = "eq_fp64" }
bits = { add = 53, mul = 53, div = 53, sqrt = 53 }
"#;

const PAIR: &str = "(a: vec2u, b: vec2u) -> vec2u";

/// A probe, and a function that is wrong in a way that it must see. `right` is the true function.
const FAULTS: [[&str; 4]; 9] = [
    // Zero is never negative.
    ["ieee-add", "sum_fp64", PAIR, "select(right(a, b), vec2u(), eq_fp64(right(a, b), vec2u()))"],
    // Subnormals are flushed.
    [
        "ieee-mul",
        "mul_fp64",
        PAIR,
        "select(right(a, b), vec2u(right(a, b).x & 0x80000000u, 0u), (right(a, b).x & 0x7ff00000u) == 0u)",
    ],
    [
        "ieee-fma",
        "fma_fp64",
        "(a: vec2u, b: vec2u, c: vec2u) -> vec2u",
        "sum_fp64(mul_fp64(a, b), c)",
    ],
    ["ieee-div", "div_fp64", PAIR, "mul_fp64(a, right(vec2u(0x3ff00000u, 0u), b))"],
    ["ieee-sqrt", "sqrt_fp64", "(a: vec2u) -> vec2u", "right(abs_fp64(a))"],
    ["ieee-scalars", "eq_fp64", "(a: vec2u, b: vec2u) -> bool", "all(a == b)"],
    // The top bit of the exponent is overlooked, so 2 equals 0.
    [
        "ieee-single-bits",
        "eq_fp64",
        "(a: vec2u, b: vec2u) -> bool",
        "right(a, b) || (((a.x | b.x) << 2u) | a.y | b.y) == 0u",
    ],
    // Rounded twice.
    [
        "fp64u32-to-f32",
        "sub_fp64u32_to_f32_bits",
        "(a: vec2u, b: vec2u) -> u32",
        "right(sub_fp64(a, b), vec2u())",
    ],
    // Rounded once, where it must be twice.
    [
        "fp64u32-to-fp64",
        "sub_fp64u32_to_fp64_bits",
        PAIR,
        "vec2u(select(sub_fp64u32_to_f32_bits(a, b), 0u, right(a, b).x == 0u), right(a, b).y)",
    ],
];

fn with_a_copy() -> Project {
    let project = Project::empty();
    project.write("mine.wgsl", &project.expect(0, "emit soft-f64").out);
    project.write("fp64-lab.toml", CONFIG);
    project
}

#[test]
fn each_probe_sees_its_fault() {
    for [probe, name, signature, wrong] in FAULTS {
        let project = with_a_copy();
        let planted = format!("fn {name}{signature} {{ return {wrong}; }}\nfn right(");
        project.edit("mine.wgsl", &format!("fn {name}("), &planted);
        let results =
            project.json(1, &format!("probe --flavor mine --runner strict --probe {probe}"));
        let cell = rows(&results["cells"], &[("probe", probe), ("verdict", "fail")])[0];
        assert!(cell["worst"][0]["reason"].as_str().unwrap().contains(name), "{cell}");
    }
}

#[test]
fn a_lost_sticky_bit_is_seen_wherever_it_lies() {
    for (right, wrong) in [
        ("product.tail.x | product.tail.y", "product.tail.x"),
        ("product.tail.x | product.tail.y", "product.tail.y"),
        ("halves.z | min(halves.w, 1u)", "halves.z"),
        ("min(places, 127u)", "places"),
    ] {
        let project = with_a_copy();
        project.edit("mine.wgsl", right, wrong);
        let results = project.json(1, "probe --flavor mine --runner strict --probe ieee-near-ties");
        rows(&results["cells"], &[("probe", "ieee-near-ties"), ("verdict", "fail")]);
    }
}

#[test]
fn only_what_claims_53_bits_is_held_to_them() {
    let project = with_a_copy();
    project.edit("fp64-lab.toml", "div = 53", "div = 51");
    let results = project.json(0, "probe --flavor mine --runner strict --probe binary64");
    for probe in ["ieee-div", "ieee-sub"] {
        rows(&results["cells"], &[("probe", probe), ("cause", "not-covered")]);
    }
    assert_eq!(rows(&results["cells"], &[("verdict", "pass")]).len(), 9);
}

/// As pairs of `f32`, both inputs are infinite.
#[test]
fn an_edited_input_makes_another_probe_for_the_cache_and_for_merge() {
    let project = with_a_copy();
    let wrong = "select(right(a, b), a, a.x > 0x70000000u)";
    project.edit(
        "mine.wgsl",
        "fn mul_fp64(",
        &format!("fn mul_fp64{PAIR} {{ return {wrong}; }}\nfn right("),
    );
    for (a, status) in [("1e100", 0), ("1e300", 1)] {
        let probe = format!("[probes.own]\nexpr = 'a * b'\ninputs = {{ a = {a}, b = 3 }}");
        project.write("fp64-lab.toml", &format!("{CONFIG}{probe}"));
        let arguments = format!("probe --flavor mine --probe own --runner strict --out {a}");
        let mut command = project.command(&arguments);
        command.env_remove("FP64_LAB_NO_CACHE").env("FP64_LAB_CACHE", project.path("cache"));
        let ran = Ran::from(command.output().unwrap());
        assert_eq!(ran.status, status, "{a}: {}", ran.out);
    }
    project
        .expect(2, "merge 1e100/results.json 1e300/results.json -o both.json")
        .says("probe `own`");
}
