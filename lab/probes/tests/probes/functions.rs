//! The elementary functions' exact results, claims and cases.

use std::f64::consts::{FRAC_PI_2, PI};

use fp64_lab_probes::contracts::functions::{NEAREST_MULTIPLES, SWEEP_CASES, Scope};
use fp64_lab_probes::{Cases, Claim, Domain, Format, Op, Operand, Unjudged};
use proptest::prelude::*;

use crate::{case, expand, seeded};

/// A function of numbers that are each the sum of two doubles, right to about 50 bits.
pub fn in_doubles(op: Op, [a, a_rest]: [f64; 2], [b, b_rest]: [f64; 2]) -> f64 {
    let sine = a.sin() * a_rest.cos() + a.cos() * a_rest.sin();
    let cosine = a.cos() * a_rest.cos() - a.sin() * a_rest.sin();
    let logarithm = match a {
        0.5..2.0 => (a - 1.0 + a_rest).ln_1p(),
        _ => (a + a_rest).ln(),
    };
    let leg = ((1.0 - a - a_rest) * (1.0 + a + a_rest)).sqrt();
    match op {
        Op::Exp if a.abs() > 200.0 => a.exp(),
        Op::Exp => a.exp() * a_rest.exp(),
        Op::Log => logarithm,
        Op::Pow => ((b + b_rest) * logarithm).exp(),
        Op::Sin => sine,
        Op::Cos => cosine,
        Op::Tan => sine / cosine,
        Op::Asin => (a + a_rest).atan2(leg),
        Op::Acos => leg.atan2(a + a_rest),
        Op::Atan2 => (a + a_rest + 0.0).atan2(b + b_rest),
        Op::Radians => (a + a_rest).to_radians(),
        Op::Degrees => (a + a_rest).to_degrees(),
        other => panic!("{other} is not a function"),
    }
}

fn within(op: Op, least: f64, greatest: f64) -> Claim {
    Claim { domain: [(op, Domain::All([least, greatest]))].into(), ..Claim::default() }
}

fn nearest(cases: &Cases) -> impl Fn(usize) -> [u32; 2] {
    |case| cases.format().encode(cases.expected(case))
}

#[test]
fn exact_results_agree_with_the_hosts_doubles() {
    for op in Op::FUNCTIONS {
        let bits = if op == Op::Pow { 44.0 } else { 50.0 };
        let claim = Claim { bits: [(op, bits)].into(), ..Claim::default() };
        let scope = Scope::new(op, Format::Binary64, &claim);
        let cases = scope.solve([scope.sweep(64), scope.hard_cases()].concat()).unwrap();
        let judgement = cases.judge(&claim, |case| {
            let operands = cases.words(case).as_chunks().0;
            let [a, b] = [0, op.arity() - 1].map(|at| Format::Binary64.decode(operands[at]));
            let value = match op {
                Op::Exp => a.exp(),
                Op::Pow => a.powf(b),
                _ => in_doubles(op, [a, 0.0], [b, 0.0]),
            };
            Format::Binary64.encode(value)
        });
        assert!(judgement.passed(), "{op}: {judgement:#?}");
    }
}

#[test]
fn exact_results_see_the_low_word() {
    let tiny = 0.5_f64.powi(140);
    assert_eq!(case("log(a)", "a=1:0x1p-140").expected(0), tiny);
    assert_eq!(case("acos(a)", "a=1:-0x1p-141").expected(0), tiny.sqrt());
    assert_eq!(case("pow(a, b)", "a=1:0x1p-100 b=0x1p100").expected(0), std::f64::consts::E);
    assert_eq!(case("exp(a) - 1", "a=0x1p-100").expected(0), 0.5_f64.powi(100));
    assert_eq!(case("degrees(atan2(1, a))", "a=-1").expected(0), 135.0);
    assert_eq!(case("sin(radians(a) / 3)", "a=90").expected(0), 0.5);
    assert_eq!(case("atan2(y, -2)", "y=0").expected(0), PI);
    assert_eq!(case("1 + exp(a) + pow(2, a)", "a=-1e30").expected(0), 1.0);
    assert_eq!(case("pow(a, 2)", "a=0").expected(0), 0.0);
}

