use serde_json::Value;

use crate::support::{Project, repository, rows};

/// The published product, which read 0 on an iPhone.
const PRODUCT: &str = "'a * b - a' a=1e8 b=1.000000005";
/// Operands chosen to break `classic`. The published division's are not known.
const QUOTIENT: &str = "'a / b - c' a=100000000.5 b=1 c=1e8";
const REASSOCIATING: &str = "--runner msl-llvm:fast-reassociate-first";

fn only<'a>(list: &'a Value, fields: &[(&str, &str)]) -> &'a Value {
    let found = rows(list, fields);
    assert_eq!(found.len(), 1, "{found:?}");
    found[0]
}

#[test]
fn llvm_breaks_classics_product_and_quotient_and_the_immune_flavors_hold() {
    let project = Project::empty();
    let promoted = format!("{PRODUCT} --promoted a");
    for (expression, collapsed) in [(PRODUCT, 0.0), (&promoted, 0.0), (QUOTIENT, 1.0)] {
        let flavors = "--flavor classic --flavor integer --flavor fenced";
        let answer = project.json(0, &format!("eval {expression} {flavors} {REASSOCIATING}"));
        for (flavor, reading) in [("classic", collapsed), ("integer", 0.5), ("fenced", 0.5)] {
            let row = only(&answer["results"], &[("flavor", flavor)]);
            assert_eq!(row["value"], reading, "{flavor}: {expression}");
        }
    }
}

#[test]
fn a_sweep_catches_lumas_guarded_mode_where_the_single_reading_does_not() {
    let project = Project::with_luma();
    let on = |variant| format!("--flavor luma9-guarded --runner msl-llvm:{variant}");
    let answer = project.json(0, &format!("eval {PRODUCT} --promoted a {}", on("fast-o2")));
    assert_eq!(only(&answer["results"], &[("flavor", "luma9-guarded")])["value"], 0.5);

    for (variant, verdict, bits) in
        [("safe-unfused", "pass", 45.0..48.0), ("fast-o2", "fail", 22.0..26.0)]
    {
        let status = i32::from(verdict == "fail");
        let results = project.json(status, &format!("probe --probe mul {}", on(variant)));
        let cell = only(&results["cells"], &[("flavor", "luma9-guarded"), ("verdict", verdict)]);
        assert!(bits.contains(&cell["bits"].as_f64().unwrap()), "{cell}");
    }
}

#[test]
fn every_experiment_is_sound_and_only_the_integer_product_survives_fast_mode() {
    let config = repository().join("matrix/experiments/fp64-lab.toml");
    let project = Project::empty();
    let command = format!(
        "probe --probe mul --runner strict {REASSOCIATING} --config '{}'",
        config.display()
    );
    let results = project.json(0, &command);
    let is_experiment = |cell: &&Value| cell["flavor"] != "f32" && cell["flavor"] != "naive";
    let cells: Vec<_> = rows(&results["cells"], &[]).into_iter().filter(is_experiment).collect();
    assert_eq!(cells.len(), 2 * 9);
    for cell in cells {
        let is_integer = cell["flavor"].as_str().unwrap().starts_with("integer-product");
        assert_eq!(cell["verdict"] == "pass", cell["target"] == "strict" || is_integer, "{cell}");
    }
}
