//! Numbers and expressions as text.

use fp64_lab_probes::{Expr, Format, Input, Op, Operand, Step, hex};
use fp64_lab_source::parse_number;
use proptest::prelude::*;

use crate::arithmetic::expressions;
use crate::seeded;

#[test]
fn numbers_are_decimal_or_hex() {
    for (text, value) in [
        ("-1.5e3", -1500.0),
        ("+0X1.8P3", 12.0),
        ("-0x10", -16.0),
        (" .5 ", 0.5),
        ("0x1p-1074", 5e-324),
    ] {
        assert_eq!(parse_number(text), Ok(value));
    }
    for text in ["", "1e", "0x", "0x1p", "--1", "1,5"] {
        assert!(parse_number(text).unwrap_err().to_string().contains("not a number"), "{text}");
    }
    for text in ["1e999", "0x1p-2000", "0x1.00000000000001p0", "0x1p99999999999999999999"] {
        assert!(parse_number(text).unwrap_err().to_string().contains("does not fit"), "{text}");
    }
    assert_eq!([1.0, -12.0, -0.0].map(hex), ["0x1p0", "-0x1.8p3", "-0x0p0"]);
    assert_eq!([5e-324, f64::NEG_INFINITY].map(hex), ["0x0.0000000000001p-1022", "-inf"]);
}

#[test]
fn an_expression_is_inputs_and_steps() {
    let expr = Expr::parse("b * -2 - b").unwrap();
    assert_eq!(expr.inputs(), [Input::Variable("b".into()), Input::Number(-2.0)]);
    let product = Step { op: Op::Mul, operands: vec![Operand::Input(0), Operand::Input(1)] };
    let difference = Step { op: Op::Sub, operands: vec![Operand::Step(0), Operand::Input(0)] };
    assert_eq!(expr.steps(), [product, difference]);
    assert_eq!(expr.result(), Operand::Step(1));
}

#[test]
fn precedence_is_the_usual_one() {
    for (text, calls) in [
        ("a - b - c", "sub(sub(a, b), c)"),
        ("a + b * c / d", "add(a, div(mul(b, c), d))"),
        ("-a * b <= c + 1e-3", "le(mul(neg(a), b), add(c, 0.001))"),
        ("0x1e+größe", "add(30, größe)"),
    ] {
        assert_eq!(Expr::parse(text).unwrap(), Expr::parse(calls).unwrap());
    }
}

#[test]
fn syntax_errors_give_the_column() {
    for (text, message) in [
        ("é + sqr(a)", "column 5 of the expression: unknown operation `sqr`; did you mean `sqrt`?"),
        ("a +", "column 4 of the expression: expected a number, a name or `(`, found the end"),
        ("(a", "expected `)`"),
        ("a ^ 2", "column 3 of the expression: expected an operator, found `^`"),
        ("min(a)", "`min` takes two operands, not 1"),
        ("a < b < c", "column 7 of the expression: comparisons do not chain"),
        ("2x", "`2x` is not a number"),
        (&"(".repeat(8000), "nested more than 64 deep"),
        (&"-".repeat(8000), "nested more than 64 deep"),
        (&format!("a{}", "+a".repeat(257)), "number of operations is 257"),
        (&"a+".repeat(100_000), "length in bytes is 200000"),
    ] {
        let error = Expr::parse(text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn hex_round_trips(value in prop::num::f64::ANY) {
        let read = parse_number(&hex(value)).unwrap();
        prop_assert!(read.to_bits() == value.to_bits() || read.is_nan() && value.is_nan());
    }

    #[test]
    fn encoding_keeps_48_bits_in_a_normalised_pair(value in -1e9..1e9_f64) {
        let words = Format::DoubleSingle.encode(value);
        let [high, low] = words.map(f32::from_bits);
        prop_assert_eq!(high + low, high);
        prop_assert!((Format::DoubleSingle.decode(words) - value).abs() <= value.abs() * 0.5_f64.powi(48));
        prop_assert_eq!(Format::Binary64.decode(Format::Binary64.encode(value)), value);
    }

    #[test]
    fn expressions_read_back_as_they_print(text in expressions()) {
        let expr = Expr::parse(&text).unwrap();
        prop_assert_eq!(Expr::parse(&expr.to_string()).unwrap(), expr);
    }

    #[test]
    fn any_text_is_refused_or_reads_back(
        tokens in prop::collection::vec(prop::sample::select(&[
            "a", "é", "0x", "1", "9999999999", ".", "p", "e", "-", "+", "*", "(", ")", ",", "<", "=", " ", "min", "\0",
        ][..]), 0..9),
    ) {
        if let Ok(expr) = Expr::parse(&tokens.concat()) {
            prop_assert_eq!(Expr::parse(&expr.to_string()).unwrap(), expr);
        }
    }
}
