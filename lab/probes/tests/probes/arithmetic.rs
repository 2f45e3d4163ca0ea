//! The two arithmetics agree with each other and with the host, and the error analysis is sound.

use fp64_lab_probes::{Cases, Expr, Format, Input, Method, Op, Operand, Probe, Subnormals, hex};
use proptest::prelude::*;
use strum::VariantArray;

use crate::host::{Host, published};
use crate::{case, expand, seeded, single};

/// Evaluates the five basic operations in the host's doubles.
pub fn in_doubles(expr: &Expr, cases: &Cases, case: usize) -> f64 {
    let words = cases.words(case).as_chunks().0;
    let mut steps: Vec<f64> = Vec::new();
    for step in expr.steps() {
        let operand = |index: usize| match step.operands[index] {
            Operand::Input(slot) => cases.format().decode(words[slot]),
            Operand::Step(step) => steps[step],
        };
        steps.push(match step.op {
            Op::Add => operand(0) + operand(1),
            Op::Sub => operand(0) - operand(1),
            Op::Mul => operand(0) * operand(1),
            Op::Div => operand(0) / operand(1),
            Op::Sqrt => operand(0).sqrt(),
            Op::Fract => operand(0) - operand(0).floor(),
            other => panic!("{other} is not basic"),
        });
    }
    steps[steps.len() - 1]
}

/// Expressions over every operation.
pub fn expressions() -> impl Strategy<Value = String> {
    let leaves = prop::sample::select(&["a", "b", "c", "a", "b", "3", "-0.1", "0"][..]);
    leaves.prop_map(String::from).prop_recursive(4, 16, 2, |inner| {
        let ops = prop_oneof![
            prop::sample::select(Op::VARIANTS),
            prop::sample::select(&Op::VARIANTS[..5])
        ];
        (ops, [inner.clone(), inner.clone(), inner])
            .prop_map(|(op, operands)| format!("{op}({})", operands[..op.arity()].join(", ")))
    })
}

fn sweeps() -> impl Strategy<Value = Probe> {
    let exponents =
        prop::sample::select(&[[-2, 2], [-20, 30], [-126, -100], [-70, -55], [-120, 60]][..]);
    (expressions(), any::<u32>(), exponents).prop_map(|(expr, seed, exponents)| {
        let table = format!(
            "expr = '{expr}'\nsweep = {{ count = 40, seed = {seed}, exponents = {exponents:?} }}"
        );
        expand(&table).unwrap().remove(0)
    })
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn the_fast_arithmetic_agrees_with_big_numbers(probe in sweeps(), binary64: bool, nudge in 0..40_u32) {
        let format = if binary64 { Format::Binary64 } else { Format::DoubleSingle };
        let [fast, big] = [Method::Fast, Method::BigNumbers].map(|method| Cases::by(method, &probe, format));
        for case in 0..fast.len() {
            prop_assert_eq!(hex(fast.expected(case)), hex(big.expected(case)), "{:?}", fast.inputs(case));
        }
        // Answers on both sides of the tolerance.
        let answer = |case: usize| {
            let [high, low] = format.encode(fast.expected(case));
            [high, low.wrapping_add(nudge * case as u32 / 4)]
        };
        let [fast, big] = [&fast, &big].map(|cases| cases.judge(&published(Subnormals::Kept), answer));
        prop_assert_eq!((fast.judged, fast.failed, fast.unjudged), (big.judged, big.failed, big.unjudged));
        prop_assert!((fast.bits - big.bits).abs() < 1e-4, "{} and {}", fast.bits, big.bits);
    }

    #[test]
    fn sound_arithmetic_never_fails(probe in sweeps()) {
        let cases = Cases::of(&probe, Format::DoubleSingle);
        for (host, subnormals) in [(Host::Sound, Subnormals::Kept), (Host::Flushing, Subnormals::MayFlush)] {
            let mut claim = published(subnormals);
            // Veltkamp's split overflows from 2^115.
            claim.range = Some((0.0, 1e34));
            let judgement = cases.judge(&claim, |case| host.run(&probe.expr, &cases, case));
            prop_assert_eq!(judgement.failed, 0, "{} {:?} {:#?}", probe.expr, host, judgement.worst[0]);
        }
    }

    #[test]
    fn one_operation_rounds_as_the_host_does(
        op in prop::sample::select(&["a + b", "a - b", "a * b", "a / b", "sqrt(a)"][..]),
        a in prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL | prop::num::f64::POSITIVE,
        b in prop_oneof![prop::num::f64::NORMAL, prop::num::f64::SUBNORMAL, 0.001..1000.0],
    ) {
        let values = if op.contains('b') { format!("a={a:e} b={b:e}") } else { format!("a={a:e}") };
        let probe = single(op, &values).unwrap();
        let cases = Cases::by(Method::BigNumbers, &probe, Format::Binary64);
        prop_assert_eq!(cases.expected(0), in_doubles(&probe.expr, &cases, 0));
    }
}

#[test]
fn exact_results_go_beyond_doubles() {
    let tiny = 0.5_f64.powi(100);
    assert_eq!(case("a - 1", "a=1:0x1p-100").expected(0), tiny);
    assert_eq!(case("a * b - 1", "a=1:0x1p-50 b=1:-0x1p-50").expected(0), -tiny);
    assert_eq!(case("floor(a)", "a=1:-0x1p-100").expected(0), 0.0);
    assert_eq!(case("floor(a)", "a=-2.5").expected(0), -3.0);
    assert_eq!(case("a > 1", "a=1:0x1p-100").expected(0), 1.0);
    assert_eq!(case("1 / a * a == 1", "a=3").expected(0), 1.0);
    assert_eq!(case("sqrt(a / 9) * 3 - 2", "a=4").expected(0), 0.0);
    assert_eq!(case("mix(1, 5, a) + min(a, 0) + max(a, 2) + abs(-a)", "a=0.25").expected(0), 4.25);
}

#[test]
fn the_navigation_chain_has_its_known_value() {
    let distance = |x, y| format!("sqrt((x - {x}) * (x - {x}) + (y - {y}) * (y - {y}))");
    let expr =
        format!("fract(({} - {}) / 4)", distance("1.2e7", "3.4e7"), distance("1.9e7", "2.6e7"));
    let cases = case(&expr, "x=23100000.13 y=30700000.57");
    assert!((cases.expected(0) - 0.108_687_6).abs() < 1e-7, "{}", cases.expected(0));
    assert!(cases.exposes_f32(Subnormals::MayFlush));
}

#[test]
fn nested_mixes_stay_small() {
    let expr = (0..60).fold("a".to_owned(), |inner, _| format!("mix({inner}, 1, 1 / 3)"));
    let probe = single(&expr, "a=0").unwrap();
    assert_eq!(probe.expr.inputs()[0], Input::Variable("a".into()));
    let cases = Cases::by(Method::BigNumbers, &probe, Format::DoubleSingle);
    assert!((cases.expected(0) - (1.0 - (2.0_f64 / 3.0).powi(60))).abs() < 1e-15);
}
