//! Probes as users write them.

use fp64_lab_probes::{Cases, Format, ProbeKind, ProbeSpec, built_in};

use crate::{expand, single};

#[test]
fn every_way_to_write_a_value_gives_its_words() {
    let table = r#"
        expr = "a + b + c + d + e + 2"
        promoted = ["e"]
        inputs = { a = 3, b = "-0x1.8p3", c = [1e8, "0x1p-1"], d = 100000000.5, e = 0.1 }
    "#;
    let probe = expand(table).unwrap().remove(0);
    let words = [3.0, 0.0, -12.0, 0.0, 1e8, 0.5, 1e8, 0.5, 0.1, 0.0, 2.0, 0.0].map(f32::to_bits);
    assert_eq!(Cases::of(&probe, Format::DoubleSingle).words(0), words);
    assert_eq!(probe.promoted, [false, false, false, false, true, false]);
    assert_eq!(probe.promoted_names().collect::<Vec<_>>(), ["e"]);
}

#[test]
fn lists_and_grids_give_several_cases() {
    let expected = |table: &str| {
        let cases = Cases::of(&expand(table).unwrap()[0], Format::Binary64);
        (0..cases.len()).map(|case| cases.expected(case)).collect::<Vec<_>>()
    };
    assert_eq!(
        expected("expr = 'a - b'\ninputs = [{ a = 5, b = 1 }, { b = 2, a = 9 }]"),
        [4.0, 7.0]
    );
    assert_eq!(
        expected("expr = 'a + b'\ngrid = { a = [1, 2], b = [10, 20] }"),
        [11.0, 12.0, 21.0, 22.0]
    );
}

#[test]
fn trees_are_numbered_sized_and_always_defined() {
    let probes =
        expand("trees = { count = 57, seed = 9, operations = [1, 57], cases = 20 }").unwrap();
    assert_eq!(probes.len(), 57);
    for (probe, number) in probes.iter().zip(1..) {
        assert_eq!((&probe.name, probe.kind), (&format!("p-{number}"), ProbeKind::Tree));
        assert_eq!(probe.expr.steps().len(), number);
        let cases = Cases::of(probe, Format::DoubleSingle);
        assert!((0..20).all(|case| cases.expected(case).is_finite()), "{}", probe.expr);
    }
}

#[test]
fn specifications_survive_being_written_out() {
    for spec in built_in().unwrap().values() {
        assert_eq!(toml::from_str::<ProbeSpec>(&toml::to_string(spec).unwrap()).unwrap(), *spec);
    }
}

#[test]
fn mistakes_are_named() {
    for (table, message) in [
        ("expr = 'a'", "probe `p`: it needs exactly one of"),
        ("expr = 'a'\nsweep = {}\ninputs = { a = 1 }", "exactly one of"),
        ("sweep = {}", "needs an `expr`"),
        ("expr = 'a'\ntrees = {}", "makes its own expressions"),
        ("expr = 'a'\ninput = { a = 1 }", "unknown field `input`"),
        ("expr = 'a'\ninputs = { a = true }", "expected a table like"),
        ("expr = 'a'\ninputs = []", "number of cases is 0"),
        ("expr = 'a + b'\ninputs = { a = 1 }", "`b` has no value"),
        ("expr = 'width'\ninputs = { widht = 1 }", "did you mean `width`?"),
        ("expr = 'a'\nsweep = {}\npromoted = ['z']", "no input `z`; the choices are a"),
        ("expr = 'a'\nsweep = { positive = ['z'] }", "no input `z`"),
        ("expr = 'a'\ninputs = { a = [0.1, 0] }", "input `a`: `0.1` is not exactly a finite f32"),
        ("expr = 'a'\ninputs = { a = [1, 0.5] }", "not normalised"),
        ("expr = 'a'\ninputs = { a = [1e8, 0.5] }\npromoted = ['a']", "cannot have a low word"),
        ("expr = 'a'\nsweep = { count = 1_000_000_000 }", "keep it from 1 to 16777216"),
        ("expr = 'a'\nsweep = { exponents = [5, 4] }", "greatest exponent is 4"),
        ("trees = { operations = [0, 3] }", "least number of operations is 0"),
    ] {
        let error = expand(table).unwrap_err();
        assert!(error.contains(message), "{table}: {error}");
    }
    for (values, message) in
        [("a=1 a=2", "set twice"), ("a=1 b=2", "no input `b`"), ("a=x", "not a number")]
    {
        let error = single("a", values).unwrap_err().to_string();
        assert!(error.contains(message), "{values}: {error}");
    }
}

#[test]
fn the_manuals_examples_load() {
    let manual = include_str!("../../../../docs/probes.md");
    let (example, _) = manual.split_once("```toml").unwrap().1.split_once("```").unwrap();
    let file: toml::Table = example.parse().unwrap();
    let tables = file["probes"].as_table().unwrap().values();
    let counts: Vec<_> =
        tables.map(|table| expand(&toml::to_string(table).unwrap()).unwrap().len()).collect();
    assert_eq!(counts.iter().sum::<usize>(), 13);
}
