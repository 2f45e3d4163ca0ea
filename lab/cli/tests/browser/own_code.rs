//! `page FILE` and `page CAPTURE`, and the raw results that they save.

use std::collections::BTreeMap;

use fp64_lab_page::Driver;
use serde_json::{Value, json};

use crate::support::Project;
use crate::visit::{SAVED, Visit};

/// Mesa cancels the error term, and SwiftShader keeps it.
const TWO_SUM: &str = "vec2 two_sum(float a, float b) {
    float s = a + b;
    float v = s - a;
    return vec2(s, (a - (s - v)) + (b - v));
}
";

/// Code that compilers reorder, fuse and approximate, and that is none the worse for it.
const ORDINARY: &str = "
struct Light { toward: vec3f, view: mat4x4f }
@group(0) @binding(0) var<uniform> light: Light;
fn luminance(c: vec3f) -> f32 { return 0.2126 * c.r + 0.7152 * c.g + 0.0722 * c.b; }
fn area(a: vec2f, b: vec2f, c: vec2f) -> f32 { return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x); }
fn ripple(t: f32) -> f32 { return 0.5 + 0.5 * sin(t) * exp(-t * t); }
fn fresnel(n: vec3f) -> f32 { return pow(1.0 - clamp(dot(normalize(n), light.toward), 0.0, 0.99), 5.0); }
fn project(p: vec3f) -> vec3f { let clip = light.view * vec4f(p, 1.0); return clip.xyz / clip.w; }
@vertex fn place(@location(0) p: vec3f) -> @builtin(position) vec4f { return light.view * vec4f(p, 1.0); }
fn edge(width: f32, x: f32) -> f32 { return smoothstep(0.0, width, x); }
fn band(x: f32) -> i32 { return i32(floor(x * 2.5 + 0.25)); }
";

/// The verdict and the counts of judged and failed cases, by question, API and stage.
type Answers = BTreeMap<[String; 3], (String, u64, u64)>;

impl Visit {
    /// Runs a page of the user's own code, and reads every answer off it.
    fn answers(&mut self) -> Answers {
        self.run();
        let rows = self.evaluate(
            "Array.from(document.querySelectorAll('.targets li'), row => {
                const { api, stage, verdict, judged, failed } = row.dataset;
                const { question } = row.closest('.card').dataset;
                return [[question, api, stage], [verdict, Number(judged) || 0, Number(failed) || 0]];
            })",
        );
        serde_json::from_value::<Vec<_>>(rows).unwrap().into_iter().collect()
    }

    #[track_caller]
    fn says(&mut self, id: &str, words: &str) {
        let text = self.text(id);
        assert!(text.contains(words), "`{words}` is not in {text}");
    }

    /// Saves the results, asserts that the host judges them as the page did, and gives its cells.
    #[track_caller]
    fn host_agrees(&mut self, project: &Project, status: i32, on_page: &Answers) -> Vec<Value> {
        _ = std::fs::remove_file(project.path(SAVED));
        self.save(project);
        let results = project.json(status, &format!("merge {SAVED} -o phone.json"));
        let cells = results["cells"].as_array().unwrap().clone();
        let answer = |cell: &Value| {
            let text = |field: &str| cell[field].as_str().unwrap();
            let (runner, variant) = text("target").split_once(':').unwrap();
            let [api, stage] = [runner, variant].map(|name| name.rsplit('-').next().unwrap());
            let [judged, failed] = ["judged", "failed"].map(|field| cell[field].as_u64().unwrap());
            (
                [text("probe"), api, stage].map(str::to_owned),
                (text("verdict").into(), judged, failed),
            )
        };
        let mut on_host = Answers::from_iter(cells.iter().map(answer));
        // The page says once that it does not run a function, and the host says so for each stage.
        on_host.retain(|key, (verdict, ..)| on_page.contains_key(key) || verdict != "skipped");
        assert_eq!(&on_host, on_page);
        cells
    }
}

fn verdicts(answers: &Answers) -> Vec<&str> {
    answers.values().map(|(verdict, ..)| &**verdict).collect()
}

