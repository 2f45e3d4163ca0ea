//! The prediction of FXC's time, beside FXC, on shaders that take it a second or more.

use fp64_lab_cost::{Model, Route, analyse_lined, corpus, lined_graph};
use fp64_lab_glsl::{Glsl, Options};
use fp64_lab_kernel::Stage;
use fp64_lab_source::{Defines, Source};
use fp64_lab_translate::Shader;

use crate::scenes::shaders_of;
use crate::support::Project;
use crate::timing::{compare, finish, median};

/// One generated shader of each kind that is slow for its own reason.
const GENERATED: [&str; 6] = [
    "floats-1200",
    "ifs-600",
    "counted-200",
    "array-3000",
    "clipped-200-after-return.wgsl",
    "waves-240.frag",
];
/// FXC is stopped here, and the ratio is then a lower bound.
const BUDGET: &str = "[budget]\nmax_fxc_seconds = 25\n";

/// From a shader's text to its prediction: parsing, validating, writing SPIR-V and simulating.
fn predict(file: &str, text: &str, entry_point: &str) -> f64 {
    let (route, graph) = if file.ends_with(".wgsl") {
        (Route::Naga, lined_graph(&Shader::parse(text).unwrap(), entry_point).unwrap())
    } else {
        let stage = Some(if file.ends_with(".vert") { Stage::Vertex } else { Stage::Fragment });
        let options = Options { defines: &Defines::default(), include: &[], stage };
        let glsl = Glsl::read(&Source::from_text(file, text), &options).unwrap();
        let words = glsl.spirv("", &fp64_lab_khronos::compile_lifted).unwrap();
        (Route::Angle, analyse_lined(&words, glsl.as_used.text()).unwrap())
    };
    let simulation = graph.entry_point().simulate(route, &[]).unwrap();
    Model::built_in().predict(route, &simulation.counts).seconds
}

fn shaders() -> Vec<(String, String)> {
    let blur = include_str!("../../tests/compile_cost/mispredicted/streak-blur.wgsl");
    let mut all = vec![("streak-blur.wgsl".to_owned(), blur.to_owned())];
    let generated = corpus::specimens(&[]).into_iter().filter(|it| GENERATED.contains(&&*it.name));
    all.extend(generated.map(|it| match it.name.contains('.') {
        true => (it.name, it.text),
        false => (it.name + ".wgsl", it.text),
    }));
    let deck = shaders_of("deck", "10").into_iter().map(|shader| (shader.file(), shader.text));
    all.extend(deck.filter(|(file, _)| file.starts_with("fp64") && !file.ends_with(".frag")));
    all
}

/// The peer is FXC's CPU time. The whole command also starts, writes and counts HLSL, and advises.
pub fn against_fxc() {
    if std::env::var_os("FP64_LAB_FXC").is_none() {
        return println!("not run: set FP64_LAB_FXC");
    }
    let project = Project::empty();
    project.write("fp64-lab.toml", BUDGET);
    for (file, text) in shaders() {
        project.write(&file, &text);
        let cost = format!("cost {file} --backend hlsl");
        let output = project.command(&format!("{cost} --format json")).output().unwrap();
        let answer: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        for row in answer["shaders"].as_array().unwrap() {
            let (entry_point, measured) = (row["entry_point"].as_str().unwrap(), &row["measured"]);
            let Some(seconds) = measured["seconds"].as_f64().filter(|it| *it >= 1.0) else {
                continue;
            };
            let name = format!("{file}, {}", measured["outcome"].as_str().unwrap());
            let alone = median(9, || assert!(predict(&file, &text, entry_point) > 0.0));
            compare(&format!("predict {name}"), alone, seconds * 1e3);
            let whole = median(5, || finish(&mut project.command(&format!("{cost} --predict"))));
            compare("  the whole of cost --predict", whole, seconds * 1e3);
        }
    }
}
