//! deck.gl 9's fp64 vertex shader as AMD's GPUs get it, with luma.gl's guard off.

use fp64_lab_page::Driver;
use serde::Deserialize;
use serde_json::json;

use crate::scenes::Page;
use crate::support::{Project, rows};

/// A longitude and a latitude, at which the dot is drawn in the middle of a view at zoom 17.
pub const PLACE: [f64; 2] = [2.2945, 48.8584];
/// The dot's radius, in pixels.
pub const RADIUS: f64 = 6.0;
/// The layer extension that binds the default fence. A fence in a uniform needs none.
const BIND_FENCE: &str = "scenes.fenceBinder(library)";
/// The function that takes a position from the map to the screen, in emulated doubles.
const PROJECTION: &str = "project_common_position_to_clipspace_fp64";

/// What was drawn, in pixels.
#[derive(Debug, Deserialize)]
pub struct Dot {
    pub area: f64,
    /// How far its centre is from the view's, if it has any area.
    pub offset: Option<f64>,
}

/// deck.gl in a browser, and a project that has its vertex shader as `dot.vert`.
struct Scene {
    page: Page,
    project: Project,
    unhardened: Dot,
}

/// Draws the dot with some layer extensions, and measures it.
pub fn draw(page: &mut Page, extensions: &str) -> Dot {
    let call = format!("await scenes.measureDot(library, {PLACE:?}, {RADIUS}, [{extensions}])");
    serde_json::from_value(page.evaluate(&call)).unwrap()
}

impl Scene {
    fn on(driver: Driver) -> Self {
        let mut page = Page::open(driver, "deck");
        page.evaluate("hook.reportVendor('AMD'), void (globalThis.library = await scenes.load(9))");
        let unhardened = draw(&mut page, "");
        println!("{driver:?}, unhardened: {unhardened:?}");
        let shader = page.shaders().into_iter().find(|one| one.file().ends_with(".vert")).unwrap();
        let project = Project::empty();
        project.write("dot.vert", &shader.text);
        Self { page, project, unhardened }
    }

    /// Asserts that `hardened.vert` draws a whole dot within `pixels` of its place.
    #[track_caller]
    fn assert_draws_within(&mut self, pixels: f64, extensions: &str) {
        let texts = json!(["dot.vert", "hardened.vert"].map(|file| self.project.read(file)));
        self.page.evaluate(&format!("void hook.replacements.set(...{texts})"));
        let dot = draw(&mut self.page, extensions);
        println!("hardened: {dot:?}");
        let is_whole = (dot.area / (std::f64::consts::PI * RADIUS * RADIUS) - 1.0).abs() < 0.02;
        assert!(is_whole && dot.offset.is_some_and(|offset| offset < pixels), "{dot:?}");
    }

    /// Hardens all that `main` reaches. That is not proved: for one, no fence makes `pow` exact.
    fn harden_all(&self, options: &str) {
        self.project.expect(1, &format!("harden dot.vert {options} -o hardened.vert"));
    }
}

/// The number of the line that gives `twoSum`'s rounding error when the guard is off.
fn error_term(shader: &str) -> usize {
    let lines = (1..).zip(shader.lines()).skip_while(|(_, line)| !line.starts_with("vec2 twoSum("));
    let mut unguarded = lines.skip_while(|(_, line)| *line != "#else");
    unguarded.find(|(_, line)| line.contains("float err")).unwrap().0
}

#[test]
fn a_dot_that_mesa_misplaces_is_blamed_hardened_proved_and_drawn_in_its_place() {
    let mut scene = Scene::on(Driver::System);
    assert!(scene.unhardened.offset.is_some_and(|offset| offset > 2.0), "{:?}", scene.unhardened);

    let project = &scene.project;
    let findings = &project.json(1, "audit dot.vert")["findings"];
    let blamed =
        rows(findings, &[("function", "twoSum"), ("rule", "cancel"), ("verdict", "broken")]);
    let line = error_term(&project.read("dot.vert"));
    assert!(blamed.iter().any(|finding| finding["line"] == line), "{blamed:?}");

    let audit =
        |status, file| project.json(status, &format!("audit {file} --function {PROJECTION}"));
    assert_eq!(audit(1, "dot.vert")["verdict"], "broken");
    project.expect(0, &format!("harden dot.vert --function {PROJECTION} -o hardened.vert"));
    assert_eq!(audit(0, "hardened.vert")["verdict"], "proved");
    scene.assert_draws_within(0.5, BIND_FENCE);

    // `main` shares helpers with this function, and compares their results with literals.
    let sine = scene.project.expect(0, "harden dot.vert --function sin_fp64");
    sine.says("The result is proved.");

    scene.harden_all("");
    let findings = &scene.project.json(1, "audit hardened.vert")["findings"];
    assert_eq!(rows(findings, &[]).into_iter().find(|one| one["verdict"] == "broken"), None);
    scene.assert_draws_within(0.01, BIND_FENCE);
    scene.harden_all("--fence-in uniform");
    scene.assert_draws_within(0.01, "");
}

#[test]
fn fences_on_its_harm_alone_put_the_dot_in_its_place_on_mesa() {
    let mut scene = Scene::on(Driver::System);
    let brief = scene.project.expect(1, "audit dot.vert").out;
    assert!(brief.lines().count() < 70 && brief.lines().all(|line| line.len() <= 100), "{brief}");

    let answer = scene.project.json(0, "harden dot.vert --only-harmful -o hardened.vert");
    let fences = |version: &str| answer["prices"][version]["fences"].as_u64().unwrap();
    assert!(2 * fences("only_harmful") < fences("everything"), "{}", answer["prices"]);
    scene.project.expect(0, "audit hardened.vert --fail-on broken");
    scene.assert_draws_within(0.01, BIND_FENCE);
}

#[test]
fn the_hardened_shader_draws_on_swiftshader_with_either_kind_of_fence() {
    let mut scene = Scene::on(Driver::SwiftShader);
    scene.harden_all("");
    scene.assert_draws_within(0.01, BIND_FENCE);
    scene.harden_all("--fence-in uniform");
    scene.assert_draws_within(0.01, "");
}
