use std::path::Path;

use crate::support::{LIBRARY, Project, repository};

/// A command with any of these needs what only its reader has, so its options are checked and no more.
const NEEDS_MORE: [&str; 17] = [
    "--fxc",
    "--dxc",
    "compare ",
    "bisect ",
    "capture",
    "sum.wgsl",
    "calibrate ",
    "matrix/",
    "$",
    "*",
    "--base",
    "--measure",
    "phone.json",
    "fp64-arithmetic-wgsl.ts",
    "bench",
    "completions",
    "init ",
];

/// The other files that the pages name.
const OTHER_FILES: [(&str, &str); 9] = [
    (
        "layer.vert",
        "#ifdef GLOBE\n#include \"place.glsl\"\n#endif\nvoid main() { gl_Position = vec4(1.0); }",
    ),
    ("shaders/common/place.glsl", "vec4 place() { return vec4(1.0); }"),
    (
        "pairs.glsl",
        "uniform float one;
        vec2 sum(vec2 a, float b) { return a + b; }
        vec2 sum(float a, float b) { return vec2(a, b); }
        vec2 ds_add(vec2 a, vec2 b) { return a * one + b; }",
    ),
    ("shaders/terrain.wgsl", "#import light::glow\nfn lit() -> f32 { return glow(); }"),
    ("common/light.wgsl", "#define_import_path light\nfn glow() -> f32 { return 1.0; }"),
    ("src/shaders.rs", "const TERRAIN: &str = \"fn height() -> f32 { return 1.0; }\";"),
    ("assets/shaders/water.wesl", "fn depth() -> f32 { return 1.0; }"),
    ("vendor/empty.wesl", ""),
    ("faulty.wgsl", "fn share(a: u32, b: u32) -> u32 { return a / b; }"),
];

/// The contents of each fenced block, with its language.
fn blocks(page: &Path) -> Vec<(String, String)> {
    let text = std::fs::read_to_string(page).unwrap();
    let fenced = text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    fenced.map(|(language, contents)| (language.to_owned(), contents.to_owned())).collect()
}

/// The arguments of each command that a page shows, with its comment.
fn commands(page: &Path) -> Vec<(String, String)> {
    let text: String =
        blocks(page).into_iter().map(|(_, contents)| contents.replace("\\\n", " ")).collect();
    let shown = text.lines().filter_map(|line| line.strip_prefix("fp64-lab "));
    let parts = shown.map(|line| line.split_once(" # ").unwrap_or((line, "")));
    parts.map(|(arguments, comment)| (arguments.to_owned(), comment.to_owned())).collect()
}

#[test]
fn getting_started_works_as_written() {
    let page = repository().join("docs/getting-started.md");
    let project = Project::empty();
    for (language, file) in [("wgsl", "pair.wgsl"), ("toml", "fp64-lab.toml")] {
        project.write(file, &blocks(&page).into_iter().find(|(of, _)| of == language).unwrap().1);
    }
    assert!(commands(&page).len() > 5);
    for (arguments, comment) in commands(&page) {
        project.expect(i32::from(comment == "exits 1"), &arguments);
    }
}

#[test]
fn every_other_command_in_the_manual_runs() {
    let project = Project::with_library();
    project.edit("fp64-lab.toml", "[flavors.mine]", "runners = ['strict']\n[flavors.mine]");
    for name in ["shader.wgsl", "scene.wgsl"] {
        project.write(name, LIBRARY);
    }
    project.write("fp64.ts", &format!("export const fp64WGSL = `{LIBRARY}`;"));
    for (path, text) in OTHER_FILES {
        project.write(path, text);
    }
    project.expect(1, "run");
    let pages =
        std::fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages
        .filter(|page| page.extension().unwrap() == "md" && !page.ends_with("getting-started.md"));
    let mut ran = 0;
    for (arguments, _) in
        pages.chain([repository().join("README.md")]).flat_map(|page| commands(&page))
    {
        if NEEDS_MORE.iter().any(|word| arguments.contains(word)) {
            project.expect(0, &format!("{arguments} --help"));
        } else {
            let output = project.command(&arguments).output().unwrap();
            let errors = String::from_utf8_lossy(&output.stderr);
            // The project has only `strict`, which is no compiler.
            let is_out_of_reach =
                ["no probe ran", "no compiler ran"].iter().any(|words| errors.contains(words));
            assert!(
                matches!(output.status.code(), Some(0 | 1)) || is_out_of_reach,
                "{arguments}: {errors}"
            );
            ran += usize::from(!is_out_of_reach);
        }
    }
    assert!(ran > 20, "only {ran} commands ran");
}