#[test]
fn cases_with_no_single_result_are_not_judged() {
    let undefined = Unjudged { undefined: 1, ..Unjudged::default() };
    let unstable = Unjudged { unstable: 1, ..Unjudged::default() };
    for (expr, values, unjudged) in [
        ("log(a)", "a=0", undefined),
        ("asin(a)", "a=1:0x1p-100", undefined),
        ("pow(a, 2)", "a=-1", undefined),
        ("pow(a, a)", "a=0", undefined),
        ("atan2(a, a)", "a=0", undefined),
        ("atan2(a, -1)", "a=-0.0", undefined),
        ("atan2(a - a, -1)", "a=1", undefined),
        ("sin(exp(exp(a)))", "a=7", undefined),
        ("exp(a)", "a=1e30", undefined),
        ("tan(radians(a))", "a=89.999999999999", unstable),
        ("acos(a / a)", "a=3", unstable),
        ("log(a * a - 9)", "a=3:0x1p-60", unstable),
        ("atan2(a * a - 9, -1)", "a=3:0x1p-60", unstable),
    ] {
        let judgement = case(expr, values).judge(&Claim::default(), |_| [0; 2]);
        assert_eq!((judgement.judged, judgement.unjudged), (0, unjudged), "{expr}");
    }
}

#[test]
fn a_right_answer_outside_the_domain_is_not_a_pass() {
    let judge = |expr, values| {
        let cases = case(expr, values);
        cases.judge(&within(Op::Sin, -4.0, 4.0), nearest(&cases))
    };
    assert!(judge("sin(a)", "a=4").passed() && judge("sin(a * a)", "a=1.99").passed());
    for (expr, values) in
        [("sin(a)", "a=4:0x1p-100"), ("sin(a)", "a=-5"), ("1 + sin(a * a)", "a=3")]
    {
        let judgement = judge(expr, values);
        assert_eq!((judgement.judged, judgement.unjudged.outside_domain), (0, 1), "{values}");
    }
    // The product's own rounding may carry it out.
    assert_eq!(judge("sin(a * a)", "a=2").unjudged.unstable, 1);
}

#[test]
fn an_absolute_term_is_allowed_and_inherited() {
    let claim = Claim { absolute: [(Op::Sin, 1e-10)].into(), ..Claim::default() };
    for (expr, slope) in [("sin(a)", 1.0), ("1000 * sin(a)", 1000.0)] {
        let cases = case(expr, "a=3.14159");
        let off = |by: f64| cases.format().encode(cases.expected(0) + by * slope);
        assert!(cases.judge(&claim, |_| off(0.99e-10)).passed());
        assert_eq!(cases.judge(&claim, |_| off(1.01e-10)).failed, 1);
        assert_eq!(cases.judge(&Claim::default(), |_| off(1e-17)).failed, 1);
    }
}

#[test]
fn a_loose_absolute_term_does_not_raise_the_bits() {
    let claim = Claim { absolute: [(Op::Sin, 1e-3)].into(), ..within(Op::Sin, -8.0, 8.0) };
    let scope = Scope::new(Op::Sin, Format::DoubleSingle, &claim);
    let cases = scope.solve(scope.sweep(64)).unwrap();
    let judgement = cases.judge(&claim, |case| [(cases.expected(case) as f32).to_bits(), 0]);
    assert!(judgement.passed() && judgement.bits < 27.0, "{judgement:#?}");
}

#[test]
fn cases_stay_in_the_domain_reach_its_ends_and_fail_the_nearest_f32() {
    for op in Op::FUNCTIONS {
        let claim = within(op, 0.25, 0.875);
        let scope = Scope::new(op, Format::DoubleSingle, &claim);
        assert!(scope.can_fail(&claim), "{op}");
        let [sweep, hard] =
            [scope.sweep(SWEEP_CASES), scope.hard_cases()].map(|words| scope.solve(words).unwrap());
        assert_eq!(sweep.len(), SWEEP_CASES, "{op}");
        for end in [0.25, 0.875] {
            assert!(hard.lanes().any(|lane| lane[..2] == Format::DoubleSingle.encode(end)), "{op}");
        }
        for cases in [sweep, hard] {
            let judgement = cases.judge(&claim, nearest(&cases));
            assert_eq!((judgement.judged, judgement.failed), (cases.len(), 0), "{op}");
            let rounded = |case| [(cases.expected(case) as f32).to_bits(), 0];
            assert!(cases.judge(&claim, rounded).failed > cases.len() / 2, "{op}");
        }
    }
}

