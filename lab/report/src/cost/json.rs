//! The cost report as JSON.

use fp64_lab_results::{CostCell, Results};
use serde_json::{Value, json};

/// One list of rows, whether they are of flavors or of files, and whether they have a cost or not.
pub fn json(results: &Results) -> Value {
    let detail = &results.cost_detail;
    let of_cell = |cell: &CostCell| {
        let mut row = json!(cell);
        (row["name"], row["entry_point"]) = (json!(cell.subject.name()), json!(cell.op));
        row
    };
    let uncounted = results.uncounted().map(|gap| {
        let mut row = json!(gap);
        row["inlined_size"] = Value::Null;
        row
    });
    let of_files = detail.shaders.iter().map(|shader| json!(shader));
    let mut answer = json!({
        "shaders": null,
        "growth": detail.growth,
        "budget": detail.budget,
        "fxc_model": detail.fxc_model,
        "statistics": detail.statistics,
        "missing_compilers": detail.missing_compilers,
        "uncompared": detail.uncompared,
        "timings": detail.timings,
        "findings": results.findings,
    });
    // `json!` would copy them, and a library may have tens of thousands.
    answer["shaders"] =
        results.costs.iter().map(of_cell).chain(of_files).chain(uncounted).collect();
    answer
}