fn with_file(name: &str, text: &str) -> Project {
    let project = Project::empty();
    project.write(name, text);
    project
}

#[test]
fn mesa_loses_the_error_term_that_swiftshader_keeps() {
    let project = with_file("sum.glsl", TWO_SUM);
    let mut visit = Visit::new(&project, Driver::System, "sum.glsl");
    let answers = visit.answers();
    assert_eq!(verdicts(&answers), ["fail", "fail"]);
    visit.says("verdict", "This device loses the answer of two_sum");
    visit.says("questions", "The audit warns:sum.glsl, line 3");
    let cell = &visit.host_agrees(&project, 1, &answers)[0];
    let (right, got) = (&cell["difference"]["right"], &cell["difference"]["got"]);
    assert!(right.as_f64() != Some(0.0) && got.as_f64() == Some(0.0), "{cell}");
    let shown = visit.evaluate("Number(document.querySelectorAll('.loss dd')[1].textContent)");
    assert_eq!(shown.as_f64(), right.as_f64());

    // The file holds its own right answers, so it outlives the shader.
    project.write("sum.glsl", "float other(float x) { return x; }");
    let ran = project.expect(1, &format!("merge {SAVED} -o phone.json"));
    ran.says("has changed since the page was written").says("page sum.glsl --function=two_sum");
    project.expect(0, &format!("report {SAVED} --out site"));
    assert!(project.read("site/summary.md").contains("loses its answer"));

    project.write("sum.glsl", TWO_SUM);
    let mut visit = Visit::new(&project, Driver::SwiftShader, "sum.glsl");
    let answers = visit.answers();
    assert_eq!(verdicts(&answers), ["pass", "pass"]);
    visit.says("verdict", "This device keeps the answer of two_sum");
    visit.says("questions", "Another device may still lose it");
    visit.host_agrees(&project, 0, &answers);
}

#[test]
fn a_hardened_function_keeps_its_answer_on_mesa() {
    let project = with_file("sum.glsl", TWO_SUM);
    project.expect(0, "harden sum.glsl -o fenced.glsl");
    let mut visit = Visit::new(&project, Driver::System, "fenced.glsl --function two_sum");
    assert_eq!(verdicts(&visit.answers()), ["pass", "pass"]);

    // It has no witness, and yet the page must see the same loss if a device were to cause it.
    visit.evaluate(
        "const { prototype } = WebGL2RenderingContext, real = prototype.readPixels;
        prototype.readPixels = function (...given) {
            real.apply(this, given);
            given[6].forEach((_, at, words) => { if (at % 4 === 1) words[at] = 0; });
        }; null",
    );
    assert_eq!(verdicts(&visit.answers()), ["fail", "fail"]);
    visit.says("questions", "result.x + result.y");
    visit.says("questions", "The audit did not predict this");
}

#[test]
fn a_witness_is_run_even_where_the_language_gives_it_no_meaning() {
    let shader = "fn signed_power(u: f32, e: f32) -> f32 { return pow(u - 0.5, e); }
        fn or_zero(bits: u32) -> f32 { let x = bitcast<f32>(bits); return select(x, 0.0, x != x); }";
    let project = with_file("odd.wgsl", shader);
    let mut visit = Visit::new(
        &project,
        Driver::SwiftShader,
        "odd.wgsl --range u=0..1 --runner chromium-webgl2:fragment",
    );
    // A device on which the first call of every job gives a NaN.
    visit.evaluate(
        "const { prototype } = WebGL2RenderingContext, real = prototype.readPixels;
        prototype.readPixels = function (...given) { real.apply(this, given); given[6][0] = 0x7fc00000; }; null",
    );
    let answers = visit.answers();
    assert!(!visit.text("questions").contains("cannot repeat"), "{}", visit.text("questions"));
    let cells = visit.host_agrees(&project, 1, &answers);
    let input = |at: usize, name: &str| cells[at]["difference"]["input"][name].as_f64().unwrap();
    assert!(input(0, "u") < 0.5 && f32::from_bits(input(1, "bits") as u32).is_nan(), "{cells:?}");
}

