//! `integer` and `fenced` meet the whole contract, and other libraries only what they claim.

use crate::PROBES;
use crate::support::{Project, rows};

const HEADLINE: [&str; 2] = ["integer", "fenced"];

/// A project with a flavor printed as `library.wgsl`.
fn with_printed(flavor: &str) -> Project {
    let project = Project::empty();
    project.write("library.wgsl", &project.expect(0, &format!("emit {flavor}")).out);
    project
}

#[test]
fn both_pass_every_probe_on_the_reference_on_mesa_and_as_glsl_es() {
    let runners = "--runner strict --runner vulkan:llvmpipe-compute --runner glsl-glslang:es300";
    let workloads = "--probe navigation --probe map-projection";
    let results = Project::empty()
        .json(0, &format!("probe {PROBES} {workloads} {runners} --flavor integer --flavor fenced"));
    let cells = results["cells"].as_array().unwrap();
    assert_eq!(cells.len(), 2 * 3 * 32);
    for cell in cells {
        let has_no_fence = cell["flavor"] == "integer" && cell["probe"] == "barrier";
        assert_eq!(cell["verdict"], if has_no_fence { "skipped" } else { "pass" }, "{cell}");
    }
}

#[test]
fn every_public_function_of_both_is_proved() {
    for flavor in HEADLINE {
        let audit = with_printed(flavor).command("audit library.wgsl --format json").output();
        let audit: serde_json::Value = serde_json::from_slice(&audit.unwrap().stdout).unwrap();
        let functions = &audit["subjects"][0]["functions"];
        rows(functions, &[("name", "mat4_vec4_mul_fp64")]);
        for function in functions.as_array().unwrap() {
            let is_private = function["name"].as_str().unwrap().starts_with("fp64_");
            assert!(is_private || function["verdict"] == "proved", "{flavor}: {function}");
        }
    }
}

#[test]
fn the_fraction_of_a_tiny_negative_stays_below_one() {
    for project in HEADLINE.map(with_printed) {
        for argument in ["-1e-30,0", "5,-1e-30", "-0x1p40,-0x1p-100"] {
            let call = format!("call library.wgsl fract_fp64 {argument} --runner strict");
            let values = &project.json(0, &call)["results"][0]["values"];
            assert!(values[0] == 1.0 && values[1].as_f64().unwrap() < 0.0, "{argument}: {values}");
        }
    }
}

#[test]
fn luma_meets_the_same_contract_for_its_helpers() {
    let probe = "probe --probe helper --flavor luma9-integer --runner strict";
    let results = Project::with_luma().json(0, probe);
    assert_eq!(rows(&results["cells"], &[("verdict", "pass")]).len(), 2);
}

#[test]
fn a_library_is_not_held_to_what_it_never_claimed() {
    let project = Project::with_library();
    let other_types = "fn twoSum(a: f32) -> f32 { return 0.0; }
        fn vec2_length_fp64(a: vec4f) -> vec2f { return a.xy; }";
    project.write("mine.wgsl", &(project.read("mine.wgsl") + other_types));
    let results =
        project.json(0, &format!("probe {PROBES} --probe add --flavor mine --runner strict"));
    for cell in results["cells"].as_array().unwrap() {
        assert_eq!(cell["verdict"], if cell["probe"] == "add" { "pass" } else { "skipped" });
    }
}

#[test]
fn division_that_does_not_rescale_fails_once_it_claims_every_exponent() {
    let project = with_printed("naive");
    let flavor = "[flavors.mine]\nsource = 'library.wgsl'\nbits = { div = 42, sqrt = 42 }
        ops = { div = 'div_fp64', sqrt = 'sqrt_fp64' }\nrange = [0, 2e38]";
    project.write("fp64-lab.toml", flavor);
    let results = project.json(1, "probe --probe range --flavor mine --runner strict");
    for probe in ["range-div", "range-sqrt"] {
        rows(&results["cells"], &[("probe", probe), ("verdict", "fail")]);
    }
}
