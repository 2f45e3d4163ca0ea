//! From a page's address to a verdict: `capture`, `check` and `harden` on real engines.

use fp64_lab_page::Driver;
use serde_json::{Value, json};

use crate::hardening::{RADIUS, draw};
use crate::scenes::Page;
use crate::support::{Project, Server, rows};

/// ANGLE on Mesa, which is also what [`Driver::System`] draws with.
const CHROMIUM_ON_MESA: &str = "--runner chromium-webgl2:llvmpipe";

/// A project with a capture of one of the pages in `shot`.
fn captured(page: &str, options: &str) -> Project {
    let (server, project) = (Server::engines(), Project::empty());
    project.expect(0, &format!("capture '{}' -o shot --timeout 300 {options}", server.url(page)));
    project
}

/// The text of the line that a difference names, as its file has it.
fn blamed_line(project: &Project, difference: &Value) -> String {
    let shader = project.read(difference["file"].as_str().unwrap());
    let line = difference["line"].as_u64().unwrap() as usize;
    shader.lines().nth(line - 1).unwrap().trim().to_owned()
}

fn furthest(answer: &Value) -> f64 {
    let rows = rows(&answer["checked"], &[("verdict", "pass")]);
    rows.iter().map(|row| row["pixels"].as_f64().unwrap()).fold(0.0, f64::max)
}

fn deck_with_its_guard_off(version: u32) {
    let project = captured(&format!("pages/deck.html?version={version}"), "--gpu AMD");
    let answer = project.json(1, &format!("check shot {CHROMIUM_ON_MESA}"));
    let found = &answer["differences"][0];
    let (pixels, line) = (found["centre_pixels"].as_f64().unwrap(), blamed_line(&project, found));
    assert_eq!(found["cause"]["text"], line);
    let function = found["function"].as_str().unwrap();
    let is_exact_step = ["split", "quickTwoSum", "twoSum", "twoSub", "twoProd"].contains(&function);
    assert!(is_exact_step && line.contains(" - "), "{function}: {line}");

    let mut page = Page::open(Driver::System, "deck");
    let load = format!("globalThis.library = await scenes.load({version})");
    page.evaluate(&format!("hook.reportVendor('AMD'), void ({load})"));
    let dot = draw(&mut page, "");
    let drawn = dot.offset.unwrap();
    println!("deck.gl {version}: replayed {pixels:.2} px, drawn {drawn:.2} px; {function}: {line}");
    assert!(drawn > 2.0 && (pixels - drawn).abs() < 1.0, "replayed {pixels}, drawn {drawn}");
    // The dot's square also grows, so its corners move by different amounts. The area shows that.
    let corners = found["vertices"].as_array().unwrap();
    let width = |side: &str| {
        let xs = || corners.iter().map(|corner| corner[side][0].as_f64().unwrap());
        xs().fold(f64::MIN, f64::max) - xs().fold(f64::MAX, f64::min)
    };
    let replayed = 2.0 * RADIUS * width("got") / width("right");
    let drawn = 2.0 * (dot.area / std::f64::consts::PI).sqrt();
    println!("its width: replayed {replayed:.2} px, drawn {drawn:.2} px");
    assert!((replayed - drawn).abs() < 1.0, "replayed {replayed}, drawn {drawn}");

    // It exits 1 unless all is proved, and no fence makes `pow` exact. Here the pixels decide.
    let mut harden = project.command("harden shot --fence-in uniform -o hardened");
    assert!(matches!(harden.output().unwrap().status.code(), Some(0 | 1)));
    let replayed = furthest(&project.json(0, &format!("check hardened {CHROMIUM_ON_MESA}")));
    let file = found["file"].as_str().unwrap();
    let texts = json!([project.read(file), project.read(&file.replacen("shot", "hardened", 1))]);
    page.evaluate(&format!("void hook.replacements.set(...{texts})"));
    let drawn = draw(&mut page, "").offset.unwrap();
    println!("hardened: replayed {replayed:.3} px, drawn {drawn:.3} px");
    assert!(replayed < 0.01 && drawn < 0.01, "replayed {replayed}, drawn {drawn}");
}

#[test]
fn deck_9_moves_as_far_in_the_replay_as_on_the_screen_and_in_neither_once_hardened() {
    deck_with_its_guard_off(9);
}

#[test]
fn deck_10_moves_as_far_in_the_replay_as_on_the_screen_and_in_neither_once_hardened() {
    deck_with_its_guard_off(10);
}

#[track_caller]
fn assert_blames_relative_to_eye(project: &Project, found: &Value) {
    assert_eq!(found["function"], "czm_translateRelativeToEye", "{found}");
    assert_eq!(blamed_line(project, found), "return vec4(highDifference + lowDifference, 1.0);");
    assert!(found["pixels"].as_f64() > Some(2.0), "{found}");
}

#[test]
fn llvm_moves_cesiums_vertices_because_of_the_line_that_subtracts_the_eye() {
    let project = captured("pages/cesium.html?version=1.113", "");
    let answer = project.json(1, "check shot --runner msl-llvm:fast-o2");
    for found in rows(&answer["differences"], &[("evidence", "compiler")]) {
        assert_blames_relative_to_eye(&project, found);
    }
    assert_eq!(answer["not_replayed"], json!([]));
}

/// From 1.114 on there is a branch between the two subtractions, across which LLVM moves nothing.
#[test]
fn the_same_line_of_a_later_cesium_holds_under_llvm_and_is_named_as_modelled() {
    let project = captured("pages/cesium.html", "");
    project.write("fp64-lab.toml", "runners = [\"fast-math\", \"msl-llvm:fast-o2\"]\n");
    let answer = project.json(0, "check shot");
    assert!(furthest(&answer) < 0.1, "{answer}");
    assert_blames_relative_to_eye(&project, &answer["modelled"][0]);
}

fn assert_raises_nothing(page: &str, options: &str, configuration: &str) {
    let project = captured(page, options);
    project.write("fp64-lab.toml", configuration);
    let answer = project.json(0, "check shot");
    for list in ["differences", "modelled", "not_replayed"] {
        assert_eq!(answer[list], json!([]), "{list} of {page}");
    }
    assert!(answer["compared_draws"].as_u64() >= Some(4) && furthest(&answer) < 0.1, "{answer}");
}

#[test]
fn an_ordinary_maplibre_map_raises_nothing_on_any_runner() {
    assert_raises_nothing("pages/maplibre.html", "--wait-for globalThis.map?.loaded()", "");
}

#[test]
fn ordinary_layers_of_deck_raise_nothing_in_glsl_or_wgsl() {
    let runners = r#"runners = ["fast-math", "msl-llvm:fast-o2", "gl"]"#;
    assert_raises_nothing("pages/deck.html?version=9&scene=layers", "", runners);
    assert_raises_nothing("pages/deck.html?version=10&type=webgpu&scene=layers", "", runners);
}
