//! The probes of special values and of the ends of the range, on a user's copy of a flavor.

use crate::support::{Project, rows};

const PROBE: &str = "probe --flavor mine --probe extreme --runner strict";

/// A copy of a built-in flavor's five operations, with its claims and some further keys.
fn with_a_copy(flavor: &str, keys: &str) -> Project {
    let project = Project::empty();
    project.write("mine.wgsl", &project.expect(0, &format!("emit {flavor}")).out);
    let bits = if flavor == "integer" { 48 } else { 45 };
    let config = format!(
        "[flavors.mine]\nsource = 'mine.wgsl'\nrange = [0, 3.4e38]\n{keys}
        ops = {{ add = 'sum_fp64', sub = 'sub_fp64', mul = 'mul_fp64', div = 'div_fp64', sqrt = 'sqrt_fp64' }}
        bits = {{ add = {bits}, sub = {bits}, mul = {bits}, div = {bits}, sqrt = {bits} }}"
    );
    project.write("fp64-lab.toml", &config);
    project
}

/// Asserts that the copy passes, and that after an edit one probe fails for a given reason.
#[track_caller]
fn assert_caught(project: &Project, [right, wrong]: [&str; 2], probe: &str, reason: &str) {
    project.expect(0, PROBE);
    project.edit("mine.wgsl", right, wrong);
    let results = project.json(1, PROBE);
    let cell = rows(&results["cells"], &[("probe", probe), ("verdict", "fail")])[0];
    assert!(cell["worst"][0]["reason"].as_str().unwrap().contains(reason), "{cell}");
}

#[test]
fn integer_keeps_its_bits_with_a_subnormal_factor() {
    let eval =
        "eval 'a * b' a=0x1.fffffep100:0x1.fffffep75 b=0x1p-149 --flavor integer --runner strict";
    let answer = Project::empty().json(0, eval);
    assert!(answer["results"][0]["bits"].as_f64().unwrap() >= 48.0, "{answer}");

    let unmoved = "let p = Fp64Magnitude(
        fp64_window_down(fp64_magnitude(a).window, u32(fp64_exponent(a.x) - fp64_magnitude(a).exponent)),
        fp64_exponent(a.x),
    );";
    let project = with_a_copy("integer", "contract = 'integer'");
    assert_caught(&project, ["let p = fp64_magnitude(a);", unmoved], "extreme-mul", "tolerance");
}

#[test]
fn a_whole_range_brings_the_top_binade_and_the_sign_of_infinity() {
    let edit = ["(124u << 23u)", "(128u << 23u)"];
    assert_caught(&with_a_copy("fenced", ""), edit, "extreme-div", "not finite");
    let edit = ["sign_bit | FP64_EXPONENT", "FP64_EXPONENT"];
    assert_caught(&with_a_copy("integer", ""), edit, "extreme-div", "an infinity has the sign");
}

#[test]
fn only_a_stated_contract_is_held_to() {
    let edit = ["(is_zero | (x.x < FP64_SIGN))", "true"];
    assert_caught(&with_a_copy("integer", "contract = 'integer'"), edit, "extreme-sqrt", "NaN");
    let unstated = with_a_copy("integer", "");
    unstated.edit("mine.wgsl", edit[0], edit[1]);
    unstated.expect(0, PROBE);

    with_a_copy("fenced", "contract = 'fenced'").expect(0, PROBE);
    with_a_copy("fenced", "contract = 'integer'").expect(1, PROBE).says("an infinity and a zero");
}

#[test]
fn a_barrier_that_lost_its_fence_fails_under_fast_math() {
    let project = with_a_copy("fenced", "contract = 'fenced'\nimmune = true");
    let probe = "probe --flavor mine --probe barrier --runner fast-math";
    project.expect(0, probe);
    let bare = "fn prevent_fp64_optimization(value: f32) -> f32 { return value; }\nfn fp64_unused(";
    project.edit("mine.wgsl", "fn prevent_fp64_optimization(", bare);
    project.expect(1, probe).says("sees through the fence");
}

#[test]
fn a_contract_needs_the_whole_range() {
    let project = with_a_copy("integer", "contract = 'integer'");
    project.edit("fp64-lab.toml", "3.4e38", "1e30");
    project.expect(2, PROBE).says("set range = [0, 3.4e38]");
}
