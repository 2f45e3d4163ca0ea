use crate::support::{Project, rows};

#[test]
fn f32_fails_every_probe_and_every_other_flavor_passes_on_strict() {
    let project = Project::empty();
    project.expect(0, "run --runner strict");
    let results: serde_json::Value =
        serde_json::from_str(&project.read("fp64-lab-out/results.json")).unwrap();
    assert_eq!(results["format_version"], 1);
    for kind in ["directed", "sweep", "tree", "scalar", "range", "vector"] {
        for probe in rows(&results["probes"], &[("kind", kind)]) {
            let name = probe["name"].as_str().unwrap();
            let cell = rows(&results["cells"], &[("flavor", "f32"), ("probe", name)])[0];
            assert!(cell["verdict"] == "fail" && cell["must_fail"] == true, "{cell}");
        }
    }
    for flavor in ["naive", "classic", "fma", "hybrid", "integer", "fenced", "fused"] {
        for op in ["add", "sub", "mul", "div", "sqrt"] {
            let sweep = rows(&results["cells"], &[("flavor", flavor), ("probe", op)])[0];
            assert!(
                sweep["verdict"] == "pass" && sweep["judged"].as_u64() >= Some(20_000),
                "{sweep}"
            );
            assert_eq!(rows(&results["costs"], &[("flavor", flavor), ("op", op)]).len(), 4);
        }
    }
}

#[test]
fn on_mesa_naive_collapses_and_the_immune_flavors_hold_in_every_stage() {
    let flavors = "--flavor naive --flavor integer --flavor fenced";
    let runners = "--runner vulkan:llvmpipe --runner gl:llvmpipe";
    let results =
        Project::empty().json(0, &format!("probe {flavors} {runners} --probe add --probe div"));
    assert_eq!(results["targets"].as_array().unwrap().len(), 6);
    for cell in results["cells"].as_array().unwrap() {
        let (verdict, bits) = (&cell["verdict"], cell["bits"].as_f64().unwrap());
        match cell["flavor"].as_str().unwrap() {
            "naive" => assert!(verdict == "fail" && bits < 25.0, "{cell}"),
            _ => assert!(verdict == "pass" && bits > 45.0, "{cell}"),
        }
    }
}

#[test]
fn shards_share_out_every_cell_once() {
    let project = Project::empty();
    let ids = |shard: &str| -> Vec<String> {
        let results = project.json(0, &format!("probe --runner strict --probe directed {shard}"));
        let cells = results["cells"].as_array().unwrap();
        cells.iter().map(|cell| format!("{} {}", cell["flavor"], cell["probe"])).collect()
    };
    let mut joined = ["1/3", "2/3", "3/3"].map(|shard| ids(&format!("--shard {shard}"))).concat();
    let mut whole = ids("");
    joined.sort();
    whole.sort();
    assert_eq!(joined, whole);
}

#[test]
fn a_missing_runner_is_listed_and_cannot_be_named() {
    let project = Project::empty();
    let absent = if cfg!(windows) { "metal" } else { "dx12-fxc" };
    project.expect(2, &format!("probe --runner {absent}")).says("is missing");
    project.expect(2, "probe --runner vulkan:no-such-adapter").says("no such variant");
    project.write("fp64-lab.toml", &format!("runners = [\"{absent}\"]"));
    project.expect(2, "probe").says("is missing");
    let listed = project.json(0, "runners");
    rows(&listed["runners"], &[("runner", "strict"), ("evidence", "reference")]);
    rows(&listed["missing_runners"], &[("runner", absent)]);
}
