//! Single operations allow what the language does, and little more.

use fp64_lab_evaluator::ir::Binary::{self, *};
use fp64_lab_evaluator::ir::Type::{Bool, F32, F64, I32};
use fp64_lab_evaluator::ir::{Transcendental, Unary};
use fp64_lab_evaluator::{Allowances, Allowed, Domain};
use fp64_lab_kernel::Language;

use crate::{Set, wgsl};

fn float(x: f32) -> Set {
    wgsl().exactly(F32, x.to_bits().into())
}

fn integer(x: i32) -> Set {
    wgsl().exactly(I32, (x as u32).into())
}

fn of(op: Binary, a: Set, b: Set) -> Set {
    wgsl().binary(op, F32, [a, b], None)
}

fn call(op: Unary, a: Set) -> Set {
    wgsl().unary(op, [F32, F32], a, None)
}

fn bounds(set: Set) -> Option<[f32; 2]> {
    wgsl().bounds(F32, set).map(|ends| ends.map(|end| end as f32))
}

/// How many steps there are from the least allowed float to the greatest.
fn width(set: Set) -> u32 {
    let [low, high] = bounds(set).unwrap();
    high.to_bits().abs_diff(low.to_bits())
}

fn holds(condition: Set) -> Option<bool> {
    wgsl().known(Bool, condition).map(|bits| bits != 0)
}

#[test]
fn one_operation_is_correctly_rounded() {
    assert_eq!(width(of(FMul, float(0.1), float(0.7))), 1);
    assert_eq!(bounds(of(FSub, float(0.7), float(0.6))), Some([0.7 - 0.6; 2]));
    assert_eq!(bounds(of(FSub, float(1.0), float(1e-37))), Some([1.0_f32.next_down(), 1.0]));
    let [one, tiny] = [1.0, 1e-300_f64].map(|x| wgsl().exactly(F64, x.to_bits()));
    let sum = wgsl().binary(FAdd, F64, [one, tiny], None);
    assert_eq!(wgsl().bounds(F64, sum), Some([1.0, 1.0_f64.next_up()]));
}

#[test]
fn a_few_operations_allow_a_few_ulp() {
    assert!((5..=14).contains(&width(of(FDiv, float(1.0), float(3.0)))));
    assert!(width(wgsl().fma(F32, [0.1, 0.7, 0.3].map(float))) <= 10);
    assert!((6..=12).contains(&width(call(Unary::Sqrt, float(2.0)))));
}

#[test]
fn small_dyadic_arithmetic_is_exact() {
    let sum = (0..100).fold(float(0.0), |sum, _| wgsl().fma(F32, [float(1.5), float(0.5), sum]));
    assert_eq!(holds(of(FEqual, sum, float(75.0))), Some(true));
    let bits = wgsl().unary(Unary::Bitcast, [F32, I32], sum, None);
    assert_eq!(wgsl().known(I32, bits), Some(75.0_f32.to_bits().into()));
}

#[test]
fn an_error_term_may_be_lost_or_kept() {
    let sum = of(FAdd, float(1.0), float(1e-9));
    let [low, high] = bounds(of(FSub, sum, float(1.0))).unwrap();
    assert!(low <= 0.0 && (1e-9..1e-6).contains(&high));
    assert_eq!(holds(of(FLess, float(1.0), sum)), None);
}

#[test]
fn a_fraction_may_be_reordered_with_what_is_added_to_it() {
    let large = of(FMul, float(1e6), float(1e6));
    let fraction = wgsl().binary(FSub, F32, [large, call(Unary::Floor, large)], Some("Fract"));
    assert!(bounds(of(FAdd, fraction, float(100.0))).unwrap()[0] <= 0.0);
}

#[test]
fn loops_do_not_lose_everything() {
    let decay = (0..1000).fold(float(0.3), |x, _| wgsl().fma(F32, [x, float(0.9), float(0.1)]));
    assert!(width(decay) < 10_000, "{}", width(decay));
    let square = (0..1000).fold(float(0.3), |x, _| wgsl().fma(F32, [x, x, float(-0.2)]));
    assert!(width(square) < 10_000, "{}", width(square));
}

