//! deck.gl draws with the modules, swapped in by the manual's own commands and code.

use std::path::Path;
use std::process::Command;

use fp64_lab_page::Driver;
use serde_json::{Map, json};

use super::{ARITHMETIC, BOTH};
use crate::hardening::{Dot, PLACE, RADIUS};
use crate::scenes::Page;
use crate::support::{Project, Ran, repository, rows};

/// deck.gl's function that takes a longitude and a latitude to the map.
const PROJECTION: &str = "project_position_fp64";

/// The block of code in the manual that has these words.
fn example(words: &str) -> String {
    let manual = std::fs::read_to_string(repository().join("docs/emit.md")).unwrap();
    let block = manual.split("```").skip(1).step_by(2).find(|block| block.contains(words));
    block.unwrap().split_once('\n').unwrap().1.to_owned()
}

/// deck.gl in a browser that says it has AMD's GPU, for which luma.gl turns its guard off.
struct Application {
    page: Page,
    version: u32,
}

impl Application {
    fn open(driver: Driver, version: u32) -> Self {
        let mut page = Page::open(driver, "deck");
        page.evaluate("hook.reportVendor('AMD'), hook.drawOffscreen()");
        page.evaluate(&format!("void (globalThis.library = await scenes.load({version}))"));
        Self { page, version }
    }

    /// Replaces the named modules. `flavor` may have options.
    fn swap(&mut self, flavor: &str, modules: &[&str]) {
        let commands = example("for module in").replace("@10", &format!("@{}", self.version));
        let commands = commands.replace("emit fenced", &format!("emit {flavor}"));
        let project = Project::empty();
        let program = Path::new(env!("CARGO_BIN_EXE_fp64-lab"));
        let mut shell = Command::new("/bin/sh");
        shell.args(["-ec", &commands]).current_dir(project.path(""));
        let ran = Ran::from(shell.env("PATH", program.parent().unwrap()).output().unwrap());
        assert_eq!(ran.status, 0, "{}", ran.err);

        let names = ["fp64arithmetic.wgsl", "fp64arithmetic.glsl", "fp64.wgsl", "fp64.glsl"];
        let files = Map::from_iter(names.map(|name| (name.into(), project.read(name).into())));
        let arguments = json!([example("fp64arithmetic.source"), files, modules]);
        self.page.evaluate(&format!("await scenes.swapModules(library, ...{arguments})"));
    }

    fn dot(&mut self, api: &str, extensions: &str) -> Dot {
        let arguments = format!("{PLACE:?}, {RADIUS}, [{extensions}], '{api}'");
        let dot = self.page.evaluate(&format!("await scenes.measureDot(library, {arguments})"));
        println!("deck.gl {} on {api}: {dot}", self.version);
        serde_json::from_value(dot).unwrap()
    }

    #[track_caller]
    fn assert_dot_is_in_place(&mut self, api: &str, extensions: &str) {
        let dot = self.dot(api, extensions);
        let is_whole = (dot.area / (std::f64::consts::PI * RADIUS * RADIUS) - 1.0).abs() < 0.02;
        assert!(is_whole && dot.offset.is_some_and(|offset| offset < 0.01), "{dot:?}");
        assert!(self.projecting_shader().text.contains("Written by `fp64-lab emit`"));
    }

    /// The latest shader that has the fp64 projection.
    fn projecting_shader(&mut self) -> crate::scenes::Shader {
        let mut shaders = self.page.shaders().into_iter();
        shaders.rfind(|one| one.text.contains(PROJECTION)).unwrap()
    }

    /// Asserts that a function of the latest shader is proved, and how many operations that has.
    fn assert_is_proved_and_within(&mut self, function: &str, most: u64) {
        let (project, shader) = (Project::empty(), self.projecting_shader());
        let file = shader.file();
        project.write(&file, &shader.text);
        let audit = project.json(0, &format!("audit {file} --function {function}"));
        assert_eq!(audit["verdict"], "proved");
        let cost = project.json(0, &format!("cost {file} --predict --backend hlsl"));
        let size = rows(&cost["shaders"], &[("stage", "vertex")])[0]["inlined_size"].as_u64();
        assert!(size.is_some_and(|size| size <= most), "{size:?}");
    }
}

#[test]
fn the_modules_put_back_a_dot_that_mesa_misplaces_in_webgl2() {
    for version in [9, 10] {
        let mut application = Application::open(Driver::System, version);
        let misplaced = application.dot("webgl", "");
        assert!(misplaced.offset.is_some_and(|offset| offset > 2.0), "{misplaced:?}");
        application.swap("fenced", &[ARITHMETIC]);
        application.assert_dot_is_in_place("webgl", "");
        application.swap("fenced", BOTH);
        application.assert_dot_is_in_place("webgl", "");
        application.assert_is_proved_and_within(PROJECTION, 3000);
    }
}

#[test]
fn the_modules_draw_the_dot_in_its_place_in_webgpu() {
    let mut application = Application::open(Driver::SwiftShader, 10);
    application.swap("fenced", &[ARITHMETIC]);
    application.assert_dot_is_in_place("webgpu", "");
    application.assert_is_proved_and_within("div_fp64", 6000);
    application.swap("fenced", BOTH);
    application.assert_dot_is_in_place("webgpu", "");
    application.assert_is_proved_and_within(PROJECTION, 3000);
}

#[test]
fn the_manuals_extension_binds_a_fence_in_a_texture() {
    let mut application = Application::open(Driver::SwiftShader, 10);
    application.swap("fenced --fence-in texture", BOTH);
    let extension = format!("await scenes.fenceOf(library, {})", json!(example("LayerExtension")));
    for api in ["webgl", "webgpu"] {
        application.assert_dot_is_in_place(api, &extension);
    }
}
