//! What makes a finding `broken`, on the files in `harm_cases`.
//!
//! A file's `// broken:` line names the functions that must be `broken`, and no other may be. Each
//! line that ends in `//~ KIND` must lead one cause of that kind, and there may be no other cause.
//! An `// options:` line adds to the command.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::{Project, repository};

fn broken_among(list: &Value) -> Vec<&Value> {
    list.as_array().unwrap().iter().filter(|row| row["verdict"] == "broken").collect()
}

/// The first finding of each cause.
fn leading(answer: &Value) -> Vec<&Value> {
    let mut seen = BTreeSet::new();
    let mut broken = broken_among(&answer["findings"]);
    broken.retain(|finding| seen.insert(finding["cause"]["id"].as_str().unwrap()));
    broken
}

/// What is wrong with the audit of one file.
fn mismatches(name: &str, text: &str) -> Vec<String> {
    let project = Project::empty();
    project.write(name, text);
    let after = |mark| text.lines().filter_map(move |line| line.strip_prefix(mark));
    let answer =
        project.json(1, &format!("audit {name} {}", String::from_iter(after("// options:"))));
    let mut wrong = Vec::new();

    let expected = BTreeSet::from_iter(after("// broken:").flat_map(str::split_whitespace));
    let broken = broken_among(&answer["subjects"][0]["functions"]);
    let broken = BTreeSet::from_iter(broken.iter().map(|x| x["name"].as_str().unwrap()));
    wrong.extend((broken != expected).then(|| format!("{broken:?} are broken")));

    let marked = text.lines().zip(1..).filter_map(|(x, n)| Some((n, x.split_once("//~ ")?.1)));
    let leading = leading(&answer);
    let causes =
        leading.iter().map(|x| (x["line"].as_u64().unwrap(), x["cause"]["harm"].as_str().unwrap()));
    let causes = BTreeMap::from_iter(causes);
    wrong.extend((causes != marked.collect()).then(|| format!("the causes are {causes:?}")));
    wrong.extend(
        leading
            .first()
            .filter(|x| ***x != answer["findings"][0])
            .map(|x| format!("{x} is not first")),
    );

    for finding in leading {
        let (witness, cause) = (&finding["witness"], &finding["cause"]);
        let is_curable =
            ["error-term", "relative-to-eye"].contains(&cause["harm"].as_str().unwrap());
        let replay = witness["replay"].as_str().unwrap().strip_prefix("fp64-lab ").unwrap();
        let again = &project.json(1, replay)["findings"][0]["witness"];
        if witness["right"] == witness["wrong"]
            || ["right", "wrong"].iter().any(|side| again[side] != witness[side])
            || cause["operations"].as_array().unwrap().is_empty() == is_curable
        {
            wrong.push(format!("{cause} has the witness {witness}, which replays as {again}"));
        }
    }
    wrong.into_iter().map(|what| format!("{name}: {what}")).collect()
}

#[test]
fn each_fault_is_broken_at_its_line_and_nothing_else_is() {
    let folder = repository().join("lab/cli/tests/immunity/harm_cases");
    let files = Vec::from_iter(std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap()));
    assert!(files.len() >= 18);
    let wrong = files.iter().flat_map(|file| {
        let text = std::fs::read_to_string(file.path()).unwrap();
        mismatches(file.file_name().to_str().unwrap(), &text)
    });
    let wrong = Vec::from_iter(wrong);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_witness_names_textures_and_the_members_of_buffers() {
    let answer = crate::audit(
        "struct Body { mass: f32, drift: f32 }
        @group(0) @binding(0) var<storage, read> bodies: array<Body>;
        @group(0) @binding(1) var heights: texture_2d<f32>;
        @group(0) @binding(2) var nearest: sampler;
        @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
            let a = textureSample(heights, nearest, uv).y;
            let s = a + bodies[1].drift;
            return vec4f(bodies[1].drift - (s - a));
        }",
        "",
    );
    let inputs = answer["findings"][0]["witness"]["inputs"].as_array().unwrap().iter();
    let names = inputs.map(|input| input.as_str().unwrap().split_once('=').unwrap().0);
    assert_eq!(Vec::from_iter(names), ["bodies[1].drift", "heights.g", "bodies.words"]);
}

#[test]
fn a_nan_is_unequal_to_itself_on_strict_and_not_under_fast_math() {
    let project = Project::empty();
    project.write(
        "a.wgsl",
        "fn f(raw: u32) -> f32 { let x = bitcast<f32>(raw); return select(1.0, 2.0, x != x); }",
    );
    let result = |runner: &str| {
        let output = project
            .command(&format!("call a.wgsl f 2143289344 --runner {runner} --format json"))
            .output();
        let answer: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
        answer["results"].as_array().unwrap().last().unwrap()["values"][0].as_f64()
    };
    assert_eq!([result("strict"), result("fast-math")], [Some(2.0), Some(1.0)]);
}

#[test]
fn fast_math_takes_the_eye_away_last_however_large_the_kernel() {
    let project = Project::empty();
    let others = " + other * other * other".repeat(30);
    let wgsl = format!(
        "@group(0) @binding(0) var<uniform> eye: vec2f;
        fn f(high: f32, low: f32, other: f32) -> f32 {{
            return ((high - eye.x) + (low - eye.y)) * 2.0{others};
        }}"
    );
    project.write("a.wgsl", &wgsl);
    let call = "call a.wgsl f 6356992 0.125 0 --set eye=6356992,0 --runner fast-math --format json";
    let answer: Value =
        serde_json::from_slice(&project.command(call).output().unwrap().stdout).unwrap();
    assert_eq!(answer["results"].as_array().unwrap().last().unwrap()["values"][0], 0.0, "{answer}");
}
