//! Inlines the page's files into one.

use fp64_lab_kernel::{
    INPUT_BINDING, OUTPUT_BINDING, TEXEL_WORDS, TEXTURE_WIDTH, UNWRITTEN, WORKGROUP_SIZE,
};
use serde_json::json;

/// The modules, each after those that it imports. They end up sharing one scope.
const SCRIPTS: [&str; 21] = [
    include_str!("../web/dom.js"),
    include_str!("../web/kernel.js"),
    include_str!("../web/packing.js"),
    include_str!("../web/arrays.js"),
    include_str!("../web/webgpu.js"),
    include_str!("../web/webgl.js"),
    include_str!("../web/session.js"),
    include_str!("../web/remote.js"),
    include_str!("../web/judge.js"),
    include_str!("../web/recording.js"),
    include_str!("../web/board.js"),
    include_str!("../web/probes.js"),
    include_str!("../web/decide.js"),
    include_str!("../web/advice.js"),
    include_str!("../web/bench.js"),
    include_str!("../web/calls.js"),
    include_str!("../web/movements.js"),
    include_str!("../web/overlay.js"),
    include_str!("../web/cards.js"),
    include_str!("../web/survey.js"),
    include_str!("../web/main.js"),
];

/// The page around its data. That is base64, so nothing that a user wrote can become markup.
pub(crate) fn page(plan: &str, arrays: &str) -> String {
    with_scripts(&SCRIPTS, plan, arrays)
}

/// The page that the runners drive. It has no plan, and it can run entry points.
pub(crate) fn for_runners() -> String {
    with_scripts(&[&SCRIPTS[..], &[include_str!("../web/entries.js")]].concat(), "", "")
}

fn with_scripts(scripts: &[&str], plan: &str, arrays: &str) -> String {
    let layout = json!({
        "inputBinding": INPUT_BINDING,
        "outputBinding": OUTPUT_BINDING,
        "workgroupSize": WORKGROUP_SIZE,
        "texelWords": TEXEL_WORDS,
        "textureWidth": TEXTURE_WIDTH,
        "unwritten": UNWRITTEN,
    });
    let lines = scripts.iter().flat_map(|script| script.lines());
    let script: Vec<&str> = lines.filter(|line| !line.starts_with("import ")).collect();
    include_str!("../web/page.html")
        .replace("@style@", include_str!("../web/page.css"))
        .replace("@layout@", &layout.to_string())
        .replace("@script@", &script.join("\n"))
        .replace("@plan@", plan)
        .replace("@arrays@", arrays)
}