#[test]
fn overflow_in_any_order_allows_anything() {
    assert_eq!(bounds(of(FMul, of(FMul, float(1e30), float(1e-30)), float(1e30))), None);
    let (large, sum) = (float(1e20), of(FAdd, float(1e20), float(1.0)));
    assert_eq!(bounds(of(FDiv, sum, of(FDiv, sum, large))), None);
    assert_eq!(bounds(of(FMul, float(f32::NAN), float(0.0))), None);
    assert_eq!(bounds(of(FDiv, float(1.0), float(1e-40))), None);
    assert_eq!(bounds(of(FMul, float(f32::MAX), float(1.0))), Some([f32::MAX; 2]));
}

#[test]
fn zeros_lose_their_sign_and_subnormals_may_be_flushed() {
    let zero = wgsl().unary(Unary::Bitcast, [F32, I32], float(0.0), None);
    assert_eq!(wgsl().known(I32, zero), None);
    assert_eq!(wgsl().allowed(I32, zero), Allowed::Between(0.0, 0.0));
    assert_eq!(wgsl().known(I32, wgsl().binary(And, I32, [zero, integer(0xffff)], None)), Some(0));
    assert_eq!(holds(of(FLess, float(0.0), float(1e-40))), None);
    assert_eq!(bounds(of(FMin, float(1e-40), float(2e-40))), Some([0.0, 2e-40]));
}

#[test]
fn conversions_round_as_wgsl_says() {
    let to = |op, x| wgsl().allowed(I32, wgsl().unary(op, [F32, I32], float(x), None));
    assert_eq!(to(Unary::FToS, -3.9), Allowed::Bits(-3_i32 as u32));
    assert_eq!(to(Unary::FToS, 1e20), Allowed::Bits(2_147_483_520));
    assert_eq!(to(Unary::FToU, 1e20), Allowed::Bits(4_294_967_040));
    assert_eq!(to(Unary::FToU, -1.0), Allowed::Bits(0));
    let from = |x| bounds(wgsl().unary(Unary::SToF, [I32, F32], integer(x), None));
    assert_eq!(from(-16_777_217), Some([-16_777_218.0, -16_777_216.0]));
    assert_eq!(bounds(call(Unary::Round, float(2.5))), Some([2.0; 2]));
}

#[test]
fn each_function_holds_its_true_value_and_little_else() {
    use Transcendental::*;
    let functions = [
        Exp, Exp2, Log, Log2, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh,
        Atanh,
    ];
    for op in functions.map(Unary::Transcendental) {
        let mut tight = 0;
        for x in (-400..400).map(|step| step as f32 / 61.0) {
            let Some([low, high]) = bounds(call(op, float(x))) else { continue };
            let right = f32::from_bits(op.apply(F32, F32, x.to_bits().into()) as u32);
            assert!((low..=high).contains(&right), "{op:?}({x}) is {right}: [{low}, {high}]");
            tight += u32::from(high - low < 0.004 * right.abs().max(1.0));
        }
        assert!(tight > 100, "{op:?}: {tight}");
    }
    assert_eq!(bounds(call(Unary::Transcendental(Sin), float(3.2))), None);
    assert_eq!(bounds(of(Pow, float(-2.0), float(2.0))), None);
}

#[test]
fn a_known_operand_can_absorb_an_unknown_one() {
    let with =
        |op, x| wgsl().known(I32, wgsl().binary(op, I32, [wgsl().anything(I32), integer(x)], None));
    assert_eq!([with(And, 0), with(Or, -1), with(And, 1)], [Some(0), Some(0xffff_ffff), None]);
    let few = wgsl().either(I32, integer(3), integer(4));
    assert_eq!(holds(wgsl().binary(ULess, I32, [few, integer(5)], None)), Some(true));
    assert_eq!(holds(wgsl().binary(ULess, I32, [few, integer(4)], None)), None);
}

#[test]
fn glsl_leaves_more_undefined() {
    let glsl = Allowances::new(Language::Glsl);
    for (op, a, b, in_wgsl) in [(SDiv, 7, 0, 7), (SRem, -7, 2, u32::MAX), (ShiftLeft, 1, 33, 2)] {
        let result = |rules: Allowances| {
            rules.allowed(I32, rules.binary(op, I32, [a, b].map(integer), None))
        };
        assert_eq!([wgsl(), glsl].map(result), [Allowed::Bits(in_wgsl), Allowed::Anything]);
    }
    assert_eq!(
        bounds(glsl.unary(Unary::Round, [F32; 2], float(2.5), Some("Round"))),
        Some([2.0, 3.0])
    );
    assert_eq!(glsl.known(I32, glsl.unary(Unary::FToU, [F32, I32], float(-1.0), None)), None);
}
