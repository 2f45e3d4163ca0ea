//! The page's recommendation and its benchmark.

use fp64_lab_page::Driver;
use serde_json::Value;

use crate::support::{CONFIG, Project, rows};
use crate::visit::{SAVED, Visit, eventually};

#[test]
fn the_page_times_flavors_on_request_and_saves_the_timings() {
    let project = Project::with_library();
    let sum = "fn rough(a: Pair, b: Pair) -> Pair { return Pair(a.hi + b.hi, 0.0); }";
    project.write("rough.wgsl", sum);
    let rough = "[flavors.rough]\nsource = ['mine.wgsl', 'rough.wgsl']\nops = { add = 'rough' }\n";
    project.write("fp64-lab.toml", &[CONFIG, rough].concat());
    let arguments = "--flavor mine --flavor rough --probe add-carry";
    let mut visit = Visit::new(&project, Driver::System, arguments);
    visit.run();
    assert_eq!(visit.text("timings"), "\"\"");
    visit.click("bench");
    eventually(|| visit.evaluate("document.body.dataset.state") != "running");
    assert!(visit.text("timings").contains("WebGL2 timings"), "{}", visit.text("status"));
    visit.save(&project);
    let saved: Value = serde_json::from_str(&project.read(SAVED)).unwrap();
    for api in ["webgpu", "webgl2"] {
        for (flavor, verdict) in [("mine", "pass"), ("rough", "fail")] {
            let timing = rows(&saved["timings"], &[("api", api), ("flavor", flavor)])[0];
            assert_eq!(timing["verdict"], verdict, "{timing}");
            assert!(timing["picoseconds"].is_number(), "{timing}");
        }
    }
}

#[test]
fn the_page_puts_its_own_results_before_the_decision() {
    let arguments =
        "--flavor fenced --flavor integer --probe add --runner chromium-webgl2:fragment";
    let mut visit = Visit::new(&Project::empty(), Driver::System, arguments);
    visit.run();
    assert!(visit.text("advice").contains("use fenced. Evidence: only a proof"));

    // A device that fills the fence word with something else breaks `fenced`, and only that.
    visit.evaluate(
        "const context = WebGL2RenderingContext.prototype, texImage2D = context.texImage2D;
        context.texImage2D = function (...given) {
            if (given[8]?.length === 4) given[8] = given[8].map(() => 0xff);
            texImage2D.apply(this, given);
        }; 0",
    );
    visit.run();
    assert!(visit.text("advice").contains("use integer"), "{}", visit.text("advice"));
}
