//! Joins the recorder's modules into one script.

use serde_json::json;

use crate::Options;

/// The global function through which the script tells the lab that the page drew.
pub(crate) const SIGNAL: &str = "fp64LabSignal";

/// The modules, each after those that it imports. They end up sharing one scope.
const MODULES: [&str; 18] = [
    include_str!("../web/hooks.js"),
    include_str!("../web/memory.js"),
    include_str!("../web/vertices.js"),
    include_str!("../web/frames.js"),
    include_str!("../web/sample.js"),
    include_str!("../web/gl-state.js"),
    include_str!("../web/pixels.js"),
    include_str!("../web/gl-programs.js"),
    include_str!("../web/gl-textures.js"),
    include_str!("../web/gl-visible.js"),
    include_str!("../web/gl-draws.js"),
    include_str!("../web/gpu-objects.js"),
    include_str!("../web/gpu-readback.js"),
    include_str!("../web/gpu-visible.js"),
    include_str!("../web/gpu-draws.js"),
    include_str!("../web/gpu-commands.js"),
    include_str!("../web/disguise.js"),
    include_str!("../web/main.js"),
];

/// A classic script, since a module would run after the page's own scripts.
pub(crate) fn recorder(Options { gpu, draws, vertices, rasterize, .. }: &Options) -> String {
    let options =
        json!({ "gpu": gpu, "draws": draws, "vertices": vertices, "rasterize": rasterize });
    let lines = MODULES.iter().flat_map(|module| module.lines());
    let mut is_in_import = false;
    let lines = lines.filter(|line| {
        let is_dropped = is_in_import || line.starts_with("import ");
        is_in_import = is_dropped && !line.ends_with(';');
        !is_dropped
    });
    let code = Vec::from_iter(lines.map(|line| line.trim_start_matches("export "))).join("\n");
    // A worklet has no timers, and cannot draw.
    format!(
        "globalThis.setTimeout && ((recorderOptions) => {{ 'use strict';\n{code}\n}})({options})"
    )
}
