//! The judge's rules, one at a time.

use fp64_lab_probes::{
    Cases, Claim, Format, Judgement, Op, Probe, Reason, RelativeTo, Subnormals, Unjudged,
};

use crate::host::Host;
use crate::{case, expand};

fn judged(cases: &Cases, answer: [f32; 2]) -> Judgement {
    cases.judge(&Claim::default(), |_| answer.map(f32::to_bits))
}

fn reason(cases: &Cases, answer: [f32; 2]) -> Reason {
    let judgement = judged(cases, answer);
    assert_eq!(judgement.passed(), !judgement.worst[0].reason.is_failure());
    judgement.worst[0].reason
}

fn two_to(exponent: i32) -> f32 {
    2.0_f64.powi(exponent) as f32
}

#[test]
fn one_operation_gets_its_claim_and_no_more() {
    let cases = case("a + b", "a=0.5 b=0.5");
    assert_eq!(reason(&cases, [1.0, two_to(-44)]), Reason::WithinTolerance);
    assert_eq!(reason(&cases, [1.0, two_to(-44).next_up()]), Reason::BeyondTolerance);
    let claim = Claim { bits: [(Op::Add, 46.0), (Op::Mul, 10.0)].into(), ..Claim::default() };
    assert!(!cases.judge(&claim, |_| [1.0, two_to(-45)].map(f32::to_bits)).passed());
}

#[test]
fn a_claim_relative_to_the_operands_widens_sums_alone() {
    let claim = Claim { relative_to: RelativeTo::Operands, ..Claim::default() };
    let with = |cases: &Cases, answer: [f32; 2]| cases.judge(&claim, |_| answer.map(f32::to_bits));
    // The operands' magnitudes add up to 2^20, and so the tolerance is 2^-24.
    for (expr, b) in [("a + b", "-524287.5"), ("a - b", "524287.5")] {
        let cases = case(expr, &format!("a=524288.5 b={b}"));
        assert!(!judged(&cases, [1.0, two_to(-24)]).passed());
        let within = with(&cases, [1.0, two_to(-24)]);
        assert_eq!((within.passed(), within.bits), (true, 44.0));
        assert!(!with(&cases, [1.0, two_to(-24).next_up()]).passed());
        assert_eq!(cases.criteria(&claim).scales, [two_to(20).into()]);
    }
    let carried = case("(a - b) * c", "a=524288.5 b=524287.5 c=4");
    assert!(with(&carried, [4.0, two_to(-22)]).passed());
    assert!(!with(&carried, [4.0, two_to(-21)]).passed());
    assert!(!with(&case("a * b", "a=1024 b=0x1p-10"), [1.0, two_to(-43)]).passed());
}

#[test]
fn bits_run_from_0_to_53() {
    let cases = case("a + b", "a=0.5 b=0.5");
    for (answer, bits) in [([1.0, 0.0], 53.0), ([1.0, two_to(-30)], 30.0), ([9.0, 0.0], 0.0)] {
        assert_eq!(judged(&cases, answer).bits, bits);
    }
}

#[test]
fn an_expression_is_measured_against_its_largest_magnitude() {
    let cases = case("a * b - a", "a=0x1p27 b=1:0x1p-28");
    let collapsed = judged(&cases, [0.0, 0.0]);
    assert_eq!((collapsed.failed, collapsed.bits.round()), (1, 28.0));
    assert!((collapsed.worst[0].tolerance / 2.0_f64.powi(27 - 44) - 1.0).abs() < 1e-6);
}

#[test]
fn words_that_are_not_finite_fail_with_no_bits() {
    let cases = case("a * b", "a=2 b=3");
    for answer in
        [[f32::NAN, 0.0], [6.0, f32::NAN], [f32::INFINITY, 0.0], [f32::INFINITY, f32::NEG_INFINITY]]
    {
        assert_eq!(reason(&cases, answer), Reason::NotFinite);
        assert_eq!(judged(&cases, answer).bits, 0.0);
    }
}

#[test]
fn a_low_word_may_overlap_a_little_but_not_a_lot() {
    let cases = case("a * b", "a=2 b=3");
    assert_eq!(reason(&cases, [6.0 + two_to(-20), -two_to(-20)]), Reason::WithinTolerance);
    assert_eq!(reason(&cases, [5.0, 1.0]), Reason::NotNormalised);
    assert_eq!(reason(&cases, [0.0, 6.0]), Reason::NotNormalised);
}

#[test]
fn exact_operations_get_no_tolerance() {
    let low = two_to(-100);
    for (expr, right) in [("-a", [-1.0, -low]), ("max(a, 1)", [1.0, low]), ("abs(a)", [1.0, low])] {
        let cases = case(expr, "a=1:0x1p-100");
        assert_eq!(reason(&cases, right), Reason::WithinTolerance, "{expr}");
        assert_eq!(reason(&cases, [right[0], 0.0]), Reason::BeyondTolerance, "{expr}");
    }
    assert_eq!(reason(&case("a == b", "a=0.1 b=0.1"), [0.0, 0.0]), Reason::BeyondTolerance);
    assert_eq!(reason(&case("floor(a)", "a=3:-0x1p-90"), [3.0, 0.0]), Reason::BeyondTolerance);
}