#[test]
fn a_claim_that_nothing_could_break_is_known() {
    let swamped = Claim { absolute: [(Op::Exp, 1e-12)].into(), ..within(Op::Exp, -80.0, -40.0) };
    for (op, claim) in [
        (Op::Log, within(Op::Log, -5.0, 0.0)),
        (Op::Asin, within(Op::Asin, 1.0, 9.0)),
        (Op::Exp, within(Op::Exp, 100.0, 200.0)),
        (Op::Exp, within(Op::Exp, -900.0, -100.0)),
        (Op::Sin, within(Op::Sin, 0.0, 1e-300)),
        (Op::Exp, swamped),
    ] {
        assert!(!Scope::new(op, Format::DoubleSingle, &claim).can_fail(&claim), "{claim:?}");
    }
}

#[test]
fn the_listed_multiples_are_the_nearest_to_a_pair() {
    // π/2 in units of 2^-105, from its double and what that leaves out.
    let unit = 2_f64.powi(105);
    let half_pi = (FRAC_PI_2 * unit) as i128 + (FRAC_PI_2.cos() * unit) as i128;
    let rest = |value: i128| value - value as f32 as i128;
    let distance = |factor: &u32| rest(rest(i128::from(*factor) * half_pi)).abs();
    let best = |(exponent, odd): (i32, u32)| {
        let [first, end] = [0, 1].map(|up| (2_f64.powi(exponent + up) / FRAC_PI_2).ceil() as u32);
        (first..end).filter(|factor| factor % 2 == odd).min_by_key(distance).unwrap()
    };
    let classes = (6..21).flat_map(|exponent| [(exponent, 0), (exponent, 1)]);
    assert_eq!(Vec::from_iter(classes.map(best)), NEAREST_MULTIPLES);

    let scope = Scope::new(Op::Cos, Format::DoubleSingle, &Claim::default());
    let cases = scope.solve(scope.hard_cases()).unwrap();
    assert!((0..cases.len()).any(|case| cases.expected(case).abs() < 0.5_f64.powi(53)));
}

proptest! {
    #![proptest_config(seeded(400))]

    /// Each step errs by nearly all that its claim allows, in either direction. The claim is loose
    /// enough for errors of the second order to count, and for doubles to stand for exact values.
    #[test]
    fn the_worst_errors_that_a_claim_allows_stay_within_tolerance(
        ops in prop::array::uniform3(prop::sample::select(&Op::FUNCTIONS[..])),
        signs in prop::array::uniform5(prop::sample::select(&[-0.999, 0.999][..])),
        seed: u32,
    ) {
        let call = |op: Op, first: &str, second| {
            format!("{op}({})", [first, second][..op.arity()].join(", "))
        };
        let expr = call(ops[2], &call(ops[1], "a * b", "c * a"), &call(ops[0], "c", "b"));
        let sweep = format!("count = 12, seed = {seed}, distribution = 'uniform', exponents = [-2, 2]");
        let probe = expand(&format!("expr = '{expr}'\nsweep = {{ {sweep} }}")).unwrap().remove(0);
        let (cases, ops) = (Cases::of(&probe, Format::Binary64), probe.expr.ops());
        let claim = Claim {
            bits: ops.iter().map(|op| (*op, 8.0)).collect(),
            absolute: ops.iter().filter(|op| op.is_function()).map(|op| (*op, 1e-3)).collect(),
            ..Claim::default()
        };
        let judgement = cases.judge(&claim, |case| {
            let mut steps: Vec<f64> = Vec::new();
            for (step, sign) in probe.expr.steps().iter().zip(signs) {
                let [a, b] = [0, step.op.arity() - 1].map(|at| match step.operands[at] {
                    Operand::Input(slot) => Format::Binary64.decode(cases.words(case).as_chunks().0[slot]),
                    Operand::Step(step) => steps[step],
                });
                let value = if step.op == Op::Mul { a * b } else { in_doubles(step.op, [a, 0.0], [b, 0.0]) };
                steps.push(value + sign * (value.abs() / 256.0 + claim.absolute_error(step.op)));
            }
            Format::Binary64.encode(steps[steps.len() - 1])
        });
        prop_assert_eq!(judgement.failed, 0, "{} {:#?}", expr, judgement.worst[0]);
    }
}