#[test]
fn harmless_rounding_raises_nothing() {
    let project = with_file("ordinary.wgsl", ORDINARY);
    for driver in [Driver::System, Driver::SwiftShader] {
        let mut visit = Visit::new(&project, driver, "ordinary.wgsl");
        let answers = visit.answers();
        assert_eq!(verdicts(&answers), ["pass"; 37], "{}", visit.text("questions"));
        visit.host_agrees(&project, 0, &answers);
    }
}

#[test]
fn what_did_not_run_is_no_pass_and_names_stay_text() {
    let markup = "<img src=x onerror=alert(1)>@plan@.wgsl";
    let shader = "// </script><img src=x>\nfn twice(x: f32) -> f32 { return x + x; }
        @compute @workgroup_size(1) fn main() {}";
    let project = with_file(markup, shader);
    let arguments = format!("'{markup}' --runner chromium-webgl2:vertex");
    let mut visit = Visit::new(&project, Driver::SwiftShader, &arguments);
    let answers = visit.answers();
    assert_eq!(verdicts(&answers), ["pass"]);
    visit.says("lead", markup);
    visit.says("verdict", "Not compared: main.");
    assert_eq!(visit.evaluate("document.images.length"), 0);
    assert_eq!(visit.evaluate("performance.getEntriesByType('resource').length"), 0);
    visit.host_agrees(&project, 0, &answers);

    visit.evaluate("WebGL2RenderingContext.prototype.drawArrays = () => {}; null");
    let answers = visit.answers();
    assert_eq!(verdicts(&answers), ["error"]);
    visit.says("verdict", "This device gave no answer for twice");
    visit.host_agrees(&project, 1, &answers);

    let saved = project.read(SAVED);
    project.write(SAVED, &saved.replace(r#""stride":1"#, r#""stride":0"#));
    project.expect(2, &format!("merge {SAVED} -o phone.json")).says("damaged");

    // Stop, before the first job has run.
    visit.evaluate(
        "new MutationObserver(() => document.getElementById('stop').onclick?.())
            .observe(document.body, { attributes: true }); null",
    );
    assert_eq!(verdicts(&visit.answers()), ["skipped"]);
    visit.says("verdict", "Nothing was compared");
    std::fs::remove_file(project.path(SAVED)).unwrap();
    visit.save(&project);
    project.expect(2, &format!("merge {SAVED} -o phone.json")).says("the run was stopped");
}

/// A point's x is the error term of a sum, which is 0.25, and so 50 of the viewport's 400 pixels.
fn write_capture(project: &Project, missing: &[&str]) {
    let main = "in vec2 point;\nuniform float far;
        void main() { gl_Position = vec4(two_sum(far, point.x).y, point.y, 0.0, 1.0); }";
    project.write("map/points.vert", &format!("#version 300 es\n{TWO_SUM}{main}"));
    let draw = |y: f32, missing: &[&str]| {
        let vertex = |(at, x)| json!({ "vertex": at, "instance": 0, "attributes": { "point": format!("vec2 {x} {y}") } });
        json!({
            "program": "points",
            "topology": "point-list",
            "viewport": { "x": 0, "y": 0, "width": 400, "height": 300 },
            "vertex_count": 3,
            "instance_count": 1,
            "missing": missing,
            "uniforms": { "far": "float 1e8" },
            "vertices": Value::from_iter([0.0, 0.25, -0.125].into_iter().enumerate().map(vertex)),
        })
    };
    let vertex = json!({ "file": "points.vert", "entry_point": "main" });
    let capture = json!({
        "format": 1,
        "page": "map.html",
        "programs": [{ "name": "points", "api": "webgl2", "vertex": vertex }],
        "draws": [draw(0.5, &[]), draw(9.0, &[]), draw(-0.5, missing)],
    });
    project.write("map/capture.json", &capture.to_string());
}

#[test]
fn a_capture_says_how_many_pixels_its_vertices_move() {
    let project = Project::empty();
    write_capture(&project, &[]);
    let mut visit = Visit::new(&project, Driver::System, "map");
    let answers = visit.answers();
    let key = ["points.vert", "webgl2", "vertex"].map(str::to_owned);
    assert_eq!(answers, [(key, ("fail".to_owned(), 6, 4))].into());
    visit.says("verdict", "This device moves vertices by up to 50.0 pixels, in points.vert");
    let counts =
        "['.right', '.got.fail', '.got.pass'].map(it => document.querySelectorAll(it).length)";
    assert_eq!(visit.evaluate(counts), json!([3, 2, 1]));
    let cell = &visit.host_agrees(&project, 1, &answers)[0];
    assert_eq!(cell["message"], "moves 4 of 6 vertices, the furthest by 50.00 pixels");
    assert_eq!(cell["difference"]["right"], "(250.00, 75.00)");

    let mut visit = Visit::new(&project, Driver::System, "map --pixels 60");
    assert_eq!(verdicts(&visit.answers()), ["pass"]);

    let mut visit = Visit::new(&project, Driver::SwiftShader, "map");
    visit.answers();
    visit.says("verdict", "Only partly compared");
    visit.says("questions", "1 of its 3 draws have no sampled vertex in view");

    project.write("map/capture.json", &project.read("map/capture.json").replace(" 9\"", " 0\""));
    let mut visit = Visit::new(&project, Driver::SwiftShader, "map");
    let answers = visit.answers();
    visit.says("verdict", "This device leaves the vertices in place.");
    visit.host_agrees(&project, 0, &answers);

    // Each of a position's words in turn becomes a NaN, or puts it behind the eye.
    for (word, bits, words) in [(0, 0x7fc0_0000_u32, "NaN"), (3, 0xbf80_0000, "vanish")] {
        visit.evaluate(&format!(
            "var {{ prototype }} = WebGL2RenderingContext, real = real ?? prototype.readPixels;
            prototype.readPixels = function (...given) {{ real.apply(this, given); given[6][{word}] = {bits}; }}; null"
        ));
        let answers = visit.answers();
        visit.says("verdict", words);
        visit.host_agrees(&project, 1, &answers);
    }
}

#[test]
fn a_draw_that_cannot_run_keeps_a_capture_from_passing() {
    let project = Project::empty();
    write_capture(&project, &["a texture"]);
    let mut visit = Visit::new(&project, Driver::SwiftShader, "map");
    let answers = visit.answers();
    visit.says("verdict", "Only partly compared");
    visit.says("questions", "1 of its 3 draws cannot be run");
    let rest = &visit.host_agrees(&project, 0, &answers)[1];
    assert_eq!([&rest["probe"], &rest["verdict"]], ["part of points.vert", "skipped"]);
}

#[test]
fn a_page_that_would_ask_nothing_is_refused() {
    let project = with_file("sum.glsl", TWO_SUM);
    project.write("entry.wgsl", "@compute @workgroup_size(1) fn main() {}");
    project.write(
        "many.wgsl",
        &String::from_iter((0..33).map(|n| format!("fn f{n}() -> i32 {{ return {n}; }}\n"))),
    );
    write_capture(&project, &[]);
    for (arguments, why) in [
        ("entry.wgsl", "would run nothing"),
        ("many.wgsl", "name one with --function"),
        ("sum.glsl --function twosum", "two_sum"),
        ("sum.glsl --range c=0..1", "is called `c`"),
        ("sum.glsl --runner chromium-webgpu", "would run nothing"),
        ("sum.glsl --flavor fenced", "not both"),
        ("sum.glsl --pixels 2", "for a capture"),
        ("sum.glsl -o sum.glsl", "would replace"),
        ("map -o map/capture.json", "would replace"),
        ("map --function main", "name one of its shaders"),
    ] {
        project.expect(2, &format!("page {arguments}")).says(why);
    }
    assert!(!project.path("fp64-lab-page.html").exists());
    assert_eq!(project.read("sum.glsl"), TWO_SUM);

    project.expect(0, "page sum.glsl -o one.html").says("it runs two_sum");
    project.expect(0, "page sum.glsl -o two.html");
    assert!(project.read("one.html") == project.read("two.html"));
}