#[test]
fn cases_without_a_bound_are_counted_and_never_pass() {
    let unstable = Unjudged { unstable: 1, ..Unjudged::default() };
    let undefined = Unjudged { undefined: 1, ..Unjudged::default() };
    let out_of_range = Unjudged { out_of_range: 1, ..Unjudged::default() };
    for (expr, values, unjudged) in [
        ("floor(a / 3 * 3)", "a=1", unstable),
        ("fract(a * a)", "a=2", unstable),
        ("0 * min(a / 3 * 3 < 1, 5)", "a=1", unstable),
        ("1 / (a * a - 1)", "a=1:0x1p-60", unstable),
        ("sqrt(a * a - 1)", "a=1", unstable),
        ("1 / a", "a=0", undefined),
        ("-sqrt(a)", "a=-1", undefined),
        ("a", "a=nan", undefined),
        ("a * a / a", "a=1e30", out_of_range),
        ("a + 1", "a=1e39", out_of_range),
    ] {
        let judgement = judged(&case(expr, values), [1.0, 0.0]);
        assert_eq!(
            judgement,
            Judgement { judged: 0, failed: 0, unjudged, bits: 0.0, worst: Vec::new() },
            "{expr}"
        );
        assert!(!judgement.passed());
    }
    assert!(judged(&case("floor(a / 3)", "a=4"), [1.0, 0.0]).passed());
    assert!(judged(&case("sqrt(a)", "a=0"), [0.0, 0.0]).passed());
}

#[test]
fn a_range_covers_inputs_and_intermediate_results_but_not_zero() {
    let claim = Claim { range: Some((1e-3, 1e3)), ..Claim::default() };
    for (values, judged) in [("a=10 b=0", 1), ("a=100 b=100", 0), ("a=1e-4 b=100", 0)] {
        assert_eq!(case("a * b / a", values).judge(&claim, |_| [0; 2]).judged, judged, "{values}");
    }
}

#[test]
fn a_flushed_result_passes_only_if_claimed() {
    let cases = case("a * b", "a=0x1p-70 b=0x1p-70");
    let flushed =
        |subnormals| cases.judge(&Claim { subnormals, ..Claim::default() }, |_| [0; 2]).passed();
    assert!(flushed(Subnormals::MayFlush) && !flushed(Subnormals::Kept));
}

#[test]
fn a_demanded_high_word_is_rounded_only_once() {
    let table = "expr = 'a + b'\ndemands = ['rounded-high-word']\ninputs = { a = '1:0x1p-24', b = '0x1p-90' }";
    let cases = Cases::of(&expand(table).unwrap()[0], Format::DoubleSingle);
    assert_eq!(reason(&cases, [1.0, two_to(-24)]), Reason::Misrounded);
    assert_eq!(reason(&cases, [1.0_f32.next_up(), -two_to(-24)]), Reason::WithinTolerance);
}

#[test]
fn one_wrong_answer_is_found_wherever_it_is() {
    let probe = expand("expr = 'a * b'\nsweep = { count = 700 }").unwrap().remove(0);
    let cases = Cases::of(&probe, Format::DoubleSingle);
    for wrong in [0, 1, 127, 128, 255, 256, 511, 699] {
        let judgement = cases.judge(&Claim::default(), |case| {
            let error = if case == wrong { 0.5_f64.powi(40) } else { 0.0 };
            Format::DoubleSingle.encode(cases.expected(case) * (1.0 + error))
        });
        assert_eq!((judgement.judged, judgement.failed, judgement.worst[0].case), (700, 1, wrong));
        assert_eq!(judgement.bits.round(), 40.0);
    }
}

#[test]
fn a_samples_inputs_reproduce_its_words() {
    let probe = expand("expr = 'a + b * 0.1'\nsweep = { count = 500 }").unwrap().remove(0);
    for format in [Format::DoubleSingle, Format::Binary64] {
        let cases = Cases::of(&probe, format);
        for case in 0..cases.len() {
            let again = Probe::single(&probe.expr.to_string(), &cases.inputs(case), &[]).unwrap();
            assert_eq!(Cases::of(&again, format).words(0), cases.words(case));
        }
    }
    let cases = Cases::of(&probe, Format::DoubleSingle);
    let judgement =
        cases.judge(&Claim::default(), |case| Host::UnfusedFma.run(&probe.expr, &cases, case));
    assert_eq!(judgement.worst[0].inputs, cases.inputs(judgement.worst[0].case));
    assert!(judgement.worst.is_sorted_by(|worse, better| worse.bits <= better.bits));
}

#[test]
fn tolerances_match_first_order_analysis() {
    // With a = 2 and b = 3, in units of the claimed relative error.
    for (expr, units) in [
        ("a - b", 1.0),
        ("a * b", 6.0),
        ("a / b", 2.0 / 3.0),
        ("sqrt(a * b + 3)", (6.0 + 9.0) / 6.0 + 3.0),
        ("(a + b) * (a * b)", 3.0 * 30.0),
        ("(a * b) / (a + b)", 3.0 * 1.2),
        ("max(a + b, -(a * b))", 6.0),
        ("fract(b / a)", 1.5 + 0.5),
        ("mix(a, b, 0.5)", 3.0 * 4.5),
    ] {
        let tolerance = judged(&case(expr, "a=2 b=3"), [0.0, 0.0]).worst[0].tolerance;
        assert!((tolerance * 2.0_f64.powi(44) / units - 1.0).abs() < 1e-9, "{expr}: {tolerance:e}");
    }
}
